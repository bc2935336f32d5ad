/* The operator's topic and service, and ROS nodes' reasons as outcomes. */
#include <stdlib.h>
#include <string.h>

#include <tickwood/ros_operator.h>

#include "ros/support/action_rig.h"

#define STATUS "~/operator/status"
#define MISSION                                                        \
    "<StateMachine name='Survey'><State name='Check'><AlwaysSuccess/>" \
    "<Transition on='SUCCESS' to='Fly' autonomy='high'/></State>"      \
    "<State name='Fly'><KeepRunningUntilFailure><AlwaysSuccess/>"      \
    "</KeepRunningUntilFailure><Transition on='FAILURE' to='Check'/>"  \
    "<Transition if='false' to='SUCCESS' do='seen := target'/></State></StateMachine>"

static tw_supervisor *supervisor;
static tw_topic *status;

static void step(int64_t duration) {
    for (int64_t end = rig->now + duration; rig->now < end; tw_ros_send(rig->ros)) {
        tw_ros_receive(rig->ros, rig->now += RIG_PERIOD);
        tw_supervisor_tick(supervisor, tw_time_at(rig->now));
    }
}

static void supervise(bool allows_control) {
    robot_rig_load(rig, MISSION);
    supervisor =
        tw_supervisor_create(TW_AUTONOMY_LOW, &(tw_supervisor_options){.has_virtual_time = true});
    assert_true(tw_supervisor_attach(supervisor, rig->instance));
    assert_true(tw_ros_offer_operator(rig->ros, supervisor, allows_control, NULL));
    step(MS(100));
    status = tw_ros_subscribe(rig->ros, STATUS, "diagnostic_msgs/DiagnosticArray",
                              (tw_qos){.latched = true}, NULL);
    step(MS(10));
}

static void end_run(void) {
    tw_instance_destroy(rig->instance);
    rig->instance = NULL;
    tw_ros_end_operator(rig->ros);
}

static int end_supervision(void **state) {
    end_run();
    tear_down(state);
    tw_supervisor_destroy(supervisor);
    return 0;
}

/* A value of the status's first item of that kind, or with no key its message; "" for none. */
static const char *shown(const char *kind, const char *key) {
    tw_message items = tw_message_at(tw_topic_reading(status)->message, "status");
    for (size_t i = 0; i < tw_message_count(items); i++) {
        tw_message item = tw_message_item(items, i);
        tw_message values = tw_message_at(item, "values");
        if (strcmp(tw_message_text(item, "name"), kind) != 0)
            continue;
        for (size_t k = 0; key && k < tw_message_count(values); k++)
            if (!strcmp(tw_message_text(tw_message_item(values, k), "key"), key))
                return tw_message_text(tw_message_item(values, k), "value");
        return key ? "" : tw_message_text(item, "message");
    }
    return "";
}

