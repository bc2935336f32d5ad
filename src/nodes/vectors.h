/* Ports that take numbers in any of their forms: one number, a list, its text, an array or a Twist.
 */
#ifndef TW_NODES_VECTORS_H
#define TW_NODES_VECTORS_H

#include "nodes/inputs.h"

extern const tw_value tw_wrong_length, tw_not_numbers;

typedef struct tw_vector {
    size_t count;
    /* One of these three has the numbers. */
    const tw_value *items;
    const double *reals;
    const tw_structure *array;
    const void *object;
    tw_value parsed;
} tw_vector;

tw_reason tw_open_other_vector(tw_node *node, const tw_value *value, tw_vector *vector);

/* Returns NULL, and then the vector is to be closed; or why the value is none. */
TW_INLINE tw_reason tw_open_vector_in(tw_node *node, const tw_value *value, tw_vector *vector) {
    vector->reals = NULL;
    vector->array = NULL;
    vector->parsed.storage = TW_BORROWED;
    if (value->type != TW_LIST && !tw_is_number(value))
        return tw_open_other_vector(node, value, vector);
    vector->items = value->type == TW_LIST ? value->as.items : value;
    vector->count = value->type == TW_LIST ? value->size : 1;
    return NULL;
}

TW_INLINE tw_reason tw_open_vector(tw_node *node, uint32_t port, tw_vector *vector) {
    return tw_open_vector_in(node, tw_port_value(node, port), vector);
}

TW_INLINE void tw_close_vector(tw_node *node, const tw_vector *vector) {
    tw_release(tw_instance_of(node), &vector->parsed);
}

/* NaN for an item that is no number. */
TW_INLINE double tw_vector_item(const tw_vector *vector, size_t index) {
    if (vector->reals)
        return vector->reals[index];
    tw_value item =
        vector->array ? vector->array->item(vector->object, index) : vector->items[index];
    if (item.type == TW_REAL)
        return item.as.real;
    return tw_is_number(&item) ? (double)item.as.integer : __builtin_nan("");
}

/* Counts as a write, and gives the port's own items to be filled; or NULL where that will not do.
 */
tw_value *tw_rewrite_reals(tw_node *node, uint32_t port, size_t count);
/* Room in the pool for a list, which spares a copy. NULL after an error. */
tw_value *tw_take_items(tw_node *node, size_t count);
/* Writes that list, once it is filled with reals, and gives up the caller's reference to it. */
bool tw_give_reals(tw_node *node, uint32_t port, const tw_value *items, size_t count);

/* Empties an output, so that its last value cannot pass for a new one. */
static inline bool tw_withdraw(tw_node *node, uint32_t port) {
    return tw_port_value(node, port)->type == TW_NONE || tw_set(node, port, tw_none());
}

/* Velocities. */

enum { TW_FORWARD = 0, TW_FIRST_ANGULAR = 3, TW_YAW = 5, TW_AXIS_COUNT = 6 };

/* In the order of a Twist. All zeros is a stop. */
typedef struct tw_twist {
    double axes[TW_AXIS_COUNT];
    bool has_six; /* it was not given as `v;w`, and is written back with all its axes */
} tw_twist;

/* A watched port's velocity, if it is finite and fresh. Returns NULL; or gives a stop, and why. */
tw_reason tw_take_twist(tw_node *node, uint32_t port, uint32_t max_age_port, tw_twist *twist);
/* A list that points into `items`. */
tw_value tw_twist_as_list(const tw_twist *twist, tw_value items[TW_AXIS_COUNT]);
bool tw_give_twist(tw_node *node, uint32_t port, const tw_twist *twist);
/* For a `check`: what is wrong with the port's literal, or NULL. */
const char *tw_check_twist(const tw_node *node, uint32_t port);

#endif
