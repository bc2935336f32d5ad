/* The executor's rules, on one thread and mostly on a clock that the test sets. */
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/stand_ins.h"
#include "support/waiting.h"

#define PERIOD A_DAY

static tw_executor *executor;
static tw_inbox *inbox;
static int64_t tick_duration;

static tw_time rig_clock(void *context) {
    return ((test_rig *)context)->now;
}

static void pass(int64_t duration) {
    rig.now.tree += duration;
    rig.now.steady += duration;
}

static void take_time(void *context, tw_instance *instance, tw_status status) {
    (void)context, (void)instance, (void)status;
    pass(tick_duration);
}

static void note_error(void *context, const tw_instance *instance) {
    (void)context;
    char description[200];
    tw_describe_fault(instance, description, sizeof description);
    note_call("[%s]", description);
}

static void note_rest(void *context, tw_status status) {
    (void)context;
    note_call("rest(%s)", tw_status_name(status));
}

static tw_status hurry(tw_node *node) {
    note_call("Hurry");
    tw_wake_now(node);
    return TW_RUNNING;
}

static void start(const char *tree, tw_executor_options options) {
    tw_add_action(rig.registry, "Hurry", hurry, NULL);
    static const char *const entries[] = {"x"};
    rig.options.entries = entries;
    rig.options.entry_count = 1;
    load(tree);
    tick_duration = 0;
    options.period = PERIOD;
    options.context = &rig;
    options.clock = rig_clock;
    options.after_tick = take_time;
    options.on_error = note_error;
    options.on_rest = note_rest;
    executor = tw_executor_create(rig.instance, &options);
    inbox = tw_executor_inbox(executor);
}

static const tw_executor_options plain;

static int tear_down(void **state) {
    tw_executor_destroy(executor);
    executor = NULL;
    return rig_tear_down(state);
}

static void expect_calls(const char *calls) {
    assert_string_equal(text_of(&rig.calls), calls);
    text_clear(&rig.calls);
}

static void expect_step(int64_t wait, const char *calls, tw_status status) {
    pass(wait);
    assert_int_equal(tw_executor_step(executor), status);
    assert_int_equal(tw_executor_status(executor), status);
    expect_calls(calls);
}

DEFINE_TEST(ticks_keep_to_a_grid_and_are_never_made_up) {
    start("<A do='R'/>", plain);
    expect_step(5 * PERIOD + 7, "A:R ", TW_RUNNING);
    expect_step(PERIOD - 1, "", TW_RUNNING);
    expect_step(101, "A:R ", TW_RUNNING);
    tick_duration = 3 * PERIOD + 5;
    expect_step(PERIOD - 100, "A:R ", TW_RUNNING);
    tick_duration = 0;
    expect_step(0, "A:R ", TW_RUNNING);
    expect_step(0, "", TW_RUNNING);
    expect_step(PERIOD - 6, "", TW_RUNNING);
    expect_step(1, "A:R ", TW_RUNNING);
    tw_executor_statistics measured = tw_executor_measure(executor);
    assert_int_equal(measured.ticks, 5);
    assert_int_equal(measured.overruns, 1);
    assert_int_equal(measured.dropped_periods, 2);
    assert_int_equal(measured.longest_tick, 3 * PERIOD + 5);
    assert_int_equal(measured.worst_lateness, 2 * PERIOD + 5);
}

DEFINE_TEST(the_hosts_timer_ticks_whether_early_or_late) {
    start("<A do='R'/>", plain);
    static const int64_t gaps[] = {0, PERIOD - 9, PERIOD + 9, 2 * PERIOD - 9};
    for (size_t i = 0; i < TW_COUNT(gaps); i++) {
        pass(gaps[i]);
        assert_int_equal(tw_executor_tick(executor), TW_RUNNING);
        expect_calls("A:R ");
    }
    assert_int_equal(tw_executor_measure(executor).dropped_periods, 1);
    expect_step(2 * PERIOD, "", TW_RUNNING);
    assert_false(becomes_due(executor, 0));
    tw_post_wake(inbox);
    expect_step(0, "A:R ", TW_RUNNING);
}

DEFINE_TEST(early_ticks_are_bounded_but_posts_are_not) {
    start("<Hurry/>", (tw_executor_options){.extra_ticks = 2});
    for (int period = 0; period < 2; period++) {
        expect_step(PERIOD, "Hurry ", TW_RUNNING);
        for (int extra = 0; extra < 2; extra++) {
            assert_true(becomes_due(executor, PATIENCE_MS));
            expect_step(0, "Hurry ", TW_RUNNING);
        }
        assert_false(becomes_due(executor, 0));
        expect_step(0, "", TW_RUNNING);
        tw_post(inbox, entry_named("x"), tw_int(1));
        assert_true(becomes_due(executor, 0));
        expect_step(0, "Hurry ", TW_RUNNING);
        expect_step(0, "", TW_RUNNING);
    }
    tw_post_halt(inbox, TW_STOP_KEEP_POWER);
    assert_true(becomes_due(executor, 0));
    expect_step(0, "rest(IDLE) ", TW_IDLE);
}

