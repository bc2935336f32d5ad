/* Verdicts, counterexamples, reasons and warnings on small graphs. */
#include <stdlib.h>
#include <sys/stat.h>

#include "sketch.h"

/* The lasso's edges as a sketch has them, with the loop in parentheses. */
static const char *tell(tw_ruling ruling) {
    static const char *const verdicts[] = {"proved", "violated", "undecided"};
    text *out = &rig.scratch;
    text_clear(out);
    text_add(out, "%s", verdicts[ruling.verdict]);
    for (uint32_t i = 0; i < ruling.lasso.count; i++) {
        tw_edge edge = bench.graph.edges[ruling.lasso.edges[i]];
        tw_facts facts = tw_facts_of_label(&bench.graph, edge.label);
        text_add(out, " %s%u", i == ruling.lasso.loop ? "(" : "", edge.to);
        for (uint32_t k = 0; k < facts.count; k++)
            if (tw_subject_of(facts.items[k]))
                text_add(out, "%c", 'a' + tw_subject_of(facts.items[k]) - 1);
    }
    text_add(out, "%s", ruling.lasso.loop < ruling.lasso.count ? ")" : "");
    if (ruling.reason)
        text_add(out, ": %.*s", (int)strcspn(ruling.reason, ":"), ruling.reason);
    return text_of(out);
}

typedef struct example {
    const char *formula;
    const char *graph;
    const char *expected;
    const char *assumed;
    const char *trigger;
    const char *response;
    uint32_t unexplored;
} example;

static void set_up(const example *row) {
    open_bench();
    sketch_graph(row->graph);
    bench.graph.explored_count -= row->unexplored;
    if (row->assumed)
        assume(row->assumed);
    if (row->trigger)
        assume_fairness(row->trigger, row->response);
}

static tw_logic logic_of(const char *formula) {
    return strpbrk(formula, "AE") ? TW_LOGIC_CTL : TW_LOGIC_LTL;
}

#define ROW(...) \
    { .formula = __VA_ARGS__ }

static const example examples[] = {
    ROW("G !(failed(a) && failed(b))", "1a 1, .0b 0", "violated 1a 0b"),
    ROW("G !(failed(a) && failed(b))", "1a 2, .0, .0b", "proved"),
    /* One long tick is shorter than two brief ones. */
    ROW("G !failed(a)", "1 2, 0a, .3, .4, .0a", "violated 2 3 4 0a"),
    ROW("G(failed(a) -> X failed(b))", "1a, 0b 0c", "violated 1a 0c"),
    ROW("G(failed(a) -> F failed(b))", "1a, 1c 0b", "violated 1a (1c)"),
    ROW("G(failed(a) -> F failed(b))", "1a, 1c 0b", "proved", .trigger = "c", .response = "b"),
    ROW("G(failed(a) -> F failed(b))", "1a, 1c 0b", "proved", .assumed = "G F !failed(c)"),
    /* The fair cycle is inside an unfair component. */
    ROW("F G failed(d)", "1c 0a, 0b", "violated (1c 0b)", .trigger = "a", .response = "e"),
    /* No fair run follows the first bad prefix. */
    ROW("G !failed(a)", "1a 2, 1b, 0a", "violated 2 0a", .trigger = "b", .response = "c"),
    ROW("G(failed(a) -> F[<=20ms] failed(b))", "1a, 2, 0b", "proved"),
    ROW("G(failed(a) -> F[<=19ms] failed(b))", "1a, 2, 0b", "violated 1a 2"),
    ROW("G(failed(a) -> G[<=20ms] !failed(b))", "1a, 2, 0b", "violated 1a 2 0b"),
    ROW("G(failed(a) -> G[<=10ms] X !failed(b))", "1a, 2, 0b", "violated 1a 2 0b"),
    ROW("G !failed(a)", "1a, 1", "violated 1a", .unexplored = 1),
    ROW("G !failed(b)", "1a, 1", "undecided", .unexplored = 1),
    ROW("G !failed(a)", "1a, 1", "undecided", .assumed = "G !failed(b)", .unexplored = 1),
    ROW("AG(failed(a) -> AF failed(b))", "1a, 1c 0b", "violated 1a (1c)"),
    ROW("AG(failed(a) -> AX failed(b))", "1, 2a, 0b 0c", "violated 1 2a 0c"),
    ROW("A[failed(a) U failed(b)]", "1a, 0b 0c", "violated 1a 0c"),
    ROW("A[failed(a) U failed(b)]", "1a, 1b 1a", "violated 1a (1a)"),
    ROW("AG EF failed(a)", "0a 1, 0 2b, 2",
        "violated 1 2b: `EF failed(a)` does not hold in the last tick of this run"),
    ROW("AG EF failed(a)", "0a 1, 0 2b, 2", "undecided", .unexplored = 1),
    ROW("EF failed(b)", "0a 1, 0", "violated"),
};

