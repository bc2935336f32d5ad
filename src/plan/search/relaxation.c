/* Nodes are reached cheapest first, where a node costs the sum of its inputs; the relaxed plan is
 * then read backwards from the goal. */
#include "plan/search/graph.h"
#include "plan/search/intervals.h"
#include "plan/search/queue.h"

#include <math.h>
#include <string.h>

#define UNREACHED UINT32_MAX
#define NO_NODE UINT32_MAX
enum { MOST_COST = (1 << 30) - 1, PATIENT_WIDENINGS = 8 };

typedef struct progress {
    uint32_t cost;    /* for an `all`, of its weight and the inputs so far */
    uint32_t waiting; /* for an `all`, how many inputs are missing; else 0 */
} progress;

/* What the relaxed plan takes from a fluent. */
typedef struct demand {
    double amount;
    double steps;
} demand;

struct tw_relaxation {
    tw_arena *arena;
    const tw_ground_task *task;
    tw_relaxed_graph graph;
    progress *fresh; /* these are by node */
    progress *nodes;
    uint32_t *supporters;
    uint32_t *repeats; /* of a comparison's supporter */
    bool *is_in_plan;
    bool *is_applied;
    tw_plan_queue queue;
    tw_pddl_numbers plan;
    uint32_t *uses; /* by action, in the plan */

    const tw_plan_word *state;
    tw_plan_word *scratch;
    tw_plan_interval *intervals; /* these are by fluent */
    uint32_t *widenings;
    demand *demands;
    tw_pddl_numbers widened; /* whose readers have yet to hear of it */
};

tw_relaxation *tw_relax_task(tw_arena *arena, const tw_ground_task *task, const tw_budget *budget) {
    tw_relaxation *r = TW_NEW(arena, tw_relaxation);
    if (!tw_build_relaxed_graph(arena, task, &(tw_plan_effort){.budget = budget}, &r->graph))
        return NULL;
    uint32_t count = r->graph.nodes.count;
    r->arena = arena;
    r->task = task;
    r->fresh = TW_NEW_ARRAY(arena, progress, count);
    r->nodes = TW_NEW_ARRAY(arena, progress, count);
    r->supporters = TW_NEW_ARRAY(arena, uint32_t, count);
    r->repeats = TW_NEW_ARRAY(arena, uint32_t, count);
    r->is_in_plan = TW_NEW_ARRAY(arena, bool, count);
    r->is_applied = TW_NEW_ARRAY(arena, bool, count);
    r->uses = TW_NEW_ARRAY(arena, uint32_t, task->actions.count);
    r->scratch = TW_NEW_ARRAY(arena, tw_plan_word, task->state_words);
    r->intervals = TW_NEW_ARRAY(arena, tw_plan_interval, task->fluents.count);
    r->widenings = TW_NEW_ARRAY(arena, uint32_t, task->fluents.count);
    r->demands = TW_NEW_ARRAY(arena, demand, task->fluents.count);
    const uint32_t *starts = r->graph.inputs.starts;
    for (uint32_t i = 0; i < count; i++)
        r->fresh[i] = r->graph.nodes.items[i].kind == TW_RELAXED_ALL
                          ? (progress){.waiting = starts[i + 1] - starts[i]}
                          : (progress){.cost = UNREACHED};
    for (uint32_t i = 0; i < task->actions.count; i++)
        tw_weigh_relaxed_action(r, i, 1);
    return r;
}

void tw_weigh_relaxed_action(tw_relaxation *relaxation, uint32_t action, uint32_t weight) {
    relaxation->fresh[relaxation->graph.literal_count + action].cost = weight;
}

static uint32_t weight_of(const tw_relaxation *r, uint32_t action) {
    return r->fresh[r->graph.literal_count + action].cost;
}

static uint32_t capped(uint64_t cost) {
    return cost < MOST_COST ? (uint32_t)cost : MOST_COST;
}

static void offer(tw_relaxation *r, uint32_t node, uint32_t cost, uint32_t supporter) {
    r->nodes[node].cost = cost;
    r->supporters[node] = supporter;
    tw_plan_enqueue(r->arena, &r->queue, cost, node);
}

