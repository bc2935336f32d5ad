/* Verdicts that rest on the explorer's abstractions: each must be right, or else undecided. */
#include "support/rig.h"
#include "verify/prove.h"

static jmp_buf out_of_memory;

typedef struct claim {
    const char *name;
    const char *tree;
    const char *formula; /* LTL, or NULL for the absence of errors */
    tw_judgement verdict;
    const char *reason; /* a part of it, or NULL */
    uint64_t most_states;
} claim;

#define IF(test) "<ScriptCondition code=\"" test "\"/>"
#define DO(code) "<Script code=\"" code "\"/>"
#define SEQUENCE(children) "<Sequence>" children "</Sequence>"
#define GUARDED(test) "<ReactiveSequence>" IF(test) "<Go/></ReactiveSequence>"
#define NEVER_GOES "G !running(Go)"

static const claim claims[] = {
    {"a guard on a threshold", GUARDED("battery >= 20"), "G({battery < 20} -> !running(Go))",
     .verdict = TW_PROVED},
    {"a threshold that is off by its edge", GUARDED("battery >= 20"),
     "G({battery <= 20} -> !running(Go))", .verdict = TW_VIOLATED},
    {"a narrow gap", GUARDED("x > 1 &amp;&amp; x &lt; 1.000001"), NEVER_GOES,
     .verdict = TW_VIOLATED},
    {"no gap", GUARDED("x > 1 &amp;&amp; x &lt;= 1"), NEVER_GOES, .verdict = TW_PROVED},
    {"the tolerance of equality", GUARDED("x == 0.5 &amp;&amp; x &lt; 0.5"), NEVER_GOES,
     .verdict = TW_VIOLATED},
    {"an input holds still in a tick",
     SEQUENCE(IF("x > 1") "<Condition ID='Is'/>" IF("x &lt; 1") "<Go/>"), NEVER_GOES,
     .verdict = TW_PROVED},
    {"an input changes between ticks", SEQUENCE(IF("x > 1") "<Wait/>" IF("x &lt; 1") "<Go/>"),
     NEVER_GOES, .verdict = TW_VIOLATED},
    {"an input holds still when the tick comes back to it",
     "<RecoveryNode number_of_retries='1'>" SEQUENCE(
         IF("x > 1") "<Condition ID='Is'/>") "<Condition ID='D'/></RecoveryNode>",
     "G !(succeeded(ScriptCondition) && failed(ScriptCondition))", .verdict = TW_PROVED},
    {"a copy keeps its thresholds", SEQUENCE(DO("y := x") IF("y > 5") IF("x &lt; 3") "<Go/>"),
     NEVER_GOES, .verdict = TW_PROVED},
    {"a threshold in an entry", SEQUENCE(DO("low := 20") GUARDED("x > low")),
     "G({x <= 20} -> !running(Go))", .verdict = TW_PROVED},
    {"a text that the tree does not name", GUARDED("mode != 'a' &amp;&amp; mode != 'other'"),
     NEVER_GOES, .verdict = TW_VIOLATED},
    {"a switch", "<Switch2 variable='{mode}' case_1='a' case_2='b'><A/><Go/><B/></Switch2>",
     "G(running(Go) -> {mode == 'b'})", .verdict = TW_PROVED},
    {"an input may be absent where the tree asks", GUARDED("!exists(x)"), NEVER_GOES,
     .verdict = TW_VIOLATED},
    {"an input may be NaN where the tree asks", GUARDED("isnan(x)"), NEVER_GOES,
     .verdict = TW_VIOLATED},
    {"arithmetic that the property does not need", GUARDED("x - y > 3"),
     "G(failed(ScriptCondition) -> !running(Go))", .verdict = TW_PROVED},
    {"arithmetic with a real counterexample", GUARDED("x - y > 3"), NEVER_GOES,
     .verdict = TW_VIOLATED},
    {"arithmetic that no tried value satisfies", GUARDED("x * 7 == 21"), NEVER_GOES, TW_UNDECIDED,
     .reason = "compares unknown values"},
    {"arithmetic that nothing satisfies", GUARDED("x * 0 > 1"), NEVER_GOES, TW_UNDECIDED,
     .reason = "compares unknown values"},
    {"two unknown values", GUARDED("x > y &amp;&amp; y > x"), NEVER_GOES, TW_UNDECIDED,
     .reason = "'ScriptCondition' (line 2)"},
    {"an unknown duration", "<Sleep msec='{limit}'/>",
     "G(running(Sleep) -> F[<=2s] !running(Sleep))", .verdict = TW_UNDECIDED,
     "exact value of 'limit'"},
    {"a count that decides nothing", SEQUENCE(DO("n := exists(n) ? n + 1 : 0") "<Go/>"), NULL,
     .verdict = TW_PROVED},
    {"a count with no bound", SEQUENCE(DO("n := exists(n) ? n + 1 : 0") IF("n >= 0")),
     "G !failed(ScriptCondition)", .verdict = TW_UNDECIDED, "the entry 'n' takes many values",
     5000},
    {"a violation on the way to no end", SEQUENCE(DO("n := exists(n) ? n + 1 : 0") IF("n != 40")),
     "G !failed(ScriptCondition)", TW_VIOLATED, NULL, 5000},
    {"an error in what decides nothing", DO("a := 'text'; b := a * 2"), NULL,
     .verdict = TW_VIOLATED},
    {"an output that a failure leaves out",
     TREE("Main", "<SubTree ID='Inner'/>")
         TREE("Inner", SEQUENCE("<ForceSuccess><Find out='{x}'/></ForceSuccess>" IF("x > 0"))),
     NULL, .verdict = TW_VIOLATED},
    {"an output of a success",
     TREE("Main", "<SubTree ID='Inner'/>") TREE("Inner", SEQUENCE("<Find out='{x}'/>" IF("x > 0"))),
     NULL, .verdict = TW_PROVED},
    {"an endless retry", "<RetryUntilSuccessful num_attempts='-1'><Go/></RetryUntilSuccessful>",
     "G !failed(RetryUntilSuccessful)", .verdict = TW_PROVED},
    {"a deadline that is met", "<Timeout msec='100'><Go/></Timeout>",
     "G(running(Go) -> F[<=100ms] (halted(Go) || !running(Go)))", .verdict = TW_PROVED},
    {"a deadline that is missed by a tick", "<Timeout msec='100'><Go/></Timeout>",
     "G(running(Go) -> F[<=90ms] (halted(Go) || !running(Go)))", .verdict = TW_VIOLATED},
    {"long timers side by side",
     "<Parallel><Repeat num_cycles='-1'><Timeout msec='600000'><A/></Timeout></Repeat><Timeout "
     "msec='900000'>" SEQUENCE("<B/><Go/>") "</Timeout></Parallel>",
     "G !(running(B) && running(Go))", TW_PROVED, NULL, 1000000},
    {"an unknown decorator", "<Decorator ID='Gate'><Go/></Decorator>",
     "G(succeeded(Gate) -> succeeded(Go))", .verdict = TW_VIOLATED},
    {"a condition with no descriptor", "<Condition ID='Go'/>", NEVER_GOES, .verdict = TW_PROVED},
    {"a write that is watched", "<SkipUnlessUpdated entry='x'><Go/></SkipUnlessUpdated>",
     "G F !skipped(SkipUnlessUpdated)", .verdict = TW_VIOLATED},
    {"bits of a fraction that decides nothing", DO("a := 3 / 2; b := a &amp; 1"), NULL,
     .verdict = TW_VIOLATED},
    {"bits of a whole number that decides nothing", DO("a := 2 + 2; b := (a / 2) &amp; 1"), NULL,
     .verdict = TW_PROVED},
    {"a field", GUARDED("m.x > 1"), NEVER_GOES, .verdict = TW_VIOLATED},
    {"a field of what is there", GUARDED("exists(m) &amp;&amp; m.x > 1"), NULL,
     .verdict = TW_PROVED},
    {"a field of what is not there", GUARDED("!exists(m) &amp;&amp; m.x > 1"), NEVER_GOES,
     .verdict = TW_PROVED},
    {"an error in a field of what is not there", GUARDED("exists(m) || m.x > 1"), NULL,
     .verdict = TW_VIOLATED},
    {"a field that changes within a tick",
     SEQUENCE("<Condition ID='See' out='{m}'/>" IF("m.x > 1") "<Condition ID='See' out='{m}'/>" IF(
         "m.x &lt; 1") "<Go/>"),
     NEVER_GOES, .verdict = TW_VIOLATED},
    {"a field of a copy", SEQUENCE(DO("c := m") IF("c.x > 1 &amp;&amp; m.x &lt; 1") "<Go/>"),
     NEVER_GOES, TW_UNDECIDED, .reason = "known only in part"},
    {"an item of a list that is read whole", GUARDED("m.r[0] &lt; 1 &amp;&amp; min(m.r) > 2"),
     NEVER_GOES, TW_UNDECIDED, .reason = "also read as a whole"},
    {"a host's function", GUARDED("quality() > 0.5"), NEVER_GOES, .verdict = TW_VIOLATED},
    {"the nearest of a list", GUARDED("min(ranges) > 0.3"), NEVER_GOES, .verdict = TW_VIOLATED},
};

