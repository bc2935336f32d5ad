/* What may watch a run, in the same way for `run` and `serve`: --record, --console and --groot2. */
#ifndef TW_CLI_WATCH_H
#define TW_CLI_WATCH_H

#include <tickwood/recorder.h>

#include "cli/command.h"

/* For a cli_command's `takes`. */
#define WATCH_OPTIONS                                                               \
    [OPTION_RECORD] = true, [OPTION_RECORD_CAP] = true, [OPTION_NODE_TIMES] = true, \
    [OPTION_OVERWRITE] = true

typedef struct run_watch {
    tw_recorder *recorder; /* or NULL */
} run_watch;

/* False after a message; it is then still to be closed. */
bool watch_open(run_watch *watch, const command_line *line, bool on_virtual_time);
/* Before the instance's first tick. It lets go by itself when the instance is destroyed. */
bool watch_instance(run_watch *watch, tw_instance *instance);
/* False, after a message, if part of a recording was lost. */
bool watch_close(run_watch *watch);

#endif
