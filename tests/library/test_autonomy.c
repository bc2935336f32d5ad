/* Gates, and the orders that an operator gives. */
#include "support/machines.h"

#define GUARDED(level) \
    MACHINE(STATE("One", "<A/>" GATED("go", "SUCCESS", "Two", level)) LAST("Two", "<B do='R'/>"))
#define WHEN(name, test, target, level) \
    "<Transition name='" name "' if='" test "' to='" target "' autonomy='" level "'/>"

static const story waiting[] = {
    {"a transition waits, and its finished node is not ticked again",
     ALWAYS,
     GUARDED("high"),
     {"A:S -> RUNNING asks=go", "-> RUNNING asks=go wake=never",
      "approve | -> RUNNING asks=", "B:R -> RUNNING"}},
    {"a higher level lets it go",
     ALWAYS,
     GUARDED("high"),
     {"A:S -> RUNNING", "high | -> RUNNING asks=", "B:R -> RUNNING"}},
    {"an approval is not kept for later",
     ALWAYS,
     GUARDED("high"),
     {"approve | ignored A:S -> RUNNING asks=go",
      "approve halt | -> OK asks=", "A:S -> RUNNING asks=go"}},
    {"nor for the next visit",
     ALWAYS,
     MACHINE(STATE("One", "<A/>" GATED("go", "SUCCESS", "One", "high"))),
     {"A:S -> RUNNING", "approve approve | ignored -> RUNNING asks=", "A:S -> RUNNING asks=go"}},
    {"a state goes on while its `if` waits, and the request ends with the reason",
     ALWAYS,
     MACHINE(LAST("One", "<A do='R'/>" WHEN("go", "low", "FAILURE", "high"))),
     {"low=true | A:R -> RUNNING asks=go", "approve low=false | A:R -> RUNNING asks=",
      "low=true | A:R -> RUNNING asks=go", "approve | A:halt(preempted) -> FAILURE"}},
    {"a waiting `if` does not hold up another reason to leave",
     ALWAYS,
     MACHINE(STATE("One", "<A do='R'/>" WHEN("go", "true", "One", "high")
                              WHEN("flee", "fire", "FAILURE", "low"))),
     {"fire=false | A:R -> RUNNING asks=go", "fire=true | A:halt(preempted) -> FAILURE asks="}},
    {"no later transition gets past one that waits",
     ALWAYS,
     MACHINE(STATE("One", "<EndWith outcome='late'/>" ON("FAILURE", "FAILURE")
                              GATED("go", "late", "SUCCESS", "high"))),
     {"-> RUNNING asks=go", "-> RUNNING asks=go", "refuse | -> FAILURE"}},
    {"an earlier one that comes to fit takes over the request",
     ALWAYS,
     MACHINE(STATE("One", "<A/><Transition name='first' on='SUCCESS' if='n' to='FAILURE' "
                          "autonomy='high'/>" GATED("second", "SUCCESS", "SUCCESS", "high"))),
     {"n=0 | A:S -> RUNNING asks=second", "approve n=1 | -> RUNNING asks=first",
      "n=0 | -> RUNNING asks=second"}},
    {"a guard's halt does not wait",
     ALWAYS,
     "<ReactiveSequence><Check do='SF'/>" MACHINE(
         LAST("One", "<A do='R'/>" WHEN("go", "true", "One", "low"))) "</ReactiveSequence>",
     {"off | Check:S A:R -> RUNNING asks=go", "Check:F A:halt(failed) -> FAILURE asks="}},
    {"gates hold in each state of a concurrence",
     ALWAYS,
     CONCURRENCE(STATE("Left", GUARDED("high")) STATE("Right", "<C _autonomy='full'/>")
                     GATED("end", "Right:SUCCESS", "SUCCESS", "full")),
     {"A:S -> RUNNING asks=go,AutonomyGate", "high | -> RUNNING asks=AutonomyGate",
      "approve | B:R C:S -> RUNNING asks=end", "B:R -> RUNNING asks=end",
      "approve | B:R B:halt(preempted) -> SUCCESS"}},
    {"a waiting transition holds back those on its states, and no monitor beside them",
     ALWAYS,
     CONCURRENCE(STATE("Work", "<A/>") STATE("Watch", "<B do='RRF'/>")
                     GATED("go", "Work:SUCCESS", "SUCCESS", "high") ON("Work:SUCCESS", "SUCCESS")
                         ON("Watch:FAILURE", "FAILURE")),
     {"A:S B:R -> RUNNING asks=go", "B:R -> RUNNING asks=go", "B:F -> FAILURE asks="}},
};

