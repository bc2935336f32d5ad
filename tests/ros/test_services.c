/* The nodes that call and poll services, and the action server. */
#include <string.h>

#include "ros/support/puppet.h"
#include "ros/support/robot_rig.h"

#define MS(count) ((count)*TW_MILLISECOND)
#define CALL(tag, ports) \
    "<" tag " type='std_srvs/SetBool' service_name='door' reason='{why}' " ports "/>"
#define POLL(ports) CALL("RosPoll", "condition='response.success' " ports)
#define assert_entry(key, text) assert_string_equal(robot_rig_show(rig, key), text)

enum { MOST_WAITING = 64 };

/* It answers whether the request is what it expects. */
static struct {
    bool expects;
    bool is_silent;
    int requests;
    tw_request *waiting[MOST_WAITING];
    size_t waiting_count;
} door;

static void answer(tw_request *request) {
    bool is_right = tw_message_int(tw_request_message(request), "data") == door.expects;
    tw_message_set(tw_request_response(request), "success", tw_bool(is_right));
    tw_message_set(tw_request_response(request), "message", tw_text(is_right ? "yes" : "no"));
    tw_reply(request);
}

static void receive(void *context, tw_request *request) {
    (void)context;
    door.requests++;
    if (!door.is_silent)
        answer(request);
    else if (door.waiting_count < MOST_WAITING)
        door.waiting[door.waiting_count++] = request;
}

static robot_rig *with_door(void **state, const char *body) {
    robot_rig *rig = *state;
    memset(&door, 0, sizeof door);
    assert_true(tw_ros_serve_slowly(rig->ros, "door", "std_srvs/srv/SetBool", receive, NULL, NULL));
    robot_rig_load(rig, body);
    return rig;
}

static void a_call_writes_its_response(void **state) {
    robot_rig *rig =
        with_door(state, CALL("RosService", "request.data='true' response.message='{said}'"));
    assert_int_equal(robot_rig_tick(rig), TW_RUNNING);
    assert_int_equal(robot_rig_tick(rig), TW_SUCCESS);
    assert_entry("said", "no");
}

static void a_late_reply_is_not_taken_for_the_next(void **state) {
    robot_rig *rig = with_door(
        state,
        CALL("RosService", "request.data='{open}' response.message='{said}' server_timeout='50'"));
    door.is_silent = true;
    robot_rig_write(rig, "open", tw_bool(false));
    assert_int_equal(robot_rig_run(rig, MS(100)), TW_FAILURE);
    assert_entry("why", "no_answer");
    robot_rig_write(rig, "open", tw_bool(true));
    assert_int_equal(robot_rig_run(rig, MS(20)), TW_RUNNING);
    answer(door.waiting[0]);
    assert_int_equal(robot_rig_tick(rig), TW_RUNNING);
    answer(door.waiting[1]);
    assert_int_equal(robot_rig_tick(rig), TW_SUCCESS);
    assert_entry("said", "no");
    assert_entry("why", "");
}

static void a_call_that_is_halted_in_its_tick_never_leaves(void **state) {
    robot_rig *rig =
        with_door(state, "<Parallel>" CALL("RosService", "") "<AlwaysFailure/></Parallel>");
    assert_int_equal(robot_rig_tick(rig), TW_FAILURE);
    robot_rig_idle(rig, TW_SECOND);
    assert_int_equal(door.requests, 0);
}

static void a_poll_does_not_halt_its_sibling(void **state) {
    robot_rig *rig = with_door(
        state,
        "<ReactiveSequence>" POLL("max_age_msec='200'") "<Sleep msec='100000' _onHalted='halted := "
                                                        "true'/></ReactiveSequence>");
    assert_int_equal(robot_rig_run(rig, 2 * TW_SECOND), TW_RUNNING);
    assert_entry("halted", "(none)");
    assert_in_range(door.requests, 15, 21);
    door.expects = true;
    assert_int_equal(robot_rig_run(rig, MS(130)), TW_FAILURE);
    assert_entry("why", "condition");
}

