/* Planning, smoothing, following and routes, and the trees that join them. */
#include "ros/nav2/rig.h"

#define SHORT_PLAN "{path: {poses: [" AT(0, 0) ", " AT(1, 0) "]}}"
#define OTHER_PLAN "{path: {poses: [" AT(0, 0) ", " AT(2, 0) "]}}"

static void a_plan_is_emptied_by_any_other_end_than_success(void **state) {
    (void)state;
    fake_server *planner = serve_action("compute_path_to_pose", "ComputePathToPose");
    load("<ComputePathToPose goal='" AT(1, 0) "' path='{path}'/>");
    assert_int_equal(end_goal(planner, TW_SUCCEEDED, SHORT_PLAN), TW_SUCCESS);
    assert_string_equal(xs(entry("path")), "0 1");
    assert_int_equal(end_goal(planner, TW_ABORTED, SHORT_PLAN), TW_FAILURE);
    assert_string_equal(xs(entry("path")), "");
    assert_int_equal(end_goal(planner, TW_SUCCEEDED, SHORT_PLAN), TW_SUCCESS);
    await_goal(planner);
    assert_string_equal(xs(entry("path")), "0 1");
    halt();
    assert_string_equal(xs(entry("path")), "");
}

static void a_partial_plan_gives_its_last_goal(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    fake_server *planner = serve_action("compute_path_through_poses", "ComputePathThroughPoses");
    load("<ComputePathThroughPoses goals='{goals}' last_reached_index='{last}'/>");
    put("goals", "{goals: [" AT(1, 0) "]}");
    assert_int_equal(end_goal(planner, TW_SUCCEEDED, "{last_reached_index: 0}"), TW_SUCCESS);
    assert_string_equal(shown("last"), "0");
    assert_int_equal(end_goal(planner, TW_ABORTED, "{last_reached_index: 0}"), TW_FAILURE);
    assert_string_equal(shown("last"), "-1");
}

static void a_failed_smoothing_leaves_the_path(void **state) {
    (void)state;
    fake_server *smoother = serve_action("smooth_path", "SmoothPath");
    load("<SmoothPath unsmoothed_path='{path}' smoothed_path='{path}' "
         "smoothing_duration='{took}'/>");
    put("path", straight_path(0, 2));
    assert_int_equal(end_goal(smoother, TW_ABORTED, "{}"), TW_FAILURE);
    assert_string_equal(xs(entry("path")), "0 1 2");
    assert_int_equal(end_goal(smoother, TW_SUCCEEDED,
                              "{smoothing_duration: 0.5, path: {poses: [" AT(7, 0) "]}}"),
                     TW_SUCCESS);
    assert_string_equal(xs(entry("path")), "7");
    assert_string_equal(shown("took"), "0.5");
}

static void following_is_preempted_by_a_change_but_never_by_an_empty_path(void **state) {
    (void)state;
    fake_server *controller = serve_action("follow_path", "FollowPath");
    load("<FollowPath path='{path}' controller_id='{controller}'/>");
    put("path", straight_path(0, 1));
    await_goal(controller);
    put("path", straight_path(0, 1));
    assert_int_equal(run_for(100), TW_RUNNING);
    assert_int_equal(controller->count, 1);

    put("path", straight_path(0, 2));
    assert_int_equal(run_for(100), TW_RUNNING);
    put("path", "{header: {frame_id: map}}");
    assert_int_equal(run_for(100), TW_RUNNING);
    assert_int_equal(controller->count, 2);

    put("controller", "Careful");
    assert_int_equal(run_for(100), TW_RUNNING);
    assert_int_equal(controller->count, 3);
    assert_string_equal(xs(tw_message_at(controller->last, "path")), "0 1 2");
    assert_string_equal(part(controller->last, "controller_id"), "Careful");
    assert_int_equal(controller->cancels, 0);
    assert_int_equal(end_goal(controller, TW_SUCCEEDED, "{}"), TW_SUCCESS);
}

