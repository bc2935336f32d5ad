/* The few values that stand for all that an unknown one can be: one for each way in which its
 * comparisons can come out. */
#include <math.h>

#include "verify/explorer/model.h"

enum { LONGEST_COUNTABLE_RANGE = 1024 };

typedef struct sampler {
    tw_arena *arena;
    const tw_value_class *values;
    double low;
    double high;
    bool is_whole;
    tw_samples samples;
    tw_map outcomes; /* of the samples so far, each as a letter for every threshold */
    char *outcome;
    double *limits; /* by threshold; NaN for one that is no number */
} sampler;

bool tw_is_countable(const tw_domain *domain) {
    return domain && domain->is_whole && domain->high - domain->low <= LONGEST_COUNTABLE_RANGE;
}

static double number_in(tw_value number) {
    return tw_is_number(&number) ? tw_real_of(&number) : NAN;
}

static void add(sampler *s, tw_value value) {
    for (uint32_t i = 0; i < s->samples.list.count; i++)
        if (value.type == s->samples.list.items[i].type && value.type == TW_TEXT &&
            tw_texts_equal(&value, &s->samples.list.items[i]))
            return;
    (void)TW_PUSH(s->arena, s->samples.list, value);
}

static bool is_allowed(const sampler *s, double number) {
    return number >= s->low && number <= s->high && isfinite(number) &&
           (!s->is_whole || (number == floor(number) && fabs(number) < 0x1p63));
}

static void add_number(sampler *s, double number) {
    if (is_allowed(s, number))
        add(s, s->is_whole ? tw_int((int64_t)number) : tw_real(number));
}

static bool passes(double number, tw_operation operation, double limit) {
    if (operation == TW_OP_EQUAL || operation == TW_OP_NOT_EQUAL)
        return tw_reals_equal(number, limit);
    if (operation == TW_OP_LESS || operation == TW_OP_GREATER_OR_EQUAL)
        return number < limit;
    if (operation == TW_OP_GREATER || operation == TW_OP_LESS_OR_EQUAL)
        return number > limit;
    return operation != TW_OP_ISNAN && number != 0;
}

static void add_if_distinct(sampler *s, double number) {
    if (!is_allowed(s, number))
        return;
    for (uint32_t i = 0; i < s->values->thresholds.count; i++)
        s->outcome[i] =
            passes(number, s->values->thresholds.items[i].operation, s->limits[i]) ? 'y' : 'n';
    if (tw_map_get(&s->outcomes, 0, s->outcome))
        return;
    *tw_map_place(&s->outcomes, s->arena, 0, tw_arena_string(s->arena, s->outcome)) = s;
    add_number(s, number);
}

/* Round numbers come first, so that counterexamples are easy to read. Outcomes change only at a
 * limit or, for `==`, at the edges of its tolerance; the last candidates lie on both sides of
 * those. */
static void add_numbers(sampler *s) {
    static const double steps[] = {0, 1, 0.1, 0.01, 0.001, FLT_EPSILON / 2, FLT_EPSILON};
    uint32_t count = s->values->thresholds.count;
    if (!count)
        add_if_distinct(s, 1);
    /* A limit itself might be on its other side when a counterexample is played. */
    for (uint32_t i = 0; s->values->traits & TW_MAY_BE_ROUNDED && !s->is_whole && i < count; i++) {
        add_if_distinct(s, s->limits[i] + 0.1);
        add_if_distinct(s, s->limits[i] - 0.1);
    }
    for (size_t step = 0; step < 2 * TW_COUNT(steps); step++) {
        for (uint32_t i = 0; i < count; i++) {
            for (int sign = 1; sign >= -1; sign -= 2) {
                double number = s->limits[i] + sign * steps[step % TW_COUNT(steps)];
                if (step >= TW_COUNT(steps))
                    number = nextafter(number, sign * DBL_MAX);
                add_if_distinct(s, !s->is_whole ? number : sign > 0 ? ceil(number) : floor(number));
            }
        }
    }
    add_if_distinct(s, s->is_whole ? ceil(s->low) : s->low);
    add_if_distinct(s, s->is_whole ? floor(s->high) : s->high);
    add_if_distinct(s, 0);
}

/* For values that samples cannot stand for, where some real runs are all that can be had. */
static void add_trials(sampler *s) {
    const double trials[] = {0, 1, -1, 1000, -1000, s->low, s->high};
    for (size_t i = 0; i < TW_COUNT(trials); i++)
        add_number(s, trials[i]);
}

static void add_other_texts(sampler *s, uint32_t count) {
    uint32_t wanted = s->samples.list.count + count;
    for (uint32_t i = 0; s->samples.list.count < wanted; i++)
        add(s, tw_text(i ? tw_arena_format(s->arena, "other%u", i + 1) : "other"));
}

