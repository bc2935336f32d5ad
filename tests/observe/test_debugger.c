/* The debugger, as an executor's gate, with ROS actions and on a clock that the test sets. */
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "compile/outline.h"
#include "host/debugger.h"
#include "observe/replay.h"
#include "ros/support/action_rig.h"
#include "support/random.h"

#define NAMED(name, ports) MOVE("name='" name "' " ports)
/* It takes 30 ms to stop. */
#define DRIVE(name, tag) NAMED(name, ENDLESS "goal.stop_after='30000' goal.tag='" #tag "'")
#define BRIEF(name, tag) NAMED(name, "goal.end_after='100000' goal.tag='" #tag "'")

static const tw_debugger_options live = {.is_live = true};
static const tw_debugger_options controlled = {.is_live = true, .allows_forcing = true};

static tw_debugger *debugger;
static tw_executor *executor;

static tw_time rig_clock(void *context) {
    (void)context;
    return tw_time_at(rig->now);
}

static void keep_quiet(void *context, const tw_instance *instance) {
    (void)context, (void)instance;
}

static void end_run(void) {
    tw_executor_destroy(executor);
    tw_instance_destroy(rig->instance);
    tw_debugger_detach(debugger);
    executor = NULL;
    rig->instance = NULL;
}

static void attach(const char *body) {
    robot_rig_load(rig, body);
    assert_true(tw_debugger_attach(debugger, rig->instance));
    tw_executor_options options = {.period = RIG_PERIOD,
                                   .clock = rig_clock,
                                   .on_error = keep_quiet,
                                   .gate = tw_debugger_gate(debugger)};
    tw_ros_accompany(rig->ros, &options);
    executor = tw_executor_create(rig->instance, &options);
}

static void debug(const char *body, tw_debugger_options options) {
    debugger = tw_debugger_create(&options);
    attach(body);
}

static tw_status pass(int64_t duration) {
    for (int64_t end = rig->now + duration; rig->now < end;) {
        rig->now += RIG_PERIOD;
        tw_executor_step(executor);
    }
    return tw_executor_status(executor);
}

static void halt_tree(void) {
    tw_post_halt(tw_executor_inbox(executor), TW_STOP_KEEP_POWER);
    assert_int_not_equal(pass(TW_SECOND), TW_RUNNING);
}

static int end_debugging(void **state) {
    if (executor)
        halt_tree();
    end_run();
    tw_debugger_destroy(debugger);
    return tear_down(state);
}

static tw_debug_node at(const char *name) {
    tw_node_id node = 0;
    while (strcmp(tw_node_at(rig->program, node)->name, name) != 0)
        node++;
    return (tw_debug_node){rig->program->outline->fingerprint, node};
}

static tw_debug_state look(void) {
    return tw_debug_look(debugger, NULL, 0);
}

static bool is_at_rest(void) {
    return look().is_paused && !look().is_stopping;
}

static uint64_t ticks(void) {
    return tw_executor_measure(executor).ticks;
}

static void expect_story(const char *story) {
    assert_story(story);
    *server->story = '\0';
}

#define DEFINE(name) static void name(void **state __attribute__((unused)))

DEFINE(a_pause_stops_the_action_and_keeps_the_place) {
    debug("<Sequence>" BRIEF("first", 1) DRIVE("drive", 2) "</Sequence>", live);
    pass(MS(200));
    expect_story("goal:1 accepted:1 succeeded:1 goal:2 accepted:2 ");
    tw_debug_pause(debugger);
    uint64_t before = ticks();
    pass(MS(10));
    assert_true(look().is_stopping);
    assert_int_equal(pass(TW_SECOND), TW_RUNNING);
    assert_true(is_at_rest());
    assert_int_equal(ticks(), before);
    expect_story("cancel:2 canceled:2 ");
    tw_debug_resume(debugger);
    pass(MS(50));
    expect_story("goal:2 accepted:2 ");
    assert_int_equal(tw_executor_measure(executor).dropped_periods, 0);
}

