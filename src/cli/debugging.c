#include "cli/debugging.h"

#include "cli/message.h"

bool open_debugger(tw_debugger **debugger, const command_line *line, bool is_live,
                   bool on_network) {
    tw_debugger_options options = {.is_live = is_live,
                                   .allows_forcing =
                                       option_value(line, OPTION_ALLOW_CONTROL) != NULL,
                                   .starts_paused = option_value(line, OPTION_PAUSED) != NULL};
    if (option_value(line, OPTION_CONSOLE) || option_value(line, OPTION_GROOT2))
        *debugger = need_memory(tw_debugger_create(&options));
    else if (options.starts_paused)
        return print_error(NULL, "--paused needs --console or --groot2");
    else if (options.allows_forcing && !on_network)
        return print_error(NULL, "--allow-control needs --console, --groot2 or --ros");
    return true;
}

bool open_groot2(tw_groot2 **endpoint, const command_line *line, tw_debugger *debugger) {
    if (!option_value(line, OPTION_GROOT2))
        return !option_value(line, OPTION_GROOT2_PORT) ||
               print_error(NULL, "--groot2-port needs --groot2");
    uint64_t port = TW_GROOT2_PORT;
    if (!read_count(line, OPTION_GROOT2_PORT, 0, UINT16_MAX - 1, &port))
        return false;
    tw_recording_error error;
    *endpoint = tw_groot2_open((int)port, debugger, &error);
    if (!*endpoint)
        return print_error(NULL, "%s", error.text);
    fprintf(stderr, "tickwood: Groot2 can connect to 127.0.0.1:%d\n", tw_groot2_port(*endpoint));
    return true;
}