static void a_poll_fails_while_its_answer_is_stale(void **state) {
    robot_rig *rig = with_door(state, POLL("max_age_msec='200' server_timeout='300'"));
    assert_int_equal(robot_rig_run(rig, MS(20)), TW_SUCCESS);
    door.is_silent = true;
    for (int i = 0; i < 20; i++)
        assert_int_equal(robot_rig_tick(rig), TW_SUCCESS);
    assert_int_equal(robot_rig_tick(rig), TW_FAILURE);
    assert_entry("why", "stale");
    for (int i = 0; i < 200; i++)
        assert_int_equal(robot_rig_tick(rig), TW_FAILURE);
    door.is_silent = false;
    int ticks = 0;
    while (robot_rig_tick(rig) == TW_FAILURE)
        assert_true(++ticks < 100);
    assert_entry("why", "");
}

static void a_poll_that_was_not_ticked_asks_anew(void **state) {
    robot_rig *rig = with_door(state, POLL(""));
    assert_int_equal(robot_rig_run(rig, MS(20)), TW_SUCCESS);
    robot_rig_idle(rig, 2 * TW_SECOND);
    door.expects = true;
    assert_int_equal(robot_rig_tick(rig), TW_RUNNING);
    assert_int_equal(robot_rig_tick(rig), TW_FAILURE);
}

static void a_poll_with_no_age_asks_every_time(void **state) {
    robot_rig *rig = with_door(state, POLL("max_age_msec='0'"));
    for (int i = 1; i < 4; i++) {
        assert_int_equal(robot_rig_tick(rig), TW_RUNNING);
        assert_int_equal(robot_rig_tick(rig), TW_SUCCESS);
        assert_int_equal(door.requests, i);
    }
}

static void another_question_gets_its_own_answer(void **state) {
    static const struct {
        const char *body;
        tw_status after_a_success[2];
        tw_status after_a_failure[2];
    } modes[] = {
        {POLL("request.data='{open}'"), {TW_RUNNING, TW_FAILURE}, {TW_RUNNING, TW_SUCCESS}},
        {POLL("request.data='{open}' on_change='preempt'"),
         {TW_SUCCESS, TW_FAILURE},
         {TW_RUNNING, TW_SUCCESS}},
        {POLL("request.data='{open}' on_change='ignore'"),
         {TW_SUCCESS, TW_SUCCESS},
         {TW_SUCCESS, TW_SUCCESS}},
    };
    robot_rig *rig = with_door(state, "<AlwaysSuccess/>");
    for (size_t i = 0; i < TW_COUNT(modes); i++) {
        robot_rig_load(rig, modes[i].body);
        robot_rig_write(rig, "open", tw_bool(false));
        assert_int_equal(robot_rig_run(rig, MS(20)), TW_SUCCESS);
        robot_rig_write(rig, "open", tw_bool(true));
        for (int tick = 0; tick < 2; tick++)
            assert_int_equal(robot_rig_tick(rig), modes[i].after_a_success[tick]);
        robot_rig_write(rig, "open", tw_bool(false));
        for (int tick = 0; tick < 2; tick++)
            assert_int_equal(robot_rig_tick(rig), modes[i].after_a_failure[tick]);
    }
}

/* The action server. */

static struct {
    tw_served_goal *goals[4];
    size_t count;
    bool refuses;
} served;

static bool accept(void *context, tw_served_goal *goal) {
    (void)context;
    int64_t tag = tw_message_int(tw_served_message(goal), "tag");
    tw_message_set(tw_served_result(goal), "tag", tw_int(tag));
    if (tag == 1)
        tw_finish_goal(goal, TW_SUCCEEDED);
    else if (tag > 1)
        served.goals[served.count++] = goal;
    return tag > 0;
}

static bool cancel(void *context, tw_served_goal *goal) {
    (void)context;
    if (!served.refuses)
        tw_finish_goal(goal, TW_CANCELED);
    return !served.refuses;
}

