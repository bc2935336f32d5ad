/* An envelope is a step whose end waits for other steps, as a match's does for what it lights. */
#ifndef TW_PLAN_ENVELOPE_H
#define TW_PLAN_ENVELOPE_H

#include "plan/plan.h"

/* Adds waits and pauses to the starts of those that would finish before they may end. `waits` is by
 * place in the plan's order and holds places; `pauses` is by step. False if there are none. */
bool tw_hold_envelopes(tw_arena *arena, const tw_valid_plan *plan, tw_pddl_numbers *waits,
                       int64_t *pauses);

#endif