static tw_proof prove_in(tw_arena *arena, const char *tree, const char *formula_text,
                         uint64_t most_states) {
    tw_findings findings = {.arena = arena};
    tw_probe_list probes = {0};
    tw_document document = {"formula", formula_text, formula_text ? strlen(formula_text) : 0, 0};
    tw_formula *formula = formula_text
                              ? tw_parse_formula(&findings, formula_text, tw_start_of(&document),
                                                 TW_LOGIC_LTL, &probes)
                              : NULL;
    const char *xml = whole_xml(tree);
    tw_source *source = tw_source_create(rig.registry);
    tw_source_add_text(source, "tree", xml, strlen(xml));
    tw_program *program = tw_compile_abstract(
        source, &(tw_load_options){.tree = strstr(xml, "'Inner'") ? "Main" : NULL}, &probes);
    tw_source_destroy(source);
    assert_non_null(program);
    assert_true(!formula_text ||
                tw_bind_formula(formula, tw_index_names(arena, program), &findings));
    tw_surroundings surroundings = {.period = 10 * TW_MILLISECOND};
    tw_premises premises = {0};
    tw_budget budget = {.most_states = most_states};
    tw_prover *prover = tw_open_prover(arena, program, &surroundings, &premises, &budget);
    tw_proof proof = tw_prove(prover, formula ? TW_PROPERTY_LTL : TW_PROPERTY_NO_ERROR, formula);
    tw_close_prover(prover);
    tw_program_destroy(program);
    return proof;
}

