/* The options of the debugger and of the Groot2 endpoint. */
#ifndef TW_CLI_DEBUGGING_H
#define TW_CLI_DEBUGGING_H

#include "cli/command.h"
#include "groot2/groot2.h"

/* For a command's `takes`. */
#define DEBUGGING_OPTIONS                                                        \
    [OPTION_GROOT2] = true, [OPTION_GROOT2_PORT] = true, [OPTION_PAUSED] = true, \
    [OPTION_ALLOW_CONTROL] = true

/* These leave NULL where the options ask for none, and return false after a message. */
bool open_debugger(tw_debugger **debugger, const command_line *line, bool is_live, bool on_network);
bool open_groot2(tw_groot2 **endpoint, const command_line *line, tw_debugger *debugger);

#endif
