/* The fault detector that hears a topic. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tickwood/checkpoint.h>
#include <tickwood/swap.h>

#include "ros/support/robot_rig.h"

#define MS(count) ((count)*TW_MILLISECOND)
#define DETECTOR(ports)                                                                \
    "<ResidualFDI_ConditionNode drift_mu='0.5' threshold_tau='5' reset='{again}' sum=" \
    "'{sum}' alarm='{alarm}' reason='{why}' " ports "/>"
#define ON_TOPIC DETECTOR("topic_name='residual'")
#define assert_entry(key, text) assert_string_equal(robot_rig_show(rig, key), text)

static robot_rig *rig;

static int set_up(void **state) {
    (void)state;
    rig = robot_rig_open(NULL);
    return !tw_add_standard_ros_nodes(rig->ros);
}

static int tear_down(void **state) {
    (void)state;
    robot_rig_close(rig);
    return 0;
}

static void tell(int times, const char *literal) {
    for (int i = 0; i < times; i++)
        robot_rig_publish(rig, "residual", "std_msgs/msg/Float64", (tw_qos){.depth = 1000},
                          literal);
}

static void expect_tick(tw_status status, double sum, const char *why) {
    assert_int_equal(robot_rig_tick(rig), status);
    assert_true(robot_rig_read(rig, "sum").as.real == sum);
    assert_entry("why", why);
}

static void each_message_of_a_burst_counts_once(void **state) {
    (void)state;
    robot_rig_load(rig, ON_TOPIC);
    tell(512, "data: -0.5078125");
    for (int i = 0; i < 5; i++)
        expect_tick(TW_SUCCESS, 4, "");
    assert_entry("alarm", "false");
}

static void a_fault_that_passed_between_ticks_is_kept(void **state) {
    (void)state;
    robot_rig_load(rig, ON_TOPIC);
    tell(3, "data: 2.5");
    robot_rig_idle(rig, MS(500));
    tell(20, "data: 0");
    expect_tick(TW_FAILURE, 0, "alarm");
    assert_entry("alarm", "true");
    robot_rig_load(rig, "<Sequence>" ON_TOPIC "</Sequence>");
    expect_tick(TW_FAILURE, 0, "alarm");
    robot_rig_write(rig, "again", tw_bool(true));
    expect_tick(TW_SUCCESS, 0, "");
}

static void a_reset_that_is_seen_late_keeps_what_came_after_it(void **state) {
    (void)state;
    robot_rig_load(rig, ON_TOPIC);
    tell(1, "data: 9");
    expect_tick(TW_FAILURE, 8.5, "alarm");
    robot_rig_write(rig, "again", tw_bool(true));
    tell(2, "data: 1.5");
    robot_rig_idle(rig, MS(100));
    expect_tick(TW_SUCCESS, 2, "");

    robot_rig_write(rig, "again", tw_bool(true));
    tell(1, "data: 9");
    for (int i = 0; i < 2; i++) {
        tell(600, "data: 0");
        robot_rig_idle(rig, MS(100));
    }
    expect_tick(TW_FAILURE, 0, "alarm");
}

static void silence_and_nan_are_not_health(void **state) {
    (void)state;
    robot_rig_load(rig, ON_TOPIC);
    assert_int_equal(robot_rig_run(rig, MS(3990)), TW_RUNNING);
    expect_tick(TW_FAILURE, 0, "no_value");
    tell(1, "data: 2.5");
    tell(1, "data: .nan");
    expect_tick(TW_FAILURE, 2, "not_finite");
    assert_entry("alarm", "(none)");
    tell(1, "data: 1");
    expect_tick(TW_SUCCESS, 2.5, "");
    robot_rig_idle(rig, MS(980));
    expect_tick(TW_SUCCESS, 2.5, "");
    expect_tick(TW_FAILURE, 2.5, "stale");
}

static void another_type_and_field_will_do(void **state) {
    (void)state;
    robot_rig_load(rig, DETECTOR("topic_name='slip' type='geometry_msgs/Twist' field='angular.z' "
                                 "best_effort='true'"));
    robot_rig_publish(rig, "slip", "geometry_msgs/msg/Twist", (tw_qos){.best_effort = true},
                      "{linear: {x: 9}, angular: {z: 2}}");
    expect_tick(TW_SUCCESS, 1.5, "");
}

static void without_a_topic_the_node_is_the_built_in_one(void **state) {
    (void)state;
    robot_rig_load(rig, DETECTOR("residual='{r}'"));
    robot_rig_write(rig, "r", tw_real(2));
    expect_tick(TW_SUCCESS, 1.5, "");
}

static void bad_sources_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {DETECTOR("topic_name='r' type='std_msgs/String'"), "its field 'data' is not a number"},
        {DETECTOR("topic_name='r' field='date'"), "date"},
        {DETECTOR("topic_name='r' type='no_msgs/Thing'"), "no_msgs"},
        {DETECTOR("topic_name='{r}'"), "topic_name"},
        {DETECTOR("topic_name='r' residual='{r}'"), "residual"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        assert_false(robot_rig_try(rig, cases[i][0]));
        assert_contains(rig->complaints, cases[i][1]);
    }
}

static void the_alarm_is_in_a_checkpoint(void **state) {
    char path[] = "residuals-XXXXXX";
    close(mkstemp(path));
    robot_rig_load(rig, ON_TOPIC);
    tell(1, "data: 9");
    expect_tick(TW_FAILURE, 8.5, "alarm");
    tw_checkpoint_error error;
    assert_true(tw_save_checkpoint(rig->instance, TW_FAILURE, path, &error));
    tear_down(state);
    set_up(state);
    robot_rig_load(rig, ON_TOPIC);
    assert_true(tw_resume(rig->instance, path, tw_time_at(rig->now), &error));
    unlink(path);
    tell(1, "data: 0");
    expect_tick(TW_FAILURE, 8.5, "alarm");
}

static void an_edit_of_its_limits_clears_no_alarm(void **state) {
    (void)state;
    static const char xml[] =
        "<root BTCPP_format='4'><BehaviorTree ID='Main'><ResidualFDI_ConditionNode sum='{sum}' "
        "topic_name='residual' drift_mu='2' threshold_tau='50'/></BehaviorTree></root>";
    robot_rig_load(rig, ON_TOPIC);
    tell(1, "data: 1");
    expect_tick(TW_SUCCESS, 0.5, "");
    tell(1, "data: 9");
    robot_rig_idle(rig, MS(100));
    tw_swapper *swapper = tw_swapper_create(rig->instance);
    tw_source *source = tw_source_create(rig->registry);
    tw_source_add_text(source, "edit.xml", xml, strlen(xml));
    assert_true(tw_swapper_prepare(swapper, source, NULL));
    assert_int_equal(tw_swapper_step(swapper, tw_time_at(rig->now)), TW_SWAP_DONE);
    assert_true(tw_swapper_finish(swapper, NULL));
    tw_instance *edited = tw_swapper_instance(swapper);
    for (int sum = 9; sum >= 7; sum -= 2) {
        assert_int_equal(tw_tick(edited, tw_time_at(rig->now)), TW_FAILURE);
        assert_true(tw_read(edited, tw_find_entry(edited->program, "sum")).as.real == sum);
        tell(1, "data: 0");
        robot_rig_idle(rig, MS(100));
    }
    tw_swapper_destroy(swapper);
    tw_source_destroy(source);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_message_of_a_burst_counts_once),
        TEST(a_fault_that_passed_between_ticks_is_kept),
        TEST(a_reset_that_is_seen_late_keeps_what_came_after_it),
        TEST(silence_and_nan_are_not_health),
        TEST(another_type_and_field_will_do),
        TEST(without_a_topic_the_node_is_the_built_in_one),
        TEST(bad_sources_are_refused),
        TEST(the_alarm_is_in_a_checkpoint),
        TEST(an_edit_of_its_limits_clears_no_alarm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
