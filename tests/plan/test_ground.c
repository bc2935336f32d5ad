/* Both groundings, against a naive reading of the same PDDL. */
#include <math.h>
#include <stdlib.h>

#include "plan/ground.h"
#include "support/random.h"
#include "support/rig.h"

static tw_arena arena;

static int forget(void **unused) {
    (void)unused;
    tw_arena_free(&arena);
    return 0;
}

static const tw_pddl_problem *read_both(const char *domain, const char *problem) {
    static jmp_buf escape;
    if (setjmp(escape))
        abort();
    tw_arena_free(&arena);
    arena = (tw_arena){.allocator = &tw_libc_allocator, .escape = &escape};
    tw_findings findings = {.arena = &arena};
    put_file("domain", tw_arena_format(&arena, "(define (domain d) %s)", domain));
    put_file("problem", tw_arena_format(&arena, "(define (problem p) %s)", problem));
    const tw_pddl_domain *read = tw_read_pddl_domain(&findings, "domain");
    const tw_pddl_problem *whole = read ? tw_read_pddl_problem(&findings, read, "problem") : NULL;
    if (!whole)
        fail_msg("%s\n%s\n%s", findings.list.items[0].message, domain, problem);
    return whole;
}

/* Random domains. Nothing changes `s`, `t` or `k`; `d` and `e` are derived, in that order. */

enum { OBJECTS = 3, SYMBOLS = 10, DERIVED = 5, ACTIONS = 4, CALLS = ACTIONS * OBJECTS * OBJECTS };
static const char *const names[SYMBOLS] = {"p", "q", "r", "s", "t", "d", "e", "f", "g", "k"};
static const uint32_t arities[SYMBOLS] = {0, 1, 2, 1, 2, 1, 2, 0, 1, 1};
static const char *const types[] = {"object", "object", "big",
                                    "small",  "none",   "(either small other)"};
static dice d;

#define ADD(...) text_add(&rig.scratch, __VA_ARGS__)

static void write_arguments(uint32_t count, uint32_t variables) {
    for (uint32_t i = 0; i < count; i++) {
        bool is_variable = variables && !one_in(&d, 5);
        ADD(" %s%u", is_variable ? "?v" : "o", roll(&d, is_variable ? variables : OBJECTS));
    }
    ADD(")");
}

static void write_atom(uint32_t symbol, uint32_t variables) {
    ADD("(%s", names[symbol]);
    write_arguments(arities[symbol], variables);
}

static void write_number(uint32_t variables) {
    if (one_in(&d, 4)) {
        ADD("(%c", "+-*/"[roll(&d, 4)]);
        write_number(variables);
        ADD(" %u)", roll(&d, 3));
    } else if (one_in(&d, 3)) {
        ADD(" %u ", roll(&d, 3));
    } else {
        write_atom(7 + roll(&d, 3), variables);
    }
}

/* It has the first `plain` predicates, and negates only the first `negated`. */
static void write_condition(uint32_t depth, uint32_t variables, uint32_t plain, uint32_t negated) {
    static const char *const comparisons[] = {"<", "<=", "=", ">=", ">"};
    uint32_t kind = depth ? roll(&d, 12) : 7 + roll(&d, 8);
    if (kind < 4) {
        ADD(kind < 2 ? "(and " : "(or ");
        for (uint32_t i = one_in(&d, 8) ? roll(&d, 4) : 2; i > 0; i--)
            write_condition(depth - 1, variables, plain, negated);
    } else if (kind < 6) {
        ADD("(%s (?v%u - %s)", kind == 4 ? "forall" : "exists", variables, PICK(&d, types));
        write_condition(depth - 1, variables + 1, plain, negated);
    } else if (kind == 6) {
        ADD("(not ");
        write_condition(depth, variables, negated, plain);
    } else if (kind == 7) {
        ADD("(%s ", PICK(&d, comparisons));
        write_number(variables);
        write_number(variables);
    } else if (kind == 8) {
        ADD("(and (=");
        write_arguments(2, variables);
    } else {
        write_atom(roll(&d, plain), variables);
        return;
    }
    ADD(")");
}

static void write_effect(uint32_t variables) {
    static const char *const changes[] = {"assign", "increase", "decrease", "scale-up",
                                          "scale-down"};
    uint32_t kind = variables < 4 ? roll(&d, 9) : 4 + roll(&d, 5);
    if (kind < 2) {
        ADD("(when ");
        write_condition(1, variables, 7, 7);
        write_effect(variables);
    } else if (kind < 4) {
        ADD("(forall (?v%u - %s)", variables, PICK(&d, types));
        write_effect(variables + 1);
    } else if (kind == 4) {
        ADD("(%s ", PICK(&d, changes));
        write_atom(7 + roll(&d, 2), variables);
        write_number(variables);
    } else {
        ADD(kind == 5 ? "(not " : "(and ");
        write_atom(roll(&d, 3), variables);
    }
    ADD(")");
}

