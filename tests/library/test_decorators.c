/* BehaviorTree.CPP's decorators and leaves. */
#include "support/expect.h"

static const story results[] = {
    {"AlwaysSuccess", ALWAYS, "<AlwaysSuccess/>", {"-> SUCCESS"}},
    {"AlwaysFailure", ALWAYS, "<AlwaysFailure/>", {"-> FAILURE"}},
    {"Inverter",
     ALWAYS,
     "<Inverter><A do='SFKR'/></Inverter>",
     {"A:S -> FAILURE", "A:F -> SUCCESS", "A:K -> SKIPPED", "A:R -> RUNNING",
      "halt | A:halt(requested) -> OK"}},
    {"ForceSuccess",
     ALWAYS,
     "<ForceSuccess><A do='SFKR'/></ForceSuccess>",
     {"A:S -> SUCCESS", "A:F -> SUCCESS", "A:K -> SKIPPED", "A:R -> RUNNING"}},
    {"ForceFailure",
     ALWAYS,
     "<ForceFailure><A do='SFKR'/></ForceFailure>",
     {"A:S -> FAILURE", "A:F -> FAILURE", "A:K -> SKIPPED", "A:R -> RUNNING"}},
    {"KeepRunningUntilFailure",
     ALWAYS,
     "<KeepRunningUntilFailure><B do='SRKSF'/></KeepRunningUntilFailure>",
     {"B:S -> RUNNING", "B:R -> RUNNING", "B:K -> RUNNING", "B:S -> RUNNING", "B:F -> FAILURE",
      "B:S -> RUNNING", "halt | -> OK"}},
    {"RunOnce is skipped once its child has finished",
     ALWAYS,
     "<RunOnce><A do='KRF'/></RunOnce>",
     {"A:K -> SKIPPED", "A:R -> RUNNING", "halt | A:halt(requested) -> OK", "A:F -> FAILURE",
      "-> SKIPPED", "halt | -> OK", "-> SKIPPED"}},
    {"RunOnce can repeat the result",
     ALWAYS,
     "<RunOnce then_skip='false'><A do='FS'/></RunOnce>",
     {"A:F -> FAILURE", "-> FAILURE"}},
    {"Script and ScriptCondition",
     ALWAYS,
     "<Sequence><Script code='n += 1'/><ScriptCondition code='n > 1'/></Sequence>",
     {"n=0 | -> FAILURE n=1", "-> SUCCESS n=2"}},
    {"Precondition is tested before each run, also after a halt",
     ALWAYS,
     "<Precondition if='ok'><A do='R'/></Precondition>",
     {"ok=false | -> FAILURE", "ok=true | A:R -> RUNNING", "ok=false | A:R -> RUNNING",
      "halt | A:halt(requested) -> OK", "-> FAILURE"}},
    {"Precondition gives the answer in `else`",
     ALWAYS,
     "<Precondition if='false' else='{answer}'><A/></Precondition>",
     {"answer=SKIPPED | -> SKIPPED", "answer=RUNNING | -> RUNNING", "answer=SUCCESS | -> SUCCESS",
      "answer=MAYBE | -> ERROR: in 'else' of 'Precondition': the entry 'answer' holds 'MAYBE', "
      "which is not one of the port's choices"}},
};

