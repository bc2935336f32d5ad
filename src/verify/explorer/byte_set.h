/* Strings of bytes, each kept once and numbered from 0. There can be many millions, so unlike an
 * arena's vectors these give their old memory back as they grow. */
#ifndef TW_VERIFY_EXPLORER_BYTE_SET_H
#define TW_VERIFY_EXPLORER_BYTE_SET_H

#include "host/state.h"

/* Start one as {.arena = ...}; without memory it jumps to that arena's escape. */
typedef struct tw_byte_set {
    tw_arena *arena;
    unsigned char *bytes;
    size_t size;
    size_t capacity;
    size_t *ends; /* by number */
    size_t ends_capacity;
    uint32_t count;
    uint64_t *table; /* a hash in the high half, and a number plus 1 in the low */
    size_t mask;
} tw_byte_set;

void tw_free_byte_set(tw_byte_set *set);

/* A new string gets the number that `count` had. */
uint32_t tw_number_of(tw_byte_set *set, const void *bytes, size_t size);

/* Valid until the next string is added. */
static inline tw_bytes tw_bytes_at(const tw_byte_set *set, uint32_t number) {
    size_t start = number ? set->ends[number - 1] : 0;
    return (tw_bytes){set->bytes + start, set->ends[number] - start};
}

/* Returns `items`, or a larger array in its place, with room for `count`. Free it with `free`. */
void *tw_enlarge(tw_arena *arena, void *items, size_t *capacity, size_t count, size_t item_size);

#endif