DEFINE(a_resume_waits_until_the_actions_have_stopped) {
    debug(DRIVE("drive", 1), live);
    pass(MS(50));
    tw_debug_pause(debugger);
    pass(MS(10));
    tw_debug_resume(debugger);
    uint64_t before = ticks();
    pass(MS(10));
    assert_int_equal(ticks(), before);
    pass(MS(100));
    expect_story("goal:1 accepted:1 cancel:1 canceled:1 goal:1 accepted:1 ");
}

DEFINE(on_virtual_time_a_pause_halts_nothing) {
    debug(DRIVE("drive", 1), (tw_debugger_options){0});
    pass(MS(50));
    tw_debug_pause(debugger);
    pass(MS(100));
    assert_true(is_at_rest());
    expect_story("goal:1 accepted:1 ");
}

DEFINE(each_step_is_one_tick_and_sends_no_goal) {
    debug(DRIVE("drive", 1), (tw_debugger_options){.is_live = true, .starts_paused = true});
    pass(MS(100));
    assert_int_equal(ticks(), 0);
    tw_debug_step(debugger);
    tw_debug_step(debugger);
    pass(MS(200));
    assert_int_equal(ticks(), 2);
    assert_true(is_at_rest());
    expect_story("");
}

DEFINE(a_breakpoint_holds_an_action_and_lets_it_through_once) {
    debug("<Repeat num_cycles='2'>" BRIEF("go", 1) "</Repeat>", live);
    assert_null(tw_debug_break_at(debugger, at("go"), true));
    for (uint64_t round = 1; round <= 2; round++) {
        assert_int_equal(pass(TW_SECOND), TW_RUNNING);
        assert_true(is_at_rest() && look().holds_cause);
        assert_int_equal(look().cause.node, at("go").node);
        assert_int_equal(look().breaks, round);
        assert_int_equal(server->goals, round - 1);
        tw_debug_resume(debugger);
    }
    assert_int_equal(pass(TW_SECOND), TW_SUCCESS);
}

DEFINE(a_held_action_is_not_halted) {
    debug(NAMED("go", "_onHalted='halted := true'"), live);
    tw_debug_break_at(debugger, at("go"), true);
    pass(MS(100));
    assert_true(is_at_rest());
    assert_entry("halted", "(none)");
}

DEFINE(two_breakpoints_each_pause_once) {
    debug("<Parallel>" DRIVE("a", 1) DRIVE("b", 2) "</Parallel>", live);
    tw_debug_break_at(debugger, at("a"), true);
    tw_debug_break_at(debugger, at("b"), true);
    pass(MS(100));
    assert_int_equal(look().cause.node, at("a").node);
    tw_debug_resume(debugger);
    pass(MS(100));
    assert_int_equal(look().cause.node, at("b").node);
    tw_debug_resume(debugger);
    pass(MS(100));
    assert_false(look().is_paused);
    assert_int_equal(server->active, 2);
}

DEFINE(a_breakpoint_on_a_control_pauses_before_its_goals_leave) {
    debug(
        "<Sequence>" BRIEF("a", 1) "<Sequence name='then'>" DRIVE("b", 2) "</Sequence></Sequence>",
        live);
    tw_debug_break_at(debugger, at("then"), true);
    pass(TW_SECOND);
    assert_true(is_at_rest() && !look().holds_cause);
    expect_story("goal:1 accepted:1 succeeded:1 ");
    tw_debug_resume(debugger);
    pass(MS(100));
    expect_story("goal:2 accepted:2 ");
}

DEFINE(timers_stand_still_in_a_pause) {
    debug("<Sequence><Sleep msec='200'/><Timeout msec='300'>" DRIVE("a", 1) "</Timeout></Sequence>",
          live);
    for (uint64_t goals = 0; goals < 2; goals++) {
        pass(MS(150));
        tw_debug_pause(debugger);
        pass(10 * TW_SECOND);
        tw_debug_resume(debugger);
        pass(MS(20));
        assert_int_equal(server->goals, 2 * goals);
    }
    assert_int_equal(pass(MS(60)), TW_RUNNING);
    assert_int_equal(server->cancels, 1);
    assert_int_equal(pass(MS(200)), TW_FAILURE);
}

