/* The nodes that publish a velocity, and the one zero that follows it. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <tickwood/swap.h>

#include "ros/support/robot_rig.h"

#define TWIST "geometry_msgs/msg/Twist"
#define DRIVE(ports) "<PublishVelocity reason='{why}' commanded='{sent}' " ports "/>"
#define GO DRIVE("velocity='0.5;0.25'")
#define WAIT "<Sleep msec='100000'/>"
#define KEEP(body) "<ReactiveSequence>" body WAIT "</ReactiveSequence>"
#define WHILE_ON(body) KEEP("<ScriptCondition code='on'/>" body)
#define assert_entry(key, text) assert_string_equal(robot_rig_show(rig, key), text)

static char heard[1000];
static double last[6];
static char last_frame[32];

static void hear(void *context, tw_message message) {
    (void)context;
    memcpy(last, tw_message_twist(message), sizeof last);
    (void)snprintf(last_frame, sizeof last_frame, "%s",
                   tw_message_text(message, "header.frame_id"));
    size_t size = strlen(heard);
    (void)snprintf(heard + size, sizeof heard - size, "%g,%g ", last[0], last[5]);
}

static robot_rig *listen_to(void **state, const char *topic, const char *type) {
    robot_rig *rig = *state;
    *heard = '\0';
    assert_true(tw_add_standard_ros_nodes(rig->ros));
    assert_true(
        tw_topic_listen(tw_ros_subscribe(rig->ros, topic, type, (tw_qos){0}, NULL), hear, NULL));
    return rig;
}

static robot_rig *start(void **state, const char *body) {
    robot_rig *rig = listen_to(state, "cmd_vel", TWIST);
    robot_rig_load(rig, body);
    return rig;
}

/* Delivers without a tw_ros_send, so these had left before any goal of the same tick could. */
#define assert_heard(text)                  \
    do {                                    \
        tw_ros_receive(rig->ros, rig->now); \
        assert_string_equal(heard, text);   \
        *heard = '\0';                      \
    } while (0)
#define assert_tick(status, text)                                               \
    do {                                                                        \
        rig->now += RIG_PERIOD;                                                 \
        assert_int_equal(tw_tick(rig->instance, tw_time_at(rig->now)), status); \
        assert_heard(text);                                                     \
    } while (0)

static void a_velocity_that_is_not_renewed_gets_one_zero(void **state) {
    robot_rig *rig = start(state, "<Fallback>" WHILE_ON(GO) WAIT "</Fallback>");
    robot_rig_write(rig, "on", tw_bool(true));
    assert_tick(TW_RUNNING, "0.5,0.25 ");
    robot_rig_idle(rig, 5 * RIG_PERIOD);
    assert_tick(TW_RUNNING, "0.5,0.25 ");
    assert_entry("sent", "0.5;0.25");
    robot_rig_write(rig, "on", tw_bool(false));
    assert_tick(TW_RUNNING, "0,0 ");
    assert_entry("sent", "0;0");
    assert_tick(TW_RUNNING, "");
    assert_true(tw_halt(rig->instance, tw_time_at(rig->now), TW_STOP_KEEP_POWER));
    assert_heard("");
}

static void the_end_of_the_tree_gets_one_unless_it_restarts(void **state) {
    robot_rig *rig = start(state, GO);
    assert_tick(TW_SUCCESS, "0.5,0.25 0,0 ");
    tw_expect_restarts(rig->instance, true);
    assert_tick(TW_SUCCESS, "0.5,0.25 ");
    assert_tick(TW_SUCCESS, "0.5,0.25 ");
    robot_rig_load(rig, WAIT);
    assert_heard("0,0 ");
}

static void a_halt_and_an_error_get_one(void **state) {
    robot_rig *rig = start(state, KEEP(GO "<ScriptCondition code='level > 0'/>"));
    robot_rig_write(rig, "level", tw_real(1));
    assert_tick(TW_RUNNING, "0.5,0.25 ");
    assert_true(tw_halt(rig->instance, tw_time_at(rig->now), TW_STOP_KEEP_POWER));
    assert_heard("0,0 ");
    robot_rig_write(rig, "level", tw_real(NAN));
    tw_expect_restarts(rig->instance, true);
    assert_tick(TW_ERROR, "0.5,0.25 0,0 ");
    assert_int_equal(tw_last_fault(rig->instance)->error, TW_ERROR_NAN);
}

