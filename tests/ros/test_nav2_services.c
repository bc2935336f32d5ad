/* Nav2's nodes that call a service, listen to a topic, or serve a pause. */
#include <stdlib.h>
#include <unistd.h>

#include <tickwood/checkpoint.h>

#include "ros/nav2/rig.h"

static void each_clearing_sends_its_request_and_counts_as_a_recovery(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"ClearEntireCostmap", "", "plugins", "(none)"},
        {"ClearCostmapAroundRobot", "", "reset_distance", "1"},
        {"ClearCostmapExceptRegion", "reset_distance='3'", "reset_distance", "3"},
        {"ClearCostmapAroundPose", "pose='" AT(4, 0) "'", "pose.pose.position.x", "4"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        fake_server *costmap = serve(cases[i][0], cases[i][0], "{}");
        char body[200];
        snprintf(body, sizeof body, "<%s service_name='%s' %s/>", cases[i][0], cases[i][0],
                 cases[i][1]);
        assert_int_equal(run(body), TW_SUCCESS);
        assert_string_equal(part(costmap->last, cases[i][2]), cases[i][3]);
        assert_string_equal(shown("number_recoveries"), "1");
    }
}

static void in_lyrical_a_server_may_refuse(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    fake_server *costmap = serve("clear", "ClearEntireCostmap", "{success: true}");
    assert_int_equal(run("<ClearEntireCostmap service_name='clear' plugins='a;b'/>"), TW_SUCCESS);
    assert_string_equal(part(costmap->last, "plugins[1]"), "b");
    costmap->response = "{}";
    assert_int_equal(run_for(100), TW_FAILURE);

    fake_server *monitor = serve("toggle", "Toggle", "{success: true}");
    assert_int_equal(run("<ToggleCollisionMonitor service_name='toggle'/>"), TW_SUCCESS);
    assert_string_equal(part(monitor->last, "enable"), "true");
    monitor->response = "{}";
    assert_int_equal(run_for(100), TW_FAILURE);
}

static void localization_is_reinitialized(void **state) {
    (void)state;
    fake_server *localizer = serve("spread", "std_srvs/srv/Empty", "{}");
    assert_int_equal(run("<ReinitializeGlobalLocalization service_name='spread'/>"), TW_SUCCESS);
    assert_int_equal(localizer->count, 1);
}

static void no_path_is_invalid_without_asking(void **state) {
    (void)state;
    load("<IsPathValid path='{path}'/>");
    assert_int_equal(tick(), TW_FAILURE);
    put("path", "{header: {frame_id: map}}");
    assert_int_equal(tick(), TW_FAILURE);
}

static void collisions_are_poses_of_the_path_that_was_asked_about(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    fake_server *checker = serve("is_path_valid", "IsPathValid",
                                 "{success: true, invalid_pose_indices: [1, -1, 9, 3]}");
    checker->holds = true;
    load("<ValidatePath path='{path}' collision_poses='{hits}' max_cost='200'/>");
    put("path", straight_path(0, 3));
    assert_int_equal(run_for(50), TW_RUNNING);
    assert_string_equal(part(checker->last, "max_cost"), "200");
    put("path", straight_path(10, 13));
    checker->holds = false;
    release_reply(checker);
    assert_int_equal(run_for(50), TW_FAILURE);
    assert_string_equal(xs(entry("hits")), "1 3");

    checker->response = "{success: true, is_valid: true}";
    assert_int_equal(run_for(100), TW_SUCCESS);
    assert_string_equal(xs(entry("hits")), "");
    checker->response = "{success: false, is_valid: true}";
    robot_rig_idle(nav2, TW_SECOND);
    assert_int_equal(run_for(100), TW_FAILURE);
}

#define COSTS "/global_costmap/get_cost_global_costmap"

static void a_pose_is_occupied_from_the_threshold_on(void **state) {
    (void)state;
    static const struct {
        const char *response, *ports;
        tw_status status;
    } cases[] = {
        {"{success: true, costs: [253]}", "", TW_FAILURE},
        {"{success: true, costs: [254]}", "", TW_SUCCESS},
        {"{success: true, costs: [100]}", "cost_threshold='100'", TW_SUCCESS},
        {"{success: true, costs: [255]}", "", TW_FAILURE},
        {"{success: true, costs: [255]}", "consider_unknown_as_obstacle='true'", TW_SUCCESS},
        {"{success: false, costs: [254]}", "", TW_FAILURE},
        {"{success: true}", "cost_threshold='0'", TW_FAILURE},
    };
    use_release(TW_NAV2_LYRICAL);
    fake_server *costmap = serve(COSTS, "GetCosts", NULL);
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        char body[200];
        snprintf(body, sizeof body, "<CheckPoseOccupancy pose='" AT(4, 0) "' %s/>", cases[i].ports);
        costmap->response = cases[i].response;
        assert_int_equal(run(body), cases[i].status);
        assert_string_equal(xs(costmap->last), "4");
    }
}