static const story orders[] = {
    {"after a refusal the state stays, at any level, until it is forced",
     ALWAYS,
     GUARDED("high"),
     {"A:S -> RUNNING", "refuse | -> RUNNING asks=", "full approve | ignored -> RUNNING",
      "force:go | -> RUNNING", "B:R -> RUNNING"}},
    {"a refused `if` asks again once it has been false",
     ALWAYS,
     MACHINE(LAST("One", "<A do='R'/>" WHEN("go", "low", "FAILURE", "high"))),
     {"low=true | A:R -> RUNNING asks=go", "refuse | A:R -> RUNNING asks=", "A:R -> RUNNING asks=",
      "low=false | A:R -> RUNNING", "low=true | A:R -> RUNNING asks=go"}},
    {"a lock asks at every level and every visit",
     ALWAYS,
     MACHINE(STATE("One", "<A/>" GATED("go", "SUCCESS", "SUCCESS", "low"))),
     {"full lock:go | A:S -> RUNNING asks=go", "approve | -> SUCCESS", "halt | -> OK",
      "A:S -> RUNNING asks=go", "unlock:go | -> SUCCESS"}},
    {"a forced transition needs no condition, level or key, and runs its `do`",
     ALWAYS,
     MACHINE(LAST("One", "<A do='R'/><Transition name='go' on='FAILURE' if='false' do='note(1)' "
                         "to='FAILURE'/>")),
     {"force:go | ignored A:R -> RUNNING",
      "off lock:go force:go | note:1 A:halt(preempted) -> FAILURE", "A:R -> RUNNING"}},
    {"only one transition of a state can be forced",
     ALWAYS,
     MACHINE(STATE("One", "<A do='R'/>" GATED("a", "FAILURE", "FAILURE", "low")
                              GATED("b", "SUCCESS", "SUCCESS", "low"))),
     {"A:R -> RUNNING", "force:b force:a | ignored A:halt(preempted) -> SUCCESS"}},
    {"pre-emption is a plain failure, whatever the outcomes are called",
     ALWAYS,
     MACHINE(
         STATE("Outer", "<StateMachine name='M'>" LAST("Inner", "<A do='R'/>") "</StateMachine>" ON(
                            "preempted", "SUCCESS") ON("FAILURE", "FAILURE"))),
     {"preempt:M | ignored A:R -> RUNNING", "preempt:M | A:halt(preempted) -> FAILURE",
      "A:R -> RUNNING"}},
    {"it needs no level, and works between two states",
     ALWAYS,
     GUARDED("low"),
     {"A:S -> RUNNING", "off preempt | -> FAILURE"}},
    {"a concurrence is pre-empted as a whole",
     ALWAYS,
     CONCURRENCE(STATE("One", "<A do='R'/>") STATE("Two", "<B do='R'/>")
                     ON("One:SUCCESS", "SUCCESS")),
     {"A:R B:R -> RUNNING", "preempt | A:halt(preempted) B:halt(preempted) -> FAILURE",
      "A:R B:R -> RUNNING", "preempt halt | A:halt(requested) B:halt(requested) -> OK",
      "A:R B:R -> RUNNING"}},
};

