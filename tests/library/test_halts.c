/* Errors, halts, and nodes that take time to stop. */
#include "support/expect.h"
#include "support/stand_ins.h"

static const story errors[] = {
    {"an error halts the node that raised it, then all that run",
     ALWAYS,
     "<Parallel><A do='R'/><Sequence><Check/><B do='RE'/></Sequence><C do='R'/></Parallel>",
     {"A:R Check:S B:R C:R -> RUNNING",
      "A:R B:E B:halt(error) A:halt(error) C:halt(error) -> ERROR: in 'B': it broke",
      "A:R Check:S B:R C:R -> RUNNING"}},
    {"an error halts what started in the same tick",
     ALWAYS,
     "<Parallel><A do='R'/><Check do='E'/></Parallel>",
     {"A:R Check:E A:halt(error) -> ERROR", "halt | -> OK"}},
    {"an error in a guard halts the action",
     ALWAYS,
     "<ReactiveSequence><Check name='guard' do='SE'/><A do='R'/></ReactiveSequence>",
     {"guard:S A:R -> RUNNING", "guard:E A:halt(error) -> ERROR: in 'guard': it broke"}},
    {"an error while displacing an action halts its successor",
     ALWAYS,
     "<ReactiveFallback><A do='FR'/><B do='R' _onHalted='refuse()'/></ReactiveFallback>",
     {"A:F B:R -> RUNNING", "A:R B:halt(preempted) A:halt(error) -> ERROR"}},
    {"no node turns an error into a result",
     ALWAYS,
     "<Fallback><ForceSuccess><TryCatch><Check do='E'/><A/></TryCatch></ForceSuccess><B/>"
     "</Fallback>",
     {"Check:E -> ERROR"}},
    {"catch_on_halt cleans up after an error",
     ALWAYS,
     "<TryCatch catch_on_halt='true'><A do='E'/><B/></TryCatch>",
     {"A:E A:halt(error) B:S -> ERROR: in 'A': it broke"}},
    {"the first error is the one reported",
     ALWAYS,
     "<TryCatch catch_on_halt='true'><A do='E'/><B do='E'/></TryCatch>",
     {"A:E A:halt(error) B:E B:halt(error) -> ERROR: in 'A': it broke"}},
    {"a cause reaches the leaves below the halted child",
     ALWAYS,
     "<Timeout msec='1'><Parallel><Inverter><A do='R'/></Inverter><B do='R'/></Parallel></Timeout>",
     {"A:R B:R -> RUNNING", "+1 | A:halt(timeout) B:halt(timeout) -> FAILURE"}},
};

static const story slow_stops[] = {
    {"a leaf may have stopped at once",
     ALWAYS,
     "<Slow do='R' lag='0'/>",
     {"Slow:R -> RUNNING", "halt | Slow:halt(requested) Slow:stopped -> OK"}},
    {"a stopping leaf is polled, and not halted again",
     ALWAYS,
     "<Slow do='R' lag='2'/>",
     {"Slow:R -> RUNNING", "halt | Slow:halt(requested) -> STOPPING", "halt | -> STOPPING",
      "poll | -> STOPPING", "poll | Slow:stopped -> OK", "poll | -> OK"}},
    {"it answers RUNNING, and restarts only when it has stopped",
     ALWAYS,
     "<ReactiveSequence><Check do='SFSS'/><Slow do='RS' lag='2'/></ReactiveSequence>",
     {"Check:S Slow:R -> RUNNING", "Check:F Slow:halt(failed) -> FAILURE", "Check:S -> RUNNING",
      "Slow:stopped Check:S Slow:S -> SUCCESS"}},
    {"waiting for it does not count as a run for _onHalted",
     ALWAYS,
     "<Slow do='R' lag='3' _onHalted='note(1)'/>",
     {"Slow:R -> RUNNING", "halt | Slow:halt(requested) note:1 -> STOPPING", "-> RUNNING",
      "halt | -> STOPPING"}},
    {"stopping can outlast the tree",
     ALWAYS,
     "<Parallel success_count='1'><Slow do='R' lag='2'/><A/></Parallel>",
     {"Slow:R A:S Slow:halt(preempted) -> SUCCESS", "poll | -> STOPPING",
      "poll | Slow:stopped -> OK"}},
    {"stopping at the deadline is in time",
     ALWAYS,
     "<Slow do='R'/>",
     {"Slow:R -> RUNNING", "halt | Slow:halt(requested) -> STOPPING",
      "+50 poll | Slow:stopped -> OK"}},
    {"a missed deadline is one error, which halts the tree",
     ALWAYS,
     "<Fallback><Timeout msec='1'><Slow do='R' lag='4'/></Timeout><A do='R'/></Fallback>",
     {"Slow:R -> RUNNING", "+1 | Slow:halt(timeout) A:R -> RUNNING", "+49 | A:R -> RUNNING",
      "+1 | A:halt(error) -> ERROR: in 'Slow': it was halted, and did not stop within its deadline",
      "-> RUNNING", "Slow:stopped Slow:R -> RUNNING"}},
};