static const story repeats[] = {
    {"version 4's Repeat yields after a quick round",
     V4,
     "<Repeat num_cycles='3'><B do='SRSS'/></Repeat>",
     {"B:S -> RUNNING wake=0", "B:R -> RUNNING wake=never", "B:S B:S -> SUCCESS"}},
    {"version 3's Repeat goes on at once",
     V3,
     "<Repeat num_cycles='3'><B do='SRSS'/></Repeat>",
     {"B:S B:R -> RUNNING", "B:S B:S -> SUCCESS"}},
    {"Repeat counts afresh after a failure or a halt",
     V4,
     "<Repeat num_cycles='2'><A do='SFSSS'/></Repeat>",
     {"A:S -> RUNNING", "A:F -> FAILURE", "A:S -> RUNNING", "halt | -> OK", "A:S -> RUNNING",
      "A:S -> SUCCESS"}},
    {"Repeat keeps its count over a skipped child",
     V4,
     "<Repeat num_cycles='2'><A do='SKS'/></Repeat>",
     {"A:S -> RUNNING", "A:K -> SKIPPED", "A:S -> SUCCESS"}},
    {"no cycles is a success", ALWAYS, "<Repeat num_cycles='0'><A/></Repeat>", {"-> SUCCESS"}},
    {"Repeat needs its count",
     ALWAYS,
     "<Repeat num_cycles='{n}'><A/></Repeat>",
     {"-> ERROR: in 'num_cycles' of 'Repeat': the entry 'n' has no value", "n=1 | A:S -> SUCCESS"}},
    {"version 4's RetryUntilSuccessful",
     V4,
     "<RetryUntilSuccessful num_attempts='2'><A do='FFRFS'/></RetryUntilSuccessful>",
     {"A:F -> RUNNING", "A:F -> FAILURE", "A:R -> RUNNING", "A:F A:S -> SUCCESS"}},
    {"version 3's, by its old spelling",
     V3,
     "<RetryUntilSuccesful num_attempts='2'><A do='FFFS'/></RetryUntilSuccesful>",
     {"A:F A:F -> FAILURE", "A:F A:S -> SUCCESS"}},
    {"the old spelling in version 4, without end",
     V4,
     "<RetryUntilSuccesful num_attempts='-1'><A do='FFS'/></RetryUntilSuccesful>",
     {"A:F -> RUNNING", "A:F -> RUNNING", "A:S -> SUCCESS"}},
    {"LoopInt begins one item a tick",
     ALWAYS,
     "<LoopInt queue='4;5' value='{i}'><A do='RSS'/></LoopInt>",
     {"A:R -> RUNNING i=4", "A:S -> RUNNING i=4", "A:S -> RUNNING i=5", "-> SUCCESS",
      "A:R -> RUNNING i=4"}},
    {"LoopDouble starts over after a failure",
     ALWAYS,
     "<LoopDouble queue='0.5;1e3' value='{x}'><A do='SF'/></LoopDouble>",
     {"A:S -> RUNNING x=0.5", "A:F -> FAILURE x=1000", "A:S -> RUNNING x=0.5"}},
    {"LoopBool gives the answer in if_empty",
     ALWAYS,
     "<LoopBool queue='true;0' value='{b}' if_empty='FAILURE'><A/></LoopBool>",
     {"A:S -> RUNNING b=true", "A:S -> RUNNING b=false", "-> FAILURE"}},
    {"LoopString keeps the items that it started with",
     ALWAYS,
     "<LoopString queue='{q}' value='{s}'><A/></LoopString>",
     {"-> SUCCESS", "q=a;b | A:S -> RUNNING s='a' q='a;b'", "q=z | A:S -> RUNNING s='b'",
      "-> SUCCESS", "A:S -> RUNNING s='z'"}},
    {"a literal's items act as what they spell",
     ALWAYS,
     "<LoopString queue='2;;x' value='{s}'><Int in='{s}'/></LoopString>",
     {"Int:2 -> RUNNING s='2'", "-> ERROR s=''"}},
    {"a loop refuses an item of another type",
     ALWAYS,
     "<LoopInt queue='{q}'><A/></LoopInt>",
     {"q=1;x | -> ERROR: in 'queue' of 'LoopInt': the entry 'q' holds '1;x', which is not a list"}},
};

