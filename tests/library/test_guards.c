/* Hysteresis, dwell, debounce, the barrier guard and fault diagnosis. The values were worked out by
 * hand; tests/cli/test_guards.py compares long random runs with models. */
#include <math.h>

#include <tickwood/checkpoint.h>

#include "support/checkpoints.h"
#include "support/edits.h"
#include "support/expect.h"

#define WHY " reason='{why}'"
#define BAND "low_threshold='1' high_threshold='2'"
#define HYSTERESIS(ports) "<HysteresisConditionNode sensor_value='{x}' " ports WHY "/>"
#define DWELL(ports, child) \
    "<KeepRunningUntilTime msec='100' " ports ">" child "</KeepRunningUntilTime>"
#define DEBOUNCE(ports) "<Debounce " ports WHY "><ScriptCondition code='x'/></Debounce>"
#define BARRIER(ports) "<ControlBarrierGuard h='{x}' margin='{m}' " ports WHY "/>"
#define LIMITS "drift_mu='0.5' threshold_tau='5'"
#define DETECTOR(ports)                                                                  \
    "<ResidualFDI_ConditionNode residual='{x}' reset='{again}' sum='{s}' alarm='{alarm}" \
    "' " ports WHY "/>"
#define ISOLATE(faults, signatures)                                           \
    "<IsolateFault alarm_1='{a}' alarm_2='{b}' alarm_3='{c}' faults='" faults \
    "' signatures='" signatures "' fault='{f}'" WHY "/>"

