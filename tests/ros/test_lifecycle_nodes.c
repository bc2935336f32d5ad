/* IsLifecycleActive, TriggerLifecycleTransition and WaitLifecycleState. */
#include <stdio.h>
#include <string.h>

#include "ros/session/managed_states.h"
#include "ros/support/robot_rig.h"
#include "support/random.h"

#define MS TW_MILLISECOND

/* The managed node is the rig's own, `motor`. */
static struct {
    robot_rig *rig;
    tw_managed *managed;
    int64_t duration; /* of each transition */
    int64_t done_at;
    bool fails;
    int transitions;
    int drives; /* ticks of the tree's work */
    int drives_while_inactive;
} motor;

static void begin(void *context __attribute__((unused)), tw_managed *managed) {
    motor.transitions++;
    motor.done_at = motor.rig->now + motor.duration;
    if (!motor.duration)
        tw_finish_transition(managed, !motor.fails);
}

static void finish_in_time(void *context __attribute__((unused))) {
    if (motor.rig->now >= motor.done_at)
        tw_finish_transition(motor.managed, !motor.fails);
}

static tw_status drive(tw_node *node __attribute__((unused))) {
    motor.drives++;
    motor.drives_while_inactive += motor.managed && tw_managed_state(motor.managed) != TW_ACTIVE;
    return TW_RUNNING;
}

static int set_up(void **state) {
    memset(&motor, 0, sizeof motor);
    robot_rig *rig = *state = motor.rig =
        robot_rig_open((const char *[]){"-r", "__node:=motor", NULL});
    return !tw_add_action(rig->registry, "Drive", drive, NULL);
}

static void start_motor(tw_lifecycle_state state) {
    const tw_transition_handlers handlers = {begin, begin, begin, begin, begin, NULL};
    motor.managed = tw_ros_manage(motor.rig->ros, &handlers, NULL);
    tw_ros_every(motor.rig->ros, RIG_PERIOD, finish_in_time, NULL);
    tw_head_for_state(motor.managed, state);
    motor.transitions = 0;
}

static tw_status run(robot_rig *rig, const char *node, const char *ports) {
    char xml[300];
    (void)snprintf(xml, sizeof xml,
                   "<%s node_name='motor' %s reason='{reason}' details='{details}'/>", node, ports);
    robot_rig_load(rig, xml);
    return robot_rig_run(rig, 100 * TW_SECOND);
}

#define IS_ACTIVE "IsLifecycleActive"
#define TRIGGER "TriggerLifecycleTransition"
#define WAIT "WaitLifecycleState"

static void expect_failure(tw_status status, const char *reason, const char *part) {
    assert_int_equal(status, TW_FAILURE);
    assert_string_equal(robot_rig_show(motor.rig, "reason"), reason);
    assert_contains(robot_rig_show(motor.rig, "details"), part);
}

static void transitions_go_by_name_or_number(void **state) {
    start_motor(TW_UNCONFIGURED);
    expect_failure(run(*state, TRIGGER, "transition='activate'"), "wrong_state",
                   "'/motor' is unconfigured");
    assert_int_equal(run(*state, TRIGGER, "transition='1'"), TW_SUCCESS);
    assert_int_equal(run(*state, TRIGGER, "transition='configure'"), TW_SUCCESS);
    assert_int_equal(motor.transitions, 1);
    expect_failure(run(*state, IS_ACTIVE, ""), "wrong_state", "is inactive");
    assert_int_equal(run(*state, TRIGGER, "transition='Activate'"), TW_SUCCESS);
    assert_int_equal(run(*state, IS_ACTIVE, ""), TW_SUCCESS);
    expect_failure(run(*state, TRIGGER, "transition='6'"), "wrong_state", "is active");
    assert_int_equal(run(*state, TRIGGER, "transition='shutdown'"), TW_SUCCESS);
    assert_int_equal(run(*state, WAIT, "target_state='finalized'"), TW_SUCCESS);
}

static void a_transition_may_be_slow_or_fail(void **state) {
    start_motor(TW_UNCONFIGURED);
    motor.duration = 20 * TW_SECOND;
    expect_failure(run(*state, TRIGGER, "transition='configure' timeout_msec='500'"), "timeout",
                   "after 0.5 s, '/motor' is configuring");
    assert_int_equal(run(*state, TRIGGER, "transition='activate'"), TW_SUCCESS);
    motor.fails = true;
    expect_failure(run(*state, TRIGGER, "transition='deactivate'"), "rejected",
                   "did not deactivate, and is active");
    expect_failure(run(*state, WAIT, "target_state='2'"), "timeout", "after 60 s");
}

