/* The navigators' feedback, results and topics, in each release's form. */
#include <string.h>

#include "ros/support/serve_rig.h"

#define MS TW_MILLISECOND
#define AT(x) "{header: {frame_id: map}, pose: {position: {x: " #x "}}}"
#define FOREVER "<Sleep msec='1000000'/>"

static void drives_to_a_pose_with_feedback(void **state) {
    serve_rig *rig = *state;
    for (tw_nav2 release = TW_NAV2_HUMBLE; release <= TW_NAV2_JAZZY; release++) {
        serve_rig_start(rig, release,
                        "<Sequence><ComputePathToPose goal='{goal}' path='{path}'/>"
                        "<FollowPath path='{path}'/></Sequence>",
                        "");
        assert_contains(rig->node->log, tw_nav2_name(release));
        tw_goal goal = send_pose(rig, 10);
        serve_rig_wait(rig, 500 * MS);
        tw_answer answer = answer_to(rig, goal);
        tw_message feedback = answer.feedback;
        assert_in_range(answer.feedback_count, 49, 51);
        assert_string_equal(tw_message_text(feedback, "current_pose.header.frame_id"), "map");
        assert_float_equal(tw_message_real(feedback, "current_pose.pose.position.x"), 4.8, 0.2);
        assert_float_equal(tw_message_real(feedback, "distance_remaining"), 5.2, 0.3);
        assert_in_range(tw_message_time(feedback, "navigation_time"), 485 * MS, 500 * MS);
        assert_in_range(tw_message_time(feedback, "estimated_time_remaining"), 490 * MS, 550 * MS);
        tw_message result = expect_end(rig, goal, TW_SUCCEEDED, NULL);
        assert_string_equal(tw_message_text(result, "error_msg"), "");
        assert_float_equal(rig->robot.x, 10, 1e-6);
    }
}

static void counts_the_poses_that_remain(void **state) {
    serve_rig *rig = *state;
    write_tree("poses.xml", "Main",
               REPLANNING("<Sequence><RemovePassedGoals input_goals='{route}' "
                          "output_goals='{route}' radius='0.7'/>"
                          "<ComputePathThroughPoses goals='{route}' path='{path}'/></Sequence>"));
    serve_rig_start(rig, TW_NAV2_JAZZY, FOREVER,
                    "default_nav_through_poses_bt_xml: poses.xml, goals_blackboard_id: route");
    tw_goal goal = send_goal(rig, THROUGH_POSES, "{poses: [" AT(2) "," AT(4) "," AT(6) "]}");
    for (int64_t left = 3; left > 0; left--) {
        serve_rig_wait(rig, left == 3 ? 50 * MS : 200 * MS);
        assert_int_equal(tw_message_int(answer_to(rig, goal).feedback, "number_of_poses_remaining"),
                         left);
    }
    expect_end(rig, goal, TW_SUCCEEDED, NULL);
    assert_float_equal(rig->robot.x, 6, 1e-6);
}

static void a_failure_has_the_lowest_code_and_its_message(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY, REPLANNING(PLAN), "");
    tw_message result = expect_end(rig, send_pose(rig, -1), TW_ABORTED, "FAILURE");
    assert_int_equal(tw_message_int(result, "error_code"), 208);

    static const char failing[] =
        "<Sequence><Script code=\"spin_error_code := 703; spin_error_msg := 'hit'; own := 5;"
        " dock_robot_error_code := 901; dock_robot_error_msg := 'no dock'\"/>"
        "<AlwaysFailure/></Sequence>";
    serve_rig_start(rig, TW_NAV2_LYRICAL, failing, "");
    result = expect_end(rig, send_pose(rig, 1), TW_ABORTED, "hit");
    assert_int_equal(tw_message_int(result, "error_code"), 703);
    serve_rig_start(rig, TW_NAV2_LYRICAL, failing, "error_code_name_prefixes: [dock_robot]");
    expect_end(rig, send_pose(rig, 1), TW_ABORTED, "no dock");
    serve_rig_start(rig, TW_NAV2_JAZZY, failing, "error_code_names: [own, spin_error_code]");
    result = expect_end(rig, send_pose(rig, 1), TW_ABORTED, NULL);
    assert_int_equal(tw_message_int(result, "error_code"), 5);
}

static void a_success_after_a_recovery_has_no_code(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY, "<Script code='follow_path_error_code := 105'/>", "");
    tw_message result = expect_end(rig, send_pose(rig, 1), TW_SUCCEEDED, NULL);
    assert_int_equal(tw_message_int(result, "error_code"), 0);
}

