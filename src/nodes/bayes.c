/* A discrete Bayes filter. */
#include "nodes/numeric.h"
#include "nodes/vectors.h"

TW_LOCAL_REASON(bad_model, "bad_model");
TW_LOCAL_REASON(bad_belief, "bad_belief");
TW_LOCAL_REASON(bad_observation, "bad_observation");
TW_LOCAL_REASON(impossible, "impossible");

enum { OBSERVATION, LIKELIHOOD, PRIOR, OBSERVATION_MODEL, TRANSITION_MODEL, MAX_AGE };
enum { POSTERIOR = MAX_AGE + 1, LIKELIEST, PROBABILITY, REASON };

/* A step's vectors are on the stack. */
enum { MOST_STATES = 32 };

/* How the last step went. The memory keeps the number, so only add at the end. */
typedef enum verdict {
    UNTRIED,
    APPLIED,
    BAD_MODEL,
    BAD_BELIEF,
    BAD_OBSERVATION,
    IMPOSSIBLE,
    TOO_OLD
} verdict;
static const tw_reason reasons[] = {&tw_no_value,     NULL,        &bad_model, &bad_belief,
                                    &bad_observation, &impossible, &tw_stale};

typedef struct filter {
    tw_watch watches[2];
    uint8_t verdict;
} filter;

/* Scales the weights to a sum of 1. False if they have no sum to scale. */
static bool normalize(double *weights, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    if (!(total > 0 && tw_is_finite(total)))
        return false;
    for (size_t i = 0; i < count; i++)
        weights[i] /= total;
    return true;
}

TW_INLINE bool copy_weights(const tw_vector *vector, size_t states, double *weights) {
    bool is_sound = vector->count == states;
    for (size_t i = 0; is_sound && i < states; i++)
        is_sound = tw_is_amount(weights[i] = tw_vector_item(vector, i));
    return is_sound;
}

TW_INLINE bool take_weights(tw_node *node, uint32_t port, size_t states, double *weights) {
    tw_vector vector;
    if (tw_open_vector(node, port, &vector))
        return false;
    bool is_sound = copy_weights(&vector, states, weights);
    tw_close_vector(node, &vector);
    return is_sound;
}

/* Empty where the port has no numbers. */
TW_INLINE void open_or_empty(tw_node *node, uint32_t port, tw_vector *vector) {
    if (!tw_is_bound(node, port) || tw_open_vector(node, port, vector))
        *vector = (tw_vector){0};
}

/* Whether each row sums to 1, give or take a rounding to two places. A model that was written by
 * columns seldom does. */
static bool has_rows(const tw_vector *model, size_t states) {
    static const double tolerance = 0.0101;
    size_t columns = model->count / states;
    bool is_sound = columns && model->count % states == 0;
    for (size_t row = 0; is_sound && row < states; row++) {
        double total = 0;
        for (size_t i = row * columns; is_sound && i < (row + 1) * columns; i++) {
            total += tw_vector_item(model, i);
            is_sound = tw_is_amount(tw_vector_item(model, i));
        }
        is_sound = is_sound && tw_abs(total - 1) <= tolerance;
    }
    return is_sound;
}

static bool is_transition_model(const tw_vector *model, size_t states) {
    return model->count == states * states && has_rows(model, states);
}

static verdict take_likelihood(tw_node *node, const tw_vector *model, size_t states,
                               double *likelihood) {
    if (tw_is_bound(node, LIKELIHOOD))
        return take_weights(node, LIKELIHOOD, states, likelihood) ? APPLIED : BAD_OBSERVATION;
    if (!has_rows(model, states))
        return BAD_MODEL;
    size_t columns = model->count / states;
    tw_value seen = tw_as_scalar(tw_instance_of(node), tw_port_value(node, OBSERVATION), TW_INT);
    if (seen.type != TW_INT || (uint64_t)seen.as.integer >= columns)
        return BAD_OBSERVATION;
    for (size_t i = 0; i < states; i++)
        likelihood[i] = tw_vector_item(model, i * columns + (size_t)seen.as.integer);
    return APPLIED;
}

