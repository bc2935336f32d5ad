/* Standard output. Commands print to memory, and it is sent from there, so that a reader who has
 * stopped reading can never keep a tree from being halted. */
#ifndef TW_CLI_OUTPUT_H
#define TW_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

void output_open(void);
FILE *output_stream(void);

/* Keeps standard output for this stream alone: what plugins print goes to standard error. */
void output_reserve(void);

/* Sends what was printed. It waits for the reader, unless a stop is requested. */
void output_send(void);
/* The same, once enough has gathered to be worth a system call. */
void output_send_batch(void);
/* Sends what the reader has room for now, and returns whether that was all. */
bool output_offer(void);
/* The bytes that were left after that. */
size_t output_backlog(void);
/* Sends the rest. After a stop request, it gives up on a reader that makes no progress. */
void output_drain(void);

/* Whether a write has failed. One to a closed pipe also requests a stop, as SIGPIPE. */
bool output_failed(void);

/* Sends the rest, and returns the process's exit status: `status`, unless output was lost. */
int output_close(int status);

#endif