DEFINE(a_clean_up_is_finished_before_the_pause) {
    debug("<Sequence><Finally><AlwaysSuccess/><Sequence>" BRIEF("a", 1) "<Sleep msec='50'/>" BRIEF(
              "b", 2) "</Sequence></Finally>" DRIVE("next", 3) "</Sequence>",
          live);
    tw_debug_break_at(debugger, at("b"), true);
    pass(MS(50));
    tw_debug_pause(debugger);
    pass(MS(50));
    assert_true(look().is_stopping);
    pass(TW_SECOND);
    assert_true(is_at_rest());
    expect_story("goal:1 accepted:1 succeeded:1 goal:2 accepted:2 succeeded:2 ");
    tw_debug_resume(debugger);
    pass(MS(50));
    expect_story("goal:3 accepted:3 ");
}

DEFINE(a_clean_up_delays_a_pause_only_until_its_deadline) {
    debug("<Parallel>" DRIVE("beside", 1) "<Finally deadline_msec='500'><AlwaysSuccess/>" DRIVE(
              "endless", 2) "</Finally></Parallel>",
          live);
    pass(MS(50));
    tw_debug_pause(debugger);
    *server->story = '\0';
    pass(MS(400));
    expect_story("cancel:1 canceled:1 ");
    pass(MS(200));
    expect_story("cancel:2 canceled:2 ");
    assert_true(is_at_rest());
}

DEFINE(a_halt_ends_a_paused_tree_with_its_clean_up) {
    debug("<Finally>" DRIVE("a", 1) "<Sequence><Sleep msec='50'/>" BRIEF("b",
                                                                         2) "</Sequence></Finally>",
          live);
    tw_debug_break_at(debugger, at("b"), true);
    pass(MS(50));
    tw_debug_pause(debugger);
    pass(MS(200));
    expect_story("goal:1 accepted:1 cancel:1 canceled:1 ");
    halt_tree();
    assert_int_equal(tw_executor_status(executor), TW_IDLE);
    expect_story("goal:2 accepted:2 succeeded:2 ");
}

DEFINE(posts_are_applied_in_a_pause_and_nothing_spins) {
    debug("<Sequence><Script code='x := 0'/>" DRIVE("a", 1) "</Sequence>", live);
    pass(MS(50));
    tw_debug_pause(debugger);
    tw_post(tw_executor_inbox(executor), tw_find_entry(rig->program, "x"), tw_int(7));
    pass(MS(200));
    assert_entry("x", "7");
    struct pollfd gate = {.fd = tw_debugger_gate(debugger).descriptor, .events = POLLIN};
    assert_int_equal(poll(&gate, 1, 0), 0);
    tw_debug_resume(debugger);
    assert_int_equal(poll(&gate, 1, 0), 1);
}

DEFINE(an_action_that_does_not_stop_is_an_error) {
    debug(NAMED("a", ENDLESS "goal.stop_after='20000000'"), live);
    pass(MS(50));
    tw_debug_pause(debugger);
    assert_int_equal(pass(30 * TW_SECOND), TW_ERROR);
}

DEFINE(an_error_in_a_pause_s_halt_ends_the_tree) {
    debug("<Parallel>" NAMED("a", ENDLESS "_onHalted='x := unset'") DRIVE("b", 2) "</Parallel>",
          live);
    pass(MS(50));
    tw_debug_pause(debugger);
    assert_int_equal(pass(TW_SECOND), TW_ERROR);
    assert_int_equal(server->active, 0);
}

DEFINE(forcing_needs_leave_on_a_live_robot) {
    debug(DRIVE("a", 1), live);
    assert_contains(tw_debug_force(debugger, at("a"), TW_SUCCESS, false), "--allow-control");
    assert_contains(tw_debug_force(debugger, at("a"), TW_RUNNING, false), "SUCCESS or FAILURE");
    assert_int_equal(pass(MS(100)), TW_RUNNING);
}

