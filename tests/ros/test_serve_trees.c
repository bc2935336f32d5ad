/* Where a server's trees come from, ExecuteTree, and the parameters. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ros/support/serve_rig.h"
#include "serve/library.h"

#define MS TW_MILLISECOND
#define GOAL_WITH_TREE "{pose: {header: {frame_id: map}}, behavior_tree: '%s'}"
#define SUCCEEDS "<AlwaysSuccess/>"
#define FAILS "<AlwaysFailure/>"

static int compilations;

static tw_status succeed(tw_node *node) {
    (void)node;
    return TW_SUCCESS;
}

static const char *count_compilation(const tw_node *node) {
    (void)node;
    compilations++;
    return NULL;
}

static void run_file(serve_rig *rig, const char *file, tw_outcome outcome, const char *words) {
    expect_end(rig, send_goal(rig, TO_POSE, GOAL_WITH_TREE, file), outcome, words);
}

static void a_tree_is_compiled_once_and_again_when_its_text_changes(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY, SUCCEEDS, "");
    tw_add_type(rig->node->registry, &(tw_node_type){.name = "Counted",
                                                     .behavior = &(tw_behavior){.tick = succeed},
                                                     .check = count_compilation});
    write_file("main.xml", "<root BTCPP_format='4'><include path='part.xml'/><BehaviorTree "
                           "ID='Main'><Sequence><Counted/><SubTree ID='Part'/></Sequence>"
                           "</BehaviorTree></root>");
    write_tree("part.xml", "Part", SUCCEEDS);
    for (int i = 0; i < 3; i++)
        run_file(rig, "main.xml", TW_SUCCEEDED, NULL);
    assert_int_equal(compilations, 1);
    write_tree("part.xml", "Part", FAILS);
    run_file(rig, "main.xml", TW_ABORTED, "FAILURE");
    assert_int_equal(compilations, 2);

    for (int i = 0; i <= TW_KEPT_TREES; i++) {
        char body[64];
        snprintf(body, sizeof body, "<AlwaysSuccess name='n%d'/>", i);
        write_tree("another.xml", "Main", body);
        run_file(rig, "another.xml", TW_SUCCEEDED, NULL);
    }
    run_file(rig, "main.xml", TW_ABORTED, "FAILURE");
    assert_int_equal(compilations, 3);
}

static void a_bad_tree_aborts_only_its_goal(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY, SUCCEEDS, "");
    write_tree("typo.xml", "Main", "  <Sequnce/>");
    write_file("piped.xml", "<root><include path='pipe.xml'/></root>");
    write_file("secret.txt", "password");
    assert_int_equal(mkfifo("pipe.xml", 0600), 0);
    static const char *const cases[][2] = {
        {"typo.xml", "typo.xml:2:3: "},
        {"absent.xml", "absent.xml: cannot read the file: No such file"},
        {"pipe.xml", "not a regular file"},
        {"piped.xml", "piped.xml:1:22: cannot include 'pipe.xml': it is not a regular file"},
        {"/dev/zero", "not a regular file"},
        {"./", "not a regular file"},
        {"secret.txt", "secret.txt:1:"},
        {"Unknown", "no tree with the ID 'Unknown'"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        run_file(rig, cases[i][0], TW_ABORTED, cases[i][1]);
        run_file(rig, "", TW_SUCCEEDED, NULL);
    }
    assert_null(strstr(rig->node->log, "password"));
    expect_end(rig, send_goal(rig, THROUGH_POSES, "{}"), TW_ABORTED, "there is no default one");
}

static void a_bad_default_tree_fails_the_activation_until_it_is_mended(void **state) {
    serve_rig *rig = *state;
    write_tree("pose.xml", "Main", "<FollowPth/>");
    serve_rig_open(rig, TW_NAV2_JAZZY, "default_nav_to_pose_bt_xml: pose.xml", NULL);
    assert_false(serve_rig_head_for(rig, TW_ACTIVE));
    assert_int_equal(tw_managed_state(tw_server_lifecycle(rig->server)), TW_INACTIVE);
    assert_contains(rig->node->log, "error: cannot activate: pose.xml:2:1: ");
    assert_contains(rig->node->complaints, "did you mean 'FollowPath'?");
    expect_end(rig, send_pose(rig, 0), TW_REJECTED, NULL);
    write_tree("pose.xml", "Main", SUCCEEDS);
    assert_true(serve_rig_head_for(rig, TW_ACTIVE));
    expect_end(rig, send_pose(rig, 0), TW_SUCCEEDED, NULL);
}

#define STOCK "prefix/share/nav2_bt_navigator/behavior_trees/"

static void trees_are_found_in_packages_and_search_directories(void **state) {
    serve_rig *rig = *state;
    write_tree(STOCK "navigate_to_pose_w_replanning_and_recovery.xml", "Pose",
               "<SubTree ID='Part'/>");
    write_tree(STOCK "navigate_through_poses_w_replanning_and_recovery.xml", "Poses", FAILS);
    write_tree(STOCK "part.xml", "Part", FAILS);
    write_tree(STOCK "unused.xml", "Unused", "<NodeThatIsNotHere/>");
    write_tree("mine/part.xml", "Part", "<SubTree ID='Deeper'/>");
    write_tree("mine/deeper.xml", "Deeper", SUCCEEDS);
    static const char *const parameters[] = {
        "", "bt_search_directories: [mine, $(find-pkg-share nav2_bt_navigator)/behavior_trees]"};
    for (size_t i = 0; i < TW_COUNT(parameters); i++) {
        serve_rig_open(rig, TW_NAV2_LYRICAL, parameters[i], NULL);
        setenv("AMENT_PREFIX_PATH", "elsewhere:prefix", 1);
        assert_true(serve_rig_head_for(rig, TW_ACTIVE));
        run_file(rig, "", i ? TW_SUCCEEDED : TW_ABORTED, NULL);
        run_file(rig, "Part", i ? TW_SUCCEEDED : TW_ABORTED, NULL);
        run_file(rig, "Poses", TW_ABORTED, "FAILURE");
    }
}

static void start_missions(serve_rig *rig, const char *parameters) {
    serve_rig_open(rig, TW_NAV2_AUTO, parameters, "missions");
    if (!serve_rig_head_for(rig, TW_ACTIVE))
        fail_msg("%s", rig->node->log);
}

static void execute_tree_gives_the_status_and_a_message(void **state) {
    serve_rig *rig = *state;
    write_tree("missions/a.xml", "Good", "<SubTree ID='Shared'/>");
    write_tree("missions/parts/shared.xml", "Shared", SUCCEEDS);
    write_tree("missions/b.xml", "Bad", FAILS);
    write_tree("missions/c.xml", "Faulty", "<Script code='x := y'/>");
    write_tree("missions/d.xml", "Twice", SUCCEEDS);
    write_tree("missions/e.xml", "Twice", FAILS);
    write_file("missions/package.xml", "<package/>");
    write_file("missions/.#a.xml", "an editor's lock");
    start_missions(rig, "action_name: missions");
    write_tree("missions/f.xml", "Later", SUCCEEDS);
    static const struct {
        const char *tree;
        tw_outcome outcome;
        tw_status status;
        const char *words;
    } cases[] = {
        {"Good", TW_SUCCEEDED, TW_SUCCESS, "Tree finished with status: SUCCESS"},
        {"Later", TW_SUCCEEDED, TW_SUCCESS, "SUCCESS"},
        {"Bad", TW_ABORTED, TW_FAILURE, "Tree finished with status: FAILURE"},
        {"Faulty", TW_ABORTED, TW_IDLE, "missions/c.xml:2:1: in 'code' of 'Script': the entry 'y'"},
        {"Twice", TW_ABORTED, TW_IDLE, "missions/d.xml and missions/e.xml"},
        {"Goood", TW_ABORTED, TW_IDLE, "did you mean 'Good'?"},
        {"missions/a.xml", TW_ABORTED, TW_IDLE, "no tree with the ID"},
        {"", TW_ABORTED, TW_IDLE, "names no tree"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_goal goal = send_goal(rig, "missions", "{target_tree: '%s'}", cases[i].tree);
        tw_message result = expect_end(rig, goal, cases[i].outcome, cases[i].words);
        assert_int_equal(tw_message_int(result, "node_status.status"), cases[i].status);
    }
}

static void execute_tree_has_feedback_and_can_be_cancelled(void **state) {
    serve_rig *rig = *state;
    write_tree("missions/a.xml", "Main",
               "<Sequence><Sleep name='first' msec='50'/><Parallel><Sleep name='a' msec='9000'/>"
               "<Sleep name='b' msec='9000'/></Parallel></Sequence>");
    start_missions(rig, "");
    tw_goal goal = send_goal(rig, EXECUTE, "{target_tree: Main}");
    serve_rig_wait(rig, 30 * MS);
    assert_string_equal(tw_message_text(answer_to(rig, goal).feedback, "message"), "first");
    serve_rig_wait(rig, 500 * MS);
    assert_string_equal(tw_message_text(answer_to(rig, goal).feedback, "message"), "a, b");
    assert_int_equal(answer_to(rig, goal).feedback_count, 2);
    expect_end(rig, send_goal(rig, EXECUTE, "{target_tree: Main}"), TW_ABORTED, "is running");
    cancel_goal(rig, EXECUTE, goal);
    tw_message result = expect_end(rig, goal, TW_CANCELED, "halted");
    assert_int_equal(tw_message_int(result, "node_status.status"), TW_RUNNING);
}

static void a_payload_is_an_entry_and_a_mapping_several(void **state) {
    serve_rig *rig = *state;
    write_tree("missions/a.xml", "Text", "<ScriptCondition code=\"payload == '[a: b'\"/>");
    write_tree("missions/b.xml", "Keys",
               "<Sequence><RosMessage type='geometry_msgs/msg/Pose' message.position='{at}' "
               "output='{pose}'/><Sleep msec='{wait}'/><ScriptCondition code=\"room == '007' "
               "&amp;&amp; pose.position.y == 2 &amp;&amp; length(items) == 3\"/></Sequence>");
    start_missions(rig, "");
    static const struct {
        const char *tree, *payload;
        tw_outcome outcome;
        const char *words;
    } cases[] = {
        {"Text", "'[a: b'", TW_SUCCEEDED, NULL},
        {"Keys", "'{\"room\":\"007\",\"wait\":5,\"at\":{\"y\":2},\"items\":[1,2,3]}'", TW_SUCCEEDED,
         NULL},
        {"Keys",
         "\"\\uFEFFroom: '007'\\r\\nwait: 5\\r\\nat:\\r\\n  y: 2\\r\\nitems: [a, b, c]\\r\\nrom: "
         "1\"",
         TW_SUCCEEDED, NULL},
        {"Keys", "''", TW_ABORTED, "'at' has no value"},
        {"Keys", "'{wait: soon}'", TW_ABORTED, "in 'wait' of the payload: "},
        {"Keys", "'{at: {q: 1}}'", TW_ABORTED, "'q'"},
        {"Keys", "'{wait: 5'", TW_ABORTED, "payload:"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        expect_end(rig,
                   send_goal(rig, EXECUTE, "{target_tree: %s, payload: %s}", cases[i].tree,
                             cases[i].payload),
                   cases[i].outcome, cases[i].words);
    assert_contains(rig->node->log, "never names the payload's 'rom'");
}

static void the_tick_rate_follows_the_parameters(void **state) {
    serve_rig *rig = *state;
    static const char body[] =
        "<Sequence><Script code='n := 0'/><ReactiveSequence><Script code='n += 1'/>"
        "<ScriptCondition code='n &lt; 11'/><Sleep msec='9000'/></ReactiveSequence></Sequence>";
    write_tree("prefix/share/robot/trees/a.xml", "Main", body);
    write_tree("pose.xml", "Main", "<Sleep msec='9000'/>");
    serve_rig_open(rig, TW_NAV2_JAZZY,
                   "behavior_trees: [robot/trees], tick_frequency: 20, bt_loop_duration: 100, "
                   "default_nav_to_pose_bt_xml: pose.xml",
                   NULL);
    setenv("AMENT_PREFIX_PATH", "prefix", 1);
    assert_true(serve_rig_head_for(rig, TW_ACTIVE));
    await_answer(rig, send_goal(rig, EXECUTE, "{target_tree: Main}"));
    /* What the client hears causes a tick too. */
    assert_in_range(rig->node->now, 450 * MS, 505 * MS);
    tw_goal goal = send_pose(rig, 0);
    serve_rig_wait(rig, 450 * MS);
    assert_int_equal(answer_to(rig, goal).feedback_count, 5);
}

