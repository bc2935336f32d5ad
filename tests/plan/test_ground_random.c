/* Both groundings, against a naive reading of the same PDDL. */
#include <math.h>

#include "plan/ground.h"
#include "support/pddl_texts.h"
#include "support/random.h"
#include "support/rig.h"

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
        /* Mostly the newest, so that a quantifier's variable matters. */
        uint32_t number = is_variable && one_in(&d, 2)
                              ? variables - 1
                              : roll(&d, is_variable ? variables : OBJECTS);
        ADD(" %s%u", is_variable ? "?v" : "o", number);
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
        write_condition(variables < 5 ? 1 : 0, variables + 1, plain, negated);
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
    ADD(") (:goal (%s (?v0) ", one_in(&d, 2) ? "exists" : "forall");
    write_condition(2, 1, 7, 7);
    ADD("))");
    rig.scratch.bytes[split] = '\0';
    return read_pddl_texts(rig.scratch.bytes, rig.scratch.bytes + split + 1);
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
    tw_plan_word *state = TW_NEW_ARRAY(&pddl_arena, tw_plan_word, task->state_words);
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
    tw_plan_word *next = tw_arena_copy(&pddl_arena, state, task->state_words, sizeof *state);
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
        scope *s = TW_NEW(&pddl_arena, scope);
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
    const tw_ground_task *tasks[] = {tw_ground_reachable(&pddl_arena, problem, NULL),
                                     tw_ground_calls(&pddl_arena, problem, calls, count, NULL)};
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

int main(void) {
    const struct CMUnitTest tests[] = {TEST(both_groundings_agree_with_a_naive_reading)};
    return cmocka_run_group_tests(tests, NULL, forget_pddl);
}