static const story gates[] = {
    {"a gate asks at each start, and not while its node runs",
     ALWAYS,
     "<A do='RS' _autonomy='high'/>",
     {"-> RUNNING asks=AutonomyGate", "approve | A:R -> RUNNING asks=", "off | A:S -> SUCCESS",
      "-> RUNNING asks=AutonomyGate"}},
    {"a refused gate fails",
     ALWAYS,
     "<Fallback><A _autonomy='high'/><B/></Fallback>",
     {"-> RUNNING", "refuse | B:S -> SUCCESS", "-> RUNNING asks=AutonomyGate"}},
    {"conditions are tested once the gate is open",
     ALWAYS,
     "<A do='R' _autonomy='high' _skipIf='late' _onHalted='note(1)'/>",
     {"late=false | -> RUNNING", "halt | -> OK", "-> RUNNING", "late=true approve | -> SKIPPED",
      "late=false | -> RUNNING asks=AutonomyGate"}},
    {"a subtree can be gated",
     ALWAYS,
     TREE("Main", "<SubTree ID='Sub' _autonomy='full'/>") TREE("Sub", "<A/>"),
     {"high | -> RUNNING", "full | A:S -> SUCCESS"}},
    {"a gated RateController keeps its pace in a pipeline",
     ALWAYS,
     "<PipelineSequence><RateController hz='10' _autonomy='low'><A/></RateController><B do='R'/>"
     "</PipelineSequence>",
     {"A:S B:R -> RUNNING", "+50 | B:R -> RUNNING", "+50 | A:S B:R -> RUNNING"}},
    {"and has no memory elsewhere",
     ALWAYS,
     "<Repeat num_cycles='2'><SingleTrigger _autonomy='low'><A do='RS'/></SingleTrigger></Repeat>",
     {"A:R -> RUNNING", "A:S A:R -> RUNNING", "A:S -> SUCCESS"}},
    {"a pipeline's later child goes on while an earlier one asks again",
     ALWAYS,
     "<PipelineSequence><A _autonomy='high'/><B do='R'/></PipelineSequence>",
     {"-> RUNNING", "approve | A:S B:R -> RUNNING", "B:R -> RUNNING asks=AutonomyGate"}},
    {"each attempt of a RecoveryNode asks",
     ALWAYS,
     "<RecoveryNode><A do='FS' _autonomy='high'/><B/></RecoveryNode>",
     {"-> RUNNING", "approve | A:F B:S -> RUNNING asks=AutonomyGate", "approve | A:S -> SUCCESS"}},
};

DEFINE_TEST(each_level_opens_what_needs_no_more_and_off_opens_nothing) {
    static const char *const opens[] = {"----", "yy--", "yyy-", "yyyy"};
    static const char *const trees[] = {
        "<A _autonomy='%s'/>",
        MACHINE(STATE("One", "<A/>" GATED("go", "SUCCESS", "SUCCESS", "%s")))};
    for (unsigned i = 0; i < TW_COUNT(trees) * 4 * 4; i++) {
        tw_autonomy level = (tw_autonomy)(i % 4);
        tw_autonomy needs = (tw_autonomy)(i / 4 % 4);
        text_clear(&rig.scratch);
        text_add(&rig.scratch, trees[i / 16], tw_autonomy_name(needs));
        load(text_of(&rig.scratch));
        assert_int_equal(tw_autonomy_of(rig.instance), TW_AUTONOMY_LOW);
        tw_set_autonomy(rig.instance, level, 0);
        assert_int_equal(tw_tick(rig.instance, rig.now),
                         opens[level][needs] == 'y' ? TW_SUCCESS : TW_RUNNING);
    }
}

DEFINE_TEST(an_answer_to_an_old_request_does_not_approve_a_new_one) {
    load("<A _autonomy='high'/>");
    PLAY("-> RUNNING");
    tw_part old = {0};
    assert_true(tw_next_part(rig.instance, &old) && old.is_waiting);
    assert_int_equal(old.needs, TW_AUTONOMY_HIGH);
    PLAY("halt | -> OK", "-> RUNNING asks=AutonomyGate");
    assert_false(tw_give_order(rig.instance, &old, TW_APPROVE, 0));
    tw_look_again(rig.instance, &old);
    assert_true(tw_give_order(rig.instance, &old, TW_APPROVE, 0));
}

DEFINE_TEST(a_tree_cannot_name_the_level) {
    load("<Sequence><Script code='autonomy := 3; @autonomy := 3; orders := 4'/>"
         "<A _autonomy='high'/></Sequence>");
    PLAY("-> RUNNING asks=AutonomyGate", "-> RUNNING");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_level_opens_what_needs_no_more_and_off_opens_nothing),
        TEST(an_answer_to_an_old_request_does_not_approve_a_new_one),
        TEST(a_tree_cannot_name_the_level),
    };
    return RUN_STORIES(waiting) + RUN_STORIES(orders) + RUN_STORIES(gates) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
