/* The simulator as its clients see it, in the built-in office. */
#include <math.h>

#include "ros/support/robot_rig.h"
#include "sim/sim.h"
#include "sim/world.h"

#define POSE(x, y) "{header: {frame_id: map}, pose: {position: {x: " #x ", y: " #y "}}}"
#define PATH_TO(x, y) \
    "{path: {header: {frame_id: map}, poses: [" POSE(1.5, 1.5) ", " POSE(x, y) "]}}"
#define TWIST "geometry_msgs/msg/Twist"

static const tw_world *world;

static void simulate(robot_rig *rig) {
    assert_true(tw_sim_add_definitions(rig->interfaces));
    tw_sim *sim = tw_sim_open(rig->ros, NULL);
    assert_non_null(sim);
    world = tw_sim_world(sim);
}

static tw_goal send_goal(robot_rig *rig, const char *name, const char *type, const char *literal) {
    tw_action_client *client = tw_ros_action_client(rig->ros, name, type, NULL);
    assert_true(client && tw_hear_feedback(client, NULL));
    tw_message message = tw_message_create(tw_goal_type(client));
    assert_true(tw_message_parse(message, literal, NULL));
    tw_goal goal;
    assert_true(tw_goal_start(NULL, client, &goal, message, NULL));
    tw_message_release(message);
    robot_rig_idle(rig, 2 * RIG_PERIOD);
    return goal;
}

static tw_answer await(robot_rig *rig, tw_goal goal) {
    for (int i = 0; i < 10000 && tw_goal_answer(rig->ros, &goal).outcome == TW_PENDING; i++)
        robot_rig_idle(rig, RIG_PERIOD);
    return tw_goal_answer(rig->ros, &goal);
}

static tw_answer ask(robot_rig *rig, const char *name, const char *type, const char *literal) {
    return await(rig, send_goal(rig, name, type, literal));
}

static tw_message call(robot_rig *rig, const char *name, const char *type, const char *literal) {
    tw_client *client = tw_ros_client(rig->ros, name, type, NULL);
    tw_message request = tw_message_create(tw_request_type(client));
    assert_true(tw_message_parse(request, literal, NULL));
    tw_call id = tw_call_start(client, request, (tw_patience){0});
    tw_message_release(request);
    robot_rig_idle(rig, 2 * RIG_PERIOD);
    assert_int_equal(tw_call_answer(rig->ros, id).outcome, TW_SUCCEEDED);
    return tw_call_answer(rig->ros, id).message;
}

static tw_message hear(robot_rig *rig, const char *name, const char *type) {
    tw_topic *topic = tw_ros_subscribe(rig->ros, name, type, (tw_qos){.adapts = true}, NULL);
    robot_rig_idle(rig, 200 * TW_MILLISECOND);
    assert_non_null(tw_topic_reading(topic)->message.data);
    return tw_topic_reading(topic)->message;
}

static void assert_near(double value, double wanted, double tolerance) {
    if (!(fabs(value - wanted) <= tolerance))
        fail_msg("%g is not %g", value, wanted);
}

#define PLAN "compute_path_to_pose", "nav2_msgs/action/ComputePathToPose"
#define PLAN_THROUGH "compute_path_through_poses", "nav2_msgs/action/ComputePathThroughPoses"
#define ROUTE "compute_route", "nav2_msgs/action/ComputeRoute"
#define SMOOTH "smooth_path", "nav2_msgs/action/SmoothPath"
#define FOLLOW "follow_path", "nav2_msgs/action/FollowPath"
#define SPIN "spin", "nav2_msgs/action/Spin"
#define BACK_UP "backup", "nav2_msgs/action/BackUp"
#define DRIVE "drive_on_heading", "nav2_msgs/action/DriveOnHeading"
#define WAIT "wait", "nav2_msgs/action/Wait"
#define DOCK "dock_robot", "nav2_msgs/action/DockRobot"
#define UNDOCK "undock_robot", "nav2_msgs/action/UndockRobot"

