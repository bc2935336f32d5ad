#include "plan/search/moves.h"

#include <math.h>
#include <string.h>

static void mark_fluents(bool *is_read, const tw_ground_term *term) {
    if (term->kind == TW_PDDL_FLUENT)
        is_read[term->index] = true;
    for (uint32_t i = 0; i < term->count; i++)
        mark_fluents(is_read, &term->parts[i]);
}

static void mark_moment(bool *is_read, const tw_ground_moment *moment) {
    mark_fluents(is_read, &moment->condition);
    for (uint32_t i = 0; i < moment->effect_count; i++) {
        mark_fluents(is_read, &moment->effects[i].when);
        mark_fluents(is_read, &moment->effects[i].amount);
    }
}

static tw_pddl_numbers find_unread_fluents(tw_arena *arena, const tw_ground_task *task) {
    bool *is_read = TW_NEW_ARRAY(arena, bool, task->fluents.count);
    mark_fluents(is_read, &task->goal);
    for (uint32_t i = 0; i < task->rules.count; i++)
        mark_fluents(is_read, &task->rules.items[i].condition);
    for (uint32_t i = 0; i < task->actions.count; i++) {
        const tw_ground_action *action = &task->actions.items[i];
        mark_moment(is_read, &action->start);
        if (action->span) {
            mark_fluents(is_read, &action->span->duration);
            mark_fluents(is_read, &action->span->over_all);
            mark_moment(is_read, &action->span->end);
        }
    }
    tw_pddl_numbers unread = {0};
    for (uint32_t i = 0; i < task->fluents.count; i++)
        if (!is_read[i])
            (void)TW_PUSH(arena, unread, i);
    return unread;
}

/* Whether one is defined still counts, since an undefined one cannot be increased. */
static void clear_unread_fluents(const tw_plan_moves *moves, tw_plan_word *state) {
    for (uint32_t i = 0; i < moves->unread.count; i++)
        if (!isnan(tw_fluent_in(moves->task, state, moves->unread.items[i])))
            tw_set_fluent(moves->task, state, moves->unread.items[i], 0);
}

/* Each action waits on one fact that it needs: one that is false at first if it can, since that is
 * likely to be false most of the time, and then one that few others wait on. */
static tw_plan_lists choose_watchers(tw_arena *arena, const tw_ground_task *task) {
    uint32_t none = task->facts.count;
    uint64_t *loads = TW_NEW_ARRAY(arena, uint64_t, (size_t)none + 1);
    for (uint32_t fact = 0; fact < none; fact++)
        loads[fact] = (uint64_t)tw_has_fact(task->initial, fact) << 32;
    loads[none] = UINT64_MAX / 2;
    tw_plan_links links = {.items = TW_NEW_ARRAY(arena, tw_plan_link, task->actions.count)};
    for (uint32_t action = 0; action < task->actions.count; action++) {
        uint32_t count = 0;
        const tw_ground_term *needs =
            tw_conjuncts(&task->actions.items[action].start.condition, &count);
        uint32_t best = none;
        for (uint32_t i = 0; i < count; i++)
            if (needs[i].kind == TW_PDDL_FACT && loads[needs[i].index] < loads[best])
                best = needs[i].index;
        loads[best]++;
        links.items[links.count++] = (tw_plan_link){best, action};
    }
    return tw_list_links(arena, links, none + 1, false);
}

tw_plan_moves tw_prepare_moves(tw_arena *arena, const tw_ground_task *task,
                               const tw_search_hook *hook, const tw_budget *budget) {
    tw_plan_moves moves = {.arena = arena,
                           .task = task,
                           .hook = hook ? *hook : (tw_search_hook){0},
                           .effort.budget = budget,
                           .unread = find_unread_fluents(arena, task),
                           .watchers = choose_watchers(arena, task)};
    moves.key_words = task->state_words + moves.hook.own_words;
    moves.words = moves.key_words + moves.hook.loose_words;
    moves.initial = TW_NEW_ARRAY(arena, tw_plan_word, moves.words);
    memcpy(moves.initial, task->initial, task->state_words * sizeof *moves.initial);
    clear_unread_fluents(&moves, moves.initial);
    return moves;
}

static double duration_of(const tw_plan_moves *moves, const tw_plan_word *state, uint32_t action) {
    return moves->hook.duration ? moves->hook.duration(moves->hook.context, action, state) : 0;
}

bool tw_is_move_allowed(const tw_plan_moves *moves, const tw_plan_word *state, uint32_t action) {
    const tw_ground_term *condition = &moves->task->actions.items[action].start.condition;
    double duration = duration_of(moves, state, action);
    return !isnan(duration) && tw_term_holds(moves->task, state, condition, duration);
}

static void list_watchers(tw_plan_moves *moves, const tw_plan_word *state, uint32_t fact) {
    TW_EACH_LISTED(action, moves->watchers, fact) {
        moves->effort.work += 5;
        if (tw_is_move_allowed(moves, state, *action))
            (void)TW_PUSH(moves->arena, moves->allowed, *action);
    }
}

void tw_list_moves(tw_plan_moves *moves, const tw_plan_word *state) {
    moves->allowed.count = 0;
    for (uint32_t i = 0; i < moves->task->fact_words; i++)
        for (tw_plan_word bits = state[i]; bits; bits &= bits - 1)
            list_watchers(moves, state, 64 * i + (uint32_t)__builtin_ctzll(bits));
    list_watchers(moves, state, moves->task->facts.count);
}

bool tw_make_move(tw_plan_moves *moves, const tw_plan_word *before, uint32_t action,
                  tw_plan_word *after, double *cost) {
    const tw_ground_task *task = moves->task;
    const tw_ground_moment *start = &task->actions.items[action].start;
    moves->effort.work +=
        20 + moves->words + 4 * (uint64_t)(start->effect_count + task->rules.count);
    memcpy(after, before, moves->words * sizeof *after);
    if (!tw_apply_moment(task, before, start, duration_of(moves, before, action), after))
        return false;
    tw_derive_facts(task, after);
    if (cost)
        *cost = tw_term_value(task, after, &task->metric, 1) -
                tw_term_value(task, before, &task->metric, 0);
    clear_unread_fluents(moves, after);
    return !moves->hook.step || moves->hook.step(moves->hook.context, action, before, after);
}

bool tw_is_plan(const tw_plan_moves *moves, const tw_plan_word *state, tw_pddl_numbers actions) {
    return tw_term_holds(moves->task, state, &moves->task->goal, 0) &&
           (!moves->hook.accept || moves->hook.accept(moves->hook.context, state, actions));
}