/* Gives the results as YAML. */
static const char *call(const char *format, ...) TW_PRINTF(1, 2);
static const char *call(const char *format, ...) {
    static char text[4000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tw_client *client =
        tw_ros_client(rig->ros, "~/operator/command", "rcl_interfaces/SetParameters", NULL);
    tw_message request = tw_message_create(tw_request_type(client));
    assert_true(tw_message_set(request, "parameters", tw_text(text)));
    tw_call sent = tw_call_start(client, request, (tw_patience){0});
    tw_message_release(request);
    step(MS(200));
    tw_answer answer = tw_call_answer(rig->ros, sent);
    assert_int_equal(answer.outcome, TW_SUCCEEDED);
    tw_message_format(tw_message_at(answer.message, "results"), text, sizeof text);
    tw_call_drop(rig->ros, sent);
    return text;
}

#define COMMAND(words, ...) call("[{name: '" words "%s'}]", __VA_ARGS__)
#define DONE "successful: true"
#define REFUSED "successful: false"

static void a_late_subscriber_sees_the_request_and_approves_it_once(void **state) {
    (void)state;
    char id[32];
    supervise(false);
    assert_string_equal(shown("supervisor", NULL), "waiting");
    assert_string_equal(shown("request", NULL), "Survey/Check->Fly");
    assert_string_equal(shown("request", "needs"), "high");
    snprintf(id, sizeof id, "%s", shown("request", "id"));
    assert_contains(COMMAND("approve ", id), DONE);
    assert_string_equal(shown("state", NULL), "Survey/Fly");
    assert_string_equal(shown("request", NULL), "");
    assert_contains(COMMAND("approve ", id), REFUSED);
}

static void the_heartbeat_goes_on_while_nothing_changes(void **state) {
    (void)state;
    supervise(false);
    long before = strtol(shown("supervisor", "heartbeat"), NULL, 10);
    step(5 * TW_SECOND);
    assert_int_equal(strtol(shown("supervisor", "heartbeat"), NULL, 10), before + 5);
    assert_in_range(rig->now - tw_message_time(tw_topic_reading(status)->message, "header.stamp"),
                    0, TW_SECOND);
    assert_string_equal(shown("supervisor", "level"), "low");
    end_run();
    step(MS(10));
    assert_string_equal(shown("supervisor", NULL), "ended");
    assert_contains(COMMAND("pause", ""), "the run has ended");
}

static void the_network_can_only_restrain_unless_control_is_allowed(void **state) {
    (void)state;
    supervise(false);
    assert_contains(COMMAND("level high", ""), "--allow-control");
    assert_contains(COMMAND("force %s Check->Fly", shown("state", "visit"), ""), "--allow-control");
    assert_contains(COMMAND("goal now 0 target dock", ""), "--allow-control");
    assert_contains(COMMAND("preempt ", shown("machine", "visit")), "--allow-control");
    assert_contains(COMMAND("lock Check->Fly", ""), DONE);
    assert_contains(COMMAND("unlock Check->Fly", ""), "--allow-control");
    assert_string_equal(shown("lock", NULL), "Survey/Check->Fly");
    /* The second would raise what the first has lowered. */
    assert_contains(call("[{name: level, value: {string_value: 'off'}}, {name: 'level low'}]"),
                    "}, {" REFUSED);
    assert_string_equal(shown("supervisor", "level"), "off");
    assert_string_equal(shown("state", NULL), "Survey/Check");
}

static void with_control_it_raises_forces_and_pauses(void **state) {
    (void)state;
    supervise(true);
    assert_contains(COMMAND("level high", ""), DONE);
    assert_string_equal(shown("state", NULL), "Survey/Fly");
    assert_contains(COMMAND("level low", ""), DONE);
    assert_contains(COMMAND("force %s Fly->Check", shown("state", "visit"), ""), DONE);
    assert_string_equal(shown("state", NULL), "Survey/Check");
    assert_contains(COMMAND("pause", ""), DONE);
    assert_string_equal(shown("supervisor", NULL), "paused");
}

static void a_late_goal_expires(void **state) {
    (void)state;
    supervise(true);
    step(10 * TW_SECOND);
    assert_contains(COMMAND("goal 1.5 5 target quay", ""), REFUSED);
    assert_contains(COMMAND("goal 99 5 target quay", ""), "in the future");
    assert_entry("target", "(none)");
    assert_contains(COMMAND("goal 8 5 target the dock", ""), DONE);
    assert_entry("target", "the dock");
    step(3 * TW_SECOND);
    assert_entry("target", "(none)");
}

static void what_is_no_command_is_refused_with_its_usage(void **state) {
    (void)state;
    static const char *const bad[] = {"approve",
                                      "approve Check->Fly",
                                      "approve -1",
                                      "approve 1 2",
                                      "refuse 0",
                                      "force 12",
                                      "preempt",
                                      "level",
                                      "level HIGH",
                                      "pause now",
                                      "lock",
                                      "goal now 5 target",
                                      "goal now -1 a b",
                                      "goal nan 1 a b",
                                      "goal now 1e99 a b",
                                      "goal now 1e-12 a b"};
    supervise(true);
    for (size_t i = 0; i < TW_COUNT(bad); i++)
        assert_contains(COMMAND("", bad[i]), "write: ");
    assert_contains(COMMAND("", ""), "the commands are");
    assert_contains(COMMAND("lock %3000s", "x", ""), "too long");
    assert_contains(call("[{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}]"), "16 commands");
    assert_string_equal(call("[]"), "[]");
}

static void check_outcome(const char *node, const char *outcome) {
    char body[1000];
    snprintf(body, sizeof body,
             "<StateMachine><State name='A'>%s<Transition on='FAILURE' to='FAILURE'/>"
             "<Transition on='SUCCESS' to='FAILURE'/><Transition on='%s' to='SUCCESS'/>"
             "</State></StateMachine>",
             node, outcome);
    robot_rig_load(rig, body);
    assert_int_equal(robot_rig_run(rig, 20 * TW_SECOND), TW_SUCCESS);
}

static void a_ros_nodes_reason_is_an_outcome(void **state) {
    (void)state;
    check_outcome(GOAL("nobody", ""), "no_server");
    check_outcome(MOVE("condition='false'"), "condition");
    check_outcome("<RosService type='std_srvs/Trigger' service_name='nobody'/>", "no_server");
    check_outcome("<RosSubscribe type='std_msgs/Bool' topic_name='silent'/>", "no_message");
    check_outcome("<RosGetParameter parameter='unset' value='{value}'/>", "not_set");
}

static void outside_a_state_the_outcome_takes_no_entry(void **state) {
    (void)state;
    robot_rig_load(rig, MOVE(""));
    for (tw_entry entry = 0; entry < tw_entry_count(rig->program); entry++)
        assert_null(strstr(tw_entry_at(rig->program, entry)->name, "outcome"));
    assert_false(tw_needs_operator(rig->program));
}

#define SUPERVISED(test) cmocka_unit_test_setup_teardown(test, set_up_alone, end_supervision)

int main(void) {
    const struct CMUnitTest tests[] = {
        SUPERVISED(a_late_subscriber_sees_the_request_and_approves_it_once),
        SUPERVISED(the_heartbeat_goes_on_while_nothing_changes),
        SUPERVISED(the_network_can_only_restrain_unless_control_is_allowed),
        SUPERVISED(with_control_it_raises_forces_and_pauses),
        SUPERVISED(a_late_goal_expires),
        SUPERVISED(what_is_no_command_is_refused_with_its_usage),
        SERVED(a_ros_nodes_reason_is_an_outcome),
        SERVED(outside_a_state_the_outcome_takes_no_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