/* An `all` has its final cost with its last input, and so need not go through the queue. */
static void pass_on(tw_relaxation *r, uint32_t node) {
    progress *nodes = r->nodes;
    uint32_t cost = nodes[node].cost;
    TW_EACH_LISTED(output, r->graph.outputs, node) {
        progress *next = &nodes[*output];
        if (next->waiting) {
            next->cost = capped((uint64_t)next->cost + cost);
            if (!--next->waiting)
                pass_on(r, *output);
        } else if (cost < next->cost) {
            offer(r, *output, cost, node);
        }
    }
}

static void widen(tw_relaxation *r, const tw_ground_effect *effect) {
    if (tw_widen_interval(r->intervals, effect, r->widenings[effect->index] > PATIENT_WIDENINGS)) {
        r->widenings[effect->index]++;
        (void)TW_PUSH(r->arena, r->widened, effect->index);
    }
}

static void compare_again(tw_relaxation *r, uint32_t node, uint32_t change) {
    const tw_ground_term *term = r->graph.nodes.items[node].term;
    if (r->nodes[node].cost != UNREACHED || !tw_comparison_may_hold(r->intervals, term))
        return;
    const tw_relaxed_node *cause = &r->graph.nodes.items[change];
    r->repeats[node] = tw_guess_repeats(r->task, r->state, cause->effect, term, r->scratch);
    uint64_t extra = (uint64_t)(r->repeats[node] - 1) * weight_of(r, cause->action);
    offer(r, node, capped(r->nodes[change].cost + extra), change);
}

/* Changes that were applied before may now do more, so this goes on until nothing widens. */
static void apply_change(tw_relaxation *r, uint32_t change) {
    r->is_applied[change] = true;
    widen(r, r->graph.nodes.items[change].effect);
    while (r->widened.count) {
        uint32_t fluent = r->widened.items[--r->widened.count];
        TW_EACH_LISTED(reader, r->graph.readers, fluent) {
            const tw_relaxed_node *node = &r->graph.nodes.items[*reader];
            if (node->kind == TW_RELAXED_COMPARISON)
                compare_again(r, *reader, change);
            else if (r->is_applied[*reader])
                widen(r, node->effect);
        }
    }
}

static bool is_satisfied(const tw_relaxation *r, uint32_t source) {
    if (source < r->graph.literal_count)
        return tw_literal_holds(r->state, source);
    const tw_relaxed_node *node = &r->graph.nodes.items[source];
    return node->kind == TW_RELAXED_ALL || tw_comparison_may_hold(r->intervals, node->term);
}

static void start_from(tw_relaxation *r, const tw_plan_word *state) {
    r->state = state;
    r->queue.count = 0;
    memcpy(r->nodes, r->fresh, r->graph.nodes.count * sizeof *r->nodes);
    memset(r->is_applied, 0, r->graph.nodes.count);
    memcpy(r->scratch, state, r->task->state_words * sizeof *state);
    for (uint32_t i = 0; i < r->task->fluents.count; i++) {
        double value = tw_fluent_in(r->task, state, i);
        r->intervals[i] = (tw_plan_interval){value, value};
        r->widenings[i] = 0;
    }
    /* All are marked before any is passed on, so that none is offered as well. */
    tw_pddl_numbers *satisfied = &r->widened;
    for (uint32_t i = 0; i < r->graph.sources.count; i++) {
        uint32_t source = r->graph.sources.items[i];
        if (!is_satisfied(r, source))
            continue;
        if (r->nodes[source].cost == UNREACHED)
            r->nodes[source].cost = 0;
        (void)TW_PUSH(r->arena, *satisfied, source);
    }
    for (uint32_t i = 0; i < satisfied->count; i++)
        pass_on(r, satisfied->items[i]);
    satisfied->count = 0;
}

bool tw_is_node_reached(const tw_relaxation *relaxation, uint32_t node) {
    return !relaxation->nodes[node].waiting && relaxation->nodes[node].cost != UNREACHED;
}

bool tw_reach_goal_without(tw_relaxation *relaxation, const tw_plan_word *state, uint32_t literal) {
    tw_relaxation *r = relaxation;
    start_from(r, state);
    while (r->queue.count && r->nodes[r->graph.goal].waiting) {
        uint64_t cost = r->queue.items[0] >> 32;
        uint32_t node = tw_plan_dequeue(&r->queue);
        if (cost != r->nodes[node].cost || node == literal)
            continue;
        if (node >= r->graph.literal_count && r->graph.nodes.items[node].kind == TW_RELAXED_CHANGE)
            apply_change(r, node);
        else
            pass_on(r, node);
    }
    return !r->nodes[r->graph.goal].waiting;
}

