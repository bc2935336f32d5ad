/* Findings as a SARIF 2.1.0 log, for code scanning. */
#ifndef TW_CLI_SARIF_H
#define TW_CLI_SARIF_H

#include <jansson.h>

#include <tickwood/load.h>

typedef struct sarif_log {
    json_t *results;
    json_t *notifications; /* what has no place in a file */
    json_t *seen;          /* so that a file which several include has its findings once */
    char *folder;          /* the working directory */
} sarif_log;

/* False after a message. */
bool sarif_open(sarif_log *log);
void sarif_add(sarif_log *log, const tw_diagnostic *diagnostic);
/* Writes the log, and frees it. */
void sarif_close(sarif_log *log, FILE *out);

#endif