DEFINE(a_running_action_has_stopped_before_its_forced_result) {
    debug("<Fallback>" DRIVE("a", 1) BRIEF("b", 2) "</Fallback>", controlled);
    pass(MS(50));
    assert_null(tw_debug_force(debugger, at("a"), TW_FAILURE, false));
    assert_int_equal(pass(TW_SECOND), TW_SUCCESS);
    expect_story("goal:1 accepted:1 cancel:1 canceled:1 goal:2 accepted:2 succeeded:2 ");
    assert_int_equal(look().mark_count, 1);
}

DEFINE(a_result_that_is_forced_once_is_used_up) {
    debug("<RetryUntilSuccessful num_attempts='3'><Sequence><Script code='n += 1' "
          "_skipIf='!exists(n)'/><AlwaysSuccess name='a'/></Sequence></RetryUntilSuccessful>",
          (tw_debugger_options){0});
    robot_rig_write(rig, "n", tw_int(0));
    assert_null(tw_debug_force(debugger, at("a"), TW_FAILURE, true));
    assert_int_equal(pass(TW_SECOND), TW_SUCCESS);
    assert_entry("n", "2");
    assert_int_equal(look().mark_count, 0);
}

DEFINE(marks_stay_with_their_tree) {
    debug(BRIEF("a", 1), live);
    tw_debug_break_at(debugger, at("a"), true);
    end_run();
    attach(BRIEF("a", 2));
    assert_int_equal(pass(TW_SECOND), TW_SUCCESS);
    end_run();
    attach(BRIEF("a", 1));
    assert_int_equal(pass(TW_SECOND), TW_RUNNING);
    assert_true(is_at_rest());
}

DEFINE(marks_past_the_limit_are_refused) {
    debug(BRIEF("a", 1), live);
    for (tw_node_id node = 0; node < TW_MOST_DEBUG_MARKS; node++)
        assert_null(tw_debug_break_at(debugger, (tw_debug_node){1, node}, true));
    assert_contains(tw_debug_break_at(debugger, at("a"), true), "at most 1024");
    assert_null(tw_debug_break_at(debugger, (tw_debug_node){1, 5}, false));
    assert_null(tw_debug_break_at(debugger, at("a"), true));
    tw_debug_mark marks[6];
    assert_int_equal(tw_debug_look(debugger, marks, 6).mark_count, TW_MOST_DEBUG_MARKS);
    assert_int_equal(marks[5].at.fingerprint, at("a").fingerprint);
}

static void give_random_command(dice *d) {
    static const tw_status results[] = {TW_IDLE, TW_IDLE, TW_SUCCESS, TW_FAILURE};
    static void (*const commands[])(tw_debugger *) = {tw_debug_pause, tw_debug_step,
                                                      tw_debug_resume, tw_debug_resume};
    tw_debug_node node = {rig->program->outline->fingerprint, roll(d, tw_node_count(rig->program))};
    if (one_in(d, 4))
        tw_debug_break_at(debugger, node, one_in(d, 3));
    else if (one_in(d, 3))
        tw_debug_force(debugger, node, PICK(d, results), !one_in(d, 4));
    else
        PICK(d, commands)(debugger);
}

static void forget_event(puppet *own, const char *event, int64_t tag) {
    (void)own, (void)event, (void)tag;
}

static void take_block(void *recording, const void *bytes, size_t size) {
    tw_recording_append(recording, bytes, size);
}

static void hash_event(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    uint32_t facts[] = {event->kind, event->node, event->status, event->cause};
    if (event->kind != TW_EVENT_WROTE)
        *(uint64_t *)context = tw_hash(*(uint64_t *)context, facts, sizeof facts);
}

static uint64_t hash_of_replay(tw_recording *recording) {
    uint64_t hash = 0;
    tw_recording_error error;
    tw_replay *replay = tw_replay_open(recording, 1, &error);
    assert_non_null(replay);
    tw_observer observer = {.notify = hash_event, .context = &hash};
    tw_observe(tw_replay_instance(replay), &observer);
    for (tw_moment moment; tw_replay_step(replay, &moment);)
        continue;
    assert_null(tw_replay_fault(replay));
    tw_unobserve(tw_replay_instance(replay), &observer);
    tw_replay_close(replay);
    return hash;
}

