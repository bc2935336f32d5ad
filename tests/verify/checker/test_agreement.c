/* The checker against brute force, on seeded random graphs, formulas and premises. */
#include "brute_force.h"
#include "support/random.h"

#ifndef CASES
#define CASES 400
#endif

enum { FACTS = 6, TICKS_TRIED = 4, LONGEST_SEQUEL = 9 };

static text story; /* of the case at hand */
static text source;

#define EXPECT(condition) ((condition) ? (void)0 : tell_failure(#condition))

static void tell_failure(const char *condition) {
    fail_msg("%s\n%s", condition, text_of(&story));
}

static void add_facts(dice *d, text *to, uint32_t one_in_how_many) {
    for (int fact = 0; fact < FACTS; fact++)
        if (one_in(d, one_in_how_many))
            text_add(to, "%c", 'a' + fact);
}

/* Within a tick, edges lead only onwards. */
static void draw_graph(dice *d) {
    uint32_t count = 1 + roll(d, 8);
    uint32_t within = roll(d, 256) & ~1U;
    text_clear(&source);
    for (uint32_t from = 0; from < count; from++) {
        text_add(&source, "%s%s", from ? ", " : "", within >> from & 1 ? "." : "");
        for (uint32_t edges = 1 + roll(d, 2) + one_in(d, 6); edges; edges--) {
            uint32_t to = one_in(d, 2) ? (from + 1) % count : roll(d, count);
            text_add(&source, "%u", within >> from & within >> to & 1 && to <= from ? 0 : to);
            add_facts(d, &source, 4);
            text_add(&source, "%s", one_in(d, 5) ? &"$\0!"[2 * (size_t)one_in(d, 3)] : "");
            text_add(&source, "%s", edges > 1 ? " " : "");
        }
    }
    sketch_graph(text_of(&source));
    text_add(&story, "graph %s\n", text_of(&source));
}

static void write_formula(dice *d, uint32_t depth, tw_logic logic, const char *quantifiers) {
    static const char *const atoms[] = {"a", "b", "c", "d", "e", "f", "ab", "cdf", "ae"};
    static const char *const junctions[] = {"&&", "||", "->"};
    static const char *const prefixes[] = {"X", "F",         "G",         "F",        "G",
                                           "G", "F[<=20ms]", "G[<=15ms]", "F[<=5ms]", "G[<=30ms]"};
    uint32_t kind = depth ? roll(d, 10) : 0;
    int quantified = logic == TW_LOGIC_CTL;
    const char *quantifier = quantifiers + roll(d, 2);
    if (kind == 0) {
        text_add(&source, "%sfailed(%s)", one_in(d, 3) ? "!" : "", PICK(d, atoms));
    } else if (kind < 6) {
        if (kind == 1 && *quantifiers != quantifiers[1])
            text_add(&source, "!");
        else
            text_add(&source, "%.*s%s ", quantified, quantifier, PICK(d, prefixes));
        write_formula(d, depth - 1, logic, quantifiers);
    } else {
        text_add(&source, "%.*s(", quantified && kind == 6, quantifier);
        write_formula(d, depth - 1, logic, quantifiers);
        text_add(&source, " %s ", kind > 6 ? PICK(d, junctions) : &"U\0R"[2 * (size_t)roll(d, 2)]);
        write_formula(d, depth - 1, logic, quantifiers);
        text_add(&source, ")");
    }
}

static const char *draw_formula(dice *d, uint32_t depth, tw_logic logic, const char *role) {
    text_clear(&source);
    write_formula(d, depth, logic, one_in(d, 3) ? "AA" : "AE");
    text_add(&story, "%s %s\n", role, text_of(&source));
    return text_of(&source);
}

static void draw_fairness(dice *d) {
    text trigger = {0};
    text_clear(&source);
    add_facts(d, &trigger, 4);
    add_facts(d, &source, 4);
    assume_fairness(text_of(&trigger), text_of(&source));
    text_add(&story, "fairness %s: %s\n", text_of(&trigger), text_of(&source));
    text_free(&trigger);
}

static const tw_formula *draw_case(dice *d, tw_logic logic) {
    do {
        clear_case();
        text_clear(&story);
        draw_graph(d);
        for (uint32_t count = one_in(d, 2) ? 0 : roll(d, 4); count; count--)
            draw_fairness(d);
    } while (!list_ticks());
    while (logic == TW_LOGIC_LTL && one_in(d, 4))
        assume(draw_formula(d, 2, logic, "assumed"));
    return formula_of(draw_formula(d, 2 + roll(d, 2), logic, "formula"), logic);
}

static bool can_go_on(const tw_formula *formula, tick_run start) {
    for (uint32_t more = 0; more <= LONGEST_SEQUEL; more++)
        if (some_run_gives(formula, false, start, more, true))
            return true;
    return false;
}

static void expect_ltl_violation(const tw_formula *formula, tick_run run) {
    EXPECT(run.count);
    if (run.loop < run.count) {
        EXPECT(run_counts(&run) && !holds_on_run(formula, &run));
        return;
    }
    EXPECT(!some_run_gives(formula, true, run, TICKS_TRIED - 1, false));
    EXPECT(can_go_on(formula, run));
}

static bool has_time(const tw_formula *formula) {
    bool has = formula->op >= TW_NEXT;
    for (uint32_t i = 0; i < formula->operand_count; i++)
        has |= has_time(formula->operands[i]);
    return has;
}