static void a_clean_up_may_drive_until_it_ends(void **state) {
    robot_rig *rig =
        start(state, "<Finally>" KEEP(GO) "<ReactiveSequence>" DRIVE(
                         "velocity='-1;0'") "<Sleep msec='15'/></ReactiveSequence></Finally>");
    assert_tick(TW_RUNNING, "0.5,0.25 ");
    assert_true(tw_halt(rig->instance, tw_time_at(rig->now), TW_STOP_KEEP_POWER));
    assert_true(tw_poll(rig->instance, tw_time_at(rig->now + RIG_PERIOD)));
    assert_heard("-1,0 -1,0 ");
    assert_true(tw_poll(rig->instance, tw_time_at(rig->now + 2 * RIG_PERIOD)));
    assert_heard("-1,0 0,0 ");
}

static tw_gate_state tell_state(void *context, tw_time now) {
    (void)now;
    return *(const tw_gate_state *)context;
}

static void a_pause_gets_one(void **state) {
    robot_rig *rig = start(state, GO);
    tw_gate_state gate = TW_GATE_OPEN;
    tw_executor *executor = tw_executor_create(
        rig->instance, &(tw_executor_options){
                           .restart_on_finish = true,
                           .gate = {tell_state, tell_state, tw_ros_descriptor(rig->ros), &gate}});
    tw_executor_tick(executor);
    tw_executor_tick(executor);
    assert_heard("0.5,0.25 0.5,0.25 ");
    gate = TW_GATE_SHUT;
    tw_executor_tick(executor);
    tw_executor_tick(executor);
    assert_heard("0,0 ");
    gate = TW_GATE_OPEN;
    tw_executor_tick(executor);
    tw_executor_destroy(executor);
    assert_heard("0.5,0.25 0,0 ");
}

static void an_edit_gets_one(void **state) {
    static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='Main'>" KEEP(
        DRIVE("velocity='1;0'")) "</BehaviorTree></root>";
    robot_rig *rig = start(state, KEEP(GO));
    tw_swapper *swapper = tw_swapper_create(rig->instance);
    tw_source *source = tw_source_create(rig->registry);
    assert_tick(TW_RUNNING, "0.5,0.25 ");
    tw_source_add_text(source, "edit.xml", xml, strlen(xml));
    assert_true(tw_swapper_prepare(swapper, source, NULL));
    assert_int_equal(tw_swapper_step(swapper, tw_time_at(rig->now)), TW_SWAP_DONE);
    assert_true(tw_swapper_finish(swapper, NULL));
    assert_heard("0,0 ");
    assert_int_equal(tw_tick(tw_swapper_instance(swapper), tw_time_at(rig->now)), TW_RUNNING);
    tw_swapper_destroy(swapper);
    assert_heard("1,0 0,0 ");
    tw_source_destroy(source);
}

static void nodes_take_turns_with_no_zero_under_any_name_of_the_topic(void **state) {
    robot_rig *rig = start(state, KEEP("<Fallback>" DRIVE("velocity='{v}'") DRIVE(
                                      "velocity='2;0' topic_name='/cmd_vel'") "</Fallback>"));
    for (int round = 0; round < 2; round++) {
        robot_rig_write(rig, "v", tw_text("1;0"));
        assert_tick(TW_RUNNING, "1,0 ");
        robot_rig_write(rig, "v", tw_text("nan;0"));
        assert_tick(TW_RUNNING, "2,0 ");
    }
}

static void the_zero_comes_before_another_publisher_and_only_once(void **state) {
    robot_rig *rig = start(
        state, KEEP("<Fallback>" DRIVE(
                   "velocity='{v}'") "<RosPublish type='" TWIST
                                     "' topic_name='cmd_vel' message.linear.x='3'/></Fallback>"));
    robot_rig_write(rig, "v", tw_text("1;0"));
    assert_tick(TW_RUNNING, "1,0 ");
    robot_rig_write(rig, "v", tw_none());
    assert_tick(TW_RUNNING, "0,0 3,0 ");
    assert_tick(TW_RUNNING, "3,0 ");
}

