/* The operator at the terminal: hears on standard error what waits, and may type commands. A thread
 * does both, so that a terminal which is stopped cannot hold up a tick. */
#ifndef TW_CLI_OPERATOR_H
#define TW_CLI_OPERATOR_H

#include <tickwood/supervisor.h>

#include "cli/command.h"

typedef struct terminal_operator terminal_operator;

/* `*level` stays where --autonomy was not given. False after a message. */
bool read_autonomy(const command_line *line, tw_autonomy *level);

/* Without `is_paced`, no tick is due at any time, so it prints at once and has no thread. */
terminal_operator *operator_create(bool is_paced);
/* Says what is left to say. Takes NULL. */
void operator_destroy(terminal_operator *self);

/* From now on it takes commands from standard input. `has_view` says that the tree is drawn below
 * the cursor. */
void operator_listen(terminal_operator *self, tw_supervisor *supervisor, bool has_view);
/* Whether a command could come from it now. */
bool operator_is_present(const terminal_operator *self);

/* For the ticking thread. The first is a supervisor's `on_request`, whose context is the operator.
 */
void operator_tell_request(void *context, const tw_operator_request *request, tw_autonomy level);
void operator_tell(terminal_operator *self, const char *format, ...) TW_PRINTF(2, 3);

/* Carries out one typed line, which it changes, and writes the answer. */
void operator_obey(tw_supervisor *supervisor, char *line, FILE *out);

#endif