static void write_action(uint32_t number, bool is_durative) {
    static const char *const times[] = {"at start", "at end", "over all"};
    ADD("\n(:%saction a%u :parameters (?v0 - %s ?v1) %s (and ", is_durative ? "durative-" : "",
        number, PICK(&d, types),
        is_durative ? ":duration (= ?duration 1) :condition" : ":precondition");
    for (uint32_t i = 0; i < (is_durative ? 3 : 1); i++) {
        ADD("(%s ", is_durative ? times[i] : "and");
        write_condition(roll(&d, 4), 2, 7, 7);
        ADD(")");
    }
    ADD(") :effect (and ");
    for (uint32_t i = 0; i < 4; i++) {
        ADD("(%s ", is_durative ? times[i % 2] : "and");
        write_effect(2);
        ADD(")");
    }
    ADD("))");
}

static const tw_pddl_problem *random_problem(bool is_temporal) {
    text_clear(&rig.scratch);
    ADD("(:types small - big other none) (:constants o0 - small o1 - big o2 - other)"
        "(:predicates (p) (q ?a) (r ?a ?b) (s ?a) (t ?a ?b) (d ?a) (e ?a ?b))"
        "(:functions (f) (g ?a) (k ?a)) (:action types :parameters (?a - %s) :precondition (or))",
        types[5]);
    for (uint32_t i = 0; i < 4; i++) {
        ADD("\n(:derived (%s - %s)", i % 2 ? "e ?v0 ?v1" : "d ?v0", PICK(&d, types));
        write_condition(2, 1 + i % 2, DERIVED + 1 + i % 2, DERIVED + i % 2);
        ADD(")");
    }
    for (uint32_t i = 0; i < ACTIONS; i++)
        write_action(i, is_temporal && i);
    size_t split = rig.scratch.size;
    ADD(" (:init %s", one_in(&d, 8) ? "" : "(= (f) 1)");
    for (uint32_t i = roll(&d, 14); i > 0; i--)
        write_atom(roll(&d, DERIVED), 0);
    for (uint32_t i = 0; i < 2 * OBJECTS; i++)
        if (!one_in(&d, 6))
            ADD("(= (%s o%u) %u)", names[8 + i % 2], i / 2, roll(&d, 3));
    ADD(") (:goal ");
    write_condition(2, 0, 7, 7);
    ADD(")");
    rig.scratch.bytes[split] = '\0';
    return read_both(rig.scratch.bytes, rig.scratch.bytes + split + 1);
}

/* The naive reading: every atom has a value, and every tuple is tried. */

typedef struct world {
    double values[SYMBOLS][OBJECTS * OBJECTS];
} world;

typedef struct scope {
    uint32_t objects[12];
} scope;

static const tw_pddl_problem *problem;

static uint32_t object_of(tw_pddl_argument argument, scope s) {
    return argument & TW_PDDL_VARIABLE ? s.objects[argument & ~TW_PDDL_VARIABLE] : argument;
}

static double *cell(world *w, tw_pddl_atom atom, scope s) {
    uint32_t index = 0;
    for (uint32_t i = 0; i < arities[atom.symbol]; i++)
        index = index * OBJECTS + object_of(atom.arguments[i], s);
    return &w->values[atom.symbol][index];
}

/* Binds up to two variables to the tuple of that number, if it has their types. */
static bool bind_tuple(scope *s, uint32_t first, tw_pddl_names variables, uint32_t tuple) {
    static const char *const members[OBJECTS] = {"object big small (either small other)",
                                                 "object big", "object (either small other)"};
    for (uint32_t i = 0; i < variables.count; i++, tuple /= OBJECTS) {
        s->objects[first + i] = tuple % OBJECTS;
        const char *type = problem->domain->types.items[variables.items[i].type].name;
        if (!strstr(members[tuple % OBJECTS], type) || (!strcmp(type, "small") && tuple % OBJECTS))
            return false;
    }
    return !tuple;
}

static double calculate(int operation, double a, double b) {
    double results[] = {a + b, a - b, a * b, a / b};
    return isfinite(results[operation]) ? results[operation] : NAN;
}

static double value_of(world *w, const tw_pddl_formula *f, scope s) {
    if (f->kind < TW_PDDL_ADD)
        return f->kind == TW_PDDL_FLUENT ? *cell(w, f->atom, s) : f->number;
    return calculate((int)f->kind - TW_PDDL_ADD, value_of(w, f->parts.items[0], s),
                     value_of(w, f->parts.items[1], s));
}

