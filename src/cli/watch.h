/* What may watch a run, in the same way for `run` and `serve`: --record, --console and --groot2. */
#ifndef TW_CLI_WATCH_H
#define TW_CLI_WATCH_H

#include <tickwood/recorder.h>

#include "cli/debugging.h"

/* For a cli_command's `takes`. */
#define WATCH_OPTIONS                                                               \
    [OPTION_RECORD] = true, [OPTION_RECORD_CAP] = true, [OPTION_NODE_TIMES] = true, \
    [OPTION_OVERWRITE] = true, [OPTION_LTTNG] = true, DEBUGGING_OPTIONS

typedef struct run_watch {
    /* Each may be NULL. */
    tw_recorder *recorder;
    tw_debugger *debugger;
    tw_groot2 *groot2;
    const struct lttng_module *tracepoints;
} run_watch;

typedef enum run_pace { UNPACED, PACED_VIRTUAL_TIME, LIVE } run_pace;

/* False after a message; it is then still to be closed. It must not move. */
bool watch_open(run_watch *watch, const command_line *line, run_pace pace);
/* Before the instance's first tick, each of which must pass the debugger's gate. */
bool watch_instance(run_watch *watch, tw_instance *instance);
/* Once the instance has been destroyed, where another may follow. */
void watch_let_go(run_watch *watch);
/* False, after a message, if part of a recording was lost. */
bool watch_close(run_watch *watch);

#endif
