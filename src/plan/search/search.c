/* Greedy best-first search with deferred evaluation: a successor is made and estimated only when
 * its parent is first in a queue. Several queues, which disagree on what is best, take turns. */
#include "plan/search/search.h"

#include <inttypes.h>
#include <string.h>

#include "plan/search/landmarks.h"
#include "plan/search/novelty.h"
#include "plan/search/polish.h"
#include "plan/search/queue.h"
#include "plan/search/trail.h"

/* The first two take only preferred actions: those of the state's relaxed plan. All but the last
 * put a state first that is new among those with the same estimate, which leads off plateaus. */
enum {
    PREFERRED_BY_DISTANCE,
    PREFERRED_BY_LANDMARKS,
    BY_DISTANCE,
    BY_LANDMARKS,
    BY_LANDMARKS_ALONE,
    QUEUES
};
enum { DISTANCE, OPEN_LANDMARKS, ESTIMATES };
enum { TURNS_FOR_PROGRESS = 20 };

/* What is left to try from a state. All queues share it, so no move is made twice. */
typedef struct choices {
    uint32_t estimates[ESTIMATES];
    uint32_t next;
    uint32_t preferred_count;
    uint32_t count;
    uint32_t actions[];
} choices;

/* After the moves' words, a state has its trail and then the landmarks that it has passed. */
typedef struct search {
    tw_arena *arena;
    tw_plan_moves moves;
    tw_relaxation *relaxation;
    tw_landmarks landmarks;
    uint32_t landmark_words;
    tw_novelty_table novelty[ESTIMATES];
    tw_plan_states *states;
    TW_VECTOR(choices *) choices; /* by state; NULL for a dead end */
    tw_plan_queue queues[QUEUES];
    int64_t turns[QUEUES]; /* the queue that has had the fewest is next */
    uint32_t least[ESTIMATES];
    tw_plan_word *successor;
    tw_pddl_numbers plan;
} search;

static choices *list_choices(search *s, const tw_plan_word *state) {
    tw_list_moves(&s->moves, state);
    tw_pddl_numbers allowed = s->moves.allowed;
    choices *list = tw_arena_take(s->arena, 1, sizeof *list + allowed.count * sizeof(uint32_t));
    for (uint32_t i = 0; i < allowed.count; i++)
        if (tw_is_in_relaxed_plan(s->relaxation, allowed.items[i]))
            list->actions[list->count++] = allowed.items[i];
    list->preferred_count = list->count;
    for (uint32_t i = 0; i < allowed.count; i++)
        if (!tw_is_in_relaxed_plan(s->relaxation, allowed.items[i]))
            list->actions[list->count++] = allowed.items[i];
    return list;
}

static void reward_progress(search *s, const uint32_t *estimates) {
    bool is_progress = false;
    for (int i = 0; i < ESTIMATES; i++)
        if (estimates[i] < s->least[i]) {
            s->least[i] = estimates[i];
            is_progress = true;
        }
    for (int i = 0; is_progress && i < BY_DISTANCE; i++)
        s->turns[i] -= TURNS_FOR_PROGRESS;
}

/* Orders by novelty, and then by the estimate. */
static uint32_t key_of(search *s, int estimate, uint32_t number, uint32_t parent) {
    const uint32_t most = (1 << 16) - 1;
    uint32_t value = s->choices.items[number]->estimates[estimate];
    bool is_like_parent = number && s->choices.items[parent]->estimates[estimate] == value;
    uint32_t novelty = tw_record_novelty(&s->novelty[estimate], value < most ? value : most,
                                         tw_plan_state(s->states, number),
                                         is_like_parent ? tw_plan_state(s->states, parent) : NULL);
    return novelty << 30 | value;
}

static void expand(search *s, uint32_t number, uint32_t parent) {
    tw_plan_word *state = tw_plan_state(s->states, number);
    s->moves.effort.work += tw_graph_of_relaxation(s->relaxation)->size;
    uint32_t distance = tw_estimate_distance(s->relaxation, state);
    if (distance == TW_DEAD_END)
        return;
    choices *list = s->choices.items[number] = list_choices(s, state);
    uint32_t open = tw_count_open_landmarks(&s->landmarks, state, state + s->moves.words + 1);
    list->estimates[DISTANCE] = distance;
    list->estimates[OPEN_LANDMARKS] = open;
    reward_progress(s, list->estimates);
    uint32_t by_distance = key_of(s, DISTANCE, number, parent);
    uint32_t by_landmarks = key_of(s, OPEN_LANDMARKS, number, parent);
    const uint32_t keys[QUEUES] = {by_distance, by_landmarks, by_distance, by_landmarks, open};
    for (int i = list->preferred_count ? 0 : BY_DISTANCE; i < QUEUES; i++)
        tw_plan_enqueue(s->arena, &s->queues[i], keys[i], number);
}