static void start_and_halt(const char *tree, tw_stop_category category) {
    load(tree);
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_RUNNING);
    text_clear(&rig.calls);
    assert_true(tw_halt(rig.instance, rig.now, category));
}

DEFINE_TEST(deadlines_follow_steady_time_alone) {
    const int64_t deadline = SLOW_DEADLINE_MS * TW_MILLISECOND;
    start_and_halt("<Slow do='R' lag='9'/>", TW_STOP_KEEP_POWER);
    assert_true(tw_poll(rig.instance, (tw_time){.tree = 100 * deadline, .steady = deadline - 1}));
    assert_false(tw_poll(rig.instance, (tw_time){.tree = 0, .steady = deadline}));
    assert_int_equal(tw_last_fault(rig.instance)->error, TW_ERROR_STOP_OVERDUE);
    assert_false(tw_is_stopping(rig.instance));
}

DEFINE_TEST(the_hosts_category_holds_for_one_halt) {
    start_and_halt("<A do='R'/>", TW_STOP_CUT_POWER);
    PLAY("A:halt(requested,0) A:R -> RUNNING", "halt | A:halt(requested) -> OK");
}

static void allow_time(tw_node *node) {
    int64_t ms = 0;
    if (tw_get_int(node, 0, &ms))
        tw_stop_within(node, ms * TW_MILLISECOND);
}

static bool never_stopped(tw_node *node) {
    note_call("category:%d", tw_how_to_stop(node));
    return false;
}

static void add_stubborn(void) {
    static const tw_port ports[] = {{.name = "ms", .type = TW_INT}};
    tw_behavior behavior = {.tick = keep_running, .halt = allow_time, .stopped = never_stopped};
    add_type((tw_node_type){.name = "Stubborn", .behavior = &behavior, PORTS(ports)});
}

DEFINE_TEST(a_node_may_replace_the_default_deadline) {
    add_stubborn();
    start_and_halt("<Stubborn/>", TW_STOP_KEEP_POWER);
    PLAY("+4999 poll | category:2 category:2 -> STOPPING", "+1 poll | category:2 -> ERROR");
    start_and_halt("<Stubborn ms='7'/>", TW_STOP_KEEP_POWER);
    PLAY("+6 poll | category:2 category:2 -> STOPPING", "+1 poll | category:2 -> ERROR");
}

DEFINE_TEST(the_category_of_a_stopping_node_only_grows_more_severe) {
    add_stubborn();
    start_and_halt("<Stubborn ms='1'/>", TW_STOP_THEN_CUT_POWER);
    PLAY("halt | category:1 -> STOPPING", "poll | category:1 -> STOPPING");
    assert_true(tw_halt(rig.instance, rig.now, TW_STOP_CUT_POWER));
    expect("+1 poll | category:0 -> ERROR");
}