static const story stories[] = {
    {"hysteresis starts false, and switches on its thresholds",
     ALWAYS,
     HYSTERESIS(BAND),
     {"-> FAILURE why='no_value'", "x=1.9 | -> FAILURE why='in_band'", "x=2 | -> SUCCESS why=''",
      "x=1.1 | -> SUCCESS", "halt | -> OK", "-> SUCCESS", "x=1 | -> FAILURE why='too_low'",
      "x=1.9 | -> FAILURE"}},
    {"hysteresis can want a low signal",
     V4,
     HYSTERESIS(BAND " succeeds_when='low'"),
     {"x=1.5 | -> FAILURE", "x=1 | -> SUCCESS", "x=1.9 | -> SUCCESS",
      "x=2 | -> FAILURE why='too_high'"}},
    {"hysteresis drops its latch for a stale signal",
     V4,
     HYSTERESIS(BAND),
     {"x=3 | -> SUCCESS wake=1000", "+999 | -> SUCCESS", "+1 | -> FAILURE why='stale'",
      "x=1.5 | -> FAILURE why='in_band'"}},
    {"and for crossed thresholds",
     V4,
     HYSTERESIS("low_threshold='{low}' high_threshold='2'"),
     {"x=3 | -> FAILURE why='bad_limits'", "low=1 | -> SUCCESS",
      "low=2 | -> FAILURE why='bad_limits'", "low=1 x=1.5 | -> FAILURE"}},

    {"a dwell runs its child again until the time",
     ALWAYS,
     DWELL("", "<A/>"),
     {"A:S -> RUNNING wake=100", "+99 | A:S -> RUNNING", "+1 | A:S -> SUCCESS", "A:S -> RUNNING"}},
    {"or holds its result",
     V4,
     DWELL("repeat='false'", "<A do='RS'/>"),
     {"A:R -> RUNNING", "+10 | A:S -> RUNNING", "+89 | -> RUNNING wake=100", "+1 | -> SUCCESS"}},
    {"a dwell is no upper limit",
     V4,
     DWELL("", "<A do='RRS'/>"),
     {"A:R -> RUNNING", "+500 | A:R -> RUNNING", "A:S -> SUCCESS"}},
    {"a dwell hides no failure",
     V4,
     DWELL("", "<A do='RF'/>"),
     {"A:R -> RUNNING", "A:F -> FAILURE"}},
    {"unless it is asked to, and its child has begun",
     V4,
     DWELL("hold_failure='true'", "<A do='FRFF'/>"),
     {"A:F -> FAILURE", "A:R -> RUNNING", "+99 | A:F -> RUNNING", "+1 | A:F -> FAILURE"}},
    {"a guard above a dwell halts its child at once",
     V4,
     "<ReactiveSequence><Check do='SF'/>" DWELL("", "<A do='R'/>") "</ReactiveSequence>",
     {"Check:S A:R -> RUNNING", "+1 | Check:F A:halt(failed) -> FAILURE", "Check:S A:R -> RUNNING",
      "halt | A:halt(requested) -> OK"}},

    {"a debounce has a time for each way",
     ALWAYS,
     DEBOUNCE("rise_msec='100' fall_msec='30'"),
     {"x=1 | -> FAILURE why='rising' wake=100", "+99 x=0 | -> FAILURE why='child_fails'",
      "+1 x=1 | -> FAILURE", "+99 | -> FAILURE", "+1 | -> SUCCESS why=''",
      "x=0 | -> SUCCESS why='falling'", "+29 x=1 | -> SUCCESS", "+1 x=0 | -> SUCCESS",
      "+29 | -> SUCCESS", "+1 | -> FAILURE"}},
    {"time in which it is not ticked is no evidence",
     V4,
     DEBOUNCE("rise_msec='100' fall_msec='9000'"),
     {"x=1 | -> FAILURE", "+500 | -> FAILURE why='gap'", "+100 | -> SUCCESS wake=850",
      "halt | -> OK", "+499 | -> SUCCESS", "+500 | -> FAILURE why='gap'"}},
    {"nor is a child that has no answer yet",
     V4,
     "<Debounce rise_msec='10'><A do='SRRS'/></Debounce>",
     {"A:S -> FAILURE", "+300 | A:R -> RUNNING", "+300 | A:R -> RUNNING", "A:S -> FAILURE"}},

    {"a barrier weighs the rate against the distance",
     ALWAYS,
     BARRIER("h_dot='{v}' gain='2' epsilon='0.5' offset='1'"),
     {"x=3 | -> FAILURE why='no_value' m=none", "v=-3.5 | -> SUCCESS m=0",
      "v=-3.75 | -> FAILURE why='too_fast' m=-0.25", "x=0.5 v=9 | -> FAILURE why='outside' m=7.5",
      "+1000 x=3 | -> FAILURE why='stale'"}},
    {"a cubic barrier is stricter near the edge",
     V4,
     BARRIER("h_dot='{v}' alpha='cubic'"),
     {"x=2 v=-7 | -> SUCCESS m=1", "x=0.5 v=-0.25 | -> FAILURE m=-0.125"}},
    {"a barrier's rate is from the samples' times, and not the ticks'",
     V4,
     BARRIER(""),
     {"x=4 | -> FAILURE why='no_rate'", "+250 | -> FAILURE", "+250 x=3 | -> SUCCESS m=1",
      "+100 | -> SUCCESS m=1", "+150 x=2 | -> FAILURE m=-2", "x=2 | -> FAILURE m=-2",
      "x=9 | -> FAILURE why='no_rate'", "+1000 x=9 | -> FAILURE why='no_rate'",
      "+10 x=9 | -> SUCCESS"}},

    {"a detector takes a step for each sample, and keeps its alarm",
     ALWAYS,
     DETECTOR(LIMITS),
     {"-> FAILURE why='no_value' alarm=none", "x=3 | -> SUCCESS s=2.5 alarm=false",
      "-> SUCCESS s=2.5", "x=-3 | -> SUCCESS s=5", "x=0.75 | -> FAILURE why='alarm' s=5.25",
      "x=0 | -> FAILURE s=4.75 alarm=true", "halt | -> OK", "+1000 | -> FAILURE why='alarm'"}},
    {"each write of true resets it once",
     V4,
     DETECTOR(LIMITS),
     {"x=9 | -> FAILURE", "again=false | -> FAILURE", "again=true | -> SUCCESS s=0",
      "x=9 | -> FAILURE", "again=true x=1 | -> SUCCESS s=0.5",
      "+1000 | -> FAILURE why='stale' alarm=none"}},
    {"a sample waits for limits that make sense",
     V4,
     DETECTOR("drift_mu='{mu}' threshold_tau='5'"),
     {"x=3 | -> FAILURE why='bad_limits'", "mu=-1 | -> FAILURE why='bad_limits'",
      "mu=1 | -> SUCCESS s=2"}},

    {"isolation names a fault, and does not guess",
     ALWAYS,
     ISOLATE("lidar;wheels;imu;lidar", "110;x01;1x1;11x"),
     {"a=true b=true | -> FAILURE f='unknown' why='no_value'",
      "c=false | -> SUCCESS f='lidar' why=''", "a=false b=false c=true | -> SUCCESS f='wheels'",
      "a=true | -> FAILURE f='ambiguous' why='ambiguous'",
      "c=false | -> FAILURE f='unknown' why='unknown'", "a=false | -> FAILURE f='none'",
      "+1000 c=true | -> FAILURE f='unknown' why='stale'"}},
};

