/* Landmarks: sets of literals, of which one holds at some point of every plan. They guide a search,
 * and never prune it. */
#ifndef TW_PLAN_LANDMARKS_H
#define TW_PLAN_LANDMARKS_H

#include "plan/search/graph.h"

typedef struct tw_landmarks {
    uint32_t count;
    uint32_t goal_count; /* the goal's own come first */
    tw_plan_lists literals;
    tw_plan_lists enables; /* by landmark: those that it must hold just before, the first time */
} tw_landmarks;

/* The relaxation's last estimate must be of the initial state. It finds fewer if the budget ends.
 */
tw_landmarks tw_find_landmarks(tw_arena *arena, const tw_ground_task *task,
                               tw_relaxation *relaxation, tw_plan_effort *effort);
/* Adds those that hold to `passed`, a bit for each, and counts those that must still, or again, be
 * made to hold. */
uint32_t tw_count_open_landmarks(const tw_landmarks *landmarks, const tw_plan_word *state,
                                 tw_plan_word *passed);

#endif
