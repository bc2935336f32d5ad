/* Rounding keeps the order of numbers, so bounds that are worked out with doubles also bound what
 * the same operations give in a real state. */
#include "plan/search/intervals.h"

#include <math.h>

enum { MOST_REPEATS = 10000 };

static const tw_plan_interval everything = {-INFINITY, INFINITY};

static bool is_undefined(tw_plan_interval interval) {
    return isnan(interval.low);
}

static tw_plan_interval around(double a, double b, double c, double d) {
    if (isnan(a) || isnan(b) || isnan(c) || isnan(d))
        return everything;
    return (tw_plan_interval){fmin(fmin(a, b), fmin(c, d)), fmax(fmax(a, b), fmax(c, d))};
}

static tw_plan_interval combine(tw_pddl_operator kind, tw_plan_interval a, tw_plan_interval b) {
    if (is_undefined(a) || is_undefined(b))
        return (tw_plan_interval){NAN, NAN};
    if (kind == TW_PDDL_MULTIPLY)
        return around(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    if (kind == TW_PDDL_DIVIDE)
        return b.low <= 0 && b.high >= 0
                   ? everything
                   : around(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high);
    tw_plan_interval sum = kind == TW_PDDL_ADD ? (tw_plan_interval){a.low + b.low, a.high + b.high}
                                               : (tw_plan_interval){a.low - b.high, a.high - b.low};
    return isnan(sum.low) || isnan(sum.high) ? everything : sum;
}

static tw_plan_interval bound(const tw_plan_interval *fluents, const tw_ground_term *term) {
    switch (term->kind) {
    case TW_PDDL_NUMBER:
        return (tw_plan_interval){term->number, term->number};
    case TW_PDDL_FLUENT:
        return fluents[term->index];
    case TW_PDDL_DURATION:
    case TW_PDDL_TOTAL_TIME:
        return (tw_plan_interval){0, INFINITY};
    default:
        return combine(term->kind, bound(fluents, &term->parts[0]),
                       bound(fluents, &term->parts[1]));
    }
}

static const tw_ground_term *comparison_in(const tw_ground_term *term) {
    return term->kind == TW_PDDL_NOT ? term->parts : term;
}

bool tw_comparison_may_hold(const tw_plan_interval *fluents, const tw_ground_term *term) {
    const tw_ground_term *comparison = comparison_in(term);
    tw_plan_interval a = bound(fluents, &comparison->parts[0]);
    tw_plan_interval b = bound(fluents, &comparison->parts[1]);
    bool less = tw_is_below(a.low, b.high);
    bool equal = !tw_is_above(a.low, b.high) && !tw_is_below(a.high, b.low);
    bool greater = tw_is_above(a.high, b.low);
    bool is_negated = term != comparison;
    switch (comparison->kind) {
    case TW_PDDL_LESS:
        return is_negated ? greater || equal : less;
    case TW_PDDL_AT_MOST:
        return is_negated ? greater : less || equal;
    case TW_PDDL_EQUAL:
        return is_negated ? less || greater : equal;
    case TW_PDDL_AT_LEAST:
        return is_negated ? less : greater || equal;
    default:
        return is_negated ? less || equal : greater;
    }
}

static tw_plan_interval after_once(tw_pddl_change change, tw_plan_interval old,
                                   tw_plan_interval amount) {
    static const tw_pddl_operator operators[] = {[TW_PDDL_INCREASE] = TW_PDDL_ADD,
                                                 [TW_PDDL_DECREASE] = TW_PDDL_SUBTRACT,
                                                 [TW_PDDL_SCALE_UP] = TW_PDDL_MULTIPLY,
                                                 [TW_PDDL_SCALE_DOWN] = TW_PDDL_DIVIDE};
    return change == TW_PDDL_ASSIGN ? amount : combine(operators[change], old, amount);
}

bool tw_widen_interval(tw_plan_interval *fluents, const tw_ground_effect *effect, bool is_hasty) {
    tw_plan_interval *fluent = &fluents[effect->index];
    if (fluent->low == -INFINITY && fluent->high == INFINITY)
        return false;
    tw_plan_interval next = after_once(effect->change, *fluent, bound(fluents, &effect->amount));
    if (is_undefined(next))
        return false;
    if (is_undefined(*fluent)) {
        *fluent = next;
        return true;
    }
    is_hasty |= effect->change != TW_PDDL_ASSIGN;
    bool sinks = next.low < fluent->low;
    bool rises = next.high > fluent->high;
    if (sinks)
        fluent->low = is_hasty ? -INFINITY : next.low;
    if (rises)
        fluent->high = is_hasty ? INFINITY : next.high;
    return sinks || rises;
}

static double gap(const tw_ground_task *task, const tw_plan_word *state,
                  const tw_ground_term *term) {
    const tw_ground_term *sides = comparison_in(term)->parts;
    return tw_term_value(task, state, &sides[0], 1) - tw_term_value(task, state, &sides[1], 1);
}

uint32_t tw_guess_repeats(const tw_ground_task *task, const tw_plan_word *state,
                          const tw_ground_effect *effect, const tw_ground_term *term,
                          tw_plan_word *scratch) {
    if (effect->change == TW_PDDL_ASSIGN)
        return 1;
    tw_ground_effect always = *effect;
    always.when = (tw_ground_term){.kind = TW_PDDL_AND};
    (void)tw_apply_moment(task, state, &(tw_ground_moment){.effects = &always, .effect_count = 1},
                          1, scratch);
    double before = gap(task, state, term);
    double repeats = ceil(before / (before - gap(task, scratch, term)));
    size_t word = (size_t)task->fact_words + effect->index;
    scratch[word] = state[word];
    return isfinite(repeats) && repeats > 1 ? (uint32_t)fmin(repeats, MOST_REPEATS) : 1;
}
