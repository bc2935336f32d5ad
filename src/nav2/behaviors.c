/* The actions of the behavior, docking and following servers. */
#include <math.h>

#include "nav2/action.h"

enum { RECOVERIES = FIRST_ACTION_PORT, IS_RECOVERY };

static tw_status count_always(tw_node *node, tw_message goal, bool again) {
    (void)goal;
    if (!again)
        tw_nav2_count_recovery(node, RECOVERIES);
    return TW_RUNNING;
}

static tw_status count_if_recovery(tw_node *node, tw_message goal, bool again) {
    return tw_nav2_flag(node, IS_RECOVERY) ? count_always(node, goal, again) : TW_RUNNING;
}

#define IS_RECOVERY_PORT(initially) \
    INPUT("is_recovery", "bool", initially, "Whether it counts as a recovery.")
#define TIME_ALLOWANCE_PORT \
    FIELD("time_allowance", "goal.time_allowance", "10.0", "Seconds until the server gives up.")
#define COLLISION_CHECKS_PORT                                                   \
    FIELD("disable_collision_checks", "goal.disable_collision_checks", "false", \
          "Whether it moves whatever the costmap shows.", .releases = TW_LYRICAL)

static const tw_row_port spin_ports[] = {
    ACTION_PORTS,
    RECOVERIES_PORT,
    IS_RECOVERY_PORT("true"),
    FIELD("spin_dist", "goal.target_yaw", "1.57", "Radians to the left."),
    TIME_ALLOWANCE_PORT,
    COLLISION_CHECKS_PORT,
};

static const tw_row_port back_up_ports[] = {
    ACTION_PORTS,
    RECOVERIES_PORT,
    FIELD("backup_dist", "goal.target.x", "0.15", "Metres."),
    FIELD("backup_speed", "goal.speed", "0.025", "Metres a second."),
    TIME_ALLOWANCE_PORT,
    COLLISION_CHECKS_PORT,
};

static const tw_row_port drive_ports[] = {
    ACTION_PORTS,
    FIELD("dist_to_travel", "goal.target.x", "0.15", "Metres."),
    FIELD("speed", "goal.speed", "0.025", "Metres a second."),
    TIME_ALLOWANCE_PORT,
    COLLISION_CHECKS_PORT,
};

static const tw_row_port teleop_ports[] = {
    ACTION_PORTS,
    RECOVERIES_PORT,
    IS_RECOVERY_PORT("false"),
    TIME_ALLOWANCE_PORT,
};

static tw_status conclude_teleop(tw_node *node, const tw_answer *answer, tw_status status) {
    /* Running out of time is how plain teleoperation ends. */
    bool is_over = answer->outcome == TW_ABORTED && !tw_nav2_flag(node, IS_RECOVERY);
    return tw_nav2_conclude(node, answer, is_over ? TW_SUCCESS : status);
}

enum { WAIT_DURATION = RECOVERIES + 1 };

static const tw_row_port wait_ports[] = {
    ACTION_PORTS_WITH(TW_LYRICAL),
    RECOVERIES_PORT,
    INPUT("wait_duration", "float64", "1.0", "Seconds. Its sign is dropped."),
};

static tw_status prepare_wait(tw_node *node, tw_message goal, bool again) {
    double seconds = 0;
    if (!tw_get_real(node, WAIT_DURATION, &seconds))
        return TW_ERROR;
    if (!(fabs(seconds) <= INT32_MAX))
        return tw_fail(node, "its wait_duration is out of range");
    tw_message_set_time(goal, "time", llround(fabs(seconds) * (double)TW_SECOND));
    return count_always(node, goal, again);
}

enum { SUCCESS_FLAG = FIRST_ACTION_PORT, DOCK_POSE };
#define SUCCESS_PORT FIELD("success", "result.success", NULL, "Whether the server reports success.")

static const tw_row_port dock_ports[] = {
    ACTION_PORTS,
    SUCCESS_PORT,
    OPTIONAL_FIELD("dock_pose", "goal.dock_pose", NULL, "Where the dock is."),
    FIELD("num_retries", "result.num_retries", NULL, "How often it tried again."),
    FIELD("use_dock_id", "goal.use_dock_id", "true",
          "Whether the dock is known by id, or by pose and type."),
    OPTIONAL_FIELD("dock_id", "goal.dock_id", NULL, "A dock of the server's database."),
    OPTIONAL_FIELD("dock_type", "goal.dock_type", NULL, "The dock's plugin."),
    FIELD("max_staging_time", "goal.max_staging_time", "1000.0",
          "Seconds to reach the staging pose."),
    FIELD("navigate_to_staging_pose", "goal.navigate_to_staging_pose", "true",
          "Whether the server drives there first."),
};

