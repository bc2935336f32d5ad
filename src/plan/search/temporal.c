/* Plans with durative actions. Splitting more actions into a start and an end allows more plans but
 * makes the search harder, so searches with each splitting take turns, on growing budgets. */
#include <inttypes.h>

#include "plan/search/relaxation.h"
#include "plan/search/search.h"
#include "plan/search/temporal_literals.h"
#include "plan/search/temporal_search.h"

enum { FIRST_STATES = 20000, GROWTH = 8, SMALL_SHARE = 16 };

typedef struct portfolio {
    tw_arena *arena;
    const tw_ground_task *task;
    const tw_budget *budget; /* or NULL */
    const tw_snap_task *snaps[TW_SPLITTING_COUNT];
    bool is_over[TW_SPLITTING_COUNT];
    uint64_t states;        /* of the searches that have ended */
    uint64_t latest_states; /* of the one that is running */
    bool is_stopped;
    bool was_limited;
    tw_plan_answer answer;
} portfolio;

static bool may_go_on(void *context, uint64_t states) {
    portfolio *self = context;
    const tw_budget *budget = self->budget;
    self->latest_states = states > self->latest_states ? states : self->latest_states;
    self->is_stopped = self->is_stopped ||
                       (budget && budget->may_go_on &&
                        !budget->may_go_on(budget->context, self->states + self->latest_states));
    return !self->is_stopped;
}

/* Whether the search settles the matter. One that does not leaves no memory behind. */
static bool attempt(portfolio *self, tw_splitting splitting, uint64_t most_states) {
    bool is_proof = splitting == TW_SPLIT_FOR_PROOF;
    bool is_last = self->budget && most_states >= self->budget->most_states;
    tw_budget budget = {is_last ? self->budget->most_states : most_states, may_go_on, self};
    tw_arena mark = *self->arena;
    self->answer = is_proof ? tw_search_timeless(self->arena, self->snaps[splitting], &budget)
                            : tw_search_snaps(self->arena, self->snaps[splitting], &budget);
    self->states += self->answer.states;
    self->latest_states = 0;
    if (self->answer.result == (is_proof ? TW_PLAN_IMPOSSIBLE : TW_PLAN_FOUND))
        return true;
    self->is_over[splitting] = is_last || self->answer.result != TW_PLAN_GAVE_UP;
    self->was_limited |= is_last && self->answer.result == TW_PLAN_GAVE_UP;
    tw_arena_rewind(self->arena, &mark);
    return false;
}

/* Whether the goal is out of reach even if nothing is ever lost. */
static bool is_unreachable(portfolio *self) {
    const tw_ground_task *task = &self->snaps[TW_SPLIT_FOR_PROOF]->task;
    tw_budget budget = {0, may_go_on, self};
    tw_arena mark = *self->arena;
    tw_relaxation *relaxation = tw_relax_task(self->arena, task, &budget);
    if (!relaxation || tw_estimate_distance(relaxation, task->initial) != TW_DEAD_END) {
        tw_arena_rewind(self->arena, &mark);
        return false;
    }
    self->answer = (tw_plan_answer){
        .result = TW_PLAN_IMPOSSIBLE,
        .reason = tw_explain_unreachable(self->arena, task, tw_unreachable_goal(relaxation))};
    return true;
}

/* Makes the snaps when they are first needed. True if that alone proves that there is no plan. */
static bool prepare(portfolio *self, tw_splitting splitting) {
    const tw_snap_task *snaps = tw_make_snaps(self->arena, self->task, splitting);
    self->snaps[splitting] = snaps;
    if (splitting == TW_SPLIT_FOR_PROOF) {
        self->is_over[splitting] = !tw_can_serialise_plans(self->arena, self->task);
        return is_unreachable(self);
    }
    self->is_over[splitting] =
        splitting && snaps->ends.count == self->snaps[splitting - 1]->ends.count;
    return false;
}

static bool is_settled(portfolio *self) {
    bool goes_on = true;
    for (uint64_t states = FIRST_STATES; goes_on; states *= GROWTH) {
        goes_on = false;
        for (tw_splitting i = 0; i < TW_SPLITTING_COUNT && may_go_on(self, 0); i++) {
            if (!self->snaps[i] && prepare(self, i))
                return true;
            if (!self->is_over[i] &&
                attempt(self, i, i < TW_SPLIT_ALL ? states : states / SMALL_SHARE))
                return true;
            goes_on |= !self->is_over[i];
        }
    }
    return false;
}

static const char *explain_giving_up(const portfolio *self) {
    if (self->is_stopped)
        return TW_PLAN_WAS_STOPPED;
    if (self->was_limited)
        return tw_arena_format(self->arena, "the search reached its limit of %" PRIu64 " states",
                               self->budget->most_states);
    return "no plan was found, but the search does not try every timing, or an action that "
           "overlaps itself";
}

tw_plan_answer tw_find_temporal_plan(tw_arena *arena, const tw_ground_task *task,
                                     const tw_budget *budget) {
    portfolio self = {.arena = arena, .task = task, .budget = budget};
    if (!is_settled(&self))
        self.answer =
            (tw_plan_answer){.result = TW_PLAN_GAVE_UP, .reason = explain_giving_up(&self)};
    self.answer.states = self.states;
    return self.answer;
}