static bool predict(const tw_vector *model, size_t states, double *belief) {
    double next[MOST_STATES];
    if (!is_transition_model(model, states))
        return false;
    for (size_t to = 0; to < states; to++) {
        next[to] = 0;
        for (size_t from = 0; from < states; from++)
            next[to] += tw_vector_item(model, from * states + to) * belief[from];
    }
    for (size_t i = 0; i < states; i++)
        belief[i] = next[i];
    return true;
}

static verdict step(tw_node *node, const tw_vector *observations, const tw_vector *transitions,
                    size_t states, double *belief) {
    double likelihood[MOST_STATES];
    uint32_t source = tw_port_value(node, POSTERIOR)->type ? POSTERIOR : PRIOR;
    if (!states || states > MOST_STATES || !take_weights(node, source, states, belief) ||
        !normalize(belief, states))
        return BAD_BELIEF;
    if (tw_is_bound(node, TRANSITION_MODEL) && !predict(transitions, states, belief))
        return BAD_MODEL;
    verdict found = take_likelihood(node, observations, states, likelihood);
    if (found != APPLIED)
        return found;
    /* Only their ratios matter, and tiny densities would underflow in the product. */
    normalize(likelihood, states);
    for (size_t i = 0; i < states; i++)
        belief[i] *= likelihood[i];
    return normalize(belief, states) ? APPLIED : IMPOSSIBLE;
}

static bool put_belief(tw_node *node, size_t states, const double *belief) {
    tw_value *own = tw_rewrite_reals(node, POSTERIOR, states);
    tw_value *items = own ? own : tw_take_items(node, states);
    if (!items)
        return false;
    size_t best = 0;
    for (size_t i = 0; i < states; i++) {
        items[i] = tw_real(belief[i]);
        best = belief[i] > belief[best] ? i : best;
    }
    return (own || tw_give_reals(node, POSTERIOR, items, states)) &&
           tw_set_if_bound(node, LIKELIEST, tw_int((int64_t)best)) &&
           tw_set_if_bound(node, PROBABILITY, tw_real(belief[best]));
}

/* False after an error. */
TW_NOINLINE static bool update(tw_node *node, filter *memory) {
    double belief[MOST_STATES];
    tw_vector prior;
    tw_vector observations;
    tw_vector transitions;
    open_or_empty(node, PRIOR, &prior);
    open_or_empty(node, OBSERVATION_MODEL, &observations);
    open_or_empty(node, TRANSITION_MODEL, &transitions);
    memory->verdict = (uint8_t)step(node, &observations, &transitions, prior.count, belief);
    tw_close_vector(node, &prior);
    tw_close_vector(node, &observations);
    tw_close_vector(node, &transitions);
    return memory->verdict != APPLIED || put_belief(node, prior.count, belief);
}

static tw_status bayes_tick(tw_node *node) {
    filter *memory = tw_memory(node);
    uint32_t port = tw_is_bound(node, LIKELIHOOD) ? LIKELIHOOD : OBSERVATION;
    tw_sighting sighting = tw_look_at(node, port);
    tw_reason reason =
        tw_port_value(node, port)->type ? tw_check_age(node, MAX_AGE, sighting.age) : &tw_no_value;
    if (sighting.is_new && reason)
        memory->verdict = TOO_OLD;
    else if (sighting.is_new && !update(node, memory))
        return TW_ERROR;
    if (!reason)
        reason = reasons[memory->verdict < TW_COUNT(reasons) ? memory->verdict : UNTRIED];
    return tw_answer_because(node, REASON, reason ? TW_FAILURE : TW_SUCCESS, reason);
}