static void each_failure_has_nav2s_code(void **state) {
    static const struct {
        const char *name, *type, *goal;
        int code;
    } failures[] = {
        {PLAN, "{goal: " POSE(50, 1) "}", 204},
        {PLAN, "{goal: " POSE(5.1, 1) "}", 206},
        {PLAN, "{goal: " POSE(3, 3) ", use_start: true, start: " POSE(-1, 1) "}", 203},
        {PLAN, "{goal: " POSE(3, 3) ", use_start: true, start: " POSE(5.1, 1) "}", 205},
        {PLAN, "{goal: {header: {frame_id: moon}}}", 202},
        {PLAN, "{goal: " POSE(.nan, 1) "}", 200},
        {PLAN_THROUGH, "{}", 309},
        {PLAN_THROUGH, "{goals: [" POSE(3, 3) ", " POSE(5.1, 1) "]}", 306},
        {SMOOTH, "{}", 505},
        {FOLLOW, "{}", 103},
        {FOLLOW, PATH_TO(1e300, 1), 103},
        {DOCK, "{dock_id: elsewhere}", 901},
        {DOCK, "{dock_id: dock, navigate_to_staging_pose: false}", 904},
        {BACK_UP, "{target: {x: 1, y: 1}, speed: 0.1}", 713},
        {DRIVE, "{target: {x: 1}, speed: -0.1}", 724},
        {DRIVE, "{target: {x: 1}, speed: 0.1, time_allowance: 1}", 721},
        {BACK_UP, "{target: {x: 3}, speed: 0.3}", 714},
        {FOLLOW, PATH_TO(6, 1.5), 104},
        {SPIN, "{target_yaw: 6, time_allowance: 1}", 701},
    };
    simulate(*state);
    for (size_t i = 0; i < TW_COUNT(failures); i++) {
        tw_answer answer = ask(*state, failures[i].name, failures[i].type, failures[i].goal);
        assert_int_equal(tw_message_int(answer.message, "error_code"), failures[i].code);
        assert_int_equal(answer.outcome, TW_ABORTED);
        assert_true(*tw_message_text(answer.message, "error_msg"));
    }
    assert_int_equal(world->journal.counts[TW_NOTE_COLLISION], 0);
}

static void codes_and_fields_are_those_of_the_loaded_layout(void **state) {
    robot_rig *rig = *state;
    assert_true(tw_sim_add_definitions(rig->interfaces));
    tw_interfaces_add_definition(rig->interfaces, "nav2_msgs/action/Spin",
                                 "float32 target_yaw\nbuiltin_interfaces/Duration time_allowance\n"
                                 "---\n---\n");
    tw_interfaces_add_definition(rig->interfaces, "nav2_msgs/action/ComputePathThroughPoses",
                                 "nav_msgs/Goals goals\n---\nuint16 GOAL_OCCUPIED=77\n"
                                 "nav_msgs/Path path\nuint16 error_code\n---\n");
    tw_interfaces_add_definition(rig->interfaces, "nav2_msgs/action/DriveOnHeading",
                                 "geometry_msgs/Point target\nfloat32 speed\n"
                                 "bool disable_collision_checks\n---\n---\n");
    simulate(rig);
    assert_int_equal(ask(rig, SPIN, "{target_yaw: 3, time_allowance: 0.001}").outcome, TW_ABORTED);
    tw_answer answer = ask(rig, PLAN_THROUGH, "{goals: {goals: [" POSE(5.1, 1) "]}}");
    assert_int_equal(tw_message_int(answer.message, "error_code"), 77);
    answer = ask(rig, PLAN_THROUGH, "{goals: {goals: [" POSE(2, 3) ", " POSE(4, 1) "]}}");
    assert_near(tw_message_real(answer.message, "path.poses[-1].pose.position.x"), 4, 0);
    answer = ask(rig, DRIVE, "{target: {x: 9}, speed: 0.3, disable_collision_checks: true}");
    assert_int_equal(answer.outcome, TW_ABORTED);
    assert_int_equal(world->journal.counts[TW_NOTE_COLLISION], 1);
}

static void behaviors_move_the_robot_exactly(void **state) {
    simulate(*state);
    assert_int_equal(ask(*state, DRIVE, "{target: {x: 1}, speed: 0.25}").outcome, TW_SUCCEEDED);
    assert_int_equal(ask(*state, SPIN, "{target_yaw: -1.5707964}").outcome, TW_SUCCEEDED);
    tw_answer answer = ask(*state, BACK_UP, "{target: {x: 0.5}, speed: 0.25}");
    assert_near(tw_message_real(answer.feedback, "distance_traveled"), 0.5, 1e-6);
    assert_near(world->robot.at.x, 2.5, 1e-6);
    assert_near(world->robot.at.y, 2, 1e-6);
    answer = ask(*state, WAIT, "{time: 3}");
    assert_int_equal(tw_message_time(answer.message, "total_elapsed_time"), 3 * TW_SECOND);
    assert_int_equal(world->journal.counts[TW_NOTE_RECOVERY], 0);
}

