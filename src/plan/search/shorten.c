/* Leaves out one step, and with it each later one that is then not allowed, and sees whether the
 * rest is still a plan. */
#include "plan/search/polish.h"

#include <string.h>

enum { MOST_WORK = 50000000 };

typedef struct shortener {
    tw_plan_moves *moves;
    tw_plan_word *state; /* before the step that is on trial */
    tw_plan_word *spares[2];
    tw_pddl_numbers trial;
} shortener;

/* Goes on from `state` with the plan's steps from `from`, and adds those that work to the trial. */
static bool finish_trial(shortener *s, tw_pddl_numbers plan, uint32_t from, double *cost) {
    const tw_plan_word *state = s->state;
    *cost = 0;
    for (uint32_t i = from; i < plan.count; i++) {
        tw_plan_word *next = s->spares[state == s->spares[0]];
        double step_cost = 0;
        if (tw_is_move_allowed(s->moves, state, plan.items[i]) &&
            tw_make_move(s->moves, state, plan.items[i], next, &step_cost)) {
            s->trial.items[s->trial.count++] = plan.items[i];
            *cost += step_cost;
            state = next;
        }
    }
    return tw_is_plan(s->moves, state, s->trial);
}

static bool drop_step(shortener *s, tw_pddl_numbers *plan, uint32_t step) {
    double cost_without = 0;
    double cost_with = 0;
    s->trial.count = step;
    if (!finish_trial(s, *plan, step + 1, &cost_without))
        return false;
    s->trial.count = step;
    finish_trial(s, *plan, step, &cost_with);
    if (cost_without > cost_with)
        return false;
    s->trial.count = step;
    finish_trial(s, *plan, step + 1, &cost_without);
    plan->count = s->trial.count;
    memcpy(plan->items, s->trial.items, plan->count * sizeof *plan->items);
    return true;
}

void tw_drop_needless_steps(tw_plan_moves *moves, tw_pddl_numbers *plan) {
    tw_arena *arena = moves->arena;
    size_t size = moves->words * sizeof(tw_plan_word);
    shortener s = {.moves = moves,
                   .state = tw_arena_take(arena, 1, size),
                   .spares = {tw_arena_take(arena, 1, size), tw_arena_take(arena, 1, size)},
                   .trial.items = TW_NEW_ARRAY(arena, uint32_t, plan->count)};
    uint64_t last_work = moves->effort.work + MOST_WORK;
    /* An early step may have been there only for one that is dropped later. */
    for (uint32_t count = 0; count != plan->count;) {
        count = plan->count;
        memcpy(s.state, moves->initial, size);
        for (uint32_t step = 0; step < plan->count;) {
            if (moves->effort.work > last_work ||
                !tw_spend_effort(&moves->effort, 4 * (uint64_t)plan->count))
                return;
            if (drop_step(&s, plan, step))
                continue;
            s.trial.items[step] = plan->items[step];
            tw_make_move(moves, s.state, plan->items[step++], s.spares[0], NULL);
            memcpy(s.state, s.spares[0], size);
        }
    }
}
