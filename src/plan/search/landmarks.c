#include "plan/search/landmarks.h"

/* Each candidate takes a pass over the graph, so a huge task gets only its goals and a few more. */
enum { MOST_WORK = 400000000, MOST_ALTERNATIVES = 8 };

typedef struct finder {
    tw_arena *arena;
    const tw_ground_task *task;
    tw_relaxation *relaxation;
    const tw_relaxed_graph *graph;
    uint32_t count;
    tw_plan_links members; /* from a landmark to a literal */
    tw_plan_links orders;
    uint32_t *numbers; /* by literal: that of the landmark of it alone plus 1, or 0 */
    /* From each achiever of the landmark at hand, numbered from 0, to the literals that it needs.
     */
    tw_plan_links needs;
    uint32_t achiever_count;
} finder;

static uint32_t landmark_for(finder *f, uint32_t literal) {
    if (!f->numbers[literal]) {
        (void)TW_PUSH(f->arena, f->members, (tw_plan_link){f->count, literal});
        f->numbers[literal] = ++f->count;
    }
    return f->numbers[literal] - 1;
}

static void add_needs(finder *f, uint32_t node) {
    if (node < f->graph->literal_count) {
        (void)TW_PUSH(f->arena, f->needs, (tw_plan_link){f->achiever_count, node});
    } else if (f->graph->nodes.items[node].kind == TW_RELAXED_ALL) {
        TW_EACH_LISTED(input, f->graph->inputs, node) {
            add_needs(f, *input);
        }
    }
}

static bool is_needed_by_all(const finder *f, uint32_t literal) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < f->needs.count && f->needs.items[i].from <= count; i++)
        count += f->needs.items[i].from == count && f->needs.items[i].to == literal;
    return count == f->achiever_count;
}

static bool are_alike(const finder *f, uint32_t a, uint32_t b) {
    return a % 2 == b % 2 &&
           f->task->facts.items[a / 2].symbol == f->task->facts.items[b / 2].symbol;
}

/* Where each achiever needs a literal like this one, those together are a landmark: "one of the
 * robots holds the box". */
static void add_alternatives(finder *f, uint32_t example, uint32_t later) {
    uint32_t literals[MOST_ALTERNATIVES];
    uint32_t count = 0;
    uint32_t achievers = 0;
    for (uint32_t i = 0; i < f->needs.count; i++) {
        tw_plan_link need = f->needs.items[i];
        if (!are_alike(f, need.to, example))
            continue;
        achievers += need.from == achievers;
        uint32_t at = 0;
        while (at < count && literals[at] != need.to)
            at++;
        if (at == MOST_ALTERNATIVES || f->numbers[need.to] ||
            tw_literal_holds(f->task->initial, need.to))
            return;
        literals[at] = need.to;
        count += at == count;
    }
    if (achievers < f->achiever_count)
        return;
    for (uint32_t i = 0; i < count; i++)
        (void)TW_PUSH(f->arena, f->members, (tw_plan_link){f->count, literals[i]});
    (void)TW_PUSH(f->arena, f->orders, (tw_plan_link){f->count++, later});
}

/* The achievers that were reached without the literal are those that can come first. What all of
 * them need is a landmark too. */
static void add_with_needs(finder *f, uint32_t literal) {
    uint32_t landmark = landmark_for(f, literal);
    f->needs.count = f->achiever_count = 0;
    TW_EACH_LISTED(achiever, f->graph->inputs, literal) {
        if (tw_is_node_reached(f->relaxation, *achiever)) {
            add_needs(f, *achiever);
            f->achiever_count++;
        }
    }
    for (uint32_t i = 0; i < f->needs.count && f->needs.items[i].from == 0; i++) {
        uint32_t need = f->needs.items[i].to;
        if (f->achiever_count == 1 || is_needed_by_all(f, need))
            (void)TW_PUSH(f->arena, f->orders, (tw_plan_link){landmark_for(f, need), landmark});
        else
            add_alternatives(f, need, landmark);
    }
}

tw_landmarks tw_find_landmarks(tw_arena *arena, const tw_ground_task *task,
                               tw_relaxation *relaxation, tw_plan_effort *effort) {
    const tw_relaxed_graph *graph = tw_graph_of_relaxation(relaxation);
    finder f = {.arena = arena,
                .task = task,
                .relaxation = relaxation,
                .graph = graph,
                .numbers = TW_NEW_ARRAY(arena, uint32_t, graph->literal_count)};
    TW_EACH_LISTED(goal, graph->inputs, graph->goal) {
        if (*goal < graph->literal_count)
            landmark_for(&f, *goal);
    }
    uint32_t goal_count = f.count;
    /* What every relaxed plan needs is in this one too. */
    tw_pddl_numbers candidates = tw_relaxed_plan_nodes(relaxation);
    uint64_t last_work = effort->work + MOST_WORK;
    for (uint32_t i = 0; i < candidates.count && effort->work < last_work; i++) {
        uint32_t node = candidates.items[i];
        if (node < graph->literal_count && tw_spend_effort(effort, graph->size) &&
            !tw_reach_goal_without(relaxation, task->initial, node))
            add_with_needs(&f, node);
    }
    return (tw_landmarks){.count = f.count,
                          .goal_count = goal_count,
                          .literals = tw_list_links(arena, f.members, f.count, false),
                          .enables = tw_list_links(arena, f.orders, f.count, false)};
}

static bool holds(const tw_landmarks *landmarks, const tw_plan_word *state, uint32_t landmark) {
    TW_EACH_LISTED(literal, landmarks->literals, landmark) {
        if (tw_literal_holds(state, *literal))
            return true;
    }
    return false;
}

static bool is_needed_again(const tw_landmarks *landmarks, const tw_plan_word *passed,
                            uint32_t landmark) {
    TW_EACH_LISTED(later, landmarks->enables, landmark) {
        if (!tw_has_fact(passed, *later))
            return true;
    }
    return landmark < landmarks->goal_count;
}

uint32_t tw_count_open_landmarks(const tw_landmarks *landmarks, const tw_plan_word *state,
                                 tw_plan_word *passed) {
    for (uint32_t i = 0; i < landmarks->count; i++)
        if (!tw_has_fact(passed, i) && holds(landmarks, state, i))
            tw_set_fact(passed, i, true);
    uint32_t open = 0;
    for (uint32_t i = 0; i < landmarks->count; i++)
        open += !tw_has_fact(passed, i) ||
                (is_needed_again(landmarks, passed, i) && !holds(landmarks, state, i));
    return open;
}
