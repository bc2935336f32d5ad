/* The moves of a search: which actions a state allows, and where each leads. */
#ifndef TW_PLAN_MOVES_H
#define TW_PLAN_MOVES_H

#include "plan/search/graph.h"
#include "plan/search/search.h"

typedef struct tw_plan_moves {
    tw_arena *arena;
    const tw_ground_task *task;
    tw_search_hook hook;
    tw_plan_effort effort;
    uint32_t key_words; /* of a state, with the hook's own */
    uint32_t words;     /* and with its loose ones */
    tw_plan_word *initial;
    tw_pddl_numbers unread; /* the fluents that are kept at 0 */
    tw_plan_lists watchers; /* by fact: some actions that need it; last, those that need none */
    tw_pddl_numbers allowed;
} tw_plan_moves;

tw_plan_moves tw_prepare_moves(tw_arena *arena, const tw_ground_task *task,
                               const tw_search_hook *hook, const tw_budget *budget);
/* Fills `allowed` with the actions whose conditions hold. */
void tw_list_moves(tw_plan_moves *moves, const tw_plan_word *state);
bool tw_is_move_allowed(const tw_plan_moves *moves, const tw_plan_word *state, uint32_t action);
/* For an action that is allowed. False if its effects are undefined or the hook forbids it. `cost`
 * is what it adds to the metric, where a step takes one unit of time. */
bool tw_make_move(tw_plan_moves *moves, const tw_plan_word *before, uint32_t action,
                  tw_plan_word *after, double *cost);
/* Whether the actions, which lead to the state, are a plan. */
bool tw_is_plan(const tw_plan_moves *moves, const tw_plan_word *state, tw_pddl_numbers actions);

#endif
