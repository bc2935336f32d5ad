/* The conditions that notice a new goal, or that time has passed. */
#include "nav2/family.h"
#include "nodes/builtin.h"

static const tw_row_port goal_ports[] = {WATCHED_GOAL_PORTS};

static bool is_first_look(tw_node *node) {
    uint8_t *has_looked = tw_memory(node);
    bool is_first = !*has_looked;
    *has_looked = true;
    return is_first;
}

static tw_status has_new_goal_in_run(tw_node *node) {
    bool is_new = tw_take_new_goal(node);
    return tw_verdict(!is_first_look(node) && !tw_nav2_parent_is_starting(node) && is_new);
}

static tw_status has_new_goal(tw_node *node) {
    bool is_new = tw_take_new_goal(node);
    return tw_verdict(is_first_look(node) || is_new);
}

enum { SECONDS, WATCHED_PATH, LAST_PATH };

#define SECONDS_PORT INPUT("seconds", "float64", "1.0", "The period.")

static const tw_row_port time_ports[] = {SECONDS_PORT};

static const tw_row_port path_ports[] = {
    SECONDS_PORT,
    INPUT("path", PATH, NULL, "The path to watch."),
    PRIVATE("last_path", PATH),
};

typedef struct stopwatch {
    int64_t started_at;
    uint64_t is_started;
} stopwatch;

static tw_status has_expired(tw_node *node, bool restarts) {
    stopwatch *watch = tw_memory(node);
    double period = 0;
    if (!tw_get_real(node, SECONDS, &period))
        return TW_ERROR;
    int64_t now = tw_tick_time(node).tree;
    /* A checkpoint may have been made on a clock that was further on. */
    bool starts = restarts || !watch->is_started || now < watch->started_at;
    bool expired =
        !starts &&
        (double)((uint64_t)now - (uint64_t)watch->started_at) / (double)TW_SECOND >= period;
    if (starts || expired)
        *watch = (stopwatch){now, true};
    return tw_verdict(expired);
}

static tw_status has_time_expired(tw_node *node) {
    return has_expired(node, tw_nav2_parent_is_starting(node));
}

static tw_status has_path_expired(tw_node *node) {
    return has_expired(node, tw_nav2_update(node, LAST_PATH, tw_get_message(node, WATCHED_PATH)));
}

static const tw_row_port initial_pose_ports[] = {
    INPUT("initial_pose_received", "bool", "{initial_pose_received}", "No value counts as false."),
};

static tw_status has_initial_pose(tw_node *node) {
    return tw_verdict(tw_nav2_flag(node, 0));
}

#define REMEMBERS(function, memory)                                                               \
    CUSTOM(TW_CONDITION, .tick = (function), .memory_size = sizeof(memory), .flags = TW_INSTANT), \
        .works_offline = true

static const tw_row rows[] = {
    {.name = "GoalUpdated",
     REMEMBERS(has_new_goal_in_run, uint8_t),
     PORTS(goal_ports),
     .description = "Succeeds each time that the goal changes, within a run of the control above."},
    {.name = "GlobalUpdatedGoal",
     REMEMBERS(has_new_goal, uint8_t),
     PORTS(goal_ports),
     .description =
         "Succeeds at its first tick, and whenever the goal has changed since its last."},
    {.name = "TimeExpired",
     REMEMBERS(has_time_expired, stopwatch),
     PORTS(time_ports),
     .description = "Succeeds once a period, within a run of the control above."},
    {.name = "PathExpiringTimer",
     REMEMBERS(has_path_expired, stopwatch),
     PORTS(path_ports),
     .description = "Succeeds once a period, which a new path starts again."},
    {.name = "InitialPoseReceived",
     COMPUTES(TW_CONDITION, has_initial_pose),
     PORTS(initial_pose_ports),
     .description = "Whether the entry says that the robot has been given its first pose."},
};

const tw_nav2_family tw_nav2_changes = {rows, TW_COUNT(rows)};
