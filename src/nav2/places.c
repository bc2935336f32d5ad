/* The nodes that ask where the robot or a pose is. */
#include <string.h>

#include "nav2/family.h"

enum { GLOBAL_FRAME, BASE_FRAME, FIRST_OWN_PORT };

#define FRAME_PORTS GLOBAL_FRAME_PORT(SINCE_JAZZY), BASE_FRAME_PORT
#define LOOKS_UP(of_kind, ...) CUSTOM(of_kind, __VA_ARGS__), .check = tw_nav2_hear_frames

static tw_status locate(tw_node *node, tw_lookup *robot) {
    return tw_nav2_locate(node, tw_nav2_text(node, GLOBAL_FRAME), BASE_FRAME, robot);
}

enum { CURRENT_POSE = FIRST_OWN_PORT };

static const tw_row_port current_ports[] = {
    FRAME_PORTS,
    OUTPUT("current_pose", POSE, "With the stamp of the latest transform."),
};

static tw_status give_current_pose(tw_node *node) {
    tw_lookup robot;
    tw_status status = locate(node, &robot);
    if (status != TW_SUCCESS)
        return status;
    const char *frame = tw_nav2_text(node, GLOBAL_FRAME);
    tw_message pose = tw_message_create(tw_row_port_type(node, CURRENT_POSE));
    tw_message_set(pose, "header.frame_id",
                   tw_text(*frame ? frame : tw_robot_global_frame(tw_nav2_robot(node))));
    tw_message_set_time(pose, "header.stamp", robot.stamp);
    tw_message_set_pose(pose, "pose", robot.pose);
    return tw_nav2_give(node, CURRENT_POSE, pose);
}

enum { GOAL = FIRST_OWN_PORT };

static const tw_row_port reached_ports[] = {
    GLOBAL_FRAME_PORT(TW_JAZZY),
    BASE_FRAME_PORT,
    INPUT("goal", POSE, NULL, "The goal."),
};

static tw_status is_goal_reached(tw_node *node) {
    tw_message goal = tw_get_message(node, GOAL);
    if (!goal.type)
        return TW_FAILURE;
    tw_lookup robot;
    tw_status status =
        tw_nav2_locate(node, tw_nav2_frame_of(node, goal, GLOBAL_FRAME), BASE_FRAME, &robot);
    if (status != TW_SUCCESS)
        return status;
    return tw_verdict(tw_planar_distance(robot.pose, tw_message_pose(goal, "pose")) <=
                      tw_robot_goal_tolerance(tw_nav2_robot(node)));
}

enum { REFERENCE = GLOBAL_FRAME + 1, TARGET, TOLERANCE };

static const tw_row_port near_ports[] = {
    GLOBAL_FRAME_PORT(SINCE_JAZZY),
    INPUT("ref_pose", POSE, NULL, "One pose."),
    INPUT("target_pose", POSE, NULL, "The other."),
    INPUT("tolerance", "float64", "0.5", "Metres."),
};

static tw_status are_poses_near(tw_node *node) {
    double tolerance = 0;
    if (!tw_get_real(node, TOLERANCE, &tolerance))
        return TW_ERROR;
    tw_message reference = tw_get_message(node, REFERENCE);
    tw_message target = tw_get_message(node, TARGET);
    if (!reference.type || !target.type)
        return TW_FAILURE;
    const char *frame = tw_message_text(reference, "header.frame_id");
    if (strcmp(frame, tw_message_text(target, "header.frame_id")) != 0)
        frame = tw_nav2_text(node, GLOBAL_FRAME);
    tw_pose a = {0};
    tw_pose b = {0};
    tw_status status = tw_nav2_transform(node, frame, reference, &a);
    if (status == TW_SUCCESS)
        status = tw_nav2_transform(node, frame, target, &b);
    return status == TW_SUCCESS ? tw_verdict(tw_planar_distance(a, b) <= tolerance) : status;
}

enum { PARENT, CHILD };

static const tw_row_port available_ports[] = {
    INPUT("parent", "string", "", "One frame."),
    INPUT("child", "string", "", "The other."),
};

static const char lacks_frames[] = "it needs a parent and a child frame";