static void a_bad_command_fails_with_one_zero(void **state) {
    static const char *const bad[][2] = {{"1;inf", "not_finite"},
                                         {"1;2;3", "wrong_length"},
                                         {"fast", "not_numbers"},
                                         {NULL, "no_value"}};
    robot_rig *rig = start(state, KEEP(DRIVE("velocity='{v}'")));
    assert_tick(TW_FAILURE, "0,0 ");
    for (size_t i = 0; i < TW_COUNT(bad); i++) {
        robot_rig_write(rig, "v", tw_text("1;2"));
        assert_tick(TW_RUNNING, "1,2 ");
        assert_entry("why", "");
        robot_rig_write(rig, "v", bad[i][0] ? tw_text(bad[i][0]) : tw_none());
        assert_tick(TW_FAILURE, "0,0 ");
        assert_tick(TW_FAILURE, "");
        assert_entry("why", bad[i][1]);
    }
    robot_rig_write(rig, "v", tw_text("1;2"));
    rig->now += 48 * RIG_PERIOD;
    assert_tick(TW_RUNNING, "1,2 ");
    assert_tick(TW_FAILURE, "0,0 ");
    assert_entry("why", "stale");
}

static void limits_keep_the_curve(void **state) {
    robot_rig *rig =
        start(state, KEEP(DRIVE("velocity='{v}' max_linear_speed='{top}' max_angular_speed='1'")));
    robot_rig_write(rig, "top", tw_real(2.5));
    robot_rig_write(rig, "v", tw_text("3;4;0;0;0;1"));
    assert_tick(TW_RUNNING, "1.5,0.5 ");
    assert_entry("sent", "1.5;2;0;0;0;0.5");
    robot_rig_write(rig, "v", tw_text("1;-4"));
    assert_tick(TW_RUNNING, "0.25,-1 ");
    robot_rig_write(rig, "top", tw_real(NAN));
    assert_tick(TW_FAILURE, "0,0 ");
    assert_entry("why", "bad_limits");
}

static void it_takes_and_gives_stamped_twists(void **state) {
    robot_rig *rig = listen_to(state, "cmd_vel", TWIST "Stamped");
    tw_ros_set_parameter(rig->ros, "enable_stamped_cmd_vel", tw_bool(true));
    robot_rig_load(rig, KEEP("<RosMessage type='" TWIST "Stamped' output='{v}' "
                             "message='twist: {linear: {x: 1, y: 2}, angular: {z: 6}}'/>" DRIVE(
                                 "velocity='{v}'")));
    assert_tick(TW_RUNNING, "1,6 ");
    assert_true(last[1] == 2);
    assert_string_equal(last_frame, "base_link");
}

static void the_blend_is_published_and_ends_in_a_zero(void **state) {
    robot_rig *rig = listen_to(state, "cmd_vel_out", TWIST);
    robot_rig_load(rig, KEEP("<RosMessage type='" TWIST "' output='{joy}' message.linear.x='2'/>"
                             "<MixedInitiativeBlendingNode human_cmd='{joy}' auto_cmd='{nav}' "
                             "min_obstacle_distance='{d}' reason='{why}'/>"));
    robot_rig_write(rig, "nav", tw_text("0;1"));
    robot_rig_write(rig, "d", tw_real(0.75));
    assert_tick(TW_RUNNING, "0.5,0.75 ");
    robot_rig_write(rig, "nav", tw_none());
    assert_tick(TW_RUNNING, "0.5,0 ");
    assert_entry("why", "no_autonomy");
    robot_rig_write(rig, "d", tw_real(NAN));
    assert_tick(TW_FAILURE, "0,0 ");
    assert_entry("why", "no_distance");
}

static void bad_literals_are_refused_at_load(void **state) {
    robot_rig *rig = listen_to(state, "cmd_vel", TWIST);
    assert_false(robot_rig_try(rig, DRIVE("velocity='1;2;3'")));
    assert_contains(rig->complaints, "a velocity must be");
    assert_false(robot_rig_try(rig, DRIVE("velocity='1;2' topic_name='no good'")));
    assert_contains(rig->complaints, "no good");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ROBOT_TEST(a_velocity_that_is_not_renewed_gets_one_zero),
        ROBOT_TEST(the_end_of_the_tree_gets_one_unless_it_restarts),
        ROBOT_TEST(a_halt_and_an_error_get_one),
        ROBOT_TEST(a_clean_up_may_drive_until_it_ends),
        ROBOT_TEST(a_pause_gets_one),
        ROBOT_TEST(an_edit_gets_one),
        ROBOT_TEST(nodes_take_turns_with_no_zero_under_any_name_of_the_topic),
        ROBOT_TEST(the_zero_comes_before_another_publisher_and_only_once),
        ROBOT_TEST(a_bad_command_fails_with_one_zero),
        ROBOT_TEST(limits_keep_the_curve),
        ROBOT_TEST(it_takes_and_gives_stamped_twists),
        ROBOT_TEST(the_blend_is_published_and_ends_in_a_zero),
        ROBOT_TEST(bad_literals_are_refused_at_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