static void test_claim(void **state) {
    const claim *expected = *state;
    tw_arena arena = {&tw_libc_allocator, .escape = &out_of_memory};
    tw_proof proof = prove_in(&arena, expected->tree, expected->formula,
                              expected->most_states ? expected->most_states : 200000);
    assert_int_equal(proof.verdict, expected->verdict);
    if (expected->reason)
        assert_contains(proof.reason, expected->reason);
    assert_int_equal(proof.witness.tick_count > 0, proof.verdict == TW_VIOLATED);
    tw_arena_free(&arena);
}

/* The budget is what would fail, long before 2^50. */
DEFINE_TEST(independent_sensors_do_not_multiply) {
    enum { SENSORS = 50 };
    text_add(&rig.scratch, "<ReactiveSequence>");
    for (int i = 0; i < SENSORS; i++)
        text_add(&rig.scratch,
                 "<Fallback>" IF("a%d > 1 &amp;&amp; b%d") "<Condition ID='Is'/></Fallback>", i, i);
    text_add(&rig.scratch, "<Go/></ReactiveSequence>");
    tw_arena arena = {&tw_libc_allocator, .escape = &out_of_memory};
    tw_proof proof = prove_in(&arena, text_of(&rig.scratch), "G(failed(Is) -> !running(Go))",
                              10 * (uint64_t)SENSORS);
    assert_int_equal(proof.verdict, TW_PROVED);
    tw_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(independent_sensors_do_not_multiply)};
    if (setjmp(out_of_memory))
        return 1;
    return RUN_TABLE(claims, test_claim) + cmocka_run_group_tests(tests, NULL, NULL);
}
