/* What the nodes for parameters, lifecycles and transforms share. They have behaviors of their own,
 * since each needs more than one call or topic. */
#ifndef TW_ROS_INQUIRY_H
#define TW_ROS_INQUIRY_H

#include "ros/nodes/binding.h"

#define TW_TEXT_PORT(its_name, ...) \
    { .name = (its_name), .type = "string", __VA_ARGS__ }
#define TW_DURATION_PORT(its_name, ...) \
    { .name = (its_name), .type = "float64", .flags = TW_NOT_NEGATIVE, __VA_ARGS__ }

#define TW_SERVER_WAIT_PORT                      \
    TW_DURATION_PORT("wait_for_service_timeout", \
                     .description = "Milliseconds to wait for a server.")
#define TW_REASON_PORTS                       \
    {.name = "reason", .field = "reason"}, {  \
        .name = "details", .field = "details" \
    }

/* These give the node's answer, and write its reason. */
tw_status tw_report_status(tw_node *node, tw_status status);
tw_status tw_report_failure(tw_node *node, const char *reason, const char *format, ...)
    TW_PRINTF(3, 4);
/* Of a call that brought no reply. */
tw_status tw_report_outcome(tw_node *node, const tw_answer *answer);

/* The client of a service that every node of some kind has, such as "get_state". */
tw_client *tw_client_of_node(tw_ros *ros, const char *node_name, const char *service,
                             const char *type, tw_ros_error *error);

/* For `check`: what is wrong with a literal node name, or NULL. Where the tree will run, `open`
 * gets the name, so that peers are found by the first tick; it may be NULL. */
const char *tw_check_node_port(const tw_node *node, uint32_t port,
                               bool (*open)(tw_ros *ros, const char *name, tw_ros_error *error));

#endif