DEFINE_TEST(a_timer_in_the_tree_is_met_on_the_trees_own_clock) {
    start("<Sequence><Sleep msec='3'/><A/></Sequence>", plain);
    rig.now.tree = -50 * PERIOD;
    assert_true(becomes_due(executor, 0));
    expect_step(0, "", TW_RUNNING);
    assert_true(becomes_due(executor, PATIENCE_MS));
    expect_step(3 * TW_MILLISECOND - 1, "", TW_RUNNING);
    assert_int_equal(tw_executor_measure(executor).ticks, 1);
    expect_step(1, "A:S rest(SUCCESS) ", TW_SUCCESS);
}

DEFINE_TEST(a_finished_tree_rests_until_it_is_resumed) {
    start("<A do='FR'/>", plain);
    expect_step(0, "A:F rest(FAILURE) ", TW_FAILURE);
    tw_post_wake(inbox);
    tw_post_halt(inbox, TW_STOP_KEEP_POWER);
    expect_step(9 * PERIOD, "", TW_FAILURE);
    assert_false(becomes_due(executor, 0));
    tw_post_resume(inbox);
    expect_step(0, "A:R ", TW_RUNNING);
    assert_int_equal(tw_executor_measure(executor).dropped_periods, 0);
}

DEFINE_TEST(a_restart_follows_neither_a_halt_nor_an_error) {
    start("<A do='SFRE'/>", (tw_executor_options){.restart_on_finish = true});
    expect_step(0, "A:S ", TW_RUNNING);
    expect_step(0, "", TW_RUNNING);
    expect_step(PERIOD, "A:F ", TW_RUNNING);
    expect_step(PERIOD, "A:R ", TW_RUNNING);
    tw_post_halt(inbox, TW_STOP_CUT_POWER);
    expect_step(0, "A:halt(requested,0) rest(IDLE) ", TW_IDLE);
    expect_step(PERIOD, "", TW_IDLE);
    assert_int_equal(tw_executor_tick(executor), TW_IDLE);
    tw_post_resume(inbox);
    expect_step(0, "A:E A:halt(error) [in 'A': it broke] rest(ERROR) ", TW_ERROR);
    expect_step(PERIOD, "", TW_ERROR);
}

DEFINE_TEST(a_bad_post_is_reported) {
    start("<A do='R'/>", plain);
    expect_step(0, "A:R ", TW_RUNNING);
    tw_post(inbox, TW_NO_ENTRY, tw_int(1));
    expect_step(0, "A:halt(error) [there is no such entry] rest(ERROR) ", TW_ERROR);
    assert_int_equal(tw_executor_measure(executor).errors, 1);
}

DEFINE_TEST(stopping_nodes_are_polled_after_the_tree_ends) {
    start("<ReactiveSequence><Check do='SF'/><Slow do='R' lag='2'/></ReactiveSequence>", plain);
    expect_step(0, "Check:S Slow:R ", TW_RUNNING);
    expect_step(PERIOD, "Check:F Slow:halt(failed) ", TW_RUNNING);
    assert_int_equal(tw_executor_run(executor), TW_FAILURE);
    expect_calls("Slow:stopped rest(FAILURE) ");
}

DEFINE_TEST(a_stop_deadline_passes_while_tree_time_stalls) {
    start("<Slow do='R' lag='1000'/>", plain);
    expect_step(0, "Slow:R ", TW_RUNNING);
    tw_post_halt(inbox, TW_STOP_KEEP_POWER);
    expect_step(0, "Slow:halt(requested) ", TW_RUNNING);
    rig.now.steady += SLOW_DEADLINE_MS * TW_MILLISECOND;
    expect_step(0, "[in 'Slow': it was halted, and did not stop within its deadline] rest(ERROR) ",
                TW_ERROR);
}

DEFINE_TEST(a_stop_deadline_passes_while_the_hosts_timer_stalls) {
    start("<ReactiveFallback><A do='FR'/><Slow do='R' lag='1000'/></ReactiveFallback>", plain);
    tw_executor_tick(executor);
    tw_executor_tick(executor);
    expect_calls("A:F Slow:R A:R Slow:halt(preempted) ");
    assert_true(becomes_due(executor, PATIENCE_MS));
    expect_step(SLOW_DEADLINE_MS * TW_MILLISECOND - 1, "", TW_RUNNING);
    expect_step(1,
                "A:halt(error) [in 'Slow': it was halted, and did not stop within its deadline] "
                "rest(ERROR) ",
                TW_ERROR);
}

