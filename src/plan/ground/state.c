/* What terms and effects mean in a state. */
#include <math.h>
#include <string.h>

#include "plan/ground.h"
#include "plan/pddl/spell.h"

void tw_set_fact(tw_plan_word *state, uint32_t fact, bool holds) {
    tw_plan_word bit = (tw_plan_word)1 << fact % 64;
    state[fact / 64] = holds ? state[fact / 64] | bit : state[fact / 64] & ~bit;
}

double tw_fluent_in(const tw_ground_task *task, const tw_plan_word *state, uint32_t fluent) {
    double value = 0;
    memcpy(&value, &state[task->fact_words + fluent], sizeof value);
    return value;
}

void tw_set_fluent(const tw_ground_task *task, tw_plan_word *state, uint32_t fluent, double value) {
    /* Adding zero turns -0 into 0, so that equal states have equal bytes. */
    value = isfinite(value) ? value + 0.0 : NAN;
    memcpy(&state[task->fact_words + fluent], &value, sizeof value);
}

static double calculate(tw_pddl_operator kind, double left, double right) {
    double result = kind == TW_PDDL_ADD        ? left + right
                    : kind == TW_PDDL_SUBTRACT ? left - right
                    : kind == TW_PDDL_MULTIPLY ? left * right
                                               : left / right;
    return isfinite(result) ? result : NAN;
}

double tw_term_value(const tw_ground_task *task, const tw_plan_word *state,
                     const tw_ground_term *term, double duration) {
    switch (term->kind) {
    case TW_PDDL_NUMBER:
        return term->number;
    case TW_PDDL_FLUENT:
        return tw_fluent_in(task, state, term->index);
    case TW_PDDL_DURATION:
    case TW_PDDL_TOTAL_TIME:
        return duration;
    default:
        return calculate(term->kind, tw_term_value(task, state, &term->parts[0], duration),
                         tw_term_value(task, state, &term->parts[1], duration));
    }
}

static bool compares(const tw_ground_task *task, const tw_plan_word *state,
                     const tw_ground_term *term, double duration, bool wanted) {
    double left = tw_term_value(task, state, &term->parts[0], duration);
    double right = tw_term_value(task, state, &term->parts[1], duration);
    if (isnan(left) || isnan(right))
        return false;
    if (!tw_is_below(left, right) && !tw_is_above(left, right))
        return wanted == (term->kind != TW_PDDL_LESS && term->kind != TW_PDDL_GREATER);
    return wanted == (left < right ? term->kind < TW_PDDL_EQUAL : term->kind > TW_PDDL_EQUAL);
}

bool tw_term_holds(const tw_ground_task *task, const tw_plan_word *state,
                   const tw_ground_term *term, double duration) {
    if (term->kind == TW_PDDL_FACT)
        return tw_has_fact(state, term->index);
    if (term->kind == TW_PDDL_NOT)
        return term->parts->kind == TW_PDDL_FACT
                   ? !tw_has_fact(state, term->parts->index)
                   : compares(task, state, term->parts, duration, false);
    if (term->kind != TW_PDDL_AND && term->kind != TW_PDDL_OR)
        return compares(task, state, term, duration, true);
    bool decisive = term->kind == TW_PDDL_OR;
    for (const tw_ground_term *part = term->parts; term->count && part < term->parts + term->count;
         part++)
        if ((part->kind == TW_PDDL_FACT ? tw_has_fact(state, part->index)
                                        : tw_term_holds(task, state, part, duration)) == decisive)
            return decisive;
    return !decisive;
}

static bool takes_place(const tw_ground_task *task, const tw_plan_word *state,
                        const tw_ground_effect *effect, double duration) {
    return (effect->when.kind == TW_PDDL_AND && !effect->when.count) ||
           tw_term_holds(task, state, &effect->when, duration);
}

bool tw_apply_moment(const tw_ground_task *task, const tw_plan_word *before,
                     const tw_ground_moment *moment, double duration, tw_plan_word *after) {
    static const tw_pddl_operator operators[] = {[TW_PDDL_INCREASE] = TW_PDDL_ADD,
                                                 [TW_PDDL_DECREASE] = TW_PDDL_SUBTRACT,
                                                 [TW_PDDL_SCALE_UP] = TW_PDDL_MULTIPLY,
                                                 [TW_PDDL_SCALE_DOWN] = TW_PDDL_DIVIDE};
    for (uint32_t i = 0; i < moment->effect_count; i++) {
        const tw_ground_effect *effect = &moment->effects[i];
        if (effect->change == TW_PDDL_MAKE_FALSE && takes_place(task, before, effect, duration))
            tw_set_fact(after, effect->index, false);
    }
    for (uint32_t i = 0; i < moment->effect_count; i++) {
        const tw_ground_effect *effect = &moment->effects[i];
        if (effect->change == TW_PDDL_MAKE_FALSE || !takes_place(task, before, effect, duration))
            continue;
        if (effect->change == TW_PDDL_MAKE_TRUE) {
            tw_set_fact(after, effect->index, true);
            continue;
        }
        double value = tw_term_value(task, before, &effect->amount, duration);
        if (effect->change != TW_PDDL_ASSIGN)
            value = calculate(operators[effect->change], tw_fluent_in(task, after, effect->index),
                              value);
        if (isnan(value))
            return false;
        tw_set_fluent(task, after, effect->index, value);
    }
    return true;
}

bool tw_duration_bounds(const tw_ground_task *task, const tw_plan_word *state,
                        const tw_ground_span *span, double *shortest, double *longest) {
    const tw_ground_term *all = &span->duration;
    bool is_list = all->kind == TW_PDDL_AND;
    *shortest = 0;
    *longest = INFINITY;
    if (all->kind == TW_PDDL_OR)
        return false;
    for (uint32_t i = 0; i < (is_list ? all->count : 1); i++) {
        const tw_ground_term *bound = is_list ? &all->parts[i] : all;
        double value = tw_term_value(task, state, &bound->parts[1], NAN);
        if (isnan(value))
            return false;
        if (bound->kind != TW_PDDL_AT_MOST && value > *shortest)
            *shortest = value;
        if (bound->kind != TW_PDDL_AT_LEAST && value < *longest)
            *longest = value;
    }
    return !tw_is_above(*shortest, *longest);
}

static void put_term(tw_pddl_speller *speller, const tw_ground_task *task,
                     const tw_ground_term *term) {
    if (term->kind == TW_PDDL_FACT) {
        tw_pddl_put_atom(speller, task->facts.items[term->index]);
    } else if (term->kind == TW_PDDL_FLUENT) {
        tw_pddl_put_atom(speller, task->fluents.items[term->index]);
    } else if (!tw_pddl_put_simple(speller, term->kind, term->number)) {
        tw_pddl_put(speller, "(");
        tw_pddl_put(speller, tw_pddl_operator_words[term->kind]);
        for (uint32_t i = 0; i < term->count; i++) {
            tw_pddl_put(speller, " ");
            put_term(speller, task, &term->parts[i]);
        }
        tw_pddl_put(speller, ")");
    }
}

const char *tw_spell_ground_term(tw_arena *arena, const tw_ground_task *task,
                                 const tw_ground_term *term) {
    tw_pddl_speller speller = {.arena = arena, .problem = task->problem};
    put_term(&speller, task, term);
    return tw_pddl_spelled(&speller);
}