static void a_cancel_is_answered_while_time_stands_still(void **state) {
    robot_rig *rig = *state;
    simulate(rig);
    tw_goal goal = send_goal(rig, FOLLOW, PATH_TO(4, 1.5));
    robot_rig_idle(rig, TW_SECOND);
    assert_true(world->velocity.forward > 0);
    tw_client *client = tw_cancel_client(tw_ros_action_client(rig->ros, FOLLOW, NULL));
    tw_message everything = tw_message_create(tw_request_type(client));
    tw_call_start(client, everything, (tw_patience){0});
    tw_message_release(everything);
    tw_ros_send(rig->ros);
    tw_ros_receive(rig->ros, rig->now);
    assert_int_equal(tw_goal_answer(rig->ros, &goal).outcome, TW_CANCELED);
    double travelled = world->travelled;
    robot_rig_idle(rig, TW_SECOND);
    assert_near(world->travelled, travelled, 0);
}

static void a_newer_path_preempts_but_another_action_conflicts(void **state) {
    robot_rig *rig = *state;
    simulate(rig);
    tw_goal first = send_goal(rig, FOLLOW, PATH_TO(4, 1.5));
    tw_goal second = send_goal(rig, FOLLOW, PATH_TO(3, 1.5));
    assert_int_equal(await(rig, first).outcome, TW_ABORTED);
    assert_int_equal(await(rig, second).outcome, TW_SUCCEEDED);
    assert_near(world->robot.at.x, 3, 0.02);
    assert_int_equal(world->journal.counts[TW_NOTE_CONFLICT], 0);
    tw_goal third = send_goal(rig, FOLLOW, PATH_TO(4, 1.5));
    robot_rig_publish(rig, "cmd_vel", TWIST, (tw_qos){0}, "{}");
    tw_goal waiting = send_goal(rig, WAIT, "{time: 0.1}");
    assert_int_equal(await(rig, waiting).outcome, TW_SUCCEEDED);
    assert_int_equal(world->journal.counts[TW_NOTE_CONFLICT], 0);
    robot_rig_publish(rig, "cmd_vel", TWIST, (tw_qos){0}, "{linear: {x: 1}}");
    assert_int_equal(ask(rig, SPIN, "{target_yaw: 1}").outcome, TW_SUCCEEDED);
    assert_int_equal(await(rig, third).outcome, TW_ABORTED);
    assert_int_equal(world->journal.counts[TW_NOTE_CONFLICT], 2);
}

static void a_command_lasts_half_a_second(void **state) {
    simulate(*state);
    robot_rig_publish(*state, "cmd_vel", TWIST, (tw_qos){0}, "{linear: {x: 0.2}}");
    tw_message odometry = hear(*state, "odom", "nav_msgs/msg/Odometry");
    assert_near(tw_message_real(odometry, "twist.twist.linear.x"), 0.2, 0);
    robot_rig_idle(*state, 5 * TW_SECOND);
    odometry = hear(*state, "odom", "nav_msgs/msg/Odometry");
    assert_near(tw_message_real(odometry, "pose.pose.position.x"), 1.6, 1e-9);
}

static void parameters_ask_for_stamped_commands_and_a_clock(void **state) {
    (void)state;
    robot_rig *rig = robot_rig_open(
        (const char *[]){"-p", "enable_stamped_cmd_vel:=true", "-p", "use_sim_time:=true", NULL});
    simulate(rig);
    robot_rig_publish(rig, "cmd_vel", TWIST "Stamped", (tw_qos){0}, "{twist: {angular: {z: 9}}}");
    robot_rig_idle(rig, TW_SECOND);
    assert_near(world->robot.yaw, 0.5, 1e-9);
    tw_message clock = hear(rig, "clock", "rosgraph_msgs/msg/Clock");
    assert_int_equal(tw_message_time(clock, "clock"), world->time);
    robot_rig_close(rig);
}

static void the_sensors_show_the_world(void **state) {
    simulate(*state);
    tw_message scan = hear(*state, "scan", "sensor_msgs/msg/LaserScan");
    assert_near(tw_message_real(scan, "ranges[0]"), 1.25, 1e-5);
    assert_near(tw_message_real(scan, "ranges[90]"), 1.25, 1e-5);
    assert_true(isinf(tw_message_real(scan, "ranges[180]")));
    tw_message map = hear(*state, "map", "nav_msgs/msg/OccupancyGrid");
    assert_near(tw_message_real(map, "info.width") * tw_message_real(map, "info.resolution"), 16,
                1e-5);
    assert_int_equal(tw_message_int(map, "data[-1]"), 100);
    tw_message battery = hear(*state, "battery_status", "sensor_msgs/msg/BatteryState");
    assert_near(tw_message_real(battery, "percentage"), 1, 0);
}

