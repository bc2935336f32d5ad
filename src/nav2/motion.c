/* The nodes that look at how the robot moves. */
#include <math.h>

#include "nav2/family.h"
#include "nodes/builtin.h"

/* Braking harder than this, in m/s², means that the robot has hit something. */
#define HARDEST_BRAKING 10.0

static tw_status is_stuck(tw_node *node) {
    return tw_verdict(tw_robot_motion(tw_nav2_robot(node)).acceleration < -HARDEST_BRAKING);
}

typedef struct timer {
    int64_t due;
    uint64_t is_started;
} timer;

enum { THRESHOLD, STANDSTILL_MSEC };

static const tw_row_port stop_ports[] = {
    INPUT("velocity_threshold", "float64", "0.01", "Metres, or radians, a second."),
    INPUT("duration_stopped", "uint32", "1000", "Milliseconds."),
};

static tw_status check_standstill(tw_node *node) {
    double threshold = 0;
    double milliseconds = 0;
    if (!tw_get_real(node, THRESHOLD, &threshold) ||
        !tw_get_real(node, STANDSTILL_MSEC, &milliseconds))
        return TW_ERROR;
    const tw_robot *robot = tw_nav2_robot(node);
    tw_motion motion = tw_robot_motion(robot);
    if (!motion.known)
        return tw_nav2_go_without(node, tw_robot_awaits_odometry(robot),
                                  "without odometry, the robot is not known to have stopped");
    if (!(fabs(motion.forward) < threshold && fabs(motion.sideways) < threshold &&
          fabs(motion.turn) < threshold))
        return TW_FAILURE;
    timer *standstill = tw_state(node);
    if (!standstill->is_started)
        *standstill = (timer){tw_nav2_due_in(node, milliseconds / 1000), true};
    if (tw_tick_time(node).tree >= standstill->due)
        return TW_SUCCESS;
    tw_wake_at(node, standstill->due);
    return TW_RUNNING;
}

enum { MIN_RATE = 4, MAX_RATE, MIN_SPEED, MAX_SPEED };

static const tw_row_port speed_ports[] = {
    WATCHED_GOAL_PORTS,
    INPUT("min_rate", "float64", "0.1", "Runs a second at `min_speed` and below."),
    INPUT("max_rate", "float64", "1.0", "Runs a second at `max_speed` and above."),
    INPUT("min_speed", "float64", "0.0", "Metres a second."),
    INPUT("max_speed", "float64", "0.5", "Metres a second."),
};

static const char bad_rate[] = "its rates must be above 0";

static const char *check_rates(const tw_node *node) {
    for (uint32_t port = MIN_RATE; port <= MAX_RATE; port++) {
        tw_value rate = tw_literal(node, port);
        if (rate.type == TW_REAL && !(rate.as.real > 0))
            return bad_rate;
    }
    return tw_nav2_hear_odometry(node);
}

/* The first period of a goal is the shortest, since the robot has yet to pick up speed. */
static tw_step start_period(tw_node *node, bool is_first) {
    double min_rate = 0;
    double max_rate = 0;
    double min_speed = 0;
    double max_speed = 0;
    if (!tw_get_real(node, MIN_RATE, &min_rate) || !tw_get_real(node, MAX_RATE, &max_rate) ||
        !tw_get_real(node, MIN_SPEED, &min_speed) || !tw_get_real(node, MAX_SPEED, &max_speed))
        return TW_ERROR;
    if (!(min_rate > 0 && max_rate > 0))
        return tw_fail(node, bad_rate);
    double speed = tw_robot_motion(tw_nav2_robot(node)).speed;
    double share = 1;
    if (!is_first && speed < max_speed)
        share = speed > min_speed ? (speed - min_speed) / (max_speed - min_speed) : 0;
    double rate = min_rate + share * (max_rate - min_rate);
    *(timer *)tw_state(node) = (timer){tw_nav2_due_in(node, 1 / rate), true};
    return tw_tick_child(0);
}

static tw_step speed_enter(tw_node *node) {
    const timer *period = tw_state(node);
    bool is_first = tw_take_new_goal(node) || !period->is_started;
    if (is_first || tw_tick_time(node).tree >= period->due)
        return start_period(node, is_first);
    return tw_child_is_running(node, 0) ? tw_tick_child(0) : TW_RUNNING;
}

enum { MOST_LEFT, MOST_RIGHT, MOST_HEADING, TRACKING };

static const tw_row_port bounds_ports[] = {
    INPUT("max_error_left", "float64", "0.5", "Metres."),
    INPUT("max_error_right", "float64", "0.5", "Metres."),
    INPUT("max_error_heading", "float64", "3.14", "Radians."),
    INPUT("tracking_feedback", "nav2_msgs/msg/TrackingFeedback", NULL,
          "FollowPath's. No value is within bounds."),
};

static tw_status is_within_bounds(tw_node *node) {
    tw_message tracking = tw_get_message(node, TRACKING);
    double offset = tw_message_real(tracking, "position_tracking_error");
    double turn = tw_message_real(tracking, "heading_tracking_error");
    double most_offset = 0;
    double most_turn = 0;
    if (!tw_get_real(node, offset >= 0 ? MOST_LEFT : MOST_RIGHT, &most_offset) ||
        !tw_get_real(node, MOST_HEADING, &most_turn))
        return TW_ERROR;
    return tw_verdict(fabs(offset) <= fabs(most_offset) && fabs(turn) <= fabs(most_turn));
}

static const tw_row rows[] = {
    {.name = "IsStuck",
     CUSTOM(TW_CONDITION, .tick = is_stuck, .flags = TW_INSTANT),
     .check = tw_nav2_hear_odometry,
     .description = "Whether the odometry shows the robot braking at more than 10 m/s²."},
    {.name = "CheckStopStatus",
     CUSTOM(TW_ACTION, .tick = check_standstill, .state_size = sizeof(timer),
            .flags = TW_HAS_TIMER),
     PORTS(stop_ports),
     .check = tw_nav2_hear_odometry,
     .releases = TW_LYRICAL,
     .description = "Succeeds once the robot has stood still for that long. Fails if it moves."},
    {.name = "SpeedController",
     DECORATES(.enter = speed_enter, .state_size = sizeof(timer),
               .flags = TW_LINGERS | TW_KEEPS_STATE_WHEN_SKIPPED | TW_HAS_TIMER),
     PORTS(speed_ports),
     .check = check_rates,
     .description = "Runs its child. Visited again in the same run of its parent, it runs it again "
                    "at a rate that grows with the robot's speed, and for a new goal."},
    {.name = "IsWithinPathTrackingBounds",
     COMPUTES(TW_CONDITION, is_within_bounds),
     PORTS(bounds_ports),
     .releases = TW_LYRICAL,
     .description = "Whether the robot is that close to its path."},
};

const tw_nav2_family tw_nav2_motion = {rows, TW_COUNT(rows)};
