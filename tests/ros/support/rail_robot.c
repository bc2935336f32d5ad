#include "ros/support/rail_robot.h"

#include <math.h>

#include "nav2/poses.h"

#define SPACING 0.25

static void abort_with(tw_served_goal **goal, const char *constant, const char *text) {
    tw_message result = tw_served_result(*goal);
    tw_message_set(result, "error_code", tw_message_constant(result.type, constant));
    tw_message_set(result, "error_msg", tw_text(text));
    tw_finish_goal(*goal, TW_ABORTED);
    *goal = NULL;
}

static bool accept_plan(void *context, tw_served_goal *goal) {
    rail_robot *robot = context;
    if (robot->planning)
        abort_with(&robot->planning, "NONE", "");
    robot->planning = goal;
    robot->planned_at = tw_ros_steady_time(robot->rig->ros) + robot->planning_time;
    robot->plans++;
    return true;
}

static bool cancel_plan(void *context, tw_served_goal *goal) {
    ((rail_robot *)context)->planning = NULL;
    tw_finish_goal(goal, TW_CANCELED);
    return true;
}

static void add_pose(tw_message path, double x) {
    size_t count = tw_poses_in(path).count;
    tw_message pose = tw_message_item(tw_message_resize(path, "poses", count + 1), count);
    tw_message_set(pose, "pose.position.x", tw_real(x));
}

static void plan(rail_robot *robot) {
    tw_message asked = tw_served_message(robot->planning);
    tw_message path = tw_message_at(tw_served_result(robot->planning), "path");
    tw_message goals = tw_message_at(asked, "goals");
    double x = robot->x;
    tw_message_set(path, "header.frame_id", tw_text("map"));
    add_pose(path, x);
    for (size_t i = 0; i < (goals.data ? tw_message_count(goals) : 1); i++) {
        tw_message goal = goals.data ? tw_message_item(goals, i) : tw_message_at(asked, "goal");
        double to = tw_message_real(goal, "pose.position.x");
        if (to < 0) {
            abort_with(&robot->planning, "NO_VALID_PATH", "off the rail");
            return;
        }
        while (fabs(to - x) > SPACING)
            add_pose(path, x += copysign(SPACING, to - x));
        add_pose(path, x = to);
    }
    tw_finish_goal(robot->planning, TW_SUCCEEDED);
    robot->planning = NULL;
}

static bool accept_path(void *context, tw_served_goal *goal) {
    rail_robot *robot = context;
    robot->overlaps += robot->following && robot->stops_at != TW_NEVER;
    if (robot->following)
        abort_with(&robot->following, "NONE", "");
    robot->following = goal;
    robot->next_pose = 1;
    robot->stops_at = TW_NEVER;
    robot->follows++;
    return true;
}

static bool cancel_path(void *context, tw_served_goal *goal) {
    (void)goal;
    rail_robot *robot = context;
    if (!robot->refuses_cancel)
        robot->stops_at = tw_ros_steady_time(robot->rig->ros) + robot->stopping_time;
    return !robot->refuses_cancel;
}

static void end_following(rail_robot *robot, tw_outcome outcome) {
    tw_finish_goal(robot->following, outcome);
    robot->following = NULL;
}

static void follow(rail_robot *robot, int64_t now) {
    tw_poses path = tw_poses_in(tw_message_at(tw_served_message(robot->following), "path"));
    double reach = RAIL_SPEED * (double)RAIL_STEP / (double)TW_SECOND;
    if (robot->stops_at != TW_NEVER) {
        if (now >= robot->stops_at)
            end_following(robot, TW_CANCELED);
    } else if (robot->failing_runs || path.count < 2) {
        robot->failing_runs -= robot->failing_runs != 0;
        abort_with(&robot->following, "FAILED_TO_MAKE_PROGRESS", "stuck");
    } else {
        double gap = tw_pose_at(&path, robot->next_pose).x - robot->x;
        robot->x += fabs(gap) > reach ? copysign(reach, gap) : gap;
        robot->travelled += fmin(fabs(gap), reach);
        if (fabs(gap) <= reach && ++robot->next_pose == path.count)
            end_following(robot, TW_SUCCEEDED);
    }
}

static void step(void *context) {
    rail_robot *robot = context;
    int64_t now = tw_ros_steady_time(robot->rig->ros);
    if (robot->planning && now >= robot->planned_at)
        plan(robot);
    if (robot->following)
        follow(robot, now);
}

static void publish_motion(void *context) {
    rail_robot *robot = context;
    double now = (double)tw_ros_time(robot->rig->ros) / (double)TW_SECOND;
    char text[300];
    snprintf(text, sizeof text,
             "{transforms: [{header: {stamp: %.3f, frame_id: map}, child_frame_id: base_link,"
             " transform: {translation: {x: %.6f}}}]}",
             now, robot->x);
    if (!robot->is_lost)
        robot_rig_publish(robot->rig, "/tf", "tf2_msgs/msg/TFMessage", (tw_qos){0}, text);
    snprintf(text, sizeof text, "{header: {stamp: %.3f}, twist: {twist: {linear: {x: %g}}}}", now,
             robot->following ? RAIL_SPEED : 0);
    robot_rig_publish(robot->rig, "odom", "nav_msgs/msg/Odometry", (tw_qos){0}, text);
}

void rail_robot_open(rail_robot *robot, robot_rig *rig) {
    *robot = (rail_robot){.rig = rig, .planning_time = 5 * TW_MILLISECOND};
    tw_action_handlers planner = {accept_plan, cancel_plan, robot};
    tw_action_handlers controller = {accept_path, cancel_path, robot};
    tw_ros_error error;
    if (!tw_ros_serve_action(rig->ros, "compute_path_to_pose", "nav2_msgs/action/ComputePathToPose",
                             &planner, &error) ||
        !tw_ros_serve_action(rig->ros, "compute_path_through_poses",
                             "nav2_msgs/action/ComputePathThroughPoses", &planner, &error) ||
        !tw_ros_serve_action(rig->ros, "follow_path", "nav2_msgs/action/FollowPath", &controller,
                             &error))
        fail_msg("%s", error.text);
    assert_non_null(tw_ros_every(rig->ros, RAIL_STEP, step, robot));
    assert_non_null(tw_ros_every(rig->ros, RIG_PERIOD, publish_motion, robot));
}