static void expect_with(double x, const char *step) {
    rig.now = tw_time_at(rig.now.tree + 250 * TW_MILLISECOND);
    assert_true(tw_write(rig.instance, entry_named("x"), tw_real(x), rig.now.tree));
    expect(step);
}

DEFINE_TEST(what_is_not_finite_poisons_nothing) {
    load(HYSTERESIS(BAND));
    expect_with(INFINITY, "-> SUCCESS");
    expect_with(NAN, "-> FAILURE why='not_finite'");
    expect_with(1.5, "-> FAILURE why='in_band'");
    expect_with(-INFINITY, "-> FAILURE why='not_finite'");
    expect_with(2, "-> SUCCESS");

    load(BARRIER(""));
    expect_with(INFINITY, "-> SUCCESS");
    expect_with(4, "-> FAILURE why='no_rate'");
    expect_with(NAN, "-> FAILURE why='not_finite'");
    expect_with(4, "-> FAILURE why='no_rate'");
    expect_with(3.5, "-> SUCCESS m=1.5");

    load(DETECTOR(LIMITS));
    expect_with(3, "-> SUCCESS s=2.5");
    expect_with(NAN, "-> FAILURE why='not_finite' s=2.5");
    expect_with(INFINITY, "-> FAILURE why='not_finite' s=2.5");
    expect_with(1, "-> SUCCESS s=3");
}

DEFINE_TEST(a_rate_is_per_second_of_the_trees_time) {
    load(BARRIER(""));
    expect("x=4 | -> FAILURE");
    rig.now.steady += 600 * TW_MILLISECOND;
    expect("+250 x=3 | -> FAILURE m=-1");
}

static void save_and_resume(const char *tree) {
    tw_checkpoint_error error;
    put_file(CHECKPOINT, "");
    assert_true(tw_save_checkpoint(rig.instance, TW_RUNNING, CHECKPOINT, &error));
    resume_in(tree, "");
}

DEFINE_TEST(checkpoints_keep_what_they_remember) {
    load(HYSTERESIS(BAND));
    PLAY("x=3 | -> SUCCESS", "x=1.5 | -> SUCCESS");
    save_and_resume(HYSTERESIS(BAND));
    PLAY("-> FAILURE why='stale'", "x=1.5 | -> SUCCESS");

    load(BARRIER(""));
    PLAY("x=4 | -> FAILURE", "+10 x=4 | -> SUCCESS");
    save_and_resume(BARRIER(""));
    PLAY("+10 x=5 | -> FAILURE why='no_rate'", "+10 x=5 | -> SUCCESS");

    load(DETECTOR(LIMITS));
    PLAY("again=true x=9 | -> FAILURE s=8.5");
    save_and_resume(DETECTOR(LIMITS));
    PLAY("-> FAILURE s=8.5", "x=0 | -> FAILURE s=8 why='alarm'");

    load(DEBOUNCE("rise_msec='100'"));
    PLAY("x=1 | -> FAILURE", "+70 | -> FAILURE");
    save_and_resume(DEBOUNCE("rise_msec='100'"));
    PLAY("+30 | -> FAILURE why='gap'", "+99 | -> FAILURE", "+1 | -> SUCCESS");
}