static tw_status prepare_docking(tw_node *node, tw_message goal, bool again) {
    (void)again;
    return tw_message_int(goal, "use_dock_id") ? TW_RUNNING : tw_nav2_require(node, DOCK_POSE);
}

static const tw_row_port undock_ports[] = {
    ACTION_PORTS,
    SUCCESS_PORT,
    OPTIONAL_FIELD("dock_type", "goal.dock_type", NULL,
                   "The dock's plugin, if the server does not know it."),
    FIELD("max_undocking_time", "goal.max_undocking_time", "30.0",
          "Seconds until the server gives up."),
};

/* The result's `success` is true by default, also where no result came. */
static tw_status conclude_docking(tw_node *node, const tw_answer *answer, tw_status status) {
    if (answer->outcome != TW_SUCCEEDED)
        tw_set(node, SUCCESS_FLAG, tw_bool(false));
    return tw_nav2_conclude(node, answer, status);
}

static const tw_row_port follow_object_ports[] = {
    ACTION_PORTS,
    FIELD("pose_topic", "goal.pose_topic", "dynamic_pose",
          "Where the object's poses are published."),
    OPTIONAL_FIELD("tracked_frame", "goal.tracked_frame", NULL, "A frame to follow instead."),
    FIELD("max_duration", "goal.max_duration", "0.0", "Seconds, or 0 for no limit."),
    FIELD("total_elapsed_time", "result.total_elapsed_time", NULL, "Seconds that it followed."),
};

static const tw_row rows[] = {
    {NAV2_ACTION(Spin, "spin"), PORTS(spin_ports), .prepare = count_if_recovery, PLAIN_END,
     .description = "Turns on the spot."},
    {NAV2_ACTION(BackUp, "backup"), PORTS(back_up_ports), .prepare = count_always, PLAIN_END,
     .description = "Drives straight back, as a recovery."},
    {NAV2_ACTION(DriveOnHeading, "drive_on_heading"), PORTS(drive_ports), PLAIN_END,
     .description = "Drives straight on."},
    {NAV2_ACTION(Wait, "wait"), PORTS(wait_ports), .prepare = prepare_wait, PLAIN_END,
     .description = "Has the behavior server wait, as a recovery."},
    {NAV2_ACTION(AssistedTeleop, "assisted_teleop"), PORTS(teleop_ports),
     .prepare = count_if_recovery, .conclude = conclude_teleop, .halted = tw_nav2_halted,
     .description = "Lets an operator drive, clear of obstacles. An abort is a failure only for a "
                    "recovery."},
    {NAV2_ACTION(DockRobot, "dock_robot"), PORTS(dock_ports), .prepare = prepare_docking,
     .conclude = conclude_docking, .halted = tw_nav2_halted, .releases = SINCE_JAZZY,
     .description = "Drives onto a dock."},
    {NAV2_ACTION(UndockRobot, "undock_robot"), PORTS(undock_ports), .conclude = conclude_docking,
     .halted = tw_nav2_halted, .releases = SINCE_JAZZY, .description = "Drives off a dock."},
    {NAV2_ACTION(FollowObject, "follow_object"), PORTS(follow_object_ports), PLAIN_END,
     .releases = TW_LYRICAL, .description = "Follows a moving object."},
    NAV2_CANCEL("CancelSpin", Spin, "spin", 0),
    NAV2_CANCEL("CancelBackUp", BackUp, "backup", 0),
    NAV2_CANCEL("CancelDriveOnHeading", DriveOnHeading, "drive_on_heading", 0),
    NAV2_CANCEL("CancelWait", Wait, "wait", 0),
    NAV2_CANCEL("CancelAssistedTeleop", AssistedTeleop, "assisted_teleop", 0),
    NAV2_CANCEL("CancelFollowObject", FollowObject, "follow_object", TW_LYRICAL),
};

const tw_nav2_family tw_nav2_behaviors = {rows, TW_COUNT(rows)};
