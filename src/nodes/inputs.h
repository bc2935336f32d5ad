/* What the standard nodes share: inputs that may be missing, stale or not a number, and the word
 * that says why a node gave its answer. */
#ifndef TW_NODES_INPUTS_H
#define TW_NODES_INPUTS_H

#include "nodes/builtin.h"

/* A constant text, which an entry shares, so that writing it needs no pool. */
typedef const tw_value *tw_reason;

#define TW_REASON_OF(linkage, symbol, word)                            \
    static const struct {                                              \
        tw_blob blob;                                                  \
        char text[sizeof(word)];                                       \
    } symbol##_content = {.text = {word}};                             \
    linkage const tw_value symbol = {.as.text = symbol##_content.text, \
                                     .size = sizeof(word) - 1,         \
                                     .type = TW_TEXT,                  \
                                     .storage = TW_CONSTANT}
#define TW_DEFINE_REASON(symbol, word) TW_REASON_OF(, symbol, word)
/* For a word that only one file uses. */
#define TW_LOCAL_REASON(symbol, word) TW_REASON_OF(static, symbol, word)

extern const tw_value tw_no_reason; /* the empty text */
extern const tw_value tw_no_value, tw_not_finite, tw_stale, tw_bad_limits;

#define TW_REASON_PORT(text)                                                             \
    {                                                                                    \
        .name = "reason", .direction = TW_OUT, .type = TW_TEXT, .flags = TW_ALWAYS_KEPT, \
        .description = (text)                                                            \
    }

#define TW_MAX_AGE_PORT(default_msec)                                                   \
    {                                                                                   \
        .name = "max_age_msec", .type = TW_INT, .flags = TW_NOT_NEGATIVE,               \
        .default_text = (default_msec),                                                 \
        .description = "An input that was written this long ago is stale; 0 for never." \
    }

/* Of two texts. */
TW_INLINE bool tw_are_same_words(const tw_value *a, const tw_value *b) {
    return a->size == b->size &&
           (a->as.text == b->as.text || !memcmp(a->as.text, b->as.text, a->size));
}

/* Gives `status`, with the reason in a TW_REASON_PORT; NULL empties that. Only a change is written.
 */
TW_INLINE tw_status tw_answer_because(tw_node *node, uint32_t port, tw_status status,
                                      tw_reason reason) {
    const tw_value *word = reason ? reason : &tw_no_reason;
    const tw_value *held = tw_port_value(node, port);
    /* A recording's snapshot brings the word back as a copy. */
    bool is_there = held->type == TW_TEXT && tw_are_same_words(held, word);
    return is_there || tw_share(node, port, word) ? status : TW_ERROR;
}

/* Spares an output that was left out the slow way through tw_set. */
TW_INLINE bool tw_set_if_bound(tw_node *node, uint32_t port, tw_value value) {
    return !tw_is_bound(node, port) || tw_set(node, port, value);
}

/* Freestanding C has no isfinite. */
static inline bool tw_is_finite(double real) {
    return __builtin_isfinite(real);
}

/* As an energy, a weight or a distance to keep is. */
static inline bool tw_is_amount(double real) {
    return real >= 0 && tw_is_finite(real);
}

/* For `check`, of a TW_REAL port. */
static inline bool tw_is_finite_unless_entry(const tw_node *node, uint32_t port) {
    tw_value literal = tw_literal(node, port);
    return literal.type != TW_REAL || tw_is_finite(literal.as.real);
}

/* A TW_REAL port's finite number. Returns NULL, or why there is none. */
TW_INLINE tw_reason tw_take_real(tw_node *node, uint32_t port, double *real) {
    const tw_value *value = tw_port_value(node, port);
    if (value->type == TW_REAL)
        *real = value->as.real;
    else if (value->type == TW_NONE || !tw_get_real(node, port, real))
        return &tw_no_value;
    return tw_is_finite(*real) ? NULL : &tw_not_finite;
}

/* For a setting. False unless it is an amount. */
TW_INLINE bool tw_take_amount(tw_node *node, uint32_t port, double *amount) {
    return !tw_take_real(node, port, amount) && *amount >= 0;
}

/* What a node knows of the writes to one of its watched ports. */
typedef struct tw_sighting {
    bool is_new;      /* it was written since the node last looked */
    int64_t age;      /* by whichever of the two clocks has gone further; 0 for a literal */
    int64_t interval; /* where it is new: the time from the write that the node saw before */
} tw_sighting;

/* Whether an age or an interval reaches back to before a checkpoint was resumed. */
static inline bool tw_spans_a_resume(int64_t duration) {
    return duration >= -TW_LONG_AGO / 2;
}

/* Brings the watch up to date. What a checkpoint brought back is no new sample. */
TW_INLINE tw_sighting tw_sight(const tw_instance *instance, tw_operand operand, tw_watch *watch) {
    tw_sighting sighting = {0};
    if (operand & TW_IN_CONSTANTS)
        return sighting;
    const tw_slot *slot = tw_block_at(instance, operand);
    tw_time now = instance->now;
    int64_t tree_age = now.tree > slot->time ? tw_minus(now.tree, slot->time) : 0;
    if (watch->writes != slot->writes) {
        int64_t written_at = tw_minus(now.steady, tree_age);
        sighting.is_new = slot->time > TW_LONG_AGO;
        sighting.interval = tw_minus(written_at, watch->written_at);
        *watch = (tw_watch){.written_at = written_at, .writes = slot->writes};
    }
    int64_t steady_age = tw_minus(now.steady, watch->written_at);
    sighting.age = steady_age > tree_age ? steady_age : tree_age;
    return sighting;
}

/* For a port below the behavior's `watch_count`. */
TW_INLINE tw_sighting tw_look_at(tw_node *node, uint32_t port) {
    return tw_sight(tw_instance_of(node), node->record->links[port],
                    (tw_watch *)tw_memory(node) + port);
}

/* NULL, or `tw_stale` if the age has reached a TW_MAX_AGE_PORT's. It asks for a tick when it will.
 */
TW_INLINE tw_reason tw_check_age(tw_node *node, uint32_t max_age_port, int64_t age) {
    int64_t max_age = 0;
    if (!tw_duration_from_port(node, max_age_port, &max_age))
        return &tw_bad_limits;
    if (max_age && age >= max_age)
        return &tw_stale;
    if (max_age)
        tw_wake_at(node, tw_later(tw_tick_time(node).tree, max_age - age));
    return NULL;
}

/* A watched port's number, if it is finite and fresh. Returns NULL, or why it cannot be trusted. */
TW_INLINE tw_reason tw_take_reading(tw_node *node, uint32_t port, uint32_t max_age_port,
                                    double *real) {
    tw_sighting sighting = tw_look_at(node, port);
    tw_reason doubt = tw_take_real(node, port, real);
    return doubt ? doubt : tw_check_age(node, max_age_port, sighting.age);
}

/* The same for a distance of that age. As in REP 117, +inf is nothing in range, and -inf is
 * something too close to measure. */
TW_INLINE tw_reason tw_take_distance(tw_node *node, uint32_t port, uint32_t max_age_port,
                                     int64_t age, double *distance) {
    tw_reason doubt = tw_take_real(node, port, distance);
    bool is_infinite = doubt == &tw_not_finite && !__builtin_isnan(*distance);
    return doubt && !is_infinite ? doubt : tw_check_age(node, max_age_port, age);
}

#endif