static void test_example(void **state) {
    const example *row = *state;
    set_up(row);
    tw_logic logic = logic_of(row->formula);
    assert_string_equal(tell(check_formula(formula_of(row->formula, logic), logic)), row->expected);
}

static const example faults[] = {
    ROW("errors", "0a 1, 0$", "proved"),
    ROW("errors", "0a 1, .0 2!, ~2", "violated 1 2: a run-time error can occur"),
    ROW("errors", "1, 2!, ~2", "violated 1 2: a run-time error can occur", .unexplored = 1),
    ROW("errors", "1, 1", "undecided", .unexplored = 1),
    ROW("progress", "0a 1, 0$", "proved"),
    ROW("progress", "1$ 2!, ~1, ~2", "proved"),
    ROW("progress", "0$ 1a, 2b, 1", "violated 1a (2b 1): livelock"),
    ROW("progress", "0$ 1a, 1b 2, 2", "violated 1a 2 (2): deadlock"),
    ROW("progress", "0", "violated (0): deadlock"),
    ROW("progress", "1, 1 2, 2", "undecided", .unexplored = 1),
    ROW("progress", "1 2, 1, 2", "violated 1 (1): deadlock", .unexplored = 1),
};

static void test_fault(void **state) {
    const example *row = *state;
    set_up(row);
    tw_ruling ruling = (strcmp(row->formula, "errors") ? tw_check_progress : tw_check_errors)(
        bench.checker, &bench.graph);
    assert_string_equal(tell(ruling), row->expected);
}

static const example warnings[] = {
    ROW("G(failed(a) -> F failed(b))", "1a, 0b", ""),
    ROW("G(failed(c) -> F failed(b))", "1a, 0b", "the premise `failed(c)` never occurs"),
    ROW("AG(failed(a) && failed(b) -> AF failed(c))", "1a, 0b",
        "the premise `failed(a) && failed(b)` never occurs"),
    ROW("G(failed(a) -> F failed(c))", "0b 1a, 1",
        "the premise `failed(a)` never occurs under the assumptions", .assumed = "G F failed(b)"),
    ROW("failed(b) -> failed(c)", "1a, 0b",
        "the premise `failed(b)` never holds in the first tick; is a G missing?"),
    ROW("G !(failed(a) && failed(b))", "1a, 0b", ""),
    ROW("G !(failed(a) && failed(c))", "1a, 0b", "`failed(c)` never occurs at all"),
    ROW("G !failed(c)", "1a, 0b", ""),
    ROW("G failed(c)", "0a", "no run meets the assumptions, so every formula holds",
        .assumed = "F failed(b)"),
    ROW("EF failed(c)", "0a", "no run meets the assumptions, so every formula holds",
        .trigger = "a", .response = "b"),
};

static void test_warning(void **state) {
    const example *row = *state;
    set_up(row);
    tw_logic logic = logic_of(row->formula);
    const tw_formula *formula = formula_of(row->formula, logic);
    assert_int_equal(check_formula(formula, logic).verdict, TW_PROVED);
    const char *why = tw_why_vacuous(bench.checker, &bench.graph, formula, logic, &bench.premises);
    assert_string_equal(why ? why : "", row->expected);
}

static const example splits[] = {
    ROW("G(failed(a) && X(failed(b) && failed(c)))",
        .expected = "G failed(a);G X failed(b);G X failed(c);"),
    ROW("G[<=1s](failed(a) -> failed(b) && F failed(c))",
        .expected = "G[<=1000ms] (failed(a) -> failed(b));G[<=1000ms] (failed(a) -> F failed(c));"),
    ROW("F(failed(a) && failed(b))", .expected = "F(failed(a) && failed(b));"),
    ROW("AG(failed(a) && EG(failed(b) && failed(c)))",
        .expected = "AG failed(a);AG EG(failed(b) && failed(c));"),
};