static void lyrical_has_codes_for_the_servers_own_reasons(void **state) {
    serve_rig *rig = *state;
    write_tree("faulty.xml", "Main", "<Script code='x := missing + 1'/>");
    serve_rig_start(rig, TW_NAV2_LYRICAL, FOREVER, "");
    serve_rig_wait(rig, 3 * TW_SECOND);
    static const struct {
        const char *goal;
        const char *words;
        int code;
    } cases[] = {
        {"{pose: " AT(1) ", behavior_tree: faulty.xml}", "faulty.xml:2:1: in ", 9000},
        {"{pose: " AT(1) ", behavior_tree: absent.xml}", "absent.xml: cannot read", 9001},
        {"{pose: {header: {frame_id: moon}}}", "'moon' cannot be put in 'map'", 9002},
        {"{}", "no frame_id", 9002},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_goal goal = send_goal(rig, TO_POSE, "%s", cases[i].goal);
        tw_message result = expect_end(rig, goal, TW_ABORTED, cases[i].words);
        assert_int_equal(tw_message_int(result, "error_code"), cases[i].code);
    }
    send_pose(rig, 1);
    serve_rig_wait(rig, MS);
    tw_message result = expect_end(rig, send_goal(rig, THROUGH_POSES, "{}"), TW_ABORTED, TO_POSE);
    assert_int_equal(tw_message_int(result, "error_code"), 1);
}

static void lyrical_reports_waypoints_and_tracking(void **state) {
    serve_rig *rig = *state;
    write_tree("poses.xml", "Main",
               "<Sequence><RemovePassedGoals input_goals='{goals}' output_goals='{goals}' "
               "input_waypoint_statuses='{waypoint_statuses}' "
               "output_waypoint_statuses='{waypoint_statuses}'/>"
               "<RosMessage type='nav2_msgs/msg/TrackingFeedback' output='{tracked}' "
               "message.position_tracking_error='0.5' message.heading_tracking_error='-0.25'/>"
               "<Sleep msec='50'/><ScriptCondition code='length(goals.goals) == 1'/></Sequence>");
    serve_rig_start(rig, TW_NAV2_LYRICAL, FOREVER,
                    "default_nav_through_poses_bt_xml: poses.xml, "
                    "navigate_through_poses: {tracking_feedback_blackboard_id: tracked}");
    tw_goal goal =
        send_goal(rig, THROUGH_POSES, "{poses: {goals: [" AT(0) "," AT(4) "," AT(6) "]}}");
    serve_rig_wait(rig, 30 * MS);
    tw_message feedback = answer_to(rig, goal).feedback;
    assert_int_equal(tw_message_int(feedback, "number_of_poses_remaining"), 2);
    assert_int_equal(tw_message_int(feedback, "waypoint_statuses[0].waypoint_status"), 1);
    assert_int_equal(tw_message_int(feedback, "waypoint_statuses[2].waypoint_status"), 0);
    assert_int_equal(tw_message_int(feedback, "waypoint_statuses[2].waypoint_index"), 2);
    assert_float_equal(tw_message_real(feedback, "position_tracking_error"), 0.5, 0);
    assert_float_equal(tw_message_real(feedback, "heading_tracking_error"), -0.25, 0);
    tw_message result = expect_end(rig, goal, TW_ABORTED, NULL);
    assert_int_equal(tw_message_int(result, "waypoint_statuses[0].waypoint_status"), 1);
    assert_int_equal(tw_message_int(result, "waypoint_statuses[2].waypoint_status"), 3);

    goal = send_goal(rig, THROUGH_POSES, "{poses: {goals: [" AT(4) "]}}");
    result = expect_end(rig, goal, TW_SUCCEEDED, NULL);
    assert_int_equal(tw_message_count(tw_message_at(result, "waypoint_statuses")), 1);
    assert_int_equal(tw_message_int(result, "waypoint_statuses[0].waypoint_status"), 1);
}

static void a_search_window_keeps_to_the_part_of_the_path_that_is_near(void **state) {
    serve_rig *rig = *state;
    write_tree("poses.xml", "Main",
               "<Sequence><ComputePathThroughPoses goals='{goals}' path='{path}'/>" FOLLOW
               "</Sequence>");
    serve_rig_start(rig, TW_NAV2_JAZZY, FOREVER,
                    "default_nav_through_poses_bt_xml: poses.xml, "
                    "navigate_through_poses: {search_window: 2.0}");
    tw_goal goal = send_goal(rig, THROUGH_POSES, "{poses: [" AT(5) "," AT(0.1) "]}");
    serve_rig_wait(rig, 800 * MS);
    assert_float_equal(tw_message_real(answer_to(rig, goal).feedback, "distance_remaining"), 2.1,
                       0.4);
}

static void goals_are_put_in_the_global_frame_after_humble(void **state) {
    serve_rig *rig = *state;
    static const char ahead[] = "{pose: {header: {frame_id: base_link}, pose: {position: {x: 1}}}}";
    serve_rig_start(rig, TW_NAV2_JAZZY, REPLANNING(PLAN), "");
    for (int times = 1; times <= 2; times++) {
        serve_rig_wait(rig, 2 * RIG_PERIOD);
        expect_end(rig, send_goal(rig, TO_POSE, ahead), TW_SUCCEEDED, NULL);
        assert_float_equal(rig->robot.x, times, 1e-5);
    }
    serve_rig_start(rig, TW_NAV2_HUMBLE,
                    "<ScriptCondition code=\"goal.header.frame_id == 'base_link'\"/>", "");
    expect_end(rig, send_goal(rig, TO_POSE, ahead), TW_SUCCEEDED, NULL);
}