static const story timers[] = {
    {"Sleep ends when the time has just passed",
     ALWAYS,
     "<Sleep msec='100'/>",
     {"+10 | -> RUNNING wake=110", "+99 | -> RUNNING wake=110", "+1 | -> SUCCESS wake=never",
      "-> RUNNING wake=210"}},
    {"Sleep starts over after a halt",
     ALWAYS,
     "<Sleep msec='100'/>",
     {"-> RUNNING", "+60 halt | -> OK", "+60 | -> RUNNING wake=220"}},
    {"Sleep reads its duration once a run",
     ALWAYS,
     "<Sleep msec='{ms}'/>",
     {"ms=0 | -> SUCCESS", "ms=5 | -> RUNNING", "ms=500 +5 | -> SUCCESS",
      "ms=-1 | -> ERROR: in 'Sleep': its duration is negative"}},
    {"a huge duration does not overflow",
     ALWAYS,
     "<Sleep msec='9223372036854775807'/>",
     {"+1 | -> RUNNING wake=never"}},
    {"the earliest timer sets the wake time",
     ALWAYS,
     "<Parallel><Sleep msec='30'/><Sleep msec='10'/><Sleep msec='20'/></Parallel>",
     {"-> RUNNING wake=10", "+10 | -> RUNNING wake=20", "+10 | -> RUNNING wake=30"}},
    {"Delay waits before each run",
     ALWAYS,
     "<Delay delay_msec='20'><A do='RF'/></Delay>",
     {"-> RUNNING wake=20", "+19 | -> RUNNING", "+1 | A:R -> RUNNING wake=never", "A:F -> FAILURE",
      "-> RUNNING wake=40"}},
    {"Delay goes on with its child if time goes back",
     ALWAYS,
     "<Delay delay_msec='20'><A do='R'/></Delay>",
     {"-> RUNNING", "+20 | A:R -> RUNNING", "+-15 | A:R -> RUNNING"}},
    {"Delay without a child",
     ALWAYS,
     "<Delay delay_msec='20'/>",
     {"-> RUNNING", "+20 | -> SUCCESS"}},
    {"Timeout halts its child without ticking it",
     ALWAYS,
     "<Timeout msec='50'><A do='RRRS'/></Timeout>",
     {"A:R -> RUNNING wake=50", "+49 | A:R -> RUNNING", "+1 | A:halt(timeout) -> FAILURE",
      "A:R -> RUNNING wake=100", "+49 | A:S -> SUCCESS"}},
    {"a Timeout of 0 is no limit",
     ALWAYS,
     "<Timeout msec='0'><A do='R'/></Timeout>",
     {"A:R -> RUNNING wake=never", "+999999 | A:R -> RUNNING"}},
};

static const story entries[] = {
    {"SetBlackboard writes a literal or copies an entry",
     ALWAYS,
     "<Sequence><SetBlackboard output_key='a' value='dock'/>"
     "<SetBlackboard output_key='b' value='{c}'/></Sequence>",
     {"c=4 | -> SUCCESS a='dock' b=4"}},
    {"SetBlackboard keeps a number a number",
     ALWAYS,
     "<SetBlackboard output_key='a' value='7'/>",
     {"a=1 | -> SUCCESS a=7"}},
    {"version 4's fails with nothing to copy",
     V4,
     "<SetBlackboard output_key='b' value='{c}'/>",
     {"b=1 | -> FAILURE b=1"}},
    {"version 3's copies the emptiness",
     V3,
     "<SetBlackboard output_key='b' value='{c}'/>",
     {"b=1 | -> SUCCESS b=none"}},
    {"UnsetBlackboard",
     ALWAYS,
     "<UnsetBlackboard key='a'/>",
     {"a=word | -> SUCCESS a=none", "-> SUCCESS"}},
    {"WasEntryUpdated sees a write of the same value",
     ALWAYS,
     "<WasEntryUpdated entry='a'/>",
     {"-> FAILURE", "a=1 | -> SUCCESS", "-> FAILURE", "halt | -> OK", "-> FAILURE",
      "a=1 | -> SUCCESS"}},
    {"SkipUnlessUpdated lets a run finish",
     ALWAYS,
     "<SkipUnlessUpdated entry='{a}'><A do='RS'/></SkipUnlessUpdated>",
     {"-> SKIPPED", "a=1 | A:R -> RUNNING", "A:S -> SUCCESS", "-> SKIPPED"}},
    {"WaitValueUpdate waits again after a halt",
     ALWAYS,
     "<WaitValueUpdate entry='a'><A do='RS'/></WaitValueUpdate>",
     {"-> RUNNING", "a=1 | A:R -> RUNNING", "halt | A:halt(requested) -> OK", "-> RUNNING",
      "a=2 | A:S -> SUCCESS"}},
    {"BlackboardCheckInt halts its child on a mismatch",
     ALWAYS,
     "<BlackboardCheckInt value_A='{a}' value_B='3'><A do='R'/></BlackboardCheckInt>",
     {"-> FAILURE", "a=3 | A:R -> RUNNING", "a=4 | A:halt(condition) -> FAILURE"}},
    {"BlackboardCheckDouble",
     ALWAYS,
     "<BlackboardCheckDouble value_A='{a}' value_B='0.50' return_on_mismatch='RUNNING'><A/>"
     "</BlackboardCheckDouble>",
     {"a=0.6 | -> RUNNING", "a=0.5 | A:S -> SUCCESS"}},
    {"BlackboardCheckString",
     ALWAYS,
     "<BlackboardCheckString value_A='{a}' value_B='{b}' return_on_mismatch='SUCCESS'>"
     "<A do='F'/></BlackboardCheckString>",
     {"-> SUCCESS", "a=x b=x | A:F -> FAILURE", "b=X | -> SUCCESS"}},
    {"BlackboardCheckBool",
     ALWAYS,
     "<BlackboardCheckBool value_A='{a}' value_B='true'><A/></BlackboardCheckBool>",
     {"a=false | -> FAILURE", "a=1 | A:S -> SUCCESS"}},
};

