/* Numbers for pairs of numbers. Since a pair can name another, lists, sets and terms get numbers
 * too, and are equal where their numbers are. */
#ifndef TW_VERIFY_CHECKER_PAIRS_H
#define TW_VERIFY_CHECKER_PAIRS_H

#include "verify/checker/workspace.h"

typedef struct tw_numbered_pair {
    uint32_t first;
    uint32_t second;
    uint32_t note; /* the user's; 0 at first */
} tw_numbered_pair;

/* Number 0 is all zeros, and is never given out, so it can end a list. */
typedef struct tw_pair_table {
    tw_workspace *work;
    TW_VECTOR(tw_numbered_pair) list;
    uint32_t *slots;
    uint32_t mask;
} tw_pair_table;

tw_pair_table tw_new_pair_table(tw_workspace *work, uint32_t expected);
uint32_t tw_add_pair(tw_pair_table *table, uint32_t *slot, uint32_t first, uint32_t second);

static inline uint32_t *tw_slot_of_pair(const tw_pair_table *table, uint32_t first,
                                        uint32_t second) {
    /* Neighbouring vertices get neighbouring slots, which spares the cache; a stride steps over
     * them. */
    enum { NEIGHBOURS = 16, STRIDE = NEIGHBOURS + 1 };
    uint64_t hash =
        first / NEIGHBOURS * UINT64_C(0x9e3779b97f4a7c15) + second * UINT64_C(0xc2b2ae3d27d4eb4f);
    for (uint32_t i = (uint32_t)(hash >> 32) + first % NEIGHBOURS;; i += STRIDE) {
        uint32_t *slot = &table->slots[i & table->mask];
        const tw_numbered_pair *pair = &table->list.items[*slot];
        if (!*slot || (pair->first == first && pair->second == second))
            return slot;
    }
}

/* New pairs get the next number. This moves the list. */
static inline uint32_t tw_number_pair(tw_pair_table *table, uint32_t first, uint32_t second) {
    uint32_t *slot = tw_slot_of_pair(table, first, second);
    return *slot ? *slot : tw_add_pair(table, slot, first, second);
}

static inline tw_numbered_pair *tw_pair_at(const tw_pair_table *table, uint32_t number) {
    return &table->list.items[number];
}

uint32_t tw_number_list(tw_pair_table *table, const uint32_t *items, uint32_t count);
/* Gives zeros past the list's end. */
void tw_unpack_list(const tw_pair_table *table, uint32_t list, uint32_t *items, uint32_t count);

#endif