static void the_robot_docks_charges_and_undocks(void **state) {
    simulate(*state);
    tw_answer answer = ask(*state, DOCK, "{use_dock_id: false, dock_pose: " POSE(0.7, 3.5) "}");
    assert_true(answer.outcome == TW_SUCCEEDED && tw_message_int(answer.message, "success"));
    tw_message battery = hear(*state, "battery_status", "sensor_msgs/msg/BatteryState");
    assert_true(world->charging && tw_message_int(battery, "power_supply_status") != 2);
    assert_int_equal(ask(*state, UNDOCK, "{}").outcome, TW_SUCCEEDED);
    assert_false(world->charging);
    tw_message marker = hear(*state, "detected_dock_pose", "geometry_msgs/msg/PoseStamped");
    assert_near(tw_message_real(marker, "pose.position.x"), 0.7, 0.03);
}

static void drive_to(robot_rig *rig, const char *goal) {
    char literal[40000];
    tw_message plan = ask(rig, PLAN, goal).message;
    size_t size = (size_t)snprintf(literal, sizeof literal, "{path: ");
    size += tw_message_format(tw_message_at(plan, "path"), literal + size, sizeof literal - size);
    assert_true(size < sizeof literal - 2);
    snprintf(literal + size, sizeof literal - size, "}");
    assert_int_equal(ask(rig, FOLLOW, literal).outcome, TW_SUCCEEDED);
}

static bool corridor_is_valid(robot_rig *rig) {
    return tw_message_int(call(rig, "is_path_valid", "nav2_msgs/srv/IsPathValid",
                               "{path: {header: {frame_id: map}, poses: [" POSE(6, 4.6) ", " POSE(
                                   8.2, 4.6) ", " POSE(10, 4.6) "]}}"),
                          "is_valid");
}

static void the_planner_remembers_what_it_saw_until_it_is_cleared(void **state) {
    const char *clear = "global_costmap/clear_entirely_global_costmap";
    simulate(*state);
    assert_true(corridor_is_valid(*state));
    assert_near(
        tw_message_real(ask(*state, ROUTE, "{use_poses: true, goal: " POSE(13, 4) "}").message,
                        "route.route_cost"),
        9.8, 1e-5);
    drive_to(*state, "{goal: " POSE(6, 4.6) "}");
    call(*state, clear, "nav2_msgs/srv/ClearEntireCostmap", "{}");
    assert_false(corridor_is_valid(*state));
    assert_int_equal(ask(*state, ROUTE, "{use_poses: true, goal: " POSE(13, 4) "}").outcome,
                     TW_ABORTED);
    drive_to(*state, "{goal: " POSE(3, 4.6) "}");
    call(*state, "global_costmap/clear_around_global_costmap",
         "nav2_msgs/srv/ClearCostmapAroundRobot", "{reset_distance: 2}");
    assert_false(corridor_is_valid(*state));
    call(*state, clear, "nav2_msgs/srv/ClearEntireCostmap", "{}");
    assert_true(corridor_is_valid(*state));
}

static bool door_is_open_after(robot_rig *rig, int64_t duration) {
    robot_rig_idle(rig, duration);
    return tw_message_int(hear(rig, "door/is_open", "std_msgs/msg/Bool"), "data");
}

static void the_door_takes_its_time_and_shuts_again(void **state) {
    simulate(*state);
    call(*state, "door/open", "std_srvs/srv/Trigger", "{}");
    assert_false(door_is_open_after(*state, TW_SECOND));
    call(*state, "door/open", "std_srvs/srv/Trigger", "{}");
    assert_true(door_is_open_after(*state, TW_SECOND));
    assert_true(door_is_open_after(*state, 18 * TW_SECOND));
    assert_false(door_is_open_after(*state, 2 * TW_SECOND));
    call(*state, "door/open", "std_srvs/srv/Trigger", "{}");
    assert_true(door_is_open_after(*state, 2 * TW_SECOND));
    call(*state, "door/close", "std_srvs/srv/Trigger", "{}");
    assert_false(door_is_open_after(*state, RIG_PERIOD));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ROBOT_TEST(each_failure_has_nav2s_code),
        ROBOT_TEST(codes_and_fields_are_those_of_the_loaded_layout),
        ROBOT_TEST(behaviors_move_the_robot_exactly),
        ROBOT_TEST(a_cancel_is_answered_while_time_stands_still),
        ROBOT_TEST(a_newer_path_preempts_but_another_action_conflicts),
        ROBOT_TEST(a_command_lasts_half_a_second),
        cmocka_unit_test(parameters_ask_for_stamped_commands_and_a_clock),
        ROBOT_TEST(the_sensors_show_the_world),
        ROBOT_TEST(the_robot_docks_charges_and_undocks),
        ROBOT_TEST(the_planner_remembers_what_it_saw_until_it_is_cleared),
        ROBOT_TEST(the_door_takes_its_time_and_shuts_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