#define THREE_GOALS "{header: {frame_id: map}, goals: [" AT(1, 0) ", " AT(2, 0) ", " AT(3, 0) "]}"

static void goals_in_collision_are_removed_and_marked_as_skipped(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    fake_server *costmap = serve(COSTS, "GetCosts", "{success: true, costs: [0, 254]}");
    load("<RemoveInCollisionGoals input_goals='{goals}' output_goals='{goals}' "
         "input_waypoint_statuses='{statuses}' output_waypoint_statuses='{statuses}'/>");
    assert_int_equal(tick(), TW_FAILURE);
    put("goals", THREE_GOALS);
    put("statuses", "[{waypoint_pose: " AT(1, 0) "}, {waypoint_pose: " AT(2, 0) "}]");
    assert_int_equal(run_for(100), TW_FAILURE);
    assert_string_equal(xs(entry("goals")), "1 2 3");

    costmap->response = "{success: true, costs: [0, 254, 255]}";
    assert_int_equal(run_for(100), TW_SUCCESS);
    assert_string_equal(xs(entry("goals")), "1 3");
    assert_string_equal(part(entry("goals"), "header.frame_id"), "map");
    assert_string_equal(part(entry("statuses"), "[0].waypoint_status"), "0");
    assert_string_equal(part(entry("statuses"), "[1].waypoint_status"), "2");
}

static void goals_that_come_during_the_call_are_kept(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    fake_server *costmap = serve(COSTS, "GetCosts", "{success: true, costs: [254]}");
    costmap->holds = true;
    load("<RemoveInCollisionGoals input_goals='{goals}' output_goals='{goals}'/>");
    put("goals", "{goals: [" AT(1, 0) "]}");
    assert_int_equal(run_for(50), TW_RUNNING);
    put("goals", "{goals: [" AT(8, 0) "]}");
    release_reply(costmap);
    assert_int_equal(run_for(50), TW_SUCCESS);
    assert_string_equal(xs(entry("goals")), "8");
}

static void a_selector_gives_its_default_until_the_topic_names_another(void **state) {
    (void)state;
    static const char *const kinds[][2] = {{"Planner", "planner"},
                                           {"Controller", "controller"},
                                           {"Smoother", "smoother"},
                                           {"GoalChecker", "goal_checker"},
                                           {"ProgressChecker", "progress_checker"},
                                           {"PathHandler", "path_handler"}};
    use_release(TW_NAV2_LYRICAL);
    for (size_t i = 0; i < TW_COUNT(kinds); i++) {
        char text[200];
        snprintf(text, sizeof text, "<%sSelector default_%s='Usual' selected_%s='{choice}'/>",
                 kinds[i][0], kinds[i][1], kinds[i][1]);
        assert_int_equal(run(text), TW_SUCCESS);
        assert_string_equal(shown("choice"), "Usual");
        snprintf(text, sizeof text, "%s_selector", kinds[i][1]);
        publish(text, "std_msgs/msg/String", "{data: Other}");
        robot_rig_idle(nav2, 5 * TW_SECOND);
        assert_int_equal(tick(), TW_SUCCESS);
        assert_int_equal(tick(), TW_SUCCESS);
        assert_string_equal(shown("choice"), "Other");
        assert_int_equal(
            tw_entry_stamp(nav2->instance, tw_find_entry(nav2->program, "choice")).writes, 2);
    }
    assert_int_equal(run("<PlannerSelector topic_name='silent'/>"), TW_FAILURE);
}

static void a_selector_hears_a_choice_that_was_latched_before_it_started(void **state) {
    (void)state;
    robot_rig_publish(nav2, "planner_selector", "std_msgs/msg/String", (tw_qos){.latched = true},
                      "{data: Early}");
    assert_int_equal(run("<PlannerSelector default_planner='Usual' selected_planner='{choice}'/>"),
                     TW_SUCCESS);
    assert_string_equal(shown("choice"), "Early");
}

