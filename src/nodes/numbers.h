/* Reading a vector in place, whichever form it has: a list, an array such as a message's, the text
 * "a;b;c", or one number. Nothing is stored, and a wrong type is a reason and not an error. */
#ifndef TW_NODES_NUMBERS_H
#define TW_NODES_NUMBERS_H

#include "nodes/inputs.h"

extern const tw_value tw_wrong_type, tw_wrong_shape;

typedef struct tw_numbers {
    const tw_value *whole;
    size_t count;
    size_t taken;
    uint32_t offset; /* in a text, of the next item */
} tw_numbers;

/* These two are for the functions below. */
tw_reason tw_count_numbers(const tw_value *whole, size_t *count);
tw_value tw_unusual_number(tw_node *node, tw_numbers *numbers);

/* Returns NULL, or why the port has no vector. */
TW_INLINE tw_reason tw_open_numbers(tw_node *node, uint32_t port, tw_numbers *numbers) {
    const tw_value *whole = tw_port_value(node, port);
    *numbers = (tw_numbers){.whole = whole, .count = whole->size};
    return whole->type == TW_LIST ? NULL : tw_count_numbers(whole, &numbers->count);
}

/* The next of its `count` items, which may be NaN. False if that is no number. */
TW_INLINE bool tw_next_number(tw_node *node, tw_numbers *numbers, double *real) {
    const tw_value *whole = numbers->whole;
    tw_value item = whole->type == TW_LIST && whole->as.items[numbers->taken].type == TW_REAL
                        ? whole->as.items[numbers->taken]
                        : tw_unusual_number(node, numbers);
    numbers->taken++;
    *real = item.as.real;
    return item.type == TW_REAL;
}

#endif
