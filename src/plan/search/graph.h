/* The relaxed task as a graph: what must be reached before what. For the relaxation and landmarks.
 */
#ifndef TW_PLAN_SEARCH_GRAPH_H
#define TW_PLAN_SEARCH_GRAPH_H

#include "plan/search/effort.h"
#include "plan/search/links.h"
#include "plan/search/relaxation.h"

typedef enum tw_relaxed_kind {
    TW_RELAXED_ANY,        /* reached with one of its inputs: a literal or an `or` */
    TW_RELAXED_ALL,        /* with all of them: an action, a conditional effect or an `and` */
    TW_RELAXED_CHANGE,     /* a numeric effect, reached with its one input */
    TW_RELAXED_COMPARISON, /* reached when the intervals allow it */
} tw_relaxed_kind;

typedef struct tw_relaxed_node {
    tw_relaxed_kind kind;
    uint32_t action; /* of a change */
    union {
        const tw_ground_effect *effect;
        const tw_ground_term *term;
    };
} tw_relaxed_node;

/* The nodes are the literals (see below), then the actions, and then the rest. Only those that the
 * goal may depend on are in `outputs`, `readers` and `sources`. */
typedef struct tw_relaxed_graph {
    TW_VECTOR(tw_relaxed_node) nodes;
    uint32_t literal_count;
    uint32_t goal; /* whose inputs are the goal's parts, in order */
    tw_plan_lists inputs;
    tw_plan_lists outputs;
    tw_plan_lists readers;   /* by fluent: comparisons, and changes whose result depends on it */
    tw_pddl_numbers sources; /* the nodes that a state may satisfy by itself */
    uint32_t size;           /* the work of one pass */
} tw_relaxed_graph;

static inline uint32_t tw_plan_literal(uint32_t fact, bool holds) {
    return 2 * fact + holds;
}

static inline bool tw_literal_holds(const tw_plan_word *state, uint32_t literal) {
    return tw_has_fact(state, literal / 2) == literal % 2;
}

/* The parts of an `and`, or else the term itself. */
static inline const tw_ground_term *tw_conjuncts(const tw_ground_term *term, uint32_t *count) {
    *count = term->kind == TW_PDDL_AND ? term->count : 1;
    return term->kind == TW_PDDL_AND ? term->parts : term;
}

/* False if the budget runs out. */
bool tw_build_relaxed_graph(tw_arena *arena, const tw_ground_task *task, tw_plan_effort *effort,
                            tw_relaxed_graph *graph);

const tw_relaxed_graph *tw_graph_of_relaxation(const tw_relaxation *relaxation);
/* The nodes of the last estimate's relaxed plan. */
tw_pddl_numbers tw_relaxed_plan_nodes(const tw_relaxation *relaxation);
/* Whether the goal can be reached without the literal. If not, all else that can be is reached. */
bool tw_reach_goal_without(tw_relaxation *relaxation, const tw_plan_word *state, uint32_t literal);
bool tw_is_node_reached(const tw_relaxation *relaxation, uint32_t node);

#endif