static const char *check_frames(const tw_node *node) {
    for (uint32_t port = PARENT; port <= CHILD; port++) {
        tw_value frame = tw_literal(node, port);
        if (frame.type == TW_TEXT && !frame.size)
            return lacks_frames;
    }
    return tw_nav2_hear_frames(node);
}

static tw_status is_transform_available(tw_node *node) {
    const char *parent = tw_nav2_text(node, PARENT);
    if (!*parent || !*tw_nav2_text(node, CHILD))
        return tw_fail(node, lacks_frames);
    tw_lookup found;
    return tw_nav2_locate(node, parent, CHILD, &found);
}

enum { DISTANCE = FIRST_OWN_PORT };

static const tw_row_port distance_ports[] = {
    FRAME_PORTS,
    INPUT("distance", "float64", "1.0", "Metres, in a straight line."),
};

typedef struct landmark {
    double x, y;
    uint64_t is_set;
} landmark;

/* Gives the robot's place, and whether that is far enough from the landmark. */
static tw_status measure(tw_node *node, const landmark *from, landmark *here, bool *is_far) {
    double distance = 0;
    if (!tw_get_real(node, DISTANCE, &distance))
        return TW_ERROR;
    tw_lookup robot;
    tw_status status = locate(node, &robot);
    if (status != TW_SUCCESS)
        return status;
    *here = (landmark){robot.pose.x, robot.pose.y, true};
    *is_far = from->is_set &&
              tw_planar_distance(robot.pose, (tw_pose){.x = from->x, .y = from->y}) >= distance;
    return status;
}

static tw_status has_travelled(tw_node *node) {
    landmark *from = tw_memory(node);
    if (tw_nav2_parent_is_starting(node))
        *from = (landmark){0};
    landmark here;
    bool is_far = false;
    tw_status status = measure(node, from, &here, &is_far);
    if (status != TW_SUCCESS)
        return status;
    if (is_far || !from->is_set)
        *from = here;
    return tw_verdict(is_far);
}

static tw_step distance_enter(tw_node *node) {
    landmark *from = tw_state(node);
    landmark here;
    bool is_far = false;
    tw_status status = measure(node, from, &here, &is_far);
    if (status != TW_SUCCESS)
        return status;
    if (from->is_set)
        return is_far || tw_child_is_running(node, 0) ? tw_tick_child(0) : TW_RUNNING;
    *from = here;
    return tw_tick_child(0);
}

static tw_step distance_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    landmark *from = tw_state(node);
    bool is_far = false;
    return status == TW_SUCCESS ? measure(node, from, from, &is_far) : status;
}

static const tw_row rows[] = {
    {.name = "GetCurrentPose",
     LOOKS_UP(TW_ACTION, .tick = give_current_pose),
     PORTS(current_ports),
     .releases = SINCE_JAZZY,
     .description = "Gives the robot's pose."},
    {.name = "GoalReached",
     LOOKS_UP(TW_CONDITION, .tick = is_goal_reached),
     PORTS(reached_ports),
     .description = "Whether the robot is within the parameter `goal_reached_tol` of the goal."},
    {.name = "ArePosesNear",
     LOOKS_UP(TW_CONDITION, .tick = are_poses_near),
     PORTS(near_ports),
     .releases = SINCE_JAZZY,
     .description = "Whether two poses are within the tolerance."},
    {.name = "TransformAvailable",
     CUSTOM(TW_CONDITION, .tick = is_transform_available),
     PORTS(available_ports),
     .check = check_frames,
     .description = "Whether two frames are connected."},
    {.name = "DistanceTraveled",
     LOOKS_UP(TW_CONDITION, .tick = has_travelled, .memory_size = sizeof(landmark)),
     PORTS(distance_ports),
     .description = "Succeeds each time that the robot has moved that far, within a run of the "
                    "control above."},
    {.name = "DistanceController",
     LOOKS_UP(TW_DECORATOR, .enter = distance_enter, .child_done = distance_child_done,
              .state_size = sizeof(landmark), .flags = TW_LINGERS | TW_KEEPS_STATE_WHEN_SKIPPED),
     PORTS(distance_ports),
     .description = "Runs its child. Visited again in the same run of its parent, it is running "
                    "until the robot has moved that far, and then runs it again."},
};

const tw_nav2_family tw_nav2_places = {rows, TW_COUNT(rows)};
