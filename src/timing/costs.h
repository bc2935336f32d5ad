/* What each node's calls cost. docs/timing.md describes the budgets file. Every arena here must
 * have an escape. */
#ifndef TW_TIMING_COSTS_H
#define TW_TIMING_COSTS_H

#include "logic/formula.h"
#include "verify/graph.h"

typedef enum tw_cost_kind {
    TW_COST_TICK,
    TW_COST_HALT,
    TW_COST_STOP,    /* of the machine, after the halt */
    TW_COST_LATENCY, /* from a change in the world until the node can see it */
    TW_COST_KINDS
} tw_cost_kind;

#define TW_NO_TIME INT64_C(-1)

/* In nanoseconds, or TW_NO_TIME. */
typedef struct tw_node_cost {
    int64_t of[TW_COST_KINDS];
} tw_node_cost;

typedef struct tw_costs {
    const tw_program *program;
    tw_node_cost *nodes;
    bool counts_controls; /* something gave a figure for the nodes that are no leaves */
    uint32_t measured_count;
} tw_costs;

/* `path` is the budgets file, or NULL. `measured` is NULL, or has each node's longest call or
 * TW_NO_TIME. Faults go to the findings, in whose arena the result is. */
tw_costs tw_read_costs(tw_findings *findings, const tw_program *program, const tw_node_names *names,
                       const char *path, const int64_t *measured);

/* These report what has no figure, and are then false. */
bool tw_require_cost(const tw_costs *costs, tw_findings *findings, tw_node_id node,
                     tw_cost_kind kind);
bool tw_require_costs_of_graph(const tw_costs *costs, tw_findings *findings, const tw_graph *graph);

/* Of a fact whose cost has been required. */
int64_t tw_cost_of_fact(const tw_costs *costs, tw_fact fact);

/* Where the node is, without the file's text. */
tw_place tw_place_of_node(tw_arena *arena, const tw_program *program, tw_node_id node);

#endif