static tw_status with_battery(const char *reading) {
    publish("/battery_status", "sensor_msgs/msg/BatteryState", reading);
    return tick();
}

static void a_battery_is_low_at_its_limit_or_without_a_reading(void **state) {
    (void)state;
    load("<IsBatteryLow min_battery='0.25'/>");
    assert_int_equal(run_for(6000), TW_RUNNING);
    assert_int_equal(run_for(6000), TW_SUCCESS);
    assert_contains(nav2->log, "counts as low");
    assert_int_equal(with_battery("{percentage: 0.25}"), TW_SUCCESS);
    assert_int_equal(with_battery("{percentage: .nan}"), TW_SUCCESS);
    assert_int_equal(with_battery("{percentage: 0.26}"), TW_FAILURE);
    robot_rig_idle(nav2, 29 * TW_SECOND);
    assert_int_equal(tick(), TW_FAILURE);
    robot_rig_idle(nav2, 2 * TW_SECOND);
    assert_int_equal(tick(), TW_SUCCESS);

    load("<IsBatteryLow min_battery='11' is_voltage='true'/>");
    assert_int_equal(with_battery("{voltage: 12, percentage: 0}"), TW_FAILURE);
    assert_int_equal(with_battery("{voltage: 10, percentage: 100}"), TW_SUCCESS);
}

static void a_battery_charges_only_while_a_recent_reading_says_so(void **state) {
    (void)state;
    load("<IsBatteryCharging/>");
    assert_int_equal(with_battery("{power_supply_status: 4}"), TW_FAILURE);
    assert_int_equal(with_battery("{power_supply_status: 1}"), TW_SUCCESS);
    robot_rig_idle(nav2, 31 * TW_SECOND);
    assert_int_equal(tick(), TW_FAILURE);
}

static const char *goal_after(const char *update) {
    publish("moved", "geometry_msgs/msg/PoseStamped", update);
    assert_int_equal(tick(), TW_FAILURE);
    return part(entry("new"), "pose.position.x");
}

static void only_a_newer_goal_updates_the_childs(void **state) {
    (void)state;
    for (tw_nav2 release = TW_NAV2_JAZZY; release <= TW_NAV2_LYRICAL; release++) {
        use_release(release);
        tw_ros_set_parameter(nav2->ros, "goal_updater_topic", tw_text("moved"));
        load("<GoalUpdater input_goal='{goal}' output_goal='{new}'><AlwaysFailure/></GoalUpdater>");
        put("goal", "{header: {stamp: 5}, pose: {position: {x: 1}}}");
        assert_string_equal(goal_after("{pose: {position: {x: 2}}}"), "1");
        assert_string_equal(goal_after("{header: {stamp: 4}, pose: {position: {x: 3}}}"), "1");
        assert_string_equal(goal_after("{header: {stamp: 5}, pose: {position: {x: 4}}}"),
                            release == TW_NAV2_LYRICAL ? "4" : "1");
        assert_string_equal(goal_after("{header: {stamp: 6}, pose: {position: {x: 5}}}"), "5");
    }
}

static void a_list_of_goals_is_updated_unless_the_update_is_empty(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    load("<GoalUpdater input_goals='" THREE_GOALS
         "' output_goals='{new}'><AlwaysSuccess/></GoalUpdater>");
    publish("goals_update", "nav_msgs/msg/Goals", "{header: {stamp: 1}}");
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("new")), "1 2 3");
    publish("goals_update", "nav_msgs/msg/Goals", "{header: {stamp: 1}, goals: [" AT(7, 0) "]}");
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("new")), "7");
}

#define PAUSABLE(children)                                                                     \
    "<PauseResumeController pause_service_name='pause' resume_service_name='resume'>" children \
    "</PauseResumeController>"

/* Whether the call is granted. The tree is not ticked meanwhile. */
static bool trigger(const char *service) {
    tw_client *client = tw_ros_client(nav2->ros, service, "std_srvs/srv/Trigger", NULL);
    tw_message request = tw_message_create(tw_request_type(client));
    tw_call call = tw_call_start(client, request, (tw_patience){0});
    tw_message_release(request);
    robot_rig_idle(nav2, 5 * RIG_PERIOD);
    tw_answer answer = tw_call_answer(nav2->ros, call);
    assert_int_equal(answer.outcome, TW_SUCCEEDED);
    return tw_message_int(answer.message, "success");
}

