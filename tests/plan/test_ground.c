/* What grounding keeps, folds and refuses to spend. */
#include "plan/ground.h"
#include "support/pddl_texts.h"
#include "support/rig.h"

#define ADD(...) text_add(&rig.scratch, __VA_ARGS__)

static const tw_pddl_problem *problem;

static const char *calls_of(const tw_ground_task *task) {
    const char *all = "";
    for (uint32_t i = 0; i < task->actions.count; i++)
        all = tw_arena_format(
            &pddl_arena, "%s%s%s;", all,
            tw_spell_pddl_call(&pddl_arena, task->problem, task->actions.items[i].call),
            tw_spell_ground_term(&pddl_arena, task, &task->actions.items[i].start.condition));
    return all;
}

static const char roads[] =
    "(:predicates (at ?p) (road ?p ?q) (fit)) (:functions (length ?p) (fuel))"
    "(:action go :parameters (?p ?q) :effect (and (not (at ?p)) (at ?q) (fit) (decrease (fuel) 1))"
    " :precondition (and (at ?p) (road ?p ?q) (fit) (> (fuel) (* 2 (length ?q)))))";
static const char map[] =
    "(:objects a b c d) (:goal (at d)) (:init (at a) (fit) (road a b) (road b c) (road d a)"
    " (= (fuel) 9) (= (length a) 1) (= (length b) 2))";

DEFINE_TEST(a_search_gets_only_what_can_happen_and_change) {
    const tw_ground_task *task =
        tw_ground_reachable(&pddl_arena, read_pddl_texts(roads, map), NULL);
    assert_string_equal(calls_of(task), "(go a b)(and (at a) (> (fuel) 4));");
    assert_string_equal(tw_spell_ground_term(&pddl_arena, task, &task->goal), "(or)");
    assert_int_equal(task->facts.count, 2);
    task = tw_ground_calls(&pddl_arena, task->problem, &task->actions.items->call, 1, NULL);
    assert_string_equal(calls_of(task),
                        "(go a b)(and (at a) (road a b) (fit) (> (fuel) (* 2 (length b))));");
}

DEFINE_TEST(actions_that_need_each_other_meanwhile_are_kept) {
#define LASTING(name, condition, effect)                                         \
    "(:durative-action " name " :duration (= ?duration 1) :condition " condition \
    " :effect " effect ")"
    problem = read_pddl_texts(
        "(:predicates (a) (b) (c) (d) (e))" LASTING("left", "(over all (b))", "(at start (a))")
            LASTING("right", "(over all (a))", "(at start (b))")
                LASTING("outer", "(at end (d))", "(at start (c))")
                    LASTING("inner", "(at start (c))", "(at end (d))")
                        LASTING("never", "(at end (e))", "(at end (e))"),
        "(:goal (d))");
    const tw_ground_task *task = tw_ground_reachable(&pddl_arena, problem, NULL);
    assert_int_equal(task->actions.count, 4);
    assert_null(strstr(calls_of(task), "never"));
}

DEFINE_TEST(an_end_remembers_a_condition_of_its_start) {
    static const char *const problems[] = {"(:init) (:goal (b))", "(:init (a)) (:goal (b))"};
    for (size_t held = 0; held < 2; held++) {
        problem =
            read_pddl_texts("(:predicates (a) (b)) (:durative-action x :effect (and (at start (not "
                            "(a))) (when (at start (a)) (at end (b))))"
                            " :duration (and (>= ?duration 2) (<= ?duration 3)))",
                            problems[held]);
        const tw_ground_task *task =
            tw_ground_calls(&pddl_arena, problem, &(tw_pddl_call){0}, 1, NULL);
        const tw_ground_action *action = task->actions.items;
        double bounds[2];
        assert_true(tw_duration_bounds(task, task->initial, action->span, &bounds[0], &bounds[1]));
        assert_true(bounds[0] == 2 && bounds[1] == 3);
        tw_plan_word during = *task->initial;
        assert_true(tw_apply_moment(task, task->initial, &action->start, 2, &during));
        assert_false(tw_term_holds(task, &during, &action->start.condition, 2));
        tw_plan_word after = during;
        assert_true(tw_apply_moment(task, &during, &action->span->end, 2, &after));
        assert_int_equal(tw_term_holds(task, &after, &task->goal, 0), held);
        assert_true(tw_term_holds(task, &after, &action->start.condition, 2));
    }
}