/* Something undefined is neither true nor false. */
static bool is(world *w, const tw_pddl_formula *f, scope s, bool wanted) {
    if (f->kind == TW_PDDL_NOT)
        return is(w, f->parts.items[0], s, !wanted);
    if (f->kind == TW_PDDL_FACT)
        return *cell(w, f->atom, s) == wanted;
    if (f->kind == TW_PDDL_SAME)
        return (object_of(f->atom.arguments[0], s) == object_of(f->atom.arguments[1], s)) == wanted;
    if (f->kind >= TW_PDDL_LESS) {
        double a = value_of(w, f->parts.items[0], s);
        double b = value_of(w, f->parts.items[1], s);
        bool results[] = {(a < b), a <= b, a == b, a >= b, (a > b)};
        return !isnan(a + b) && results[f->kind - TW_PDDL_LESS] == wanted;
    }
    bool needs_all = (f->kind == TW_PDDL_AND || f->kind == TW_PDDL_FORALL) == wanted;
    for (uint32_t tuple = 0; tuple < OBJECTS; tuple++)
        if (bind_tuple(&s, f->first_variable, f->variables, tuple))
            for (uint32_t i = 0; i < f->parts.count; i++)
                if (is(w, f->parts.items[i], s, wanted) != needs_all)
                    return !needs_all;
    return needs_all;
}

static bool derive_once(world *w, uint32_t symbol) {
    static const tw_pddl_argument parameters[] = {TW_PDDL_VARIABLE, TW_PDDL_VARIABLE | 1};
    bool changed = false;
    for (uint32_t i = 0; i < problem->domain->rules.count * OBJECTS * OBJECTS; i++) {
        const tw_pddl_rule *rule = &problem->domain->rules.items[i / OBJECTS / OBJECTS];
        scope s = {0};
        if (rule->symbol != symbol || !bind_tuple(&s, 0, rule->parameters, i % (OBJECTS * OBJECTS)))
            continue;
        double *fact = cell(w, (tw_pddl_atom){symbol, parameters}, s);
        if (*fact == 0 && is(w, rule->condition, s, true))
            *fact = changed = true;
    }
    return changed;
}

static void derive(world *w) {
    for (uint32_t symbol = DERIVED; symbol < DERIVED + 2; symbol++) {
        memset(w->values[symbol], 0, sizeof w->values[symbol]);
        while (derive_once(w, symbol))
            continue;
    }
}

static bool change(world *before, const tw_pddl_effect *effect, scope s, world *after) {
    if (effect->when && !is(before, effect->when, s, true))
        return true;
    double *target = cell(after, effect->atom, s);
    double amount =
        effect->amount ? value_of(before, effect->amount, s) : effect->change == TW_PDDL_MAKE_TRUE;
    *target = effect->change <= TW_PDDL_ASSIGN
                  ? amount
                  : calculate((int)effect->change - TW_PDDL_INCREASE, *target, amount);
    return !isnan(*target);
}

static bool apply(world *before, const tw_pddl_moment *moment, scope s, world *after) {
    bool works = is(before, moment->condition, s, true);
    *after = *before;
    for (uint32_t i = 0; works && i < 2 * moment->effects.count; i++) {
        bool deletes = i < moment->effects.count;
        const tw_pddl_effect *effect =
            &moment->effects.items[deletes ? i : i - moment->effects.count];
        if ((effect->change == TW_PDDL_MAKE_FALSE) != deletes)
            continue;
        for (uint32_t tuple = 0; tuple < OBJECTS * OBJECTS; tuple++) {
            /* The first variable is to change the slowest. */
            uint32_t turned =
                effect->variables.count == 2 ? tuple % OBJECTS * OBJECTS + tuple / OBJECTS : tuple;
            if (bind_tuple(&s, 2, effect->variables, turned))
                works &= change(before, effect, s, after);
        }
    }
    if (works)
        derive(after);
    return works;
}

static tw_plan_word *project(const tw_ground_task *task, world *w) {
    tw_plan_word *state = TW_NEW_ARRAY(&arena, tw_plan_word, task->state_words);
    for (uint32_t i = 0; i < task->facts.count; i++) {
        assert_int_equal(tw_find_ground_atom(task, task->facts.items[i]), i);
        tw_set_fact(state, i, *cell(w, task->facts.items[i], (scope){0}) != 0);
    }
    for (uint32_t i = 0; i < task->fluents.count; i++)
        tw_set_fluent(task, state, i, *cell(w, task->fluents.items[i], (scope){0}));
    return state;
}

