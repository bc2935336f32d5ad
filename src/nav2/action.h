/* What Nav2's action nodes share: how a goal's end becomes an answer and an error code. */
#ifndef TW_NAV2_ACTION_H
#define TW_NAV2_ACTION_H

#include "nav2/family.h"

#define SERVER_NAME_PORT FIELD("server_name", "action_name", NULL, NULL)

/* Every action's ports start with these. */
enum { ERROR_CODE, ERROR_MESSAGE, SERVER_NAME, FIRST_ACTION_PORT };
#define ACTION_PORTS_WITH(releases_with_code)                                                    \
    OUTPUT("error_code_id", "uint16", "Why it failed, or 0.", .releases = (releases_with_code)), \
        OUTPUT("error_msg", "string", "The same in words.", .releases = TW_LYRICAL),             \
        SERVER_NAME_PORT
#define ACTION_PORTS ACTION_PORTS_WITH(SINCE_JAZZY)
#define PREEMPTS_ON_CHANGE FIELD("on_change", "on_change", "preempt", NULL)

#define NAV2_ACTION(action, server)                                              \
    .name = #action, .kind = TW_ROW_ACTION, .type = "nav2_msgs/action/" #action, \
    .endpoint = (server)
#define PLAIN_END .conclude = tw_nav2_conclude, .halted = tw_nav2_halted

#define NAV2_CANCEL(node_name, action, server, in_releases)                                   \
    {                                                                                         \
        .name = (node_name), .kind = TW_ROW_CANCEL, .type = "nav2_msgs/action/" #action,      \
        .endpoint = (server), .ports = &(const tw_row_port)SERVER_NAME_PORT, .port_count = 1, \
        .releases = (in_releases),                                                            \
                                                                                              \
        .description = "Cancels every goal of the " #action " server."                        \
    }

/* Writes the error code. A goal that was cancelled by someone else counts as a success. */
tw_status tw_nav2_conclude(tw_node *node, const tw_answer *answer, tw_status status);
void tw_nav2_halted(tw_node *node);

#endif