DEFINE_TEST(so_do_live_edits) {
    load("<Sequence>" HYSTERESIS(BAND) DETECTOR(LIMITS) "</Sequence>");
    PLAY("x=3 | -> SUCCESS", "x=1.5 | -> SUCCESS s=3.5");
    edit("<ReactiveSequence><A/>" HYSTERESIS(BAND) DETECTOR(LIMITS) "</ReactiveSequence>", "");
    PLAY("A:S -> SUCCESS s=3.5", "x=1.5 | A:S -> SUCCESS s=4.5");
}

DEFINE_TEST(an_edit_of_its_limits_clears_no_alarm) {
    load(DETECTOR(LIMITS));
    PLAY("again=true x=9 | -> FAILURE s=8.5");
    edit(DETECTOR("drift_mu='1' threshold_tau='50'"), "");
    PLAY("-> FAILURE why='alarm' s=8.5", "x=0 | -> FAILURE s=7.5", "again=true | -> SUCCESS s=0",
         "x=99 | -> FAILURE");
    edit("<ResidualFDI_ConditionNode residual='{other}' " LIMITS "/>", "");
    PLAY("other=1 | -> SUCCESS");
}

DEFINE_TEST(a_clock_that_goes_back_is_a_gap) {
    load(DEBOUNCE("fall_msec='30'"));
    PLAY("+9000 x=1 | -> SUCCESS", "+10 x=0 | -> SUCCESS");
    rig.now.tree = 0;
    PLAY("+30 | -> FAILURE");
}

DEFINE_TEST(no_tick_allocates) {
    load("<ParallelAll max_failures='5'>" HYSTERESIS(BAND) BARRIER("") DETECTOR(LIMITS) DEBOUNCE("")
             ISOLATE("lidar", "110") "</ParallelAll>");
    size_t requests = rig.requests;
    PLAY("x=0 | -> SUCCESS", "+10 x=9 a=true b=true c=false | -> SUCCESS f='lidar'");
    assert_int_equal(rig.requests, requests);
}

DEFINE_TEST(bad_literals_are_refused) {
    static const char *const cases[][2] = {
        {HYSTERESIS("low_threshold='2' high_threshold='2'"), "must be above its low_threshold"},
        {BARRIER("gain='0'"), "gain must be above 0"},
        {BARRIER("epsilon='-1'"), "epsilon"},
        {"<ControlBarrierGuard h='1'/>", "no rate can be estimated"},
        {DEBOUNCE("max_gap_msec='0'"), "from 1 ms to a day"},
        {DETECTOR("drift_mu='-1' threshold_tau='5'"), "drift_mu"},
        {"<ResidualFDI_ConditionNode residual='0' " LIMITS "/>", "residual must be an entry"},
        {"<ResidualFDI_ConditionNode reset='true' " LIMITS "/>", "reset must be an entry"},
        {ISOLATE("a;b", "110"), "as many signatures as faults"},
        {ISOLATE("a", "11"), "one mark for each"},
        {ISOLATE("a", "1100"), "one mark for each"},
        {ISOLATE("a", "1?0"), "only 1, 0 and x"},
        {ISOLATE("a", "x00"), "has no 1"},
        {ISOLATE("a;b", "110;110"), "cannot be told apart"},
        {ISOLATE("unknown", "110"), "needs a name other than"},
        {ISOLATE("{a}", "110"), "cannot be an entry"},
        {ISOLATE("a; b", "110;011"), "no spaces"},
        {ISOLATE("", ""), "at least one"},
        {HYSTERESIS("low_threshold='1' high_threshold='inf'"), "must be finite"},
        {"<IsolateFault alarm_2='{b}' faults='a' signatures='1'/>", "numbered from 1"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        text_clear(&rig.diagnostics);
        assert_false(try_load(cases[i][0]));
        assert_contains(text_of(&rig.diagnostics), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(what_is_not_finite_poisons_nothing),
        TEST(a_rate_is_per_second_of_the_trees_time),
        TEST(checkpoints_keep_what_they_remember),
        TEST(so_do_live_edits),
        TEST(an_edit_of_its_limits_clears_no_alarm),
        TEST(a_clock_that_goes_back_is_a_gap),
        TEST(no_tick_allocates),
        TEST(bad_literals_are_refused),
    };
    return RUN_STORIES(stories) + cmocka_run_group_tests(tests, NULL, NULL);
}
