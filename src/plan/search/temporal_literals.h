/* What a task's durative actions need and give, fact by fact. A literal is twice a fact's index,
 * plus 1 if the fact is to hold. */
#ifndef TW_PLAN_TEMPORAL_LITERALS_H
#define TW_PLAN_TEMPORAL_LITERALS_H

#include "plan/ground.h"

static inline uint32_t tw_literal_of(const tw_ground_effect *effect) {
    return 2 * effect->index + (effect->change == TW_PDDL_MAKE_TRUE);
}

/* What the goal may need, directly or through actions. A plan stays one without the other actions.
 */
typedef struct tw_relevance {
    bool *literals;
    bool *actions;
} tw_relevance;

tw_relevance tw_find_relevance(tw_arena *arena, const tw_ground_task *task);

/* Whether the moments of every plan can be put in a row, without their times, such that each
 * `over all` holds after each moment. */
bool tw_can_serialise_plans(tw_arena *arena, const tw_ground_task *task);

#endif
