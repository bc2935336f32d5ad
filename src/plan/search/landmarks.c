#include "plan/search/landmarks.h"

/* Each candidate takes a pass over the graph, so a huge task gets only its goals and a few more. */
enum { MOST_WORK = 400000000 };

typedef struct finder {
    tw_arena *arena;
    tw_relaxation *relaxation;
    const tw_relaxed_graph *graph;
    tw_landmarks found;
    tw_plan_links orders;
    uint32_t *numbers; /* by literal: its landmark's plus 1, or 0 */
    uint32_t *votes;   /* by literal: how many achievers in a row have needed it */
    tw_pddl_numbers voted;
} finder;

static uint32_t landmark_for(finder *f, uint32_t literal) {
    if (!f->numbers[literal]) {
        (void)TW_PUSH(f->arena, f->found.literals, literal);
        f->numbers[literal] = f->found.literals.count;
    }
    return f->numbers[literal] - 1;
}

static void vote(finder *f, uint32_t node, uint32_t earlier_achievers) {
    if (node < f->graph->literal_count && f->votes[node] == earlier_achievers) {
        if (!f->votes[node]++)
            (void)TW_PUSH(f->arena, f->voted, node);
    } else if (f->graph->nodes.items[node].kind == TW_RELAXED_ALL) {
        TW_EACH_LISTED(input, f->graph->inputs, node) {
            vote(f, *input, earlier_achievers);
        }
    }
}

/* The achievers that were reached without the literal are those that can come first. What all of
 * them need is a landmark too. */
static void add_with_needs(finder *f, uint32_t literal) {
    uint32_t landmark = landmark_for(f, literal);
    uint32_t achievers = 0;
    TW_EACH_LISTED(achiever, f->graph->inputs, literal) {
        if (tw_is_node_reached(f->relaxation, *achiever))
            vote(f, *achiever, achievers++);
    }
    while (f->voted.count) {
        uint32_t need = f->voted.items[--f->voted.count];
        if (f->votes[need] == achievers)
            (void)TW_PUSH(f->arena, f->orders, (tw_plan_link){landmark_for(f, need), landmark});
        f->votes[need] = 0;
    }
}

tw_landmarks tw_find_landmarks(tw_arena *arena, tw_relaxation *relaxation,
                               const tw_plan_word *initial, tw_plan_effort *effort) {
    const tw_relaxed_graph *graph = tw_graph_of_relaxation(relaxation);
    finder f = {.arena = arena,
                .relaxation = relaxation,
                .graph = graph,
                .found.is_goal = TW_NEW_ARRAY(arena, bool, graph->literal_count),
                .numbers = TW_NEW_ARRAY(arena, uint32_t, graph->literal_count),
                .votes = TW_NEW_ARRAY(arena, uint32_t, graph->literal_count)};
    TW_EACH_LISTED(goal, graph->inputs, graph->goal) {
        if (*goal < graph->literal_count) {
            landmark_for(&f, *goal);
            f.found.is_goal[*goal] = true;
        }
    }
    /* What every relaxed plan needs is in this one too. */
    tw_pddl_numbers candidates = tw_relaxed_plan_nodes(relaxation);
    uint64_t last_work = effort->work + MOST_WORK;
    for (uint32_t i = 0; i < candidates.count && effort->work < last_work; i++) {
        uint32_t node = candidates.items[i];
        if (node < graph->literal_count && tw_spend_effort(effort, graph->size) &&
            !tw_reach_goal_without(relaxation, initial, node))
            add_with_needs(&f, node);
    }
    f.found.enables = tw_list_links(arena, f.orders, f.found.literals.count, false);
    return f.found;
}

static bool is_needed(const tw_landmarks *landmarks, const tw_plan_word *passed,
                      uint32_t landmark) {
    if (!tw_has_fact(passed, landmark) || landmarks->is_goal[landmarks->literals.items[landmark]])
        return true;
    TW_EACH_LISTED(later, landmarks->enables, landmark) {
        if (!tw_has_fact(passed, *later))
            return true;
    }
    return false;
}

uint32_t tw_count_open_landmarks(const tw_landmarks *landmarks, const tw_plan_word *state,
                                 tw_plan_word *passed) {
    const tw_pddl_numbers *literals = &landmarks->literals;
    for (uint32_t i = 0; i < literals->count; i++)
        if (tw_literal_holds(state, literals->items[i]))
            tw_set_fact(passed, i, true);
    uint32_t open = 0;
    for (uint32_t i = 0; i < literals->count; i++)
        open += !tw_literal_holds(state, literals->items[i]) && is_needed(landmarks, passed, i);
    return open;
}
