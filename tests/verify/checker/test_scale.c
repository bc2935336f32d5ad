/* Large formulas and graphs. A budget of states stands in for time. */
#include "sketch.h"

enum { BACKUPS = 1000 }; /* added to a condition's number */

/* In each tick every condition, from 1 on, passes or else fails and starts its backup. */
static void draw_conditions(uint32_t count, bool last_can_fail) {
    open_bench();
    for (uint32_t i = 1; i <= count; i++) {
        add_vertex(i == 1 ? TW_BETWEEN_TICKS : 0);
        add_edge(i % count, NULL, 0);
        if (i < count || last_can_fail)
            add_edge(i % count, (tw_fact[]){numbered_fact(i), numbered_fact(BACKUPS + i)}, 2);
    }
    finish_graph();
}

/* Fact a comes in the first tick, and b in the last. */
static void draw_ring(uint32_t ticks) {
    open_bench();
    for (uint32_t i = 1; i <= ticks; i++) {
        add_vertex(TW_BETWEEN_TICKS);
        add_edge(i % ticks, &(tw_fact){numbered_fact(i == 1 ? 1 : 2)}, i == 1 || i == ticks);
    }
    finish_graph();
}

static tw_ruling check(const char *source) {
    tw_logic logic = *source == 'A' ? TW_LOGIC_CTL : TW_LOGIC_LTL;
    return check_formula(formula_of(source, logic), logic);
}

static const char *about_all(const char *start, const char *between, uint32_t count) {
    text_clear(&rig.scratch);
    for (uint32_t i = 1; i <= count; i++)
        text_add(&rig.scratch, "%sfailed(%u)", i == 1 ? start : between, i);
    text_add(&rig.scratch, ")");
    return text_of(&rig.scratch);
}

DEFINE_TEST(fifty_atoms_cost_a_few_states_each) {
    for (int last_can_fail = 0; last_can_fail < 2; last_can_fail++) {
        draw_conditions(50, last_can_fail);
        bench.budget.most_states = 400;
        tw_judgement expected = last_can_fail ? TW_VIOLATED : TW_PROVED;
        assert_int_equal(check(about_all("G !(", " && ", 50)).verdict, expected);
        assert_int_equal(check(about_all("AG !(", " && ", 50)).verdict, expected);
        assert_int_equal(check(about_all("G F(", " || ", 50)).verdict, TW_VIOLATED);
        assume(about_all("G(!", " && !", 50));
        assert_int_equal(check("G !failed(1020)").verdict, TW_PROVED);
    }
}

DEFINE_TEST(long_bounds_are_exact) {
    static const char *const formulas[] = {
        "G(failed(a) -> F[<=5s] failed(b))", "AG(failed(a) -> AF[<=5s] failed(b))",
        "G(failed(a) -> G[<=5s] !failed(b))", "AG(failed(a) -> AG[<=5s] !failed(b))"};
    for (uint32_t ticks = 501; ticks <= 502; ticks++) {
        draw_ring(ticks);
        bench.budget.most_states = 2000;
        for (size_t i = 0; i < TW_COUNT(formulas); i++) {
            tw_ruling ruling = check(formulas[i]);
            bool holds = (i < 2) == (ticks == 501);
            assert_int_equal(ruling.verdict, holds ? TW_PROVED : TW_VIOLATED);
            assert_int_equal(ruling.lasso.count, holds ? 0 : 501);
            assert_int_equal(ruling.lasso.loop, ruling.lasso.count);
        }
    }
}

DEFINE_TEST(many_responses_can_be_assumed) {
    draw_conditions(12, true);
    bench.budget.most_states = 50000;
    for (uint32_t i = 1; i <= 10; i++) {
        const char *response = tw_arena_format(&bench.case_arena, "G(failed(%u) -> F failed(%u))",
                                               i, i < 4 ? i + 1 : BACKUPS + i);
        text_add(&rig.scratch, "%s && ", response);
        assume(response);
    }
    assert_int_equal(check("G(failed(1) -> F failed(4))").verdict, TW_PROVED);
    assert_int_equal(check("G(failed(1) -> F failed(5))").verdict, TW_VIOLATED);
    bench.premises.assumed_count = 0;
    text_add(&rig.scratch, "true -> G(failed(1) -> F failed(4))");
    assert_int_equal(check(text_of(&rig.scratch)).verdict, TW_PROVED);
}

DEFINE_TEST(proved_parts_leave_nothing_in_the_arena) {
    draw_conditions(200, true);
    tw_arena before = {0};
    for (uint32_t i = 1; i <= 200; i++) {
        const tw_formula *part = formula_of(
            tw_arena_format(&bench.case_arena, "G(failed(%u) -> failed(%u))", i, BACKUPS + i),
            TW_LOGIC_LTL);
        assert_int_equal(check_formula(part, TW_LOGIC_LTL).verdict, TW_PROVED);
        assert_null(
            tw_why_vacuous(bench.checker, &bench.graph, part, TW_LOGIC_LTL, &bench.premises));
        before = i == 1 ? bench.arena : before;
    }
    assert_int_equal(bench.arena.total - bench.arena.room, before.total - before.room);
}

static bool allow_little(void *context, uint64_t states) {
    (void)context;
    return states < 1000;
}

DEFINE_TEST(a_deep_graph_needs_no_stack_and_heeds_the_budget) {
    static const char *const formulas[] = {"G F failed(b)", "AG AF failed(b)"};
    draw_ring(150000);
    assert_int_equal(tw_check_progress(bench.checker, &bench.graph).lasso.count, 150000);
    for (size_t i = 0; i < TW_COUNT(formulas); i++) {
        bench.budget = (tw_budget){.most_states = 100000};
        assert_contains(check(formulas[i]).reason, "more states than the budget allows");
        bench.budget.most_states = UINT64_MAX;
        assert_int_equal(check(formulas[i]).verdict, TW_PROVED);
        bench.budget.may_go_on = allow_little;
        assert_contains(check(formulas[i]).reason, "the budget ran out");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(fifty_atoms_cost_a_few_states_each),
        TEST(long_bounds_are_exact),
        TEST(many_responses_can_be_assumed),
        TEST(proved_parts_leave_nothing_in_the_arena),
        TEST(a_deep_graph_needs_no_stack_and_heeds_the_budget),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    close_bench();
    return failed;
}