static void each_action_is_served_only_where_it_is_wanted(void **state) {
    serve_rig *rig = *state;
    write_tree("missions/a.xml", "Main", SUCCEEDS);
    serve_rig_open(rig, TW_NAV2_AUTO, "", NULL);
    assert_true(serve_rig_head_for(rig, TW_ACTIVE));
    assert_contains(rig->node->log, "only ExecuteTree is served: ");

    serve_rig_open(rig, TW_NAV2_JAZZY, "", "missions");
    assert_true(serve_rig_head_for(rig, TW_ACTIVE));
    expect_end(rig, send_pose(rig, 0), TW_NO_SERVER, NULL);

    serve_rig_start(rig, TW_NAV2_JAZZY, SUCCEEDS,
                    "navigators: [go], go: {plugin: 'nav2_bt_navigator::NavigateToPoseNavigator'}");
    expect_end(rig, send_pose(rig, 0), TW_SUCCEEDED, NULL);
    expect_end(rig, send_goal(rig, THROUGH_POSES, "{}"), TW_NO_SERVER, NULL);
    assert_null(strstr(rig->node->log, "ExecuteTree"));
}

static void bad_parameters_fail_the_transition_by_name(void **state) {
    serve_rig *rig = *state;
    write_tree("broken/a.xml", "Main", "<Sequence>");
    write_tree("typo/a.xml", "Main", "<Sequnce/>");
    write_file("empty/readme", "");
    static const char *const cases[][2] = {
        {"bt_loop_duration: 0", "'bt_loop_duration' must be a number from 1 to 3600000"},
        {"default_server_timeout: fast", "'default_server_timeout' must be a number"},
        {"stop_timeout: -5", "'stop_timeout' must be a number from 0"},
        {"goal_reached_tol: '0.1'", "'goal_reached_tol' must be a number"},
        {"robot_base_frame: [base]", "'robot_base_frame' must be a text"},
        {"autostart_node: maybe", "'autostart_node' must be true or false"},
        {"tick_frequency: fast", "'tick_frequency' must be a number"},
        {"default_nav_to_pose_bt_xml: 3", "'default_nav_to_pose_bt_xml' must be a text"},
        {"plugin_lib_names: one", "'plugin_lib_names' must be a list of texts"},
        {"allow_navigator_preemption: 1", "must be true or false"},
        {"navigators: [cover], cover: {plugin: 'farm::Cover'}", "the C++ plugin farm::Cover"},
        {"navigators: [cover]", "'cover' is neither"},
        {"plugin_lib_names: [nav2_spin_action_bt_node, nav2_mine_bt_node]",
         "libnav2_mine_bt_node.so"},
        {"behavior_trees: [absent/trees]", "cannot find the ROS package 'absent'"},
        {"behavior_trees: [/absent]", "cannot read '/absent'"},
        {"behavior_trees: [broken]", "broken/a.xml:"},
        {"behavior_trees: [typo]", "typo/a.xml:2:1: "},
        {"behavior_trees: [empty]", "no <BehaviorTree> with an ID in 'empty'"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        serve_rig_open(rig, TW_NAV2_JAZZY, cases[i][0], NULL);
        assert_false(serve_rig_head_for(rig, TW_ACTIVE));
        assert_contains(rig->node->log, cases[i][1]);
    }
}

static void what_is_asked_for_in_vain_is_named(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY, SUCCEEDS,
                    "introspection_mode: disabled, action_server_result_timeout: 900.0, "
                    "navigate_to_pose: {enable_groot_monitoring: false}, "
                    "plugin_lib_names: ['', nav2_path_expiring_timer_condition]");
    assert_null(strstr(rig->node->log, "no effect"));
    static const char *const cases[][2] = {
        {"introspection_mode: contents", "'introspection_mode' has no effect"},
        {"action_server_result_timeout: 2000", "'action_server_result_timeout' has no effect"},
        {"navigate_to_pose: {enable_groot_monitoring: true}", "groot_monitoring' has no effect"},
        {"groot2_port: 1667", "'groot2_port' has no effect"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        serve_rig_start(rig, TW_NAV2_JAZZY, SUCCEEDS, cases[i][0]);
        assert_contains(rig->node->log, cases[i][1]);
    }
}

static void an_idle_server_asks_for_no_step(void **state) {
    serve_rig *rig = *state;
    write_tree("missions/a.xml", "Main", "<Sleep msec='20'/>");
    start_missions(rig, "bond_heartbeat_period: 0.0");
    tw_goal goal = send_goal(rig, EXECUTE, "{target_tree: Main}");
    serve_rig_wait(rig, 5 * MS);
    assert_true(tw_server_descriptor(rig->server) >= 0);
    expect_end(rig, goal, TW_SUCCEEDED, NULL);
    assert_int_equal(tw_server_descriptor(rig->server), -1);
    assert_true(tw_server_step(rig->server, rig->node->now) == TW_NEVER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVE_TEST(a_tree_is_compiled_once_and_again_when_its_text_changes),
        SERVE_TEST(a_bad_tree_aborts_only_its_goal),
        SERVE_TEST(a_bad_default_tree_fails_the_activation_until_it_is_mended),
        SERVE_TEST(trees_are_found_in_packages_and_search_directories),
        SERVE_TEST(execute_tree_gives_the_status_and_a_message),
        SERVE_TEST(execute_tree_has_feedback_and_can_be_cancelled),
        SERVE_TEST(a_payload_is_an_entry_and_a_mapping_several),
        SERVE_TEST(the_tick_rate_follows_the_parameters),
        SERVE_TEST(each_action_is_served_only_where_it_is_wanted),
        SERVE_TEST(bad_parameters_fail_the_transition_by_name),
        SERVE_TEST(what_is_asked_for_in_vain_is_named),
        SERVE_TEST(an_idle_server_asks_for_no_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