#define MOVE(ports) "<RosAction type='" PUPPET_TYPE "' action_name='move' " ports "/>"

static robot_rig *with_server(void **state, const char *body) {
    robot_rig *rig = *state;
    memset(&served, 0, sizeof served);
    assert_true(tw_interfaces_add_folder(rig->interfaces, PUPPET_INTERFACES, NULL));
    assert_true(tw_ros_serve_action(rig->ros, "move", PUPPET_TYPE,
                                    &(tw_action_handlers){accept, cancel, NULL}, NULL));
    robot_rig_load(rig, body);
    return rig;
}

static void a_server_rejects_or_finishes_at_once_or_later(void **state) {
    robot_rig *rig = with_server(
        state, MOVE("goal.tag='{tag}' result.tag='{result}' feedback.tag='{seen}' reason='{why}'"));
    robot_rig_write(rig, "tag", tw_int(0));
    assert_int_equal(robot_rig_run(rig, MS(50)), TW_FAILURE);
    assert_entry("why", "rejected");
    robot_rig_write(rig, "tag", tw_int(1));
    assert_int_equal(robot_rig_run(rig, MS(50)), TW_SUCCESS);
    assert_entry("result", "1");
    robot_rig_write(rig, "tag", tw_int(2));
    assert_int_equal(robot_rig_run(rig, MS(50)), TW_RUNNING);
    tw_message_set(tw_served_feedback(served.goals[0]), "tag", tw_int(8));
    tw_send_feedback(served.goals[0]);
    assert_int_equal(robot_rig_tick(rig), TW_RUNNING);
    assert_entry("seen", "8");
    tw_finish_goal(served.goals[0], TW_ABORTED);
    assert_int_equal(robot_rig_tick(rig), TW_FAILURE);
    assert_entry("why", "aborted");
    assert_entry("result", "2");
}

static void a_cancel_node_cancels_every_goal(void **state) {
    robot_rig *rig = with_server(
        state,
        "<ParallelAll max_failures='3'>" MOVE("goal.tag='2' reason='{first}'")
            MOVE("goal.tag='3' reason='{second}'") "<RetryUntilSuccessful num_attempts='2'><Delay "
                                                   "delay_msec='50'><RosCancel type='" PUPPET_TYPE
                                                   "' action_name='move' "
                                                   "reason='{why}'/></Delay></"
                                                   "RetryUntilSuccessful></ParallelAll>");
    served.refuses = true;
    assert_int_equal(robot_rig_run(rig, MS(90)), TW_RUNNING);
    assert_entry("why", "rejected");
    served.refuses = false;
    assert_int_equal(robot_rig_run(rig, TW_SECOND), TW_SUCCESS);
    assert_entry("first", "canceled");
    assert_entry("second", "canceled");
}

static void a_name_is_served_once(void **state) {
    robot_rig *rig = with_door(state, "<AlwaysSuccess/>");
    tw_ros_error error;
    assert_false(tw_ros_serve_slowly(rig->ros, "/door", "std_srvs/SetBool", receive, NULL, &error));
    assert_string_equal(error.text, "this node already serves '/door'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ROBOT_TEST(a_call_writes_its_response),
        ROBOT_TEST(a_late_reply_is_not_taken_for_the_next),
        ROBOT_TEST(a_call_that_is_halted_in_its_tick_never_leaves),
        ROBOT_TEST(a_poll_does_not_halt_its_sibling),
        ROBOT_TEST(a_poll_fails_while_its_answer_is_stale),
        ROBOT_TEST(a_poll_that_was_not_ticked_asks_anew),
        ROBOT_TEST(a_poll_with_no_age_asks_every_time),
        ROBOT_TEST(another_question_gets_its_own_answer),
        ROBOT_TEST(a_server_rejects_or_finishes_at_once_or_later),
        ROBOT_TEST(a_cancel_node_cancels_every_goal),
        ROBOT_TEST(a_name_is_served_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