/* They lie between the first sample and the end of the range that is further from it. */
static void add_other_numbers(sampler *s, uint32_t count) {
    double first = number_in(s->samples.list.items[0]);
    double room = s->high - first >= first - s->low ? s->high - first : s->low - first;
    double step = copysign(fmin(1, fabs(room) / (count + 1)), room);
    for (uint32_t i = 1; i <= count; i++)
        add_number(s, first + step * i);
}

static bool is_flag(const tw_value_class *values) {
    bool is_only_tested = values->thresholds.count && !(values->traits & TW_TANGLED);
    for (uint32_t i = 0; i < values->thresholds.count; i++)
        is_only_tested &= values->thresholds.items[i].number.type == TW_BOOL &&
                          values->thresholds.items[i].operation != TW_OP_ISNAN;
    return values->traits & TW_HOLDS_BOOL ||
           (is_only_tested && !(values->traits & (TW_HOLDS_WHOLE | TW_HOLDS_TEXT | TW_HOLDS_LIST)));
}

static void add_free_values(sampler *s, bool may_be_text) {
    const tw_value_class *values = s->values;
    bool has_text = may_be_text && values->traits & TW_HOLDS_TEXT;
    bool has_number = false;
    bool may_be_nan = false;
    for (uint32_t i = 0; i < values->thresholds.count; i++) {
        tw_threshold threshold = values->thresholds.items[i];
        s->limits[i] = number_in(threshold.number);
        bool is_text = may_be_text && threshold.constant.type == TW_TEXT &&
                       (isnan(s->limits[i]) || values->traits & TW_HOLDS_TEXT);
        if (is_text)
            add(s, threshold.constant);
        has_text |= is_text;
        has_number |= !is_text;
        may_be_nan |= threshold.operation == TW_OP_ISNAN;
    }
    if (has_number || !has_text)
        add_numbers(s);
    if (has_text &&
        (s->samples.list.count == 0 || !has_number || s->samples.list.items[0].type == TW_TEXT))
        add_other_texts(s, 1 + values->change_watchers);
    if (!has_text && values->change_watchers && s->samples.list.count)
        add_other_numbers(s, values->change_watchers);
    if (may_be_nan && may_be_text && !s->is_whole)
        add(s, tw_real(NAN));
}

static void add_scalars(sampler *s, const tw_domain *domain, tw_side side) {
    const tw_value_class *values = s->values;
    if (domain && tw_is_countable(domain) && values->traits & (TW_TANGLED | TW_CHANGE_IS_SEEN)) {
        for (int64_t i = 0; i <= (int64_t)(domain->high - domain->low); i++)
            add_number(s, ceil(domain->low) + (double)i);
    } else if (domain ? values->traits & TW_HOLDS_BOOL : is_flag(values)) {
        for (int truth = 1; truth >= 0; truth--)
            if (is_allowed(s, truth))
                add(s, tw_bool(truth));
    } else {
        add_free_values(s, !domain);
        if (side == TW_FEWER_RUNS && values->traits & TW_TANGLED &&
            !(values->traits & TW_HOLDS_TEXT))
            add_trials(s);
    }
}

tw_samples tw_sample(tw_arena *arena, const tw_value_class *values, const tw_domain *domain,
                     tw_side side) {
    sampler s = {arena, values, domain ? domain->low : -INFINITY, domain ? domain->high : INFINITY,
                 .is_whole = domain ? domain->is_whole : values->traits & TW_HOLDS_WHOLE};
    for (uint32_t i = 0; domain && i < domain->value_count; i++)
        add(&s, domain->values[i]);
    if (s.samples.list.count)
        return s.samples;
    s.outcome = TW_NEW_ARRAY(arena, char, values->thresholds.count + 1);
    s.limits = TW_NEW_ARRAY(arena, double, values->thresholds.count);
    add_scalars(&s, domain, side);
    for (uint32_t i = 0; values->traits & TW_HOLDS_LIST && i < s.samples.list.count; i++) {
        tw_value *sample = &s.samples.list.items[i];
        *sample = tw_list(tw_arena_copy(arena, sample, 1, sizeof *sample), 1);
    }
    for (uint32_t i = 0; side == TW_FEWER_RUNS && !domain && i < values->examples.list.count; i++)
        add(&s, values->examples.list.items[i]);
    /* A range with no value of the entry's type is left to the engine to refuse. */
    if (!s.samples.list.count)
        add(&s, tw_real(s.low));
    if (!domain && values->traits & TW_MAY_BE_ABSENT)
        add(&s, tw_none());
    return s.samples;
}