static void test_split(void **state) {
    const example *row = *state;
    open_bench();
    tw_parts parts = {0};
    tw_split_formula(&bench.arena, formula_of(row->formula, logic_of(row->formula)), &parts);
    for (uint32_t i = 0; i < parts.list.count; i++)
        text_add(&rig.scratch, "%.*s;", (int)parts.list.items[i]->text_size,
                 parts.list.items[i]->text);
    assert_string_equal(text_of(&rig.scratch), row->expected);
}

DEFINE_TEST(negations_turn_quantifiers_round) {
    open_bench();
    assert_true(tw_is_universal(formula_of("EF failed(a) -> AG !EX failed(b)", TW_LOGIC_CTL)));
    assert_false(tw_is_universal(formula_of("AG EF failed(a)", TW_LOGIC_CTL)));
    assert_false(tw_is_universal(formula_of("AF failed(a) -> failed(b)", TW_LOGIC_CTL)));
}

static bool allow_nothing(void *context, uint64_t states) {
    (void)context;
    (void)states;
    return false;
}

/* With a script in lbt's place, or with no lbt at all. */
static tw_ruling check_with_lbt(const char *script, const char *formula) {
    put_file(script ? "bin/lbt" : "empty/nothing", script ? script : "");
    chmod("bin/lbt", S_IRWXU);
    const char *path = getenv("PATH");
    path = tw_arena_string(&bench.case_arena, path ? path : "");
    setenv("PATH", script ? "bin" : "empty", 1);
    tw_ruling ruling = check_formula(formula_of(formula, TW_LOGIC_LTL), TW_LOGIC_LTL);
    setenv("PATH", path, 1);
    return ruling;
}

static void assert_undecided(tw_ruling ruling, const char *reason) {
    assert_int_equal(ruling.verdict, TW_UNDECIDED);
    assert_contains(ruling.reason, reason);
}

DEFINE_TEST(a_translator_that_fails_proves_nothing) {
    static const char *const broken[] = {
        "echo 0 0; kill -KILL $$",
        "echo 0 0; exit 1",
        "true",
        "echo 2 0 0 1 -1 -1",
        "echo 1 0 0 1 -1 7 t -1",
        "echo 1 0 0 0 -1 -1",
        "echo '1 0 0 1 -1 0 | p0 p1 -1'",
        "echo 1 0 0 1 3 -1 -1",
    };
    for (size_t i = 0; i < TW_COUNT(broken); i++) {
        set_up(&(example){.graph = "0a"});
        const char *script = tw_arena_format(&bench.case_arena, "#!/bin/sh\n%s\n", broken[i]);
        assert_undecided(check_with_lbt(script, "G failed(b)"), "lbt failed");
    }
    set_up(&(example){.graph = "0a"});
    assert_undecided(check_with_lbt(NULL, "G failed(b)"), "apt install lbt");
    bench.budget.may_go_on = allow_nothing;
    assert_undecided(check_with_lbt("#!/bin/sh\nexec /bin/sleep 600\n", "G failed(b)"),
                     "the budget ran out while lbt");
}

DEFINE_TEST(a_shape_is_translated_once) {
    set_up(&(example){.graph = "1a, 0b"});
    check_formula(formula_of("G(failed(c) -> X failed(d))", TW_LOGIC_LTL), TW_LOGIC_LTL);
    assert_string_equal(tell(check_with_lbt(NULL, "G(failed(a) || failed(c) -> X failed(b))")),
                        "proved");
}

/* Past 31 subformulas lbt may print a wrong automaton, and still exit with 0. */
DEFINE_TEST(a_formula_too_large_for_lbt_is_refused) {
    set_up(&(example){.graph = "1a, 0b"});
    for (size_t steps = 24; steps < 40; steps += 2) {
        text_clear(&rig.scratch);
        text_repeat(&rig.scratch, "X ", steps);
        text_add(&rig.scratch, "(failed(a) U failed(b))");
        tw_ruling ruling =
            check_formula(formula_of(text_of(&rig.scratch), TW_LOGIC_LTL), TW_LOGIC_LTL);
        if (steps <= 26)
            assert_int_equal(ruling.verdict, TW_PROVED);
        else
            assert_undecided(ruling, "too large for lbt");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(negations_turn_quantifiers_round),
        TEST(a_translator_that_fails_proves_nothing),
        TEST(a_shape_is_translated_once),
        TEST(a_formula_too_large_for_lbt_is_refused),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL) + RUN_TABLE(examples, test_example) +
                 RUN_TABLE(faults, test_fault) + RUN_TABLE(warnings, test_warning) +
                 RUN_TABLE(splits, test_split);
    close_bench();
    return failed;
}
