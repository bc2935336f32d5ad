/* Two custom nodes of a Nav2 robot, ported from C++. docs/serve.md goes through them.
 *
 *     plugin_lib_names: [ported_nodes]
 */
#include <math.h>

#include <tickwood/plugin.h>
#include <tickwood/ros_frames.h>
#include <tickwood/ros_nodes.h>

/* TurnToward was a BtActionNode<nav2_msgs::action::Spin>. */

enum { TARGET, TOLERANCE, TURNED };

/* providedPorts() */
static const tw_row_port turn_ports[] = {
    [TARGET] = {.name = "target",
                .type = "geometry_msgs/msg/PoseStamped",
                .flags = TW_REQUIRED,
                .description = "The place to face."},
    [TOLERANCE] = {.name = "tolerance",
                   .type = "float64",
                   .default_text = "0.1",
                   .description = "Radians that are not worth a turn."},
    [TURNED] = {.name = "turned",
                .direction = TW_OUT,
                .type = "bool",
                .description = "Whether the robot made a whole turn."},
    /* A port that only fills a field needs no code. */
    {.name = "time_allowance", .field = "goal.time_allowance", .default_text = "10"},
};

/* The constructor. Listening starts at load, so that the transforms are there by the first tick. */
static const char *listen_for_frames(const tw_node *node) {
    if (tw_row_is_live(node) && !tw_ros_frames(tw_row_ros(node), NULL))
        return "it cannot listen for transforms";
    return NULL;
}

/* on_tick() */
static tw_status aim(tw_node *node, tw_message goal, bool again) {
    (void)again;
    tw_ros *ros = tw_row_ros(node);
    tw_message target = tw_get_message(node, TARGET);
    double tolerance = 0;
    if (!target.data || !tw_get_real(node, TOLERANCE, &tolerance) ||
        !tw_set(node, TURNED, tw_bool(false)))
        return TW_ERROR;
    tw_lookup to_robot;
    tw_ros_error error;
    if (!tw_look_up(tw_ros_frames(ros, NULL),
                    tw_ros_text_parameter(ros, "robot_base_frame", "base_link"),
                    tw_message_text(target, "header.frame_id"), TW_LATEST, &to_robot, &error)) {
        tw_ros_log(ros, TW_LOG_WARNING, "TurnToward: %s", error.text);
        return TW_FAILURE;
    }
    tw_pose seen = tw_pose_compose(to_robot.pose, tw_message_pose(target, "pose"));
    double angle = atan2(seen.y, seen.x);
    tw_message_set(goal, "target_yaw", tw_real(angle));
    /* Only TW_RUNNING sends the goal. */
    return fabs(angle) <= tolerance ? TW_SUCCESS : TW_RUNNING;
}

/* on_success(), on_aborted() and on_cancelled() */
static tw_status note_turn(tw_node *node, const tw_answer *answer, tw_status status) {
    return tw_set(node, TURNED, tw_bool(answer->outcome == TW_SUCCEEDED)) ? status : TW_ERROR;
}

/* IsClearAhead was a ConditionNode with a subscription and an executor of its own. */

enum { DISTANCE, HALF_ANGLE };

static const tw_row_port clear_ports[] = {
    [DISTANCE] = {.name = "distance",
                  .type = "float64",
                  .default_text = "0.5",
                  .description = "Metres that must be free."},
    [HALF_ANGLE] = {.name = "half_angle",
                    .type = "float64",
                    .default_text = "0.3",
                    .description = "Radians to either side."},
};

/* tick() */
static tw_status judge_scan(tw_node *node, const tw_answer *answer, tw_status status) {
    double distance = 0;
    double half_angle = 0;
    if (status != TW_SUCCESS)
        return status; /* there is no scan, or only a stale one */
    if (!tw_get_real(node, DISTANCE, &distance) || !tw_get_real(node, HALF_ANGLE, &half_angle))
        return TW_ERROR;
    tw_message ranges = tw_message_at(answer->message, "ranges");
    const float *metres = tw_message_items(ranges);
    double first = tw_message_real(answer->message, "angle_min");
    double step = tw_message_real(answer->message, "angle_increment");
    for (size_t i = 0; i < tw_message_count(ranges); i++)
        if (metres[i] < distance && cos(first + (double)i * step) >= cos(half_angle))
            return TW_FAILURE;
    return TW_SUCCESS;
}

static const tw_row rows[] = {
    {.name = "TurnToward",
     .kind = TW_ROW_ACTION,
     .type = "nav2_msgs/action/Spin",
     .endpoint = "spin",
     .ports = turn_ports,
     .port_count = TW_COUNT(turn_ports),
     .check = listen_for_frames,
     .prepare = aim,
     .conclude = note_turn,
     .description = "Turns on the spot to face a place."},
    {.name = "IsClearAhead",
     .kind = TW_ROW_SUBSCRIBE,
     .type = "sensor_msgs/msg/LaserScan",
     .endpoint = "scan",
     .ports = clear_ports,
     .port_count = TW_COUNT(clear_ports),
     .conclude = judge_scan,
     .description = "Whether the laser sees nothing near in front of the robot."},
};

/* BT_REGISTER_NODES */
TW_PLUGIN(registry) {
    tw_ros *ros = tw_ros_of(registry);
    return ros && tw_ros_add_rows(ros, rows, TW_COUNT(rows));
}