/* Returns in how many periods the tree was at rest. */
static uint32_t give_random_commands(dice *d) {
    uint32_t rests = 0;
    for (int i = 0; i < 300; i++) {
        if (one_in(d, 5))
            give_random_command(d);
        assert_int_equal(pass(RIG_PERIOD), TW_RUNNING);
        rests += is_at_rest();
        assert_false(is_at_rest() && server->active);
    }
    return rests;
}

DEFINE(no_commands_leave_a_goal_running_and_all_are_replayed) {
    static const char tree[] =
        "<KeepRunningUntilFailure><ForceSuccess><ReactiveSequence><AlwaysSuccess/><Sequence>"
        "<Finally deadline_msec='400'><Timeout msec='150'>" DRIVE("a", 1) "</Timeout>" //
        BRIEF("b", 2) "</Finally>"                                                     //
                      "</Sequence><Parallel>" BRIEF(
                          "c", 3) "<Sleep msec='40'/></Parallel>"
                                  "</ReactiveSequence></ForceSuccess></KeepRunningUntilFailure>";
    static const char other[] =
        "<KeepRunningUntilFailure><ForceSuccess><Parallel success_count='1'>"
        "<Finally deadline_msec='400'>" DRIVE("a", 1) BRIEF("b", 2) "</Finally><Sequence>" //
        NAMED("c", "goal.accept_after='30000' goal.end_after='90000' _skipIf='false'")     //
        BRIEF("d", 4) "</Sequence></Parallel></ForceSuccess></KeepRunningUntilFailure>";
    server->tell = forget_event;
    uint32_t rests = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        dice d = {seed};
        tw_debugger_destroy(debugger);
        debug(seed % 2 ? tree : other, controlled);
        uint64_t hash = 0;
        tw_observer observer = {.notify = hash_event, .context = &hash};
        tw_observe(rig->instance, &observer);
        tw_recording_error error;
        tw_recording *recording = tw_recording_create(SIZE_MAX);
        tw_recorder *recorder = tw_recorder_create(
            &(tw_recorder_options){.waits = true, .context = recording, .follow = take_block},
            &error);
        assert_true(tw_recorder_attach(recorder, rig->instance, &error));
        rests += give_random_commands(&d);
        halt_tree();
        assert_int_equal(server->active, 0);
        end_run();
        assert_true(tw_recorder_destroy(recorder, &error));
        assert_int_equal(hash_of_replay(recording), hash);
        tw_recording_close(recording);
    }
    assert_true(rests > 1000 && server->goals > 300 && server->cancels > 100);
}

static int begin_debugging(void **state) {
    debugger = NULL;
    return set_up(state);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, begin_debugging, end_debugging)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_pause_stops_the_action_and_keeps_the_place),
        TEST(a_resume_waits_until_the_actions_have_stopped),
        TEST(on_virtual_time_a_pause_halts_nothing),
        TEST(each_step_is_one_tick_and_sends_no_goal),
        TEST(a_breakpoint_holds_an_action_and_lets_it_through_once),
        TEST(a_held_action_is_not_halted),
        TEST(two_breakpoints_each_pause_once),
        TEST(a_breakpoint_on_a_control_pauses_before_its_goals_leave),
        TEST(timers_stand_still_in_a_pause),
        TEST(a_clean_up_is_finished_before_the_pause),
        TEST(a_clean_up_delays_a_pause_only_until_its_deadline),
        TEST(a_halt_ends_a_paused_tree_with_its_clean_up),
        TEST(posts_are_applied_in_a_pause_and_nothing_spins),
        TEST(an_action_that_does_not_stop_is_an_error),
        TEST(an_error_in_a_pause_s_halt_ends_the_tree),
        TEST(forcing_needs_leave_on_a_live_robot),
        TEST(a_running_action_has_stopped_before_its_forced_result),
        TEST(a_result_that_is_forced_once_is_used_up),
        TEST(marks_stay_with_their_tree),
        TEST(marks_past_the_limit_are_refused),
        TEST(no_commands_leave_a_goal_running_and_all_are_replayed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