static void a_goal_waits_a_little_for_the_robots_pose(void **state) {
    serve_rig *rig = *state;
    write_tree("pose.xml", "Main", "<AlwaysSuccess/>");
    serve_rig_open(rig, TW_NAV2_JAZZY, "default_nav_to_pose_bt_xml: pose.xml", NULL);
    rig->robot.is_lost = true;
    assert_true(serve_rig_head_for(rig, TW_ACTIVE));
    expect_end(rig, send_pose(rig, 1), TW_ABORTED, "the robot's pose is not known");
    tw_goal goal = send_pose(rig, 1);
    serve_rig_wait(rig, 50 * MS);
    rig->robot.is_lost = false;
    expect_end(rig, goal, TW_SUCCEEDED, NULL);
}

static void nothing_is_left_of_an_earlier_goal(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY,
                    "<Sequence><ScriptCondition code='number_recoveries == 0 &amp;&amp; "
                    "length(path.poses) == 0 &amp;&amp; follow_path_error_code == 0 &amp;&amp; "
                    "!initial_pose_received'/>" PLAN
                    "<RoundRobin><AlwaysSuccess/><Script code='x := missing'/></RoundRobin>"
                    "<Script code='number_recoveries := 3; follow_path_error_code := 105'/>"
                    "<Sleep msec='30'/></Sequence>",
                    "");
    for (int i = 0; i < 3; i++) {
        tw_goal goal = send_pose(rig, 1);
        serve_rig_wait(rig, 25 * MS);
        assert_int_equal(tw_message_int(answer_to(rig, goal).feedback, "number_of_recoveries"), 3);
        expect_end(rig, goal, TW_SUCCEEDED, NULL);
    }
}

static void a_pose_on_the_topic_is_a_goal(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY, REPLANNING(PLAN), "");
    tw_goal first = send_pose(rig, 50);
    serve_rig_wait(rig, 100 * MS);
    robot_rig_publish(rig->node, "goal_pose", "geometry_msgs/msg/PoseStamped", (tw_qos){0}, AT(3));
    expect_end(rig, first, TW_ABORTED, "pre-empted");
    serve_rig_wait(rig, TW_SECOND);
    assert_float_equal(rig->robot.x, 3, 1e-6);
    assert_contains(rig->node->log, "goal succeeded");
}

static void note_changes(void *context, tw_message log) {
    char *text = context;
    tw_message events = tw_message_at(log, "event_log");
    for (size_t i = 0; i < tw_message_count(events); i++) {
        tw_message event = tw_message_item(events, i);
        assert_true(tw_message_time(event, "timestamp") > 0);
        sprintf(text + strlen(text), "%s%d:%.1s>%.1s%s", tw_message_text(event, "node_name"),
                (int)tw_message_int(event, "uid"), tw_message_text(event, "previous_status"),
                tw_message_text(event, "current_status"),
                i + 1 < tw_message_count(events) ? " " : "|");
    }
}

static void the_log_has_each_change_of_status(void **state) {
    serve_rig *rig = *state;
    static const char *const cases[][2] = {
        {"", "a1:I>R b2:I>S c3:I>R d4:I>R|d4:R>I c3:R>F b2:S>I c3:F>I a1:R>F a1:F>I|"},
        {"bt_log_idle_transitions: false", "a1:I>R b2:I>S c3:I>R d4:I>R|c3:R>F a1:R>F|"}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        serve_rig_start(rig, TW_NAV2_JAZZY,
                        "<Sequence name='a'><AlwaysSuccess name='b'/><Timeout name='c' msec='50'>"
                        "<Sleep name='d' msec='500'/></Timeout></Sequence>",
                        cases[i][0]);
        char heard[500] = "";
        tw_topic *topic = tw_ros_subscribe(rig->node->ros, "behavior_tree_log",
                                           "nav2_msgs/msg/BehaviorTreeLog", (tw_qos){0}, NULL);
        assert_true(tw_topic_listen(topic, note_changes, heard));
        expect_end(rig, send_pose(rig, 1), TW_ABORTED, NULL);
        assert_string_equal(heard, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVE_TEST(drives_to_a_pose_with_feedback),
        SERVE_TEST(counts_the_poses_that_remain),
        SERVE_TEST(a_failure_has_the_lowest_code_and_its_message),
        SERVE_TEST(a_success_after_a_recovery_has_no_code),
        SERVE_TEST(lyrical_has_codes_for_the_servers_own_reasons),
        SERVE_TEST(lyrical_reports_waypoints_and_tracking),
        SERVE_TEST(a_search_window_keeps_to_the_part_of_the_path_that_is_near),
        SERVE_TEST(goals_are_put_in_the_global_frame_after_humble),
        SERVE_TEST(a_goal_waits_a_little_for_the_robots_pose),
        SERVE_TEST(nothing_is_left_of_an_earlier_goal),
        SERVE_TEST(a_pose_on_the_topic_is_a_goal),
        SERVE_TEST(the_log_has_each_change_of_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
