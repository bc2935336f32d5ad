/* Everything that a tree can do, as the explorer found it on the engine.
 *
 * A vertex is a state between two ticks or, within a tick, just before a node that makes a choice.
 * An edge is what the engine does from one vertex to the next, for one outcome of that choice. So a
 * tick is a path between two vertices of the first kind, and its facts are those of its edges.
 * Every cycle passes between ticks, and every vertex that was explored has an edge. Never list a
 * tick's paths: 50 conditions have 2^50 of them. */
#ifndef TW_VERIFY_GRAPH_H
#define TW_VERIFY_GRAPH_H

#include <tickwood/program.h>

#include "logic/facts.h"

/* Vertex 0 is before the first tick. */
typedef uint32_t tw_vertex;

enum tw_vertex_flags {
    TW_BETWEEN_TICKS = 1 << 0,
    /* The tree is ticked no more, after an error or, if it runs once, its end. Ticks go on for
     * ever, with no facts but those of probes. */
    TW_OVER = 1 << 1
};

typedef struct tw_edge {
    tw_vertex to;
    uint32_t label; /* edges with the same facts share one */
} tw_edge;

typedef struct tw_graph {
    const tw_program *program;
    int64_t period;
    uint32_t vertex_count;
    /* Vertices from here on have not been explored, and show no edges. */
    uint32_t explored_count;
    const uint8_t *flags;        /* by vertex */
    const uint32_t *first_edges; /* by explored vertex, and one more */
    const tw_edge *edges;
    uint32_t label_count;
    const uint32_t *first_facts; /* by label, and one more */
    const tw_fact *facts;
} tw_graph;

static inline bool tw_is_complete(const tw_graph *graph) {
    return graph->explored_count == graph->vertex_count;
}

static inline uint32_t tw_first_edge(const tw_graph *graph, tw_vertex vertex) {
    return graph->first_edges[vertex < graph->explored_count ? vertex : graph->explored_count];
}

static inline uint32_t tw_edges_end(const tw_graph *graph, tw_vertex vertex) {
    return tw_first_edge(graph, vertex + 1);
}

static inline bool tw_ends_tick(const tw_graph *graph, tw_edge edge) {
    return graph->flags[edge.to] & TW_BETWEEN_TICKS;
}

/* In the order in which they happened, and as often. */
static inline tw_facts tw_facts_of_label(const tw_graph *graph, uint32_t label) {
    uint32_t first = graph->first_facts[label];
    return (tw_facts){graph->facts + first, graph->first_facts[label + 1] - first};
}

/* Whole ticks from vertex 0. The edges from `loop` on lead back to where they start, between two
 * ticks; where `loop` is `count`, the run shows its point however it goes on. */
typedef struct tw_lasso {
    const uint32_t *edges;
    uint32_t count;
    uint32_t loop;
} tw_lasso;

#endif