const tw_behavior tw_bayes_update = {.tick = bayes_tick,
                                     .memory_size = sizeof(filter),
                                     .watch_count = 2,
                                     .flags = TW_PURE | TW_INSTANT};

static tw_vector vector_of(tw_value list) {
    return (tw_vector){.items = list.as.items, .count = list.as.items ? list.size : 0};
}

static const char *check_models(const tw_node *node) {
    tw_value prior = tw_literal(node, PRIOR);
    tw_value observations = tw_literal(node, OBSERVATION_MODEL);
    tw_value transitions = tw_literal(node, TRANSITION_MODEL);
    tw_vector given = vector_of(prior);
    tw_vector sensor = vector_of(observations);
    tw_vector motion = vector_of(transitions);
    double weights[MOST_STATES];
    if (prior.type != TW_LIST)
        return NULL;
    if (!prior.size || prior.size > MOST_STATES || !copy_weights(&given, prior.size, weights) ||
        !normalize(weights, prior.size))
        return "its prior must be 1 to 32 finite weights, none negative and not all 0";
    if (observations.type == TW_LIST && !has_rows(&sensor, prior.size))
        return "its observation_model must have a row for each state, and each must sum to 1";
    if (transitions.type == TW_LIST && !is_transition_model(&motion, prior.size))
        return "its transition_model must have a row and a column for each state, and each row "
               "must sum to 1";
    return NULL;
}

static const char *check_bayes(const tw_node *node) {
    if (tw_is_bound(node, OBSERVATION) == tw_is_bound(node, LIKELIHOOD) ||
        tw_is_bound(node, OBSERVATION) != tw_is_bound(node, OBSERVATION_MODEL))
        return "it needs an observation and an observation_model, or else a likelihood";
    if (tw_literal(node, OBSERVATION).type || tw_literal(node, LIKELIHOOD).type)
        return "it steps at each write of its observation or likelihood, so that must be an entry";
    return check_models(node);
}

#define WEIGHTS(port_name, port_direction, port_flags, text)                                       \
    {                                                                                              \
        .name = (port_name), .direction = (port_direction), .type = TW_LIST, .item_type = TW_REAL, \
        .flags = (port_flags), .description = (text)                                               \
    }

static const tw_port bayes_ports[] = {
    {.name = "observation",
     .description =
         "What was seen: a column of observation_model, from 0. False is 0, and true 1."},
    {.name = "likelihood",
     .description = "In place of that and its model: the chance or density of what was seen, in "
                    "each state."},
    WEIGHTS("prior", TW_IN, TW_REQUIRED, "Each state's weight, while posterior has no value."),
    WEIGHTS("observation_model", TW_IN, 0,
            "Row by row, for each state, the chance of each observation."),
    WEIGHTS("transition_model", TW_IN, 0,
            "Row by row, for each state, the chance of each next state. Applied before each "
            "observation."),
    TW_MAX_AGE_PORT("1000"),
    WEIGHTS("posterior", TW_INOUT, TW_ALWAYS_KEPT, "The belief. Unset it to start again."),
    {.name = "likeliest_state",
     .direction = TW_OUT,
     .type = TW_INT,
     .description = "From 0; the first of those that tie."},
    {.name = "probability", .direction = TW_OUT, .type = TW_REAL, .description = "Of that state."},
    TW_REASON_PORT("Why it failed: no_value, stale, bad_observation, bad_model, bad_belief or "
                   "impossible."),
};

const tw_node_type tw_bayes_types[] = {
    {
        .name = "BayesUpdate",
        .kind = TW_ACTION,
        TW_BEHAVIOR(tw_bayes_update),
        TW_PORTS(bayes_ports),
        .check = check_bayes,
        .description = "Takes one step of a discrete Bayes filter for each new observation, and "
                       "none for a tick without one. Succeeds while the last observation is fresh "
                       "and was applied. One that is unusable, or that no possible state explains, "
                       "leaves the belief as it was. It remembers which write it has seen.",
    },
    {0},
};
