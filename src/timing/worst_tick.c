/* The longest tick: the longest way from between two ticks to the next such vertex. */
#include "core/block.h"
#include "timing/figures.h"
#include "timing/longest.h"

typedef struct tick_search {
    const tw_graph *graph;
    int64_t *costs; /* by label */
} tick_search;

static tw_crossing cross(const void *context, uint8_t phase, tw_edge edge) {
    const tick_search *search = context;
    int64_t cost = search->costs[edge.label];
    return (tw_crossing){cost, cost, tw_ends_tick(search->graph, edge) ? TW_NO_PHASE : phase};
}

static tw_tick_path path_from(tw_arena *arena, const tw_ways *ways, tw_vertex vertex) {
    const tw_graph *graph = ways->graph;
    tw_tick_path path = {0};
    for (bool goes_on = true; goes_on && vertex < graph->explored_count;) {
        tw_edge edge = graph->edges[tw_length_at(ways, vertex, 0)->edge];
        tw_facts facts = tw_facts_of_label(graph, edge.label);
        for (uint32_t i = 0; i < facts.count; i++)
            (void)TW_PUSH(arena, path.facts, facts.items[i]);
        goes_on = !tw_ends_tick(graph, edge);
        vertex = edge.to;
    }
    return path;
}

tw_worst_tick tw_find_worst_tick(tw_arena *arena, tw_arena *scratch, const tw_graph *graph,
                                 const tw_costs *costs) {
    tick_search search = {graph, TW_NEW_ARRAY(scratch, int64_t, graph->label_count)};
    for (uint32_t label = 0; label < graph->label_count; label++) {
        tw_facts facts = tw_facts_of_label(graph, label);
        for (uint32_t i = 0; i < facts.count; i++)
            search.costs[label] =
                tw_later(search.costs[label], tw_cost_of_fact(costs, facts.items[i]));
    }
    tw_ways ways = {graph, 1, cross, .context = &search};
    tw_start_ways(&ways, scratch);
    tw_vertex start = 0;
    int64_t worst = 0;
    for (tw_vertex vertex = 0; vertex < graph->explored_count; vertex++) {
        if (!(graph->flags[vertex] & TW_BETWEEN_TICKS))
            continue;
        /* There is no cycle within a tick. */
        (void)tw_measure_from(&ways, vertex, 0);
        if (tw_length_at(&ways, vertex, 0)->rest > worst) {
            worst = tw_length_at(&ways, vertex, 0)->rest;
            start = vertex;
        }
    }
    return (tw_worst_tick){worst, path_from(arena, &ways, start)};
}
