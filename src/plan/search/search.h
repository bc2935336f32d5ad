/* A search for a sequence of instantaneous actions. */
#ifndef TW_PLAN_SEARCH_H
#define TW_PLAN_SEARCH_H

#include "plan/plan.h"

/* What a caller adds to the task's meaning. It may only forbid, so that the relaxation stays
 * optimistic: it never changes the task's own words of a state. Any function may be NULL. They are
 * also called to try shorter plans, from the initial state on. */
typedef struct tw_search_hook {
    /* These follow the task's words in each state, in this order, and start as zeros. */
    uint32_t own_words;   /* which tell states apart */
    uint32_t loose_words; /* which do not: a state keeps those that it was first reached with */
    /* The value of `?duration` in the action's condition and effects: at least 0, or NaN to forbid
     * the action. */
    double (*duration)(void *context, uint32_t action, const tw_plan_word *before);
    /* `after` has the effects, the derived facts and a copy of the hook's words. False forbids. */
    bool (*step)(void *context, uint32_t action, const tw_plan_word *before, tw_plan_word *after);
    /* Asked where the task's goal holds. After false, the search goes on. */
    bool (*accept)(void *context, const tw_plan_word *state, tw_pddl_numbers actions);
    void *context;
} tw_search_hook;

/* The reason for giving up when the budget says so. */
#define TW_PLAN_WAS_STOPPED "the search was stopped, or ran out of time"

typedef struct tw_search_answer {
    tw_plan_result result;   /* "impossible" is a proof only if the hook loses no plan */
    tw_pddl_numbers actions; /* indices in the task */
    const char *reason;
    uint64_t states;
} tw_search_answer;

/* Only each action's `start` takes place. A fluent that nothing but the metric reads is kept at 0;
 * what an action's `span` reads counts as read, so leave it set for a hook that needs it. The hook
 * and the budget may be NULL. All memory stays in the arena, which tw_find_plan bounds and frees.
 */
tw_search_answer tw_search_task(tw_arena *arena, const tw_ground_task *task,
                                const tw_search_hook *hook, const tw_budget *budget);

/* The reason to give when this part of the goal is out of reach. */
const char *tw_explain_unreachable(tw_arena *arena, const tw_ground_task *task,
                                   const tw_ground_term *goal);
/* NULL unless grounding has found the goal false; then the reason, from the goal as it was written.
 */
const char *tw_explain_false_goal(tw_arena *arena, const tw_ground_task *task,
                                  const tw_budget *budget);

/* tw_find_plan's branch for a task, from tw_ground_reachable, that has durative actions. The answer
 * is copied out of the arena afterwards. */
tw_plan_answer tw_find_temporal_plan(tw_arena *arena, const tw_ground_task *task,
                                     const tw_budget *budget);

#endif
