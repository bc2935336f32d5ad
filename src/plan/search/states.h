/* A set of packed states, numbered from 0 as they are added. */
#ifndef TW_PLAN_STATES_H
#define TW_PLAN_STATES_H

#include "plan/ground.h"

typedef struct tw_plan_states tw_plan_states;

/* Each has `words` words, of which the first `key_words` tell it from the others. */
tw_plan_states *tw_new_plan_states(tw_arena *arena, uint32_t key_words, uint32_t words);
/* False if it was there already. Either way it is given its number. */
bool tw_add_plan_state(tw_plan_states *states, const tw_plan_word *state, uint32_t *number);
/* A state never moves, and the words past its key may be changed. */
tw_plan_word *tw_plan_state(const tw_plan_states *states, uint32_t number);

#endif