static void a_pause_halts_the_work_and_runs_its_branches_in_turn(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    fake_server *spinner = serve_action("spin", "Spin");
    load(PAUSABLE("<Spin/><Script code=\"log = log .. 'P'\"/>"
                  "<Delay delay_msec='500'><Script code=\"log = log .. '('\"/></Delay>"
                  "<Script code=\"log := log .. ')'\"/>"));
    put("log", "");
    await_goal(spinner);
    assert_false(trigger("resume"));
    assert_true(trigger("pause"));
    assert_false(trigger("pause"));
    assert_int_equal(run_for(510), TW_RUNNING);
    assert_int_equal(spinner->cancels, 1);
    assert_int_equal(tick(), TW_RUNNING);
    assert_string_equal(shown("log"), "(PP");
    assert_true(trigger("resume"));
    assert_int_equal(end_goal(spinner, TW_SUCCEEDED, "{}"), TW_SUCCESS);
    assert_string_equal(shown("log"), "(PP)");

    put("log", "");
    assert_true(trigger("pause"));
    assert_int_equal(tick(), TW_RUNNING);
    assert_true(trigger("resume"));
    await_goal(spinner);
    assert_string_equal(shown("log"), "()");
}

static void a_pause_needs_no_branches_and_ends_with_its_run(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    for (int loads = 0; loads < 2; loads++) {
        load(PAUSABLE("<AlwaysSuccess/>"));
        assert_true(trigger("pause"));
        assert_int_equal(run_for(100), TW_RUNNING);
        halt();
        assert_false(trigger("resume"));
        assert_int_equal(tick(), TW_SUCCESS);
    }
    load(PAUSABLE("<AlwaysSuccess/><AlwaysFailure/>"));
    assert_true(trigger("pause"));
    assert_int_equal(tick(), TW_FAILURE);
    assert_false(trigger("resume"));
    assert_int_equal(tick(), TW_SUCCESS);
}

static void a_pause_outlasts_the_process(void **state) {
    (void)state;
    char path[] = "/tmp/tickwood-pause-XXXXXX";
    close(mkstemp(path));
    use_release(TW_NAV2_LYRICAL);
    load(PAUSABLE("<AlwaysSuccess/>"));
    assert_true(trigger("pause"));
    assert_int_equal(tick(), TW_RUNNING);
    tw_checkpoint_error error;
    assert_true(tw_save_checkpoint(nav2->instance, TW_RUNNING, path, &error));

    use_release(TW_NAV2_LYRICAL);
    load(PAUSABLE("<AlwaysSuccess/>"));
    assert_true(tw_resume(nav2->instance, path, tw_time_at(nav2->now), &error));
    unlink(path);
    assert_int_equal(run_for(100), TW_RUNNING);
    assert_true(trigger("resume"));
    assert_int_equal(tick(), TW_SUCCESS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NAV2_TEST(each_clearing_sends_its_request_and_counts_as_a_recovery),
        NAV2_TEST(in_lyrical_a_server_may_refuse),
        NAV2_TEST(localization_is_reinitialized),
        NAV2_TEST(no_path_is_invalid_without_asking),
        NAV2_TEST(collisions_are_poses_of_the_path_that_was_asked_about),
        NAV2_TEST(a_pose_is_occupied_from_the_threshold_on),
        NAV2_TEST(goals_in_collision_are_removed_and_marked_as_skipped),
        NAV2_TEST(goals_that_come_during_the_call_are_kept),
        NAV2_TEST(a_selector_gives_its_default_until_the_topic_names_another),
        NAV2_TEST(a_selector_hears_a_choice_that_was_latched_before_it_started),
        NAV2_TEST(a_battery_is_low_at_its_limit_or_without_a_reading),
        NAV2_TEST(a_battery_charges_only_while_a_recent_reading_says_so),
        NAV2_TEST(only_a_newer_goal_updates_the_childs),
        NAV2_TEST(a_list_of_goals_is_updated_unless_the_update_is_empty),
        NAV2_TEST(a_pause_halts_the_work_and_runs_its_branches_in_turn),
        NAV2_TEST(a_pause_needs_no_branches_and_ends_with_its_run),
        NAV2_TEST(a_pause_outlasts_the_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
