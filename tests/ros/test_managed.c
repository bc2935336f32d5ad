/* The managed node: its lifecycle services, its events and its bond. */
#include <stdio.h>
#include <string.h>

#include "ros/session/managed.h"
#include "ros/support/asking.h"

static struct {
    tw_managed *managed;
    char story[400]; /* the handlers' names, and then the events' states */
    const char *slow;
    const char *failing;
    int heartbeats;
    int breaks;
} host;

static void note(const char *word) {
    size_t size = strlen(host.story);
    (void)snprintf(host.story + size, sizeof host.story - size, "%s ", word);
}

static void expect_story(const char *story) {
    assert_string_equal(host.story, story);
    *host.story = '\0';
}

static void handle(const char *name, tw_managed *managed) {
    note(name);
    if (strcmp(name, host.slow) != 0)
        tw_finish_transition(managed, strcmp(name, host.failing) != 0);
}

#define HANDLER(name)                                                              \
    static void name(void *context __attribute__((unused)), tw_managed *managed) { \
        handle(#name, managed);                                                    \
    }
HANDLER(configure)
HANDLER(activate)
HANDLER(deactivate)
HANDLER(clean_up)
HANDLER(shut_down)

static void hear_bond(void *context __attribute__((unused)), tw_message status) {
    assert_string_equal(tw_message_text(status, "id"), "tickwood");
    assert_int_equal(strlen(tw_message_text(status, "instance_id")), 36);
    assert_true(tw_message_real(status, "heartbeat_timeout") == 4);
    ++*(tw_message_int(status, "active") ? &host.heartbeats : &host.breaks);
}

static void hear_event(void *context __attribute__((unused)), tw_message event) {
    note(tw_message_text(event, "goal_state.label"));
}

static int set_up(void **state) {
    robot_rig *rig = *state = robot_rig_open(NULL);
    const tw_transition_handlers handlers = {configure, activate,  deactivate,
                                             clean_up,  shut_down, NULL};
    memset(&host, 0, sizeof host);
    host.slow = host.failing = "";
    host.managed = tw_ros_manage(rig->ros, &handlers, NULL);
    tw_topic *bond = tw_ros_subscribe(rig->ros, "bond", "bond/msg/Status", (tw_qos){0}, NULL);
    return !host.managed || !tw_topic_listen(bond, hear_bond, NULL);
}

#define CHANGE "~/change_state", "lifecycle_msgs/srv/ChangeState"

static bool change(robot_rig *rig, const char *literal) {
    return tw_message_int(reply_to(rig, CHANGE, literal), "success");
}

static const char *state_of(robot_rig *rig) {
    return tw_message_text(reply_to(rig, "~/get_state", "lifecycle_msgs/srv/GetState", "{}"),
                           "current_state.label");
}

static void transitions_are_asked_for_by_id_or_label(void **state) {
    robot_rig *rig = *state;
    tw_topic_listen(tw_ros_subscribe(rig->ros, "~/transition_event",
                                     "lifecycle_msgs/msg/TransitionEvent", (tw_qos){0}, NULL),
                    hear_event, NULL);
    assert_false(change(rig, "{transition: {id: 3}}"));
    assert_false(change(rig, "{transition: {id: 10}}"));
    assert_true(change(rig, "{transition: {id: 1}}"));
    expect_story("configure configuring inactive ");
    host.failing = "activate";
    assert_false(change(rig, "{transition: {id: 2, label: activate}}"));
    expect_story("activate activating inactive ");
    assert_true(change(rig, "{transition: {label: shutdown}}"));
    assert_string_equal(state_of(rig), "finalized");
    assert_false(change(rig, "{transition: {label: configure}}"));
    assert_int_equal(host.heartbeats + host.breaks, 0);
    assert_null(tw_ros_manage(rig->ros, &(tw_transition_handlers){0}, NULL));
}

static void it_describes_its_states_and_transitions(void **state) {
    static const char type[] = "lifecycle_msgs/srv/GetAvailableTransitions";
    tw_message states =
        reply_to(*state, "~/get_available_states", "lifecycle_msgs/srv/GetAvailableStates", "{}");
    assert_int_equal(tw_message_int(states, "available_states[10].id"), 15);
    assert_string_equal(tw_message_text(states, "available_states[10].label"), "errorprocessing");
    tw_message graph = reply_to(*state, "~/get_transition_graph", type, "{}");
    assert_int_equal(tw_message_count(tw_message_at(graph, "available_transitions")), 25);
    tw_head_for_state(host.managed, TW_INACTIVE);
    tw_message open = tw_message_at(reply_to(*state, "~/get_available_transitions", type, "{}"),
                                    "available_transitions");
    assert_int_equal(tw_message_count(open), 3);
    assert_int_equal(tw_message_int(open, "[2].transition.id"), 6);
    assert_string_equal(tw_message_text(open, "[2].goal_state.label"), "shuttingdown");
}

static void a_slow_transition_keeps_the_bond_and_makes_requests_wait(void **state) {
    robot_rig *rig = *state;
    host.slow = "deactivate";
    tw_head_for_state(host.managed, TW_ACTIVE);
    tw_call first = start_asking(rig, CHANGE, "{transition: {label: deactivate}}");
    tw_call second = start_asking(rig, CHANGE, "{transition: {label: cleanup}}");
    robot_rig_idle(rig, TW_SECOND);
    assert_string_equal(state_of(rig), "deactivating");
    assert_int_equal(tw_call_answer(rig->ros, first).outcome, TW_PENDING);
    expect_story("configure activate deactivate ");
    assert_int_equal(host.heartbeats, 11);
    assert_int_equal(host.breaks, 0);

    tw_finish_transition(host.managed, true);
    robot_rig_idle(rig, TW_SECOND);
    assert_true(tw_message_int(tw_call_answer(rig->ros, first).message, "success"));
    assert_true(tw_message_int(tw_call_answer(rig->ros, second).message, "success"));
    assert_string_equal(state_of(rig), "unconfigured");
    assert_int_equal(host.heartbeats, 11);
    assert_int_equal(host.breaks, 1);
}

static void the_bond_follows_its_parameter(void **state) {
    robot_rig *rig = *state;
    tw_ros_set_parameter(rig->ros, "bond_heartbeat_period", tw_real(0));
    tw_head_for_state(host.managed, TW_ACTIVE);
    robot_rig_idle(rig, TW_SECOND);
    tw_head_for_state(host.managed, TW_INACTIVE);
    tw_ros_set_parameter(rig->ros, "bond_heartbeat_period", tw_real(0.25));
    tw_head_for_state(host.managed, TW_ACTIVE);
    robot_rig_idle(rig, TW_SECOND);
    assert_int_equal(host.heartbeats, 5);
    assert_int_equal(host.breaks, 0);
}

static void the_host_ends_it_in_order(void **state __attribute__((unused))) {
    host.slow = "activate";
    tw_head_for_state(host.managed, TW_ACTIVE);
    tw_head_for_state(host.managed, TW_FINALIZED);
    expect_story("configure activate ");
    tw_finish_transition(host.managed, true);
    expect_story("deactivate clean_up shut_down ");
    assert_int_equal(tw_managed_state(host.managed), TW_FINALIZED);
}

static void a_failure_stops_a_start_but_not_an_end(void **state __attribute__((unused))) {
    host.failing = "activate";
    tw_head_for_state(host.managed, TW_ACTIVE);
    expect_story("configure activate ");
    assert_int_equal(tw_managed_state(host.managed), TW_INACTIVE);
    host.failing = "clean_up";
    tw_head_for_state(host.managed, TW_FINALIZED);
    expect_story("clean_up shut_down ");
    assert_int_equal(tw_managed_state(host.managed), TW_FINALIZED);
}

#define MANAGED_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, robot_rig_tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        MANAGED_TEST(transitions_are_asked_for_by_id_or_label),
        MANAGED_TEST(it_describes_its_states_and_transitions),
        MANAGED_TEST(a_slow_transition_keeps_the_bond_and_makes_requests_wait),
        MANAGED_TEST(the_bond_follows_its_parameter),
        MANAGED_TEST(the_host_ends_it_in_order),
        MANAGED_TEST(a_failure_stops_a_start_but_not_an_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