DEFINE_TEST(one_fact_may_lead_to_thousands_of_derived_ones) {
    enum { COUNT = 5000 };
    ADD("(:objects");
    for (uint32_t i = 0; i < COUNT; i++)
        ADD(" o%u", i);
    ADD(") (:goal (forall (?x) (far ?x))) (:init (on))");
    problem = read_pddl_texts("(:predicates (on)) (:derived (hub) (on)) (:derived (near ?x) (hub))"
                              "(:derived (far ?x) (near ?x))",
                              text_of(&rig.scratch));
    const tw_ground_task *task = tw_ground_calls(&pddl_arena, problem, NULL, 0, NULL);
    assert_int_equal(task->goal.count, COUNT);
    assert_true(tw_term_holds(task, task->initial, &task->goal, 0));
}

DEFINE_TEST(a_plans_rules_fold_statics_rather_than_fill_the_memory) {
    enum { COUNT = 1500 };
    ADD("(:objects");
    for (uint32_t i = 0; i < COUNT; i++)
        ADD(" o%u", i);
    ADD(") (:goal (lit o0)) (:init (on o%u)", COUNT - 1);
    for (uint32_t i = 1; i < COUNT; i++)
        ADD("(wire o%u o%u)", i, i - 1);
    ADD(")");
    problem = read_pddl_texts("(:predicates (on ?x) (wire ?x ?y)) (:derived (lit ?x) (or (on ?x) "
                              "(exists (?y) (and (wire ?y ?x) (lit ?y)))))",
                              text_of(&rig.scratch));
    const tw_ground_task *task = tw_ground_calls(&pddl_arena, problem, NULL, 0, NULL);
    assert_true(task->facts.count < COUNT * COUNT / 8);
    assert_true(tw_term_holds(task, task->initial, &task->goal, 0));
}

static bool count_down(void *context, uint64_t states) {
    (void)states;
    return --*(int *)context > 0;
}

DEFINE_TEST(an_endless_grounding_ends_with_its_budget) {
    problem =
        read_pddl_texts("(:predicates (p ?a)) (:action x :parameters (?a ?b ?c ?d ?e ?f ?g ?h ?i "
                        "?j ?k ?l) :effect (p ?a))",
                        "(:objects a b c d e f g h i j) (:goal (p j))");
    int checks = 5;
    assert_null(tw_ground_reachable(&pddl_arena, problem, &(tw_budget){1, count_down, &checks}));
    assert_int_equal(checks, 0);
}

static bool grounds_with_the_rigs_memory(void) {
    static jmp_buf escape;
    static tw_arena counted;
    counted = (tw_arena){.allocator = &rig.allocator, .escape = &escape};
    if (setjmp(escape)) {
        tw_arena_free(&counted);
        return false;
    }
    assert_int_equal(tw_ground_reachable(&counted, problem, NULL)->actions.count, 1);
    tw_arena_free(&counted);
    return true;
}

DEFINE_TEST(running_out_of_memory_leaks_nothing) {
    problem = read_pddl_texts(roads, map);
    size_t refused = 0;
    do
        rig.refused_request = rig.requests + ++refused;
    while (!grounds_with_the_rigs_memory());
    rig.refused_request = 0;
    assert_true(refused > 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_search_gets_only_what_can_happen_and_change),
        TEST(actions_that_need_each_other_meanwhile_are_kept),
        TEST(an_end_remembers_a_condition_of_its_start),
        TEST(one_fact_may_lead_to_thousands_of_derived_ones),
        TEST(a_plans_rules_fold_statics_rather_than_fill_the_memory),
        TEST(an_endless_grounding_ends_with_its_budget),
        TEST(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, forget_pddl);
}
