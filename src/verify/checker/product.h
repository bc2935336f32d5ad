/* A graph together with what a formula must remember. A point of it is a vertex with a residual
 * and a mode. Point 0 is before the first tick, and no link leads back to it. */
#ifndef TW_VERIFY_CHECKER_PRODUCT_H
#define TW_VERIFY_CHECKER_PRODUCT_H

#include "verify/checker/monitor.h"

typedef struct tw_product_point {
    uint32_t first_link;
    uint32_t links_end;
    bool ends_tick;
    bool is_open; /* its links are not known */
    bool is_past_saving;
} tw_product_point;

typedef struct tw_product_link {
    uint32_t to;
    uint32_t edge; /* of the graph */
    uint32_t marks;
} tw_product_link;

typedef struct tw_product {
    tw_workspace *work;
    const tw_graph *graph;
    TW_VECTOR(tw_product_point) points;
    TW_VECTOR(tw_product_link) links;
    tw_pair_table keys;     /* by point: its vertex and its context */
    tw_pair_table contexts; /* a mode and a residual */
    uint32_t all_marks;
    uint32_t marks_seen;
    bool has_point_past_saving;
    bool is_cut_short; /* by the budget's number of states */
    /* Where links come from, by the point that they lead to; made on demand. */
    uint32_t *first_sources;
    uint32_t *sources;
} tw_product;

/* With no monitor, the mode at a tick's end is that tick's last residual. With `stops_early`, the
 * product ends at a point that is past saving, and that no other such point precedes by a tick. */
tw_product tw_build_product(tw_propositions *all, tw_ltl_monitor *monitor, bool stops_early);

static inline tw_vertex tw_vertex_at(const tw_product *product, uint32_t point) {
    return tw_pair_at(&product->keys, point)->first;
}

static inline uint32_t tw_mode_at(const tw_product *product, uint32_t point) {
    return tw_pair_at(&product->contexts, tw_pair_at(&product->keys, point)->second)->first;
}

static inline tw_facts tw_facts_of_link(const tw_product *product, uint32_t link) {
    const tw_graph *graph = product->graph;
    return tw_facts_of_label(graph, graph->edges[product->links.items[link].edge].label);
}

/* An empty set of points. */
static inline bool *tw_new_point_set(const tw_product *product) {
    return TW_BORROW(product->work, bool, product->points.count);
}

/* The ruling where no violation was found. */
tw_ruling tw_rule_no_violation(const tw_product *product);

#endif
