/* The states of a search, each with the step that led to it. */
#ifndef TW_PLAN_TRAIL_H
#define TW_PLAN_TRAIL_H

#include "plan/search/states.h"

/* A word to keep with each state but the initial one, which is number 0. */
static inline tw_plan_word tw_trail_word(uint32_t parent, uint32_t action) {
    return (tw_plan_word)parent << 32 | action;
}

/* Replaces the actions by those that lead to the state, whose trail is its word `at`. */
static inline void tw_follow_trail(tw_arena *arena, const tw_plan_states *states, uint32_t at,
                                   uint32_t number, tw_pddl_numbers *actions) {
    actions->count = 0;
    while (number) {
        tw_plan_word word = tw_plan_state(states, number)[at];
        (void)TW_PUSH(arena, *actions, (uint32_t)word);
        number = (uint32_t)(word >> 32);
    }
    for (uint32_t i = 0, j = actions->count; i + 1 < j; i++) {
        uint32_t first = actions->items[i];
        actions->items[i] = actions->items[--j];
        actions->items[j] = first;
    }
}

#endif