static void leaving_the_bounds_stops_the_robot_and_does_not_block_the_next_run(void **state) {
    (void)state;
    static const char *const errors[][2] = {
        {"{position_tracking_error: 0.15}", "{position_tracking_error: 0.25}"},
        {"{position_tracking_error: -0.25}", "{position_tracking_error: -0.35}"},
        {"{heading_tracking_error: -0.9}", "{heading_tracking_error: -1.1}"},
        {"{}", "{position_tracking_error: .nan}"},
    };
    use_release(TW_NAV2_LYRICAL);
    fake_server *controller = serve_action("follow_path", "FollowPath");
    load("<ReactiveSequence><IsWithinPathTrackingBounds tracking_feedback='{tracking}' "
         "max_error_left='0.2' max_error_right='-0.3' max_error_heading='1'/>"
         "<FollowPath tracking_feedback='{tracking}'/></ReactiveSequence>");
    for (size_t i = 0; i < TW_COUNT(errors); i++) {
        await_goal(controller);
        for (size_t too_far = 0; too_far < 2; too_far++) {
            char feedback[80];
            snprintf(feedback, sizeof feedback, "{tracking_feedback: %s}", errors[i][too_far]);
            send_feedback(controller, feedback);
            assert_int_equal(run_for(100), too_far ? TW_FAILURE : TW_RUNNING);
        }
        robot_rig_idle(nav2, TW_SECOND);
        assert_int_equal(controller->cancels, i + 1);
    }
}

#define ROUTE "route: {header: {frame_id: map}, nodes: [{position: {x: 3}}, {position: {x: 5}}]}"

static void a_route_becomes_goals(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    fake_server *router = serve_action("compute_route", "ComputeRoute");
    load("<Sequence><ForceSuccess><ComputeRoute start_id='1' goal_id='2' route='{route}'/>"
         "</ForceSuccess><ExtractRouteNodesAsGoals route='{route}' goals='{goals}'/></Sequence>");
    assert_int_equal(end_goal(router, TW_SUCCEEDED, "{" ROUTE "}"), TW_SUCCESS);
    assert_string_equal(xs(entry("goals")), "3 5");
    assert_string_equal(part(entry("goals"), "header.frame_id"), "map");
    assert_string_equal(part(entry("goals"), "goals[1].header.frame_id"), "map");
    assert_int_equal(end_goal(router, TW_ABORTED, "{" ROUTE "}"), TW_FAILURE);
}

static void a_tracked_route_is_reported_until_it_ends_and_follows_its_ends(void **state) {
    (void)state;
    fake_server *router = serve_action("compute_and_track_route", "ComputeAndTrackRoute");
    load("<ComputeAndTrackRoute start_id='1' goal_id='{id}' goal='{unused}' route='{route}' "
         "next_node_id='{next}' rerouted='{rerouted}' execution_duration='{took}'/>");
    put("id", "2");
    await_goal(router);
    send_feedback(router, "{next_node_id: 9, rerouted: true, " ROUTE "}");
    put("unused", AT(1, 1));
    assert_int_equal(run_for(100), TW_RUNNING);
    assert_string_equal(shown("next"), "9");
    assert_string_equal(part(entry("route"), "nodes[1].position.x"), "5");
    assert_int_equal(router->count, 1);
    put("id", "3");
    assert_int_equal(run_for(100), TW_RUNNING);
    assert_string_equal(part(router->last, "goal_id"), "3");
    assert_int_equal(end_goal(router, TW_SUCCEEDED, "{execution_duration: 4}"), TW_SUCCESS);
    assert_string_equal(shown("took"), "4");
    assert_string_equal(shown("next"), "0");
    assert_string_equal(shown("rerouted"), "false");
    assert_string_equal(part(entry("route"), "nodes"), "[]");
}

#define REPLANS_UNLESS(check)                                                               \
    "<PipelineSequence><PlannerSelector default_planner='A' selected_planner='{planner}'/>" \
    "<ControllerSelector default_controller='B' selected_controller='{controller}'/>"       \
    "<RateController "                                                                      \
    "hz='2'><Fallback><ReactiveSequence><Inverter><GlobalUpdatedGoal/></Inverter>" check    \
    "</ReactiveSequence><ComputePathToPose goal='{goal}' path='{path}' "                    \
    "planner_id='{planner}'/></Fallback></RateController>"                                  \
    "<FollowPath path='{path}' controller_id='{controller}'/></PipelineSequence>"

