/* What the families of Nav2's nodes share. Each file holds one family: its hooks, ports and rows.
 */
#ifndef TW_NAV2_FAMILY_H
#define TW_NAV2_FAMILY_H

#include <tickwood/ros_nodes.h>

#include "nav2/robot.h"

typedef struct tw_nav2_family {
    const tw_row *rows;
    size_t count;
} tw_nav2_family;

extern const tw_nav2_family tw_nav2_behaviors;
extern const tw_nav2_family tw_nav2_navigation;
extern const tw_nav2_family tw_nav2_routes;
extern const tw_nav2_family tw_nav2_services;
extern const tw_nav2_family tw_nav2_topics;
extern const tw_nav2_family tw_nav2_paths;
extern const tw_nav2_family tw_nav2_goals;
extern const tw_nav2_family tw_nav2_places;
extern const tw_nav2_family tw_nav2_changes;
extern const tw_nav2_family tw_nav2_error_codes;
extern const tw_nav2_family tw_nav2_motion;
extern const tw_nav2_family tw_nav2_pausing;

/* Tables. */

enum { BEFORE_LYRICAL = TW_HUMBLE | TW_JAZZY, SINCE_JAZZY = TW_JAZZY | TW_LYRICAL };

#define POSE "geometry_msgs/msg/PoseStamped"
#define POSES POSE "[]"
#define PATH "nav_msgs/msg/Path"
#define GOALS "nav_msgs/msg/Goals"

/* Each ends with the port's description, which other members of a tw_row_port may follow. */
#define OPTIONAL_FIELD(port, path, initially, ...) \
    { .name = (port), .field = (path), .default_text = (initially), .description = __VA_ARGS__ }
/* As an input, its entry must have a value, or a speed or a limit would be sent as zero. */
#define FIELD(...) OPTIONAL_FIELD(__VA_ARGS__, .flags = TW_NEEDS_VALUE)
#define OWN_PORT(port, way, of, initially, ...)                                        \
    {                                                                                  \
        .name = (port), .direction = (way), .type = (of), .default_text = (initially), \
        .description = __VA_ARGS__                                                     \
    }
#define INPUT(port, of, initially, ...) OWN_PORT(port, TW_IN, of, initially, __VA_ARGS__)
#define OUTPUT(port, of, ...) OWN_PORT(port, TW_OUT, of, NULL, __VA_ARGS__)
#define PRIVATE(port, of) OWN_PORT(port, TW_PRIVATE, of, NULL, NULL)

/* Humble gives the frames as defaults; later releases take them from the parameters. */
#define FRAME_PORT(port, in_humble, later, text)                                  \
    INPUT(port, "string", in_humble, text, .releases = TW_HUMBLE),                \
        INPUT(port, "string", NULL, text " By default the parameter `" port "`.", \
              .releases = (later))
#define GLOBAL_FRAME_PORT(later) FRAME_PORT("global_frame", "map", later, "The map's frame.")
#define BASE_FRAME_PORT \
    FRAME_PORT("robot_base_frame", "base_link", SINCE_JAZZY, "The robot's frame.")

#define RECOVERIES_PORT \
    OWN_PORT("number_recoveries", TW_INOUT, "int32", "{@number_recoveries}", "Counts recoveries.")

#define PORTS(array) .ports = (array), .port_count = TW_COUNT(array)

/* A custom row, from the members of its behavior. */
#define CUSTOM(of_kind, ...)                                                          \
    .kind = TW_ROW_CUSTOM, .node_kind = (of_kind), .behavior = &(const tw_behavior) { \
        __VA_ARGS__                                                                   \
    }
#define COMPUTES(of_kind, function) \
    CUSTOM(of_kind, .tick = (function), .flags = TW_INSTANT), .works_offline = true
#define DECORATES(...) CUSTOM(TW_DECORATOR, __VA_ARGS__)

/* Ports. */

static inline tw_status tw_verdict(bool holds) {
    return holds ? TW_SUCCESS : TW_FAILURE;
}

/* For ports that may have no value. */
bool tw_nav2_flag(tw_node *node, uint32_t port);
const char *tw_nav2_text(tw_node *node, uint32_t port);
tw_poses tw_nav2_poses(tw_node *node, uint32_t port);

/* For `prepare`: an error that names the port, rather than a goal at the origin of no frame. */
tw_status tw_nav2_require(tw_node *node, uint32_t port);

/* Whether the release has this typed port, and the tree gives it an entry. */
bool tw_nav2_is_used(const tw_node *node, uint32_t port);
/* Writes the message and releases it: TW_SUCCESS or TW_ERROR. */
tw_status tw_nav2_give(tw_node *node, uint32_t port, tw_message made);
/* Writes the defaults of the port's message type. */
void tw_nav2_clear(tw_node *node, uint32_t port);
/* Writes the message unless the entry has it already, and returns whether it did. */
bool tw_nav2_update(tw_node *node, uint32_t port, tw_message message);
void tw_nav2_count_recovery(tw_node *node, uint32_t port);

/* Startup. */

/* Where a `check` keeps the text that it returns. */
tw_ros_error *tw_nav2_fault(void);
/* Each is a `check`. */
const char *tw_nav2_hear_frames(const tw_node *node);
const char *tw_nav2_hear_odometry(const tw_node *node);

static inline tw_robot *tw_nav2_robot(const tw_node *node) {
    return tw_robot_of(tw_row_ros(node));
}

/* Logs it, unless another such warning was logged lately. */
void tw_nav2_warn(tw_node *node, const char *text);
/* The answer of a node that lacks what it needs: RUNNING while that may yet be discovered, and
 * otherwise FAILURE, with the reason in the log. */
tw_status tw_nav2_go_without(tw_node *node, bool awaited, const char *reason);

/* These give TW_SUCCESS, or else the node's answer. A frame of "" is the global one. */
tw_status tw_nav2_locate(tw_node *node, const char *frame, uint32_t base_frame_port,
                         tw_lookup *found);
tw_status tw_nav2_transform(tw_node *node, const char *frame, tw_message stamped, tw_pose *pose);

/* The frame of a stamped message, or else the one in the port. */
const char *tw_nav2_frame_of(tw_node *node, tw_message stamped, uint32_t port);

/* Runs. */

/* For a condition, whose state does not outlast a tick: whether the control above it has just
 * started, so that what the condition remembers is from an earlier run. */
bool tw_nav2_parent_is_starting(tw_node *node);

/* A node's first four ports, for tw_take_new_goal. */
#define WATCHED_GOAL_PORTS                                                                  \
    INPUT("goal", NULL, "{goal}", "The goal to watch."),                                    \
        INPUT("goals", NULL, "{goals}", "The goals to watch."), PRIVATE("last_goal", NULL), \
        PRIVATE("last_goals", NULL)

/* The tree time in that many seconds, up to TW_NEVER. */
int64_t tw_nav2_due_in(tw_node *node, double seconds);

#endif