DEFINE_TEST(stopping_waits_for_nodes) {
    start("<Slow do='R' lag='5'/>", plain);
    expect_step(0, "Slow:R ", TW_RUNNING);
    tw_post_resume(inbox);
    assert_true(tw_executor_stop(executor, TW_STOP_THEN_CUT_POWER));
    expect_calls("Slow:halt(shutdown,1) Slow:stopped rest(IDLE) ");
    expect_step(PERIOD, "", TW_IDLE);
}

DEFINE_TEST(stopping_gives_up_at_the_deadline) {
    load("<Slow do='R' lag='1000000'/>");
    executor = tw_executor_create(rig.instance, &(tw_executor_options){.on_error = note_error});
    tw_executor_step(executor);
    assert_false(tw_executor_stop(executor, TW_STOP_KEEP_POWER));
    assert_contains(text_of(&rig.calls), "did not stop within its deadline");
}

static void write_time(void *context, tw_instance *instance, tw_time now) {
    (void)context;
    note_call("before(%d)", (int)tw_read(instance, entry_named("x")).as.integer);
    tw_write(instance, entry_named("x"), tw_int(now.tree / PERIOD), now.tree);
}

DEFINE_TEST(quiet_values_wait_for_a_tick_and_come_before_its_callback) {
    start("<Int in='{x}'/>", (tw_executor_options){.quiet_values = true,
                                                   .restart_on_finish = true,
                                                   .before_tick = write_time});
    expect_step(PERIOD, "before(0) Int:1 ", TW_RUNNING);
    tw_post(inbox, entry_named("x"), tw_int(7));
    assert_false(becomes_due(executor, 0));
    expect_step(0, "", TW_RUNNING);
    expect_step(PERIOD, "before(7) Int:2 ", TW_RUNNING);
}

DEFINE_TEST(quiet_values_are_taken_in_while_the_tree_rests) {
    load("<A/>");
    executor = tw_executor_create(rig.instance, &(tw_executor_options){.quiet_values = true});
    assert_int_equal(tw_executor_run(executor), TW_SUCCESS);
    assert_true(becomes_due(executor, PATIENCE_MS));
}

DEFINE_TEST(steps_do_not_allocate) {
    start("<ReactiveSequence><Text in='{x}'/><A do='R'/></ReactiveSequence>", plain);
    size_t requests = 0;
    for (int i = 0; i < 100; i++) {
        requests = i == 2 ? rig.requests : requests;
        tw_post(inbox, entry_named("x"), tw_text("dock"));
        expect_step(PERIOD, "Text:'dock' A:R ", TW_RUNNING);
    }
    assert_int_equal(rig.requests, requests);
}

DEFINE_TEST(one_call_runs_a_tree_to_its_end) {
    load("<A do='RRF'/>");
    assert_int_equal(tw_run_every(rig.instance, TW_MILLISECOND), TW_FAILURE);
    assert_int_equal(tw_run_every(rig.instance, 1), TW_FAILURE);
    expect_calls("A:R A:R A:F A:R A:R A:F ");
    assert_int_equal(tw_run_every(NULL, 0), TW_ERROR);
}

static int lowest_free_descriptor(void) {
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

DEFINE_TEST(an_executor_that_cannot_be_made_leaves_nothing) {
    load("<A/>");
    int first = lowest_free_descriptor();
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    for (int step = 0; step < 3; step++) {
        rig.refused_request = rig.requests + 1 + (size_t)step;
        assert_null(tw_executor_create(rig.instance, NULL));
        assert_int_equal(errno, ENOMEM);
    }
    for (int spare = 0; spare < 3; spare++) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)(first + spare), usual.rlim_max});
        executor = tw_executor_create(rig.instance, NULL);
        int error = errno;
        setrlimit(RLIMIT_NOFILE, &usual);
        assert_null(executor);
        assert_int_equal(error, EMFILE);
    }
    assert_int_equal(lowest_free_descriptor(), first);
    assert_null(tw_executor_create(rig.instance, &(tw_executor_options){.period = -1}));
    executor = tw_executor_create(rig.instance, NULL);
    assert_non_null(executor);
    assert_null(tw_executor_create(rig.instance, NULL));
}

static struct {
    bool has_news;
    int64_t due;
    int64_t tree_time;
    int descriptor;
} link_state;

static bool link_receive(void *context, int64_t now) {
    assert_ptr_equal(context, &link_state);
    assert_int_equal(now, rig.now.steady);
    eventfd_t count = 0;
    note_call("receive");
    return eventfd_read(link_state.descriptor, &count) == 0 && link_state.has_news;
}

static int64_t link_send(void *context) {
    (void)context;
    note_call("send");
    return link_state.due;
}

static int64_t link_time(void *context) {
    (void)context;
    return link_state.tree_time;
}