static void only_a_wait_outlasts_a_missing_node(void **state) {
    robot_rig *rig = *state;
    expect_failure(run(rig, IS_ACTIVE, ""), "no_server", "/motor/get_state");
    expect_failure(run(rig, TRIGGER, "transition='configure'"), "no_server", "/motor/get_state");
    robot_rig_load(rig, "<WaitLifecycleState node_name='{name}' target_state='{state}'/>");
    robot_rig_write(rig, "name", tw_text("/motor"));
    robot_rig_write(rig, "state", tw_real(3));
    assert_int_equal(robot_rig_run(rig, 20 * TW_SECOND), TW_RUNNING);
    start_motor(TW_ACTIVE);
    assert_int_equal(robot_rig_run(rig, TW_SECOND), TW_SUCCESS);
}

static void mistakes_are_found_at_load(void **state) {
    robot_rig *rig = *state;
    assert_false(robot_rig_try(rig, "<" TRIGGER " node_name='a' transition='start'/>"));
    assert_contains(rig->complaints, "configure, cleanup");
    assert_false(robot_rig_try(rig, "<" TRIGGER " node_name='a' transition='10'/>"));
    assert_false(robot_rig_try(rig, "<" WAIT " node_name='a' target_state='5'/>"));
    assert_contains(rig->complaints, "unconfigured, inactive");
    assert_false(robot_rig_try(rig, "<" IS_ACTIVE " node_name='a/'/>"));
    assert_contains(rig->complaints, "ends in '/'");
}

/* A node that sends no events, and that answers only while `answers` is set. */
static bool answers;

static void answer_active(void *context __attribute__((unused)), tw_request *request) {
    tw_message_set(tw_request_response(request), "current_state.id", tw_int(TW_ACTIVE));
    if (answers)
        tw_reply(request);
}

static void polling_never_halts_the_siblings(void **state) {
    robot_rig *rig = *state;
    answers = true;
    tw_ros_serve_slowly(rig->ros, "motor/get_state", "lifecycle_msgs/srv/GetState", answer_active,
                        NULL, NULL);
    robot_rig_load(rig, "<ReactiveSequence><IsLifecycleActive node_name='motor' reason='{reason}' "
                        "details='{details}'/><Drive/></ReactiveSequence>");
    assert_int_equal(robot_rig_run(rig, 3 * TW_SECOND), TW_RUNNING);
    assert_int_equal(motor.drives, 299);
    answers = false;
    expect_failure(robot_rig_run(rig, 1100 * MS), "stale", "stopped answering");
    for (int i = 0; i < 1500; i++)
        assert_int_equal(robot_rig_tick(rig), TW_FAILURE);
    answers = true;
    robot_rig_idle(rig, 100 * TW_SECOND);
    motor.drives = 0;
    assert_int_equal(robot_rig_run(rig, 3 * RIG_PERIOD), TW_RUNNING);
    assert_int_equal(motor.drives, 2);
}

/* The guard ends the recovery just before its last step would. Were it later, the recovery's
 * success would be the whole tree's, with the work not done. */
static const char guarded[] =
    "<root><BehaviorTree ID='Guarded'><ReactiveFallback><ReactiveSequence>"
    "<Inverter><IsLifecycleActive node_name='motor'/></Inverter>"
    "<Sequence>"
    "<TriggerLifecycleTransition node_name='motor' transition='configure'/>"
    "<WaitLifecycleState node_name='/motor' target_state='2'/>"
    "<TriggerLifecycleTransition node_name='motor' transition='activate'/>"
    "<WaitLifecycleState node_name='~' target_state='3'/>"
    "</Sequence></ReactiveSequence><Drive/></ReactiveFallback></BehaviorTree></root>";

static void a_guarded_tree_recovers_from_any_demotion(void **state) {
    robot_rig *rig = *state;
    dice d = {3};
    start_motor(TW_UNCONFIGURED);
    robot_rig_load(rig, guarded);
    for (int round = 0; round < 100; round++) {
        motor.drives = 0;
        int64_t duration = 4 * motor.duration + (50 + roll(&d, 100)) * RIG_PERIOD;
        assert_int_equal(robot_rig_run(rig, duration), TW_RUNNING);
        assert_int_equal(tw_managed_state(motor.managed), TW_ACTIVE);
        assert_true(motor.drives > 0);
        motor.duration = one_in(&d, 2) ? 0 : roll(&d, 700) * RIG_PERIOD;
        tw_head_for_state(motor.managed, one_in(&d, 2) ? TW_INACTIVE : TW_UNCONFIGURED);
    }
    assert_int_equal(motor.drives_while_inactive, 0);
}

#define MOTOR_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, robot_rig_tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        MOTOR_TEST(transitions_go_by_name_or_number),
        MOTOR_TEST(a_transition_may_be_slow_or_fail),
        MOTOR_TEST(only_a_wait_outlasts_a_missing_node),
        MOTOR_TEST(mistakes_are_found_at_load),
        MOTOR_TEST(polling_never_halts_the_siblings),
        MOTOR_TEST(a_guarded_tree_recovers_from_any_demotion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
