/* Weighted A* with the costs of actions, for plans cheaper than the best so far. It starts greedy
 * and ends as plain A*, or when a fixed amount of work is done. */
#include "plan/search/polish.h"

#include <math.h>
#include <string.h>

#include "plan/search/queue.h"
#include "plan/search/trail.h"

enum { MOST_WORK = 10000000, UNITS_OF_A_USUAL_STEP = 100, MOST_WEIGHT = 1 << 20 };
/* A state's words after the moves' own. */
enum { TRAIL, SPENT, DISTANCE, IS_OPEN, NOTES };

typedef struct cheapener {
    tw_plan_moves *moves;
    tw_relaxation *relaxation;
    uint64_t last_work;
    double scale;   /* units for each one of the metric */
    uint64_t bound; /* the best plan's cost in units */
    uint32_t greed;
    tw_plan_states *states;
    tw_plan_queue queue;
    tw_plan_word *successor;
} cheapener;

/* A step costs at least a unit, so that of two plans with one metric the shorter is better. */
static uint32_t units_of(const cheapener *c, double cost) {
    return 1 + (uint32_t)fmin(fmax(round(cost * c->scale), 0), MOST_WEIGHT);
}

/* What the plan adds to the metric. */
static double replay(const cheapener *c, tw_pddl_numbers plan, uint64_t *units) {
    tw_plan_moves *moves = c->moves;
    tw_plan_word *state = tw_arena_copy(moves->arena, moves->initial, moves->words, sizeof *state);
    double total = 0;
    *units = 0;
    for (uint32_t i = 0; i < plan.count; i++) {
        double cost = 0;
        tw_make_move(moves, state, plan.items[i], c->successor, &cost);
        memcpy(state, c->successor, moves->words * sizeof *state);
        total += cost;
        *units += units_of(c, cost);
    }
    return total;
}

static bool may_go_on(const cheapener *c, uint64_t work) {
    return tw_spend_effort(&c->moves->effort, work) && c->moves->effort.work < c->last_work;
}

/* By what each would cost in the initial state. */
static void weigh_actions(const cheapener *c) {
    for (uint32_t i = 0; i < c->moves->task->actions.count && may_go_on(c, 0); i++) {
        double cost = 0;
        tw_make_move(c->moves, c->moves->initial, i, c->successor, &cost);
        tw_weigh_relaxed_action(c->relaxation, i, units_of(c, cost));
    }
}

static void reach_successor(cheapener *c, tw_plan_word trail, uint64_t spent) {
    uint32_t number = 0;
    bool is_new = tw_add_plan_state(c->states, c->successor, &number);
    tw_plan_word *notes = tw_plan_state(c->states, number) + c->moves->words;
    if (is_new) {
        notes[DISTANCE] = tw_estimate_distance(c->relaxation, c->successor);
        c->moves->effort.work += 100 + tw_graph_of_relaxation(c->relaxation)->size;
    } else if (notes[SPENT] <= spent) {
        return;
    }
    notes[TRAIL] = trail;
    notes[SPENT] = spent;
    notes[IS_OPEN] = true;
    uint64_t key = spent + c->greed * notes[DISTANCE];
    /* The estimate is seldom too high, and a plan that is missed here is no loss. */
    if (notes[DISTANCE] != TW_DEAD_END && spent + notes[DISTANCE] < c->bound)
        tw_plan_enqueue(c->moves->arena, &c->queue, key < UINT32_MAX ? (uint32_t)key : UINT32_MAX,
                        number);
}

static bool find_cheaper(cheapener *c, tw_pddl_numbers *plan) {
    tw_plan_moves *moves = c->moves;
    c->states = tw_new_plan_states(moves->arena, moves->key_words, moves->words + NOTES);
    c->queue.count = 0;
    memcpy(c->successor, moves->initial, moves->words * sizeof *c->successor);
    reach_successor(c, 0, 0);
    while (c->queue.count && may_go_on(c, 20)) {
        uint32_t number = tw_plan_dequeue(&c->queue);
        tw_plan_word *state = tw_plan_state(c->states, number);
        tw_plan_word *notes = state + moves->words;
        if (!notes[IS_OPEN])
            continue;
        notes[IS_OPEN] = false;
        if (tw_term_holds(moves->task, state, &moves->task->goal, 0)) {
            tw_follow_trail(moves->arena, c->states, moves->words + TRAIL, number, plan);
            return true;
        }
        tw_list_moves(moves, state);
        for (uint32_t i = 0; i < moves->allowed.count && may_go_on(c, 0); i++) {
            uint32_t action = moves->allowed.items[i];
            double cost = 0;
            if (tw_make_move(moves, state, action, c->successor, &cost))
                reach_successor(c, tw_trail_word(number, action), notes[SPENT] + units_of(c, cost));
        }
    }
    return false;
}

void tw_cheapen_plan(tw_plan_moves *moves, tw_relaxation *relaxation, tw_pddl_numbers *plan) {
    cheapener c = {.moves = moves,
                   .relaxation = relaxation,
                   .last_work = moves->effort.work + MOST_WORK,
                   .successor = TW_NEW_ARRAY(moves->arena, tw_plan_word, moves->words + NOTES)};
    double cost = replay(&c, *plan, &c.bound);
    if (cost > 0) {
        c.scale = UNITS_OF_A_USUAL_STEP * (double)plan->count / cost;
        replay(&c, *plan, &c.bound);
        weigh_actions(&c);
    }
    for (c.greed = 4; c.greed && may_go_on(&c, 0); c.greed /= 2) {
        tw_pddl_numbers other = {0};
        if (!find_cheaper(&c, &other))
            return;
        tw_drop_needless_steps(moves, &other);
        uint64_t units = 0;
        double other_cost = replay(&c, other, &units);
        if (other_cost < cost || (other_cost == cost && other.count < plan->count)) {
            *plan = other;
            cost = other_cost;
            c.bound = units;
        }
    }
}
