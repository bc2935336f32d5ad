#include "plan/search/states.h"

#include <string.h>

/* Many small tables and pages, so that growing never keeps the search from its budget for long. */
enum { TABLE_BITS = 6, PAGE_STATES = 64 };

typedef struct slot {
    uint32_t hash;
    uint32_t successor; /* of the state's number; 0 if the slot is free */
} slot;

typedef TW_VECTOR(slot) table;

struct tw_plan_states {
    tw_arena *arena;
    uint32_t key_words;
    uint32_t words;
    uint32_t count;
    TW_VECTOR(tw_plan_word *) pages;
    table tables[1 << TABLE_BITS];
};

tw_plan_states *tw_new_plan_states(tw_arena *arena, uint32_t key_words, uint32_t words) {
    tw_plan_states *states = TW_NEW(arena, tw_plan_states);
    states->arena = arena;
    states->key_words = key_words;
    states->words = words;
    return states;
}

tw_plan_word *tw_plan_state(const tw_plan_states *states, uint32_t number) {
    return states->pages.items[number / PAGE_STATES] +
           (size_t)(number % PAGE_STATES) * states->words;
}

/* A word at a time. Folding brings down the high bits, where doubles differ. */
static uint64_t hash_words(const tw_plan_word *words, uint32_t count) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) {
        hash ^= words[i];
        hash = (hash ^ hash >> 32) * odd;
        hash = (hash ^ hash >> 29) * odd;
    }
    return hash ^ hash >> 32;
}

static void grow(tw_arena *arena, table *slots) {
    uint32_t capacity = slots->capacity ? 2 * slots->capacity : 8;
    slot *larger = TW_NEW_ARRAY(arena, slot, capacity);
    for (uint32_t i = 0; i < slots->capacity; i++) {
        if (!slots->items[i].successor)
            continue;
        uint32_t at = slots->items[i].hash;
        while (larger[at & (capacity - 1)].successor)
            at++;
        larger[at & (capacity - 1)] = slots->items[i];
    }
    slots->items = larger;
    slots->capacity = capacity;
}

bool tw_add_plan_state(tw_plan_states *states, const tw_plan_word *state, uint32_t *number) {
    uint64_t hash = hash_words(state, states->key_words);
    table *slots = &states->tables[hash >> (64 - TABLE_BITS)];
    if (slots->count >= slots->capacity / 4 * 3)
        grow(states->arena, slots);
    uint32_t mask = slots->capacity - 1;
    uint32_t at = (uint32_t)hash & mask;
    for (; slots->items[at].successor; at = (at + 1) & mask) {
        *number = slots->items[at].successor - 1;
        if (slots->items[at].hash == (uint32_t)hash &&
            !memcmp(tw_plan_state(states, *number), state, states->key_words * sizeof *state))
            return false;
    }
    if (states->count % PAGE_STATES == 0) {
        size_t words = (size_t)PAGE_STATES * states->words;
        (void)TW_PUSH(states->arena, states->pages,
                      TW_NEW_ARRAY(states->arena, tw_plan_word, words));
    }
    *number = states->count++;
    memcpy(tw_plan_state(states, *number), state, states->words * sizeof *state);
    slots->items[at] = (slot){(uint32_t)hash, states->count};
    slots->count++;
    return true;
}