/* Drops the states that have nothing left for this queue. */
static bool has_choice(search *s, int which) {
    tw_plan_queue *queue = &s->queues[which];
    for (; queue->count; tw_plan_dequeue(queue)) {
        const choices *list = s->choices.items[tw_plan_peek(queue)];
        if (list->next < (which < BY_DISTANCE ? list->preferred_count : list->count))
            return true;
    }
    return false;
}

/* QUEUES if all are empty. */
static int choose_queue(search *s) {
    int best = QUEUES;
    for (int i = 0; i < QUEUES; i++)
        if ((best == QUEUES || s->turns[i] < s->turns[best]) && has_choice(s, i))
            best = i;
    return best;
}

/* Takes in `successor`, and is true if a plan ends there. */
static bool visit(search *s, uint32_t parent) {
    uint32_t number = 0;
    if (!tw_add_plan_state(s->states, s->successor, &number))
        return false;
    s->moves.effort.states++;
    (void)TW_PUSH(s->arena, s->choices, NULL);
    if (tw_term_holds(s->moves.task, s->successor, &s->moves.task->goal, 0)) {
        tw_follow_trail(s->arena, s->states, s->moves.words, number, &s->plan);
        if (tw_is_plan(&s->moves, s->successor, s->plan))
            return true;
    }
    expand(s, number, parent);
    return false;
}

static bool try_next_choice(search *s, uint32_t parent) {
    choices *list = s->choices.items[parent];
    uint32_t action = list->actions[list->next++];
    const tw_plan_word *before = tw_plan_state(s->states, parent);
    if (!tw_make_move(&s->moves, before, action, s->successor, NULL))
        return false;
    uint32_t at = s->moves.words;
    s->successor[at] = tw_trail_word(parent, action);
    memcpy(s->successor + at + 1, before + at + 1, s->landmark_words * sizeof *before);
    return visit(s, parent);
}

static tw_search_answer without_plan(const search *s, tw_plan_result result, const char *reason) {
    return (tw_search_answer){.result = result, .reason = reason, .states = s->moves.effort.states};
}

static tw_search_answer run(search *s) {
    tw_plan_effort *effort = &s->moves.effort;
    for (bool is_found = visit(s, 0); !is_found;) {
        int queue = choose_queue(s);
        if (queue == QUEUES)
            return without_plan(s, TW_PLAN_IMPOSSIBLE,
                                tw_arena_format(s->arena,
                                                "no sequence of actions reaches the goal (states "
                                                "searched: %" PRIu64 ")",
                                                effort->states));
        if (tw_has_most_states(effort, effort->states))
            return without_plan(
                s, TW_PLAN_GAVE_UP,
                tw_arena_format(s->arena, "the search reached its limit of %" PRIu64 " states",
                                effort->budget->most_states));
        if (!tw_spend_effort(effort, 20))
            return without_plan(s, TW_PLAN_GAVE_UP, TW_PLAN_WAS_STOPPED);
        uint64_t known = effort->states;
        is_found = try_next_choice(s, tw_plan_peek(&s->queues[queue]));
        s->turns[queue] += effort->states > known;
    }
    return (tw_search_answer){
        .result = TW_PLAN_FOUND, .actions = s->plan, .states = effort->states};
}

tw_search_answer tw_search_task(tw_arena *arena, const tw_ground_task *task,
                                const tw_search_hook *hook, const tw_budget *budget) {
    search s = {.arena = arena,
                .moves = tw_prepare_moves(arena, task, hook, budget),
                .relaxation = tw_relax_task(arena, task, budget),
                .novelty = {{.arena = arena, .task = task}, {.arena = arena, .task = task}},
                .least = {UINT32_MAX, UINT32_MAX}};
    if (!s.relaxation)
        return without_plan(&s, TW_PLAN_GAVE_UP, TW_PLAN_WAS_STOPPED);
    if (tw_estimate_distance(s.relaxation, s.moves.initial) == TW_DEAD_END)
        return without_plan(&s, TW_PLAN_IMPOSSIBLE,
                            tw_explain_unreachable(arena, task, tw_unreachable_goal(s.relaxation)));
    s.landmarks = tw_find_landmarks(arena, s.relaxation, s.moves.initial, &s.moves.effort);
    s.landmark_words = (s.landmarks.literals.count + 63) / 64;
    uint32_t words = s.moves.words + 1 + s.landmark_words;
    s.states = tw_new_plan_states(arena, s.moves.key_words, words);
    s.successor = TW_NEW_ARRAY(arena, tw_plan_word, words);
    memcpy(s.successor, s.moves.initial, s.moves.words * sizeof *s.successor);

    tw_search_answer answer = run(&s);
    if (answer.result == TW_PLAN_FOUND) {
        tw_drop_needless_steps(&s.moves, &answer.actions);
        /* A hook's actions are parts of steps, whose costs do not add up. */
        if (!hook)
            tw_cheapen_plan(&s.moves, s.relaxation, &answer.actions);
    }
    return answer;
}