/* Whether a run that violates the formula is bound to do so with its quantifiers dropped. */
static bool is_linear(const tw_formula *formula) {
    if (!has_time(formula))
        return true;
    const tw_formula *first = formula->operands[0];
    const tw_formula *last = formula->operands[formula->operand_count - 1];
    if (formula->op == TW_IMPLIES)
        return !has_time(first) && is_linear(last);
    if (formula->quantifier != TW_ON_EVERY_RUN)
        return false;
    if (formula->op == TW_ALWAYS || formula->op == TW_NEXT)
        return is_linear(last);
    return !has_time(first) && !has_time(last);
}

static void expect_ctl_violation(const tw_formula *formula, tick_run run) {
    uint64_t failures = first_ticks() & fair_ticks() & ~ticks_where(formula);
    EXPECT(failures);
    if (!run.count) {
        EXPECT(!is_linear(formula));
        return;
    }
    EXPECT(failures >> run.ticks[0] & 1);
    EXPECT(fair_ticks() >> run.ticks[run.count - 1] & 1);
    EXPECT(run.loop == run.count || run_is_fair(&run));
    if (is_linear(formula))
        expect_ltl_violation(formula, run);
}

static void expect_true_ruling(const tw_formula *formula, tw_logic logic, tw_ruling ruling) {
    if (ruling.verdict == TW_VIOLATED && logic == TW_LOGIC_LTL)
        expect_ltl_violation(formula, run_of_lasso(ruling.lasso));
    else if (ruling.verdict == TW_VIOLATED)
        expect_ctl_violation(formula, run_of_lasso(ruling.lasso));
    else if (ruling.verdict == TW_PROVED && logic == TW_LOGIC_LTL)
        EXPECT(!some_run_gives(formula, false, (tick_run){0}, TICKS_TRIED + 1, true));
    else if (ruling.verdict == TW_PROVED)
        EXPECT(!(first_ticks() & fair_ticks() & ~ticks_where(formula)));
}

static bool all_parts_hold(const tw_formula *formula, tw_logic logic) {
    tw_parts parts = {0};
    tw_split_formula(&bench.case_arena, formula, &parts);
    bool all_hold = true;
    for (uint32_t i = 0; i < parts.list.count; i++)
        all_hold &= check_formula(parts.list.items[i], logic).verdict == TW_PROVED;
    return all_hold;
}

static void expect_warning_if_no_run_counts(const tw_formula *formula, tw_logic logic) {
    const char *why = tw_why_vacuous(bench.checker, &bench.graph, formula, logic, &bench.premises);
    const tw_formula *never = formula_of("false", logic);
    if (why && strstr(why, "no run"))
        EXPECT(!some_run_gives(never, false, (tick_run){0}, TICKS_TRIED, true));
    else
        EXPECT(can_go_on(never, (tick_run){0}));
}

/* Returns whether a violation was found in the part of the graph. */
static bool expect_caution(dice *d, const tw_formula *formula, tw_logic logic) {
    bench.graph.explored_count = roll(d, bench.graph.vertex_count);
    tw_ruling ruling = check_formula(formula, logic);
    text_add(&story, "explored %u\n", bench.graph.explored_count);
    bench.graph.explored_count = bench.graph.vertex_count;
    EXPECT(ruling.verdict != TW_PROVED);
    expect_true_ruling(formula, logic, ruling);
    uint64_t most_states = bench.budget.most_states;
    bench.budget.most_states = roll(d, 12);
    expect_true_ruling(formula, logic, check_formula(formula, logic));
    bench.budget.most_states = most_states;
    return ruling.verdict == TW_VIOLATED;
}

static void agree_on(tw_logic logic, uint32_t cases) {
    dice d = {logic};
    uint32_t proved = 0;
    uint32_t found_early = 0;
    open_bench();
    for (uint32_t i = 0; i < cases; i++) {
        const tw_formula *formula = draw_case(&d, logic);
        tw_ruling ruling = check_formula(formula, logic);
        EXPECT(ruling.verdict != TW_UNDECIDED);
        expect_true_ruling(formula, logic, ruling);
        EXPECT(all_parts_hold(formula, logic) == (ruling.verdict == TW_PROVED));
        if (ruling.verdict == TW_PROVED)
            expect_warning_if_no_run_counts(formula, logic);
        proved += ruling.verdict == TW_PROVED;
        found_early += expect_caution(&d, formula, logic);
    }
    assert_in_range(proved, cases / 4, cases * 3 / 4);
    assert_true(found_early > cases / 10);
}

DEFINE_TEST(ltl_agrees_with_every_short_run) {
    agree_on(TW_LOGIC_LTL, CASES);
}

DEFINE_TEST(ctl_agrees_with_sets_of_ticks) {
    agree_on(TW_LOGIC_CTL, CASES * 4);
}

static void expect_ruling_on(const char *ctl, tw_ruling ruling) {
    const tw_formula *formula = formula_of(ctl, TW_LOGIC_CTL);
    EXPECT(ruling.verdict != TW_UNDECIDED);
    expect_true_ruling(formula, TW_LOGIC_CTL, ruling);
}

DEFINE_TEST(errors_and_progress_agree_with_their_formulas) {
    dice d = {3};
    open_bench();
    for (uint32_t i = 0; i < CASES; i++) {
        draw_case(&d, TW_LOGIC_CTL);
        bench.premises.fairness_count = 0;
        list_ticks();
        expect_ruling_on("AG !failed('!')", tw_check_errors(bench.checker, &bench.graph));
        expect_ruling_on("AG EF failed('$!')", tw_check_progress(bench.checker, &bench.graph));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ltl_agrees_with_every_short_run),
        cmocka_unit_test(ctl_agrees_with_sets_of_ticks),
        cmocka_unit_test(errors_and_progress_agree_with_their_formulas),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    close_bench();
    text_free(&story);
    text_free(&source);
    return failed;
}