static void start_with_companion(const char *tree) {
    link_state.has_news = false;
    link_state.due = TW_NEVER;
    link_state.tree_time = 0;
    link_state.descriptor = eventfd(0, EFD_NONBLOCK);
    tw_companion companion = {link_receive, link_send, link_time, link_state.descriptor,
                              &link_state};
    start(tree, (tw_executor_options){.companion = companion});
}

static int end_companion(void **state) {
    int result = tear_down(state);
    return close(link_state.descriptor) | result;
}

static bool asks_for_a_step(void) {
    return poll(&(struct pollfd){.fd = tw_executor_descriptor(executor), .events = POLLIN}, 1, 0);
}

DEFINE_TEST(a_companion_is_served_at_every_step_and_only_its_news_brings_a_tick) {
    start_with_companion("<A do='R'/>");
    expect_step(0, "receive A:R send ", TW_RUNNING);
    assert_false(asks_for_a_step());
    eventfd_write(link_state.descriptor, 1);
    assert_true(asks_for_a_step());
    expect_step(1, "receive send ", TW_RUNNING);
    link_state.has_news = true;
    eventfd_write(link_state.descriptor, 1);
    expect_step(1, "receive A:R send ", TW_RUNNING);
    assert_false(asks_for_a_step());
}

DEFINE_TEST(a_companion_gets_the_step_that_it_asks_for_while_the_tree_rests) {
    start_with_companion("<A/>");
    link_state.due = TW_MILLISECOND;
    expect_step(0, "receive A:S send rest(SUCCESS) ", TW_SUCCESS);
    tw_executor_wait(executor);
    link_state.due = TW_NEVER;
    expect_step(TW_MILLISECOND, "receive send ", TW_SUCCESS);
    assert_false(asks_for_a_step());
}

DEFINE_TEST(a_companions_tree_time_may_stall_and_jump_back) {
    start_with_companion("<Sleep msec='5'/>");
    link_state.tree_time = TW_SECOND;
    expect_step(0, "receive send ", TW_RUNNING);
    expect_step(PERIOD, "receive send ", TW_RUNNING);
    link_state.tree_time = 6 * TW_MILLISECOND;
    expect_step(PERIOD, "receive send ", TW_RUNNING);
    link_state.tree_time = TW_SECOND + 5 * TW_MILLISECOND;
    expect_step(PERIOD, "receive send rest(SUCCESS) ", TW_SUCCESS);
}

DEFINE_TEST(a_companion_sends_what_a_shutdown_halts) {
    start_with_companion("<A do='R'/>");
    expect_step(0, "receive A:R send ", TW_RUNNING);
    assert_true(tw_executor_stop(executor, TW_STOP_KEEP_POWER));
    expect_calls("A:halt(shutdown) receive send rest(IDLE) ");
}

#define COMPANION_TEST(function) \
    cmocka_unit_test_setup_teardown(function, rig_set_up, end_companion)
#define EXECUTOR_TEST(function) cmocka_unit_test_setup_teardown(function, rig_set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        EXECUTOR_TEST(ticks_keep_to_a_grid_and_are_never_made_up),
        EXECUTOR_TEST(the_hosts_timer_ticks_whether_early_or_late),
        EXECUTOR_TEST(early_ticks_are_bounded_but_posts_are_not),
        EXECUTOR_TEST(a_timer_in_the_tree_is_met_on_the_trees_own_clock),
        EXECUTOR_TEST(a_finished_tree_rests_until_it_is_resumed),
        EXECUTOR_TEST(a_restart_follows_neither_a_halt_nor_an_error),
        EXECUTOR_TEST(a_bad_post_is_reported),
        EXECUTOR_TEST(stopping_nodes_are_polled_after_the_tree_ends),
        EXECUTOR_TEST(a_stop_deadline_passes_while_tree_time_stalls),
        EXECUTOR_TEST(a_stop_deadline_passes_while_the_hosts_timer_stalls),
        EXECUTOR_TEST(stopping_waits_for_nodes),
        EXECUTOR_TEST(stopping_gives_up_at_the_deadline),
        EXECUTOR_TEST(quiet_values_wait_for_a_tick_and_come_before_its_callback),
        EXECUTOR_TEST(quiet_values_are_taken_in_while_the_tree_rests),
        EXECUTOR_TEST(steps_do_not_allocate),
        EXECUTOR_TEST(one_call_runs_a_tree_to_its_end),
        EXECUTOR_TEST(an_executor_that_cannot_be_made_leaves_nothing),
        COMPANION_TEST(a_companion_is_served_at_every_step_and_only_its_news_brings_a_tick),
        COMPANION_TEST(a_companion_gets_the_step_that_it_asks_for_while_the_tree_rests),
        COMPANION_TEST(a_companions_tree_time_may_stall_and_jump_back),
        COMPANION_TEST(a_companion_sends_what_a_shutdown_halts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
