/* The task as it would be if nothing were ever lost: a fact may be both true and false, and a
 * fluent has an interval that only grows. What cannot be reached here cannot be reached at all. */
#ifndef TW_PLAN_RELAXATION_H
#define TW_PLAN_RELAXATION_H

#include "plan/ground.h"

typedef struct tw_relaxation tw_relaxation;

#define TW_DEAD_END UINT32_MAX

/* Of each action's `start`, where `?duration` is any number from 0 up. NULL if the budget, which
 * may be NULL, runs out. */
tw_relaxation *tw_relax_task(tw_arena *arena, const tw_ground_task *task, const tw_budget *budget);
/* Each action weighs 1 until this gives it another weight, of at least 1. */
void tw_weigh_relaxed_action(tw_relaxation *relaxation, uint32_t action, uint32_t weight);
/* The weight of a relaxed plan from the state, which fits in 30 bits, or TW_DEAD_END. */
uint32_t tw_estimate_distance(tw_relaxation *relaxation, const tw_plan_word *state);

/* These are about the last estimate. */

bool tw_is_in_relaxed_plan(const tw_relaxation *relaxation, uint32_t action);
/* After TW_DEAD_END: the goal, or the part of its `and`, that is out of reach. */
const tw_ground_term *tw_unreachable_goal(const tw_relaxation *relaxation);

#endif