static const tw_ground_action *find_call(const tw_ground_task *task, tw_pddl_call call) {
    for (uint32_t i = 0; i < task->actions.count; i++)
        if (task->actions.items[i].call.action == call.action &&
            !memcmp(task->actions.items[i].call.arguments, call.arguments, 2 * sizeof(uint32_t)))
            return &task->actions.items[i];
    return NULL;
}

/* `after` is NULL where the moment cannot take place. */
static void compare(const tw_ground_task *task, tw_pddl_call call, bool is_end, world *before,
                    world *after) {
    const tw_pddl_action *lifted = &problem->domain->actions.items[call.action];
    const tw_ground_action *action = find_call(task, call);
    if (!action) {
        assert_true(!after || lifted->is_durative);
        return;
    }
    const tw_ground_moment *moment = is_end ? &action->span->end : &action->start;
    const tw_plan_word *state = project(task, before);
    tw_plan_word *next = tw_arena_copy(&arena, state, task->state_words, sizeof *state);
    scope s = {{call.arguments[0], call.arguments[1]}};
    assert_int_equal(tw_term_holds(task, state, &task->goal, 0),
                     is(before, problem->goal, s, true));
    if (action->span)
        assert_int_equal(tw_term_holds(task, state, &action->span->over_all, 1),
                         is(before, lifted->over_all, s, true));
    assert_int_equal(tw_term_holds(task, state, &moment->condition, 1) &&
                         tw_apply_moment(task, state, moment, 1, next),
                     after != NULL);
    tw_derive_facts(task, next);
    if (after)
        assert_memory_equal(next, project(task, after), task->state_words * sizeof *next);
}

static uint32_t list_calls(tw_pddl_call *calls) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < CALLS; i++) {
        uint32_t action = 1 + i % ACTIONS;
        scope *s = TW_NEW(&arena, scope);
        if (bind_tuple(s, 0, problem->domain->actions.items[action].parameters, i / ACTIONS))
            calls[count++] = (tw_pddl_call){action, s->objects};
    }
    return count;
}

static world initial_world(void) {
    world w = {0};
    for (uint32_t i = 0; i < 3 * OBJECTS; i++)
        w.values[7 + i / OBJECTS][i % OBJECTS] = NAN;
    for (uint32_t i = 0; i < problem->init.count; i++)
        *cell(&w, problem->init.items[i].atom, (scope){0}) = problem->init.items[i].value;
    derive(&w);
    return w;
}

/* Returns how many actions were completed. */
static uint32_t walk(void) {
    tw_pddl_call calls[CALLS];
    bool is_running[CALLS] = {0};
    uint32_t count = list_calls(calls);
    const tw_ground_task *tasks[] = {tw_ground_reachable(&arena, problem, NULL),
                                     tw_ground_calls(&arena, problem, calls, count, NULL)};
    world now = initial_world();
    for (size_t i = 0; i < 2; i++)
        assert_memory_equal(tasks[i]->initial, project(tasks[i], &now),
                            tasks[i]->state_words * sizeof(tw_plan_word));
    uint32_t completed = 0;
    /* Running actions that the search does not have. No plan goes this way, so they never all end.
     */
    int doomed = 0;
    for (uint32_t step = 0; count && step < 80; step++) {
        uint32_t chosen = roll(&d, count);
        const tw_pddl_action *action = &problem->domain->actions.items[calls[chosen].action];
        scope s = {{calls[chosen].arguments[0], calls[chosen].arguments[1]}};
        bool is_end = is_running[chosen];
        world next;
        bool works = apply(&now, is_end ? &action->end : &action->start, s, &next);
        if (works && !is_end && !is(&next, action->over_all, s, true))
            continue;
        for (size_t i = doomed ? 1 : 0; i < 2; i++)
            compare(tasks[i], calls[chosen], is_end, &now, works ? &next : NULL);
        if (works && action->is_durative && !find_call(tasks[0], calls[chosen])) {
            doomed += is_end ? -1 : 1;
            assert_true(doomed > 0);
        }
        if (works) {
            now = next;
            is_running[chosen] = action->is_durative && !is_end;
            completed += !is_running[chosen];
        }
    }
    return completed;
}

DEFINE_TEST(both_groundings_agree_with_a_naive_reading) {
    enum { ROUNDS = 300 };
    uint32_t completed = 0;
    for (uint32_t seed = 0; seed < ROUNDS; seed++) {
        d = (dice){seed};
        problem = random_problem(seed % 2);
        completed += walk();
    }
    assert_true(completed > 5 * ROUNDS);
}