DEFINE_TEST(destroying_halts_and_waits) {
    load("<Parallel><A do='R'/><Slow do='R'/></Parallel>");
    expect("A:R Slow:R -> RUNNING");
    tw_instance_destroy(rig.instance);
    rig.instance = NULL;
    assert_string_equal(text_of(&rig.calls), "A:halt(shutdown) Slow:halt(shutdown) Slow:stopped ");
}

DEFINE_TEST(shutting_down_gives_up_at_the_deadline_though_the_clock_stands_still) {
    add_stubborn();
    load("<Stubborn ms='3'/>");
    expect("-> RUNNING");
    assert_false(tw_shut_down(rig.instance, TW_STOP_CUT_POWER));
    assert_int_equal(tw_last_fault(rig.instance)->error, TW_ERROR_STOP_OVERDUE);
    assert_contains(text_of(&rig.calls), "category:0");
}

static bool complain_at_each_poll(tw_node *node) {
    int *polls = tw_state(node);
    tw_failf(node, "complaint %d", ++*polls);
    return *polls == 4;
}

DEFINE_TEST(shutting_down_reports_its_first_error) {
    tw_behavior behavior = {
        .tick = keep_running, .stopped = complain_at_each_poll, .state_size = sizeof(int)};
    add_type((tw_node_type){.name = "Grumbler", .behavior = &behavior});
    load("<Grumbler/>");
    expect("-> RUNNING");
    assert_false(tw_shut_down(rig.instance, TW_STOP_KEEP_POWER));
    assert_false(tw_is_stopping(rig.instance));
    assert_string_equal(tw_last_fault(rig.instance)->reason, "complaint 1");
}

enum { WORK, CLEAN_UP };

static tw_step finally_enter(tw_node *node) {
    (void)node;
    return tw_tick_child(WORK);
}

static tw_step finally_wind_down(tw_node *node) {
    if (tw_child_is_running(node, WORK))
        return tw_halt_child(WORK);
    return tw_child_is_stopping(node, WORK) ? TW_RUNNING : tw_tick_child(CLEAN_UP);
}

static tw_step finally_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    return status == TW_IDLE ? finally_wind_down(node) : status;
}

static tw_stop_category finally_category(tw_node *node) {
    (void)node;
    return TW_STOP_THEN_CUT_POWER;
}

static void add_finally(void) {
    tw_behavior behavior = {.enter = finally_enter,
                            .child_done = finally_child_done,
                            .wind_down = finally_wind_down,
                            .stop_category = finally_category,
                            .stop_deadline_ms = 20};
    add_type((tw_node_type){.name = "Finally", .kind = TW_CONTROL, .behavior = &behavior});
}

DEFINE_TEST(a_control_can_clean_up_over_several_polls) {
    add_finally();
    load("<Finally><Slow do='RS'/><A do='RRS'/></Finally>");
    PLAY("Slow:R -> RUNNING", "halt | Slow:halt(requested,1) -> STOPPING",
         "poll | Slow:stopped A:R -> STOPPING", "A:R -> RUNNING", "A:S Slow:S -> SUCCESS");
}

DEFINE_TEST(a_late_clean_up_is_halted) {
    add_finally();
    load("<Finally><A do='R'/><B do='R'/></Finally>");
    PLAY("A:R -> RUNNING", "halt | A:halt(requested,1) B:R -> STOPPING");
    expect("+20 poll | B:R B:halt(error,1) -> ERROR: in 'Finally': it was halted, and did not stop "
           "within its deadline");
    expect("poll | -> OK");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(deadlines_follow_steady_time_alone),
        TEST(the_hosts_category_holds_for_one_halt),
        TEST(a_node_may_replace_the_default_deadline),
        TEST(the_category_of_a_stopping_node_only_grows_more_severe),
        TEST(destroying_halts_and_waits),
        TEST(shutting_down_gives_up_at_the_deadline_though_the_clock_stands_still),
        TEST(shutting_down_reports_its_first_error),
        TEST(a_control_can_clean_up_over_several_polls),
        TEST(a_late_clean_up_is_halted),
    };
    return RUN_STORIES(errors) + RUN_STORIES(slow_stops) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
