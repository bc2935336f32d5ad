/* The conditions that stand between a learned policy and the robot. */
#include "nodes/simplex.h"

TW_DEFINE_REASON(tw_low_confidence, "low_confidence");
TW_DEFINE_REASON(tw_bad_confidence, "bad_confidence");
TW_DEFINE_REASON(tw_below_min, "below_min");
TW_DEFINE_REASON(tw_above_max, "above_max");

/* CheckConfidenceLevel. */

enum { CONFIDENCE, THRESHOLD, CONFIDENCE_AGE, CONFIDENCE_REASON };

static tw_reason doubt_confidence(tw_node *node) {
    double confidence = 0;
    double threshold = 0;
    tw_reason doubt = tw_take_reading(node, CONFIDENCE, CONFIDENCE_AGE, &confidence);
    if (tw_take_real(node, THRESHOLD, &threshold) || !tw_is_confidence(threshold))
        return &tw_bad_limits;
    if (doubt)
        return doubt;
    if (!tw_is_confidence(confidence))
        return &tw_bad_confidence;
    return confidence < threshold ? &tw_low_confidence : NULL;
}

static tw_status check_confidence(tw_node *node) {
    tw_reason doubt = doubt_confidence(node);
    return tw_answer_because(node, CONFIDENCE_REASON, doubt ? TW_FAILURE : TW_SUCCESS, doubt);
}

static const char *check_threshold(const tw_node *node) {
    tw_value threshold = tw_literal(node, THRESHOLD);
    return threshold.type == TW_REAL && !tw_is_confidence(threshold.as.real)
               ? "min_threshold must be from 0 to 1"
               : NULL;
}

/* IsInputInRange. */

enum { INPUT, MIN, MAX, INPUT_AGE, ELEMENT, INPUT_REASON };

/* A list of one bound has it for every element. */
static inline double bound_at(const tw_value *bounds, size_t element) {
    return bounds->as.items[bounds->size == 1 ? 0 : element].as.real;
}

static inline size_t count_bounds(const tw_value *min, const tw_value *max) {
    return min->size == 1 ? max->size : min->size;
}

/* False if they are empty, crossed, NaN or of two lengths. */
static bool are_sound(const tw_value *min, const tw_value *max) {
    size_t count = count_bounds(min, max);
    bool is_sound = count && (max->size == 1 || max->size == count);
    for (size_t i = 0; is_sound && i < count; i++)
        is_sound = bound_at(min, i) <= bound_at(max, i);
    return is_sound;
}

/* Literals were checked at load. */
static inline bool take_bounds(tw_node *node, tw_value *min, tw_value *max) {
    *min = *tw_port_value(node, MIN);
    *max = *tw_port_value(node, MAX);
    if (node->record->links[MIN] & node->record->links[MAX] & TW_IN_CONSTANTS)
        return min->type == TW_LIST && max->type == TW_LIST;
    return tw_get_list(node, MIN, TW_REAL, min) && tw_get_list(node, MAX, TW_REAL, max) &&
           are_sound(min, max);
}

static inline tw_reason doubt_element(double element, double min, double max) {
    if (!tw_is_finite(element))
        return &tw_not_finite;
    if (element < min)
        return &tw_below_min;
    return element > max ? &tw_above_max : NULL;
}

static inline tw_reason doubt_elements(const tw_vector *input, const tw_value *min,
                                       const tw_value *max, int64_t *culprit) {
    for (size_t i = 0; i < input->count; i++) {
        tw_reason doubt =
            doubt_element(tw_vector_item(input, i), bound_at(min, i), bound_at(max, i));
        if (doubt) {
            *culprit = (int64_t)i;
            return doubt;
        }
    }
    return NULL;
}