static void include(tw_relaxation *r, uint32_t node) {
    if (r->is_in_plan[node] || !r->nodes[node].cost)
        return;
    r->is_in_plan[node] = true;
    (void)TW_PUSH(r->arena, r->plan, node);
}

/* What the plan gains in weight if it has the action that often. */
static uint64_t use(tw_relaxation *r, uint32_t action, uint32_t times) {
    if (times <= r->uses[action])
        return 0;
    uint64_t more = times - r->uses[action];
    r->uses[action] = times;
    return more * weight_of(r, action);
}

static bool is_action(const tw_relaxation *r, uint32_t node) {
    return node - r->graph.literal_count < r->task->actions.count;
}

static void forget_plan(tw_relaxation *r) {
    while (r->plan.count) {
        uint32_t node = r->plan.items[--r->plan.count];
        r->is_in_plan[node] = false;
        if (is_action(r, node))
            r->uses[node - r->graph.literal_count] = 0;
    }
}

static void add_demands(tw_relaxation *r, uint32_t action) {
    TW_EACH_LISTED(output, r->graph.outputs, r->graph.literal_count + action) {
        const tw_relaxed_node *node = &r->graph.nodes.items[*output];
        if (node->kind != TW_RELAXED_CHANGE || node->effect->change != TW_PDDL_DECREASE)
            continue;
        demand *total = &r->demands[node->effect->index];
        total->amount +=
            r->uses[action] * tw_term_value(r->task, r->state, &node->effect->amount, 1);
        total->steps += r->uses[action];
    }
}

/* A relaxed plan uses nothing up. So that a low battery still looks worse than a full one, this is
 * how many of its steps would take a fluent below 0. */
static uint32_t count_unpaid_steps(tw_relaxation *r) {
    if (!r->task->fluents.count)
        return 0;
    memset(r->demands, 0, r->task->fluents.count * sizeof *r->demands);
    for (uint32_t i = 0; i < r->plan.count; i++)
        if (is_action(r, r->plan.items[i]))
            add_demands(r, r->plan.items[i] - r->graph.literal_count);
    double unpaid = 0;
    for (uint32_t i = 0; i < r->task->fluents.count; i++) {
        double stock = tw_fluent_in(r->task, r->state, i);
        if (stock >= 0 && stock < r->demands[i].amount)
            unpaid += ceil(r->demands[i].steps * (1 - stock / r->demands[i].amount));
    }
    return (uint32_t)fmin(unpaid, MOST_COST);
}

uint32_t tw_estimate_distance(tw_relaxation *relaxation, const tw_plan_word *state) {
    tw_relaxation *r = relaxation;
    forget_plan(r);
    if (!tw_reach_goal_without(r, state, NO_NODE))
        return TW_DEAD_END;
    uint64_t weight = 0;
    include(r, r->graph.goal);
    for (uint32_t i = 0; i < r->plan.count; i++) {
        uint32_t node = r->plan.items[i];
        tw_relaxed_kind kind = r->graph.nodes.items[node].kind;
        if (is_action(r, node))
            weight += use(r, node - r->graph.literal_count, 1);
        if (kind == TW_RELAXED_COMPARISON)
            weight += use(r, r->graph.nodes.items[r->supporters[node]].action, r->repeats[node]);
        if (kind != TW_RELAXED_ALL)
            include(r, r->supporters[node]);
        else
            TW_EACH_LISTED(input, r->graph.inputs, node) {
                include(r, *input);
            }
    }
    return capped(weight + count_unpaid_steps(r));
}

bool tw_is_in_relaxed_plan(const tw_relaxation *relaxation, uint32_t action) {
    return relaxation->uses[action] > 0;
}

const tw_ground_term *tw_unreachable_goal(const tw_relaxation *relaxation) {
    uint32_t count = 0;
    const tw_ground_term *goal = tw_conjuncts(&relaxation->task->goal, &count);
    TW_EACH_LISTED(input, relaxation->graph.inputs, relaxation->graph.goal) {
        if (!tw_is_node_reached(relaxation, *input))
            break;
        goal++;
    }
    return goal;
}

const tw_relaxed_graph *tw_graph_of_relaxation(const tw_relaxation *relaxation) {
    return &relaxation->graph;
}

tw_pddl_numbers tw_relaxed_plan_nodes(const tw_relaxation *relaxation) {
    return relaxation->plan;
}
