/* What `check` knows of a tree's surroundings: the entries that its host writes and reads, and what
 * its leaves are like. */
#ifndef TW_CLI_CHECK_HOST_H
#define TW_CLI_CHECK_HOST_H

#include "cli/robot.h"
#include "cli/settings.h"
#include "lint/lint.h"
#include "scenario/scenario.h"
#include "sim/site.h"

/* Start one as {0}. */
typedef struct check_host {
    robot_link robot;
    setting_list settings;
    tw_scenario *scenario; /* or NULL */
    tw_site *site;
    tw_arena arena;
    TW_VECTOR(const char *) entries;
    tw_map mocks; /* name to tw_mock */
} check_host;

/* Fills in both options. False after a message; the host is then still to be closed. */
bool check_host_open(check_host *host, const command_line *line, tw_load_options *load,
                     tw_lint_options *lint);
void check_host_close(check_host *host);

#endif