static tw_reason doubt_input(tw_node *node, int64_t *culprit) {
    tw_sighting sighting = tw_look_at(node, INPUT);
    tw_value min;
    tw_value max;
    if (!take_bounds(node, &min, &max))
        return &tw_bad_limits;
    size_t bound_count = count_bounds(&min, &max);
    tw_vector input;
    tw_reason doubt = tw_open_vector(node, INPUT, &input);
    if (doubt)
        return doubt;
    doubt = tw_check_age(node, INPUT_AGE, sighting.age);
    if (!doubt && (!input.count || (bound_count != 1 && input.count != bound_count)))
        doubt = &tw_wrong_length;
    doubt = doubt ? doubt : doubt_elements(&input, &min, &max, culprit);
    tw_close_vector(node, &input);
    return doubt;
}

static tw_status check_range(tw_node *node) {
    int64_t culprit = -1;
    tw_reason doubt = doubt_input(node, &culprit);
    const tw_value *named = tw_port_value(node, ELEMENT);
    bool is_named = named->type == TW_INT && named->as.integer == culprit;
    if (!is_named && !tw_set(node, ELEMENT, tw_int(culprit)))
        return TW_ERROR;
    return tw_answer_because(node, INPUT_REASON, doubt ? TW_FAILURE : TW_SUCCESS, doubt);
}

static const char *check_bounds(const tw_node *node) {
    tw_value min = tw_literal(node, MIN);
    tw_value max = tw_literal(node, MAX);
    return min.type == TW_LIST && max.type == TW_LIST && !are_sound(&min, &max)
               ? "min and max must each have one bound, or one for each element, and no min may "
                 "be above its max"
               : NULL;
}

#define GUARD(function)                                                                     \
    {                                                                                       \
        .tick = (function), .flags = TW_INSTANT | TW_PURE, .memory_size = sizeof(tw_watch), \
        .watch_count = 1                                                                    \
    }

const tw_behavior tw_check_confidence_level = GUARD(check_confidence);
const tw_behavior tw_is_input_in_range = GUARD(check_range);

static const tw_port confidence_ports[] = {
    {.name = "current_confidence",
     .type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "From 0 to 1."},
    {.name = "min_threshold",
     .type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "The least that passes, from 0 to 1."},
    TW_MAX_AGE_PORT("1000"),
    TW_REASON_PORT("Why it failed: low_confidence, bad_confidence, no_value, not_finite, stale or "
                   "bad_limits."),
};

static const tw_port range_ports[] = {
    {.name = "input_tensor",
     .flags = TW_REQUIRED,
     .description = "A list of numbers, a message's array, or one number."},
    {.name = "min",
     .type = TW_LIST,
     .item_type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "The least value of each element, or one for all; -inf for none."},
    {.name = "max",
     .type = TW_LIST,
     .item_type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "The greatest value of each element, or one for all; inf for none."},
    TW_MAX_AGE_PORT("1000"),
    {.name = "element",
     .direction = TW_OUT,
     .type = TW_INT,
     .flags = TW_ALWAYS_KEPT,
     .description = "The first element that is at fault, counted from 0; or -1."},
    TW_REASON_PORT("Why it failed: below_min, above_max, not_finite, wrong_length, not_numbers, "
                   "no_value, stale or bad_limits."),
};

const tw_node_type tw_simplex_types[] = {
    {
        .name = "CheckConfidenceLevel",
        .kind = TW_CONDITION,
        TW_BEHAVIOR(tw_check_confidence_level),
        TW_PORTS(confidence_ports),
        .check = check_threshold,
        .description = "Succeeds if the confidence is at least the threshold. One that is missing, "
                       "stale, NaN or not from 0 to 1 fails.",
    },
    {
        .name = "IsInputInRange",
        .kind = TW_CONDITION,
        TW_BEHAVIOR(tw_is_input_in_range),
        TW_PORTS(range_ports),
        .check = check_bounds,
        .description = "Succeeds if every element is finite and within its bounds, which count as "
                       "inside. An input that is missing, stale, empty or of another length fails.",
    },
    {0},
};