static const char *calls_of(const tw_ground_task *task) {
    const char *all = "";
    for (uint32_t i = 0; i < task->actions.count; i++)
        all = tw_arena_format(
            &arena, "%s%s%s;", all,
            tw_spell_pddl_call(&arena, task->problem, task->actions.items[i].call),
            tw_spell_ground_term(&arena, task, &task->actions.items[i].start.condition));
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
    const tw_ground_task *task = tw_ground_reachable(&arena, read_both(roads, map), NULL);
    assert_string_equal(calls_of(task), "(go a b)(and (at a) (> (fuel) 4));");
    assert_string_equal(tw_spell_ground_term(&arena, task, &task->goal), "(or)");
    assert_int_equal(task->facts.count, 2);
    task = tw_ground_calls(&arena, task->problem, &task->actions.items->call, 1, NULL);
    assert_string_equal(calls_of(task),
                        "(go a b)(and (at a) (road a b) (fit) (> (fuel) (* 2 (length b))));");
}

DEFINE_TEST(actions_that_need_each_other_meanwhile_are_kept) {
#define LASTING(name, condition, effect)                                         \
    "(:durative-action " name " :duration (= ?duration 1) :condition " condition \
    " :effect " effect ")"
    problem = read_both(
        "(:predicates (a) (b) (c) (d) (e))" LASTING("left", "(over all (b))", "(at start (a))")
            LASTING("right", "(over all (a))", "(at start (b))")
                LASTING("outer", "(at end (d))", "(at start (c))")
                    LASTING("inner", "(at start (c))", "(at end (d))")
                        LASTING("never", "(at end (e))", "(at end (e))"),
        "(:goal (d))");
    const tw_ground_task *task = tw_ground_reachable(&arena, problem, NULL);
    assert_int_equal(task->actions.count, 4);
    assert_null(strstr(calls_of(task), "never"));
}

DEFINE_TEST(an_end_remembers_a_condition_of_its_start) {
    static const char *const problems[] = {"(:init) (:goal (b))", "(:init (a)) (:goal (b))"};
    for (size_t held = 0; held < 2; held++) {
        problem = read_both("(:predicates (a) (b)) (:durative-action x :effect (and (at start (not "
                            "(a))) (when (at start (a)) (at end (b))))"
                            " :duration (and (>= ?duration 2) (<= ?duration 3)))",
                            problems[held]);
        const tw_ground_task *task = tw_ground_calls(&arena, problem, &(tw_pddl_call){0}, 1, NULL);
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
    problem = read_both("(:predicates (on)) (:derived (hub) (on)) (:derived (near ?x) (hub))"
                        "(:derived (far ?x) (near ?x))",
                        text_of(&rig.scratch));
    const tw_ground_task *task = tw_ground_calls(&arena, problem, NULL, 0, NULL);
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
    problem = read_both("(:predicates (on ?x) (wire ?x ?y)) (:derived (lit ?x) (or (on ?x) "
                        "(exists (?y) (and (wire ?y ?x) (lit ?y)))))",
                        text_of(&rig.scratch));
    const tw_ground_task *task = tw_ground_calls(&arena, problem, NULL, 0, NULL);
    assert_true(task->facts.count < COUNT * COUNT / 8);
    assert_true(tw_term_holds(task, task->initial, &task->goal, 0));
}

static bool count_down(void *context, uint64_t states) {
    (void)states;
    return --*(int *)context > 0;
}

DEFINE_TEST(an_endless_grounding_ends_with_its_budget) {
    problem = read_both("(:predicates (p ?a)) (:action x :parameters (?a ?b ?c ?d ?e ?f ?g ?h ?i "
                        "?j ?k ?l) :effect (p ?a))",
                        "(:objects a b c d e f g h i j) (:goal (p j))");
    int checks = 5;
    assert_null(tw_ground_reachable(&arena, problem, &(tw_budget){1, count_down, &checks}));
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
    problem = read_both(roads, map);
    size_t refused = 0;
    do
        rig.refused_request = rig.requests + ++refused;
    while (!grounds_with_the_rigs_memory());
    rig.refused_request = 0;
    assert_true(refused > 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(both_groundings_agree_with_a_naive_reading),
        TEST(a_search_gets_only_what_can_happen_and_change),
        TEST(actions_that_need_each_other_meanwhile_are_kept),
        TEST(an_end_remembers_a_condition_of_its_start),
        TEST(one_fact_may_lead_to_thousands_of_derived_ones),
        TEST(a_plans_rules_fold_statics_rather_than_fill_the_memory),
        TEST(an_endless_grounding_ends_with_its_budget),
        TEST(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
