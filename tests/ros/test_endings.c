/* Goals and calls across a shut-down, a resume and a server's absence. */
#include <stdlib.h>
#include <unistd.h>

#include <tickwood/checkpoint.h>

#include "ros/session/goals.h"
#include "ros/support/action_rig.h"

#define RELEASE "<RosService type='std_srvs/Trigger' service_name='release'/>"
#define CLEAN_UP "<Sequence>" RELEASE GOAL("turn", "goal.tag='2'") "</Sequence>"

static void release(void *context, tw_request *request) {
    (void)context;
    server->tell(server, "release", 0);
    tw_reply(request);
}

static void offer_release(void) {
    assert_true(tw_ros_serve_slowly(rig->ros, "release", "std_srvs/Trigger", release, NULL, NULL));
}

/* Saves the run, forgets its goals as a dead process does, and loads the tree again to resume. */
static void crash_and_resume(const char *body) {
    char path[] = "/tmp/tickwood-XXXXXX";
    tw_checkpoint_error error;
    assert_int_equal(close(mkstemp(path)), 0);
    assert_true(tw_save_checkpoint(rig->instance, TW_RUNNING, path, &error));
    for (tw_errand *errand = rig->ros->errands; errand; errand = errand->next)
        for (tw_attempt *attempt = errand->attempts; attempt; attempt = attempt->next)
            attempt->phase = TW_ENDED;
    robot_rig_load(rig, body);
    bool resumed = tw_resume(rig->instance, path, tw_time_at(tw_ros_steady_time(rig->ros)), &error);
    unlink(path);
    if (!resumed)
        fail_msg("%s", error.text);
}

static void a_clean_up_reaches_its_servers_in_a_shut_down(void **state) {
    (void)state;
    offer_release();
    start("<Finally>" MOVE(ENDLESS) CLEAN_UP "</Finally>");
    assert_true(tw_shut_down(rig->instance, TW_STOP_KEEP_POWER));
    assert_story("goal:0 accepted:0 cancel:0 canceled:0 release:0 goal:2 accepted:2 succeeded:2 ");
}

static void a_clean_up_that_a_crash_cut_short_is_finished_by_the_resume(void **state) {
    (void)state;
    static const char tree[] = "<Finally><Sleep msec='9000'/>" RELEASE "</Finally>";
    start(tree);
    halt();
    offer_release();
    crash_and_resume(tree);
    assert_story("release:0 release:0 "); /* the reload's, and the resume's */
}

static void a_resume_is_as_patient_as_the_node_was(void **state) {
    (void)state;
    static const char tree[] = MOVE(ENDLESS "goal.stop_after='100000' stop_timeout='60000'");
    assert_true(tw_ros_set_parameter(rig->ros, "stop_timeout", tw_int(10)));
    start(tree);
    crash_and_resume(tree);
    assert_story("goal:0 accepted:0 cancel:0 canceled:0 ");
}

static void a_server_that_is_late_for_a_resume_still_gets_the_cancel_first(void **state) {
    (void)state;
    static const char tree[] = MOVE(ENDLESS "wait_for_service_timeout='100'");
    assert_true(tw_ros_set_parameter(rig->ros, "wait_for_service_timeout", tw_int(100)));
    start(tree);
    puppet_unplug(server);
    crash_and_resume(tree);
    assert_contains(rig->log, "no server of '/move' was found");
    assert_int_equal(robot_rig_tick(rig), TW_RUNNING);
    puppet_plug_in(server, false);
    assert_int_equal(robot_rig_run(rig, TW_SECOND), TW_RUNNING);
    assert_story("goal:0 accepted:0 cancel:0 canceled:0 goal:0 accepted:0 ");
}

static void retry_after_a_long_absence(bool restarts) {
    change_goal(MOVE("goal='{goal}'"), "{tag: 1, manner: 3, stop_after: 50000}", "{tag: 2}");
    puppet_unplug(server);
    assert_int_equal(robot_rig_tick(rig), TW_FAILURE);
    assert_entry("why", "server_lost");
    robot_rig_idle(rig, 20 * TW_SECOND);
    assert_int_equal(robot_rig_run(rig, TW_SECOND), TW_RUNNING);
    puppet_plug_in(server, restarts);
    assert_int_equal(robot_rig_run(rig, TW_SECOND), TW_SUCCESS);
    assert_null(strstr(rig->log, "error"));
}

static void a_server_that_comes_back_has_its_time_to_stop_the_old_goal(void **state) {
    (void)state;
    retry_after_a_long_absence(false);
    assert_story("goal:1 accepted:1 cancel:1 canceled:1 goal:2 accepted:2 succeeded:2 ");
}

static void a_server_that_restarts_late_takes_the_next_goal(void **state) {
    (void)state;
    retry_after_a_long_absence(true);
    assert_story("goal:1 accepted:1 goal:2 accepted:2 succeeded:2 ");
}

static void the_next_tree_waits_for_a_goal_that_the_last_one_gave_up(void **state) {
    (void)state;
    start(MOVE(ENDLESS "goal.accept_after='500000' server_timeout='100'"));
    assert_int_equal(robot_rig_run(rig, MS(100)), TW_FAILURE);
    /* It is made first, so that the two cannot have one address. */
    tw_instance *last = rig->instance;
    rig->instance = tw_instance_create(rig->program);
    tw_instance_destroy(last);
    assert_int_equal(robot_rig_run(rig, MS(200)), TW_RUNNING);
    assert_int_equal(server->overlaps, 0);
}

static void a_blocked_goal_that_is_retried_does_not_spin(void **state) {
    (void)state;
    start("<Fallback>" MOVE(
        ENDLESS
        "goal.accept_after='200000' server_timeout='100' "
        "goal.refusals='9999' stop_timeout='300'") "<RetryUntilSuccessful "
                                                   "num_attempts='-1'>" MOVE("") "</"
                                                                                 "RetryUntilSuc"
                                                                                 "cessful></"
                                                                                 "Fallback>");
    assert_int_equal(robot_rig_run(rig, TW_SECOND), TW_RUNNING);
    assert_contains(rig->log, "fails: a goal of '/move' may still be running");
    /* As an executor does it: a tick whenever there is news, and otherwise a sleep. */
    int ticks = 0;
    for (; ticks < 100 && tw_ros_send(rig->ros) <= rig->now; ticks++)
        if (tw_ros_receive(rig->ros, rig->now))
            tw_tick(rig->instance, tw_time_at(rig->now));
    assert_in_range(ticks, 0, 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVED(a_clean_up_reaches_its_servers_in_a_shut_down),
        SERVED(a_clean_up_that_a_crash_cut_short_is_finished_by_the_resume),
        SERVED(a_resume_is_as_patient_as_the_node_was),
        SERVED(a_server_that_is_late_for_a_resume_still_gets_the_cancel_first),
        SERVED(a_server_that_comes_back_has_its_time_to_stop_the_old_goal),
        SERVED(a_server_that_restarts_late_takes_the_next_goal),
        SERVED(the_next_tree_waits_for_a_goal_that_the_last_one_gave_up),
        SERVED(a_blocked_goal_that_is_retried_does_not_spin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
