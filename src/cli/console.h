/* `--console`. */
#ifndef TW_CLI_CONSOLE_H
#define TW_CLI_CONSOLE_H

#include "cli/command.h"
#include "console/console.h"

/* For a command's `takes`. */
#define CONSOLE_OPTIONS [OPTION_CONSOLE] = true, [OPTION_CONSOLE_PORT] = true

/* Refuses --console-port without --console. False after a message. */
bool check_console_options(const command_line *line);

/* Prints its address. `path` is a recording's, or NULL for a live run. NULL after a message. */
tw_console *console_open(const command_line *line, tw_debugger *debugger, const char *path);

/* After a run's end, waits for a signal, unless one has come. Takes NULL. */
void console_linger(tw_console *console);

/* `replay FILE --console`. */
int console_show_recording(const command_line *line);

#endif