static void drive_while_the_path_is_checked(const char *tree, const char *valid,
                                            const char *invalid) {
    fake_server *planner = serve_action("compute_path_to_pose", "ComputePathToPose");
    fake_server *controller = serve_action("follow_path", "FollowPath");
    fake_server *checker = serve("is_path_valid", "IsPathValid", valid);
    load(tree);
    put("goal", AT(1, 0));
    place_robot(0, 0);
    assert_int_equal(end_goal(planner, TW_SUCCEEDED, SHORT_PLAN), TW_RUNNING);
    assert_int_equal(run_for(2200), TW_RUNNING);
    assert_int_equal(checker->count, 4);
    assert_int_equal(planner->count, 1);

    checker->response = invalid;
    checker->holds = true;
    assert_int_equal(run_for(500), TW_RUNNING);
    place_robot(1, 0);
    assert_int_equal(run_for(500), TW_RUNNING);
    assert_int_equal(checker->count, 5);
    release_reply(checker);
    assert_int_equal(end_goal(planner, TW_SUCCEEDED, OTHER_PLAN), TW_RUNNING);
    assert_string_equal(xs(tw_message_at(controller->last, "path")), "0 2");
    assert_int_equal(controller->count, 2);
    assert_int_equal(controller->cancels, 0);
}

static void a_slow_path_check_neither_halts_the_robot_nor_starves_the_planner(void **state) {
    (void)state;
    drive_while_the_path_is_checked(REPLANS_UNLESS("<IsPathValid path='{path}'/>"),
                                    "{is_valid: true}", "{}");
    use_release(TW_NAV2_LYRICAL);
    drive_while_the_path_is_checked(
        REPLANS_UNLESS(
            "<TruncatePathLocal input_path='{path}' output_path='{rest}' "
            "distance_forward='-1' distance_backward='0'/><ValidatePath path='{rest}'/>"),
        "{success: true, is_valid: true}", "{success: true}");
}

static void a_path_check_guards_the_robot_without_halting_it(void **state) {
    (void)state;
    fake_server *controller = serve_action("follow_path", "FollowPath");
    fake_server *checker = serve("is_path_valid", "IsPathValid", "{is_valid: true}");
    load("<ReactiveSequence><IsPathValid path='{path}'/><FollowPath "
         "path='{path}'/></ReactiveSequence>");
    put("path", straight_path(0, 1));
    assert_int_equal(run_for(2000), TW_RUNNING);
    assert_int_equal(controller->count, 1);
    checker->response = "{}";
    assert_int_equal(run_for(250), TW_FAILURE);
}

static void a_new_goal_ends_a_recovery_and_an_older_one_does_not(void **state) {
    (void)state;
    fake_server *controller = serve_action("follow_path", "FollowPath");
    fake_server *spinner = serve_action("spin", "Spin");
    load("<RecoveryNode number_of_retries='6'><FollowPath error_code_id='{code}'/><Sequence>"
         "<WouldAControllerRecoveryHelp error_code='{code}'/>"
         "<ReactiveFallback><GoalUpdated/><Spin/></ReactiveFallback></Sequence></RecoveryNode>");
    for (int round = 1; round <= 2; round++) {
        put("goal", "first");
        assert_int_equal(end_goal(controller, TW_ABORTED, "{error_code: 105}"), TW_RUNNING);
        assert_int_equal(spinner->count, round);
        put("goal", "first");
        assert_int_equal(run_for(100), TW_RUNNING);
        assert_non_null(spinner->goal);
        put("goal", "second");
        await_goal(controller);
        assert_int_equal(spinner->cancels, round);
    }
    assert_int_equal(end_goal(controller, TW_ABORTED, "{error_code: 101}"), TW_FAILURE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NAV2_TEST(a_plan_is_emptied_by_any_other_end_than_success),
        NAV2_TEST(a_partial_plan_gives_its_last_goal),
        NAV2_TEST(a_failed_smoothing_leaves_the_path),
        NAV2_TEST(following_is_preempted_by_a_change_but_never_by_an_empty_path),
        NAV2_TEST(leaving_the_bounds_stops_the_robot_and_does_not_block_the_next_run),
        NAV2_TEST(a_route_becomes_goals),
        NAV2_TEST(a_tracked_route_is_reported_until_it_ends_and_follows_its_ends),
        NAV2_TEST(a_slow_path_check_neither_halts_the_robot_nor_starves_the_planner),
        NAV2_TEST(a_path_check_guards_the_robot_without_halting_it),
        NAV2_TEST(a_new_goal_ends_a_recovery_and_an_older_one_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