static tw_status tick_counting(int64_t rounds) {
    tw_status status = tw_tick(rig.instance, rig.now);
    tw_stamp stamp = tw_entry_stamp(rig.instance, entry_named("n"));
    assert_int_equal(stamp.writes, rounds);
    return status;
}

static void load_repeats(int outer, int inner) {
    rig.options.dialect = TW_DIALECT_3;
    text_clear(&rig.scratch);
    text_add(
        &rig.scratch,
        "<Repeat num_cycles='%d'><Repeat num_cycles='%d'><Script code='n := 1'/></Repeat></Repeat>",
        outer, inner);
    load(text_of(&rig.scratch));
}

DEFINE_TEST(a_tick_goes_back_to_a_child_only_so_often) {
    const int most_rounds = 1 + TW_LOOPS_PER_TICK;
    load_repeats(1, most_rounds);
    assert_int_equal(tick_counting(most_rounds), TW_SUCCESS);

    load_repeats(1, most_rounds + 1);
    assert_int_equal(tick_counting(most_rounds), TW_RUNNING);
    assert_int_equal(tw_wake_time(rig.instance), rig.now.tree);
    assert_int_equal(tick_counting(most_rounds + 1), TW_SUCCESS);
}

DEFINE_TEST(nested_endless_loops_share_the_bound) {
    load_repeats(-1, 7);
    assert_int_equal(tick_counting(1 + TW_LOOPS_PER_TICK), TW_RUNNING);
    assert_int_equal(tick_counting(2 + 2 * TW_LOOPS_PER_TICK), TW_RUNNING);
}

DEFINE_TEST(a_halt_drops_the_deferred_round) {
    load_repeats(1, TW_LOOPS_PER_TICK + 2);
    assert_int_equal(tick_counting(1 + TW_LOOPS_PER_TICK), TW_RUNNING);
    expect("halt | -> OK");
    assert_int_equal(tick_counting(2 + 2 * TW_LOOPS_PER_TICK), TW_RUNNING);
}

int main(void) {
    const struct CMUnitTest loop_bound[] = {
        TEST(a_tick_goes_back_to_a_child_only_so_often),
        TEST(nested_endless_loops_share_the_bound),
        TEST(a_halt_drops_the_deferred_round),
    };
    return RUN_STORIES(results) + RUN_STORIES(repeats) + RUN_STORIES(timers) +
           RUN_STORIES(entries) + cmocka_run_group_tests(loop_bound, NULL, NULL);
}
