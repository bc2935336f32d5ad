#include "testing/tour.h"

/* A test must stay short enough to be read. */
enum { MOST_GOALS = 8, TICKS_AFTER_THE_FIRST_GOAL = 20 };

typedef struct visit {
    uint32_t search; /* the last that came here */
    tw_vertex from;
    uint32_t edge;
    uint32_t ticks; /* since the tour began */
} visit;

struct tw_tour_guide {
    tw_arena *arena;
    const tw_graph *graph;
    bool *wanted;
    bool *has_error; /* by label */
    bool *can_end;   /* by vertex: its tick can end without an error, within the known graph */
    visit *visits;
    tw_vertex *queue;
    uint32_t search;
    TW_VECTOR(uint32_t) tour;
    tw_vertex at;
    uint32_t ticks;
};

static bool is_safe(const tw_tour_guide *guide, tw_edge edge) {
    return !guide->has_error[edge.label] && guide->can_end[edge.to];
}

/* Most edges lead to a later vertex, so few sweeps from the end settle it. */
static void find_safe_vertices(tw_tour_guide *guide) {
    const tw_graph *graph = guide->graph;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (tw_vertex vertex = graph->vertex_count; vertex--;) {
            bool can_end = guide->can_end[vertex] || graph->flags[vertex] & TW_BETWEEN_TICKS;
            for (uint32_t edge = tw_first_edge(graph, vertex);
                 !can_end && edge < tw_edges_end(graph, vertex); edge++)
                can_end = is_safe(guide, graph->edges[edge]);
            has_changed |= can_end != guide->can_end[vertex];
            guide->can_end[vertex] = can_end;
        }
    }
}

tw_tour_guide *tw_open_guide(tw_arena *arena, const tw_graph *graph, bool *wanted) {
    tw_tour_guide *guide = TW_NEW(arena, tw_tour_guide);
    *guide = (tw_tour_guide){.arena = arena,
                             .graph = graph,
                             .has_error = TW_NEW_ARRAY(arena, bool, graph->label_count),
                             .can_end = TW_NEW_ARRAY(arena, bool, graph->vertex_count),
                             .visits = TW_NEW_ARRAY(arena, visit, graph->vertex_count),
                             .queue = TW_NEW_ARRAY(arena, tw_vertex, graph->vertex_count)};
    guide->wanted = wanted;
    for (uint32_t label = 0; label < graph->label_count; label++) {
        tw_facts facts = tw_facts_of_label(graph, label);
        for (uint32_t i = 0; i < facts.count; i++)
            guide->has_error[label] |= tw_kind_of_fact(facts.items[i]) == TW_FACT_ERROR;
    }
    find_safe_vertices(guide);
    return guide;
}

typedef bool edge_test(const tw_tour_guide *guide, tw_edge edge);

static bool has_wanted_fact(const tw_tour_guide *guide, tw_edge edge) {
    tw_facts facts = tw_facts_of_label(guide->graph, edge.label);
    for (uint32_t i = 0; i < facts.count; i++)
        if (guide->wanted[facts.items[i]])
            return true;
    return false;
}

static bool ends_tick(const tw_tour_guide *guide, tw_edge edge) {
    return tw_ends_tick(guide->graph, edge);
}

static void take_edge(tw_tour_guide *guide, uint32_t index) {
    tw_edge edge = guide->graph->edges[index];
    tw_facts facts = tw_facts_of_label(guide->graph, edge.label);
    for (uint32_t i = 0; i < facts.count; i++)
        guide->wanted[facts.items[i]] = false;
    guide->at = edge.to;
    guide->ticks += ends_tick(guide, edge);
}

/* Extends the tour along the way that the search came to `last`, and then by its edge. */
static void follow(tw_tour_guide *guide, tw_vertex last, uint32_t edge) {
    uint32_t first = guide->tour.count;
    (void)TW_PUSH(guide->arena, guide->tour, edge);
    for (tw_vertex vertex = last; vertex != guide->at; vertex = guide->visits[vertex].from)
        (void)TW_PUSH(guide->arena, guide->tour, guide->visits[vertex].edge);
    uint32_t *edges = guide->tour.items;
    for (uint32_t low = first, high = guide->tour.count - 1; low < high; low++, high--) {
        uint32_t held = edges[low];
        edges[low] = edges[high];
        edges[high] = held;
    }
    for (uint32_t i = first; i < guide->tour.count; i++)
        take_edge(guide, edges[i]);
}

/* Breadth first. False if no such edge starts within that many ticks of the tour's start. */
static bool go_to(tw_tour_guide *guide, edge_test *is_goal, uint32_t most_ticks) {
    const tw_graph *graph = guide->graph;
    uint32_t end = 0;
    guide->visits[guide->at] = (visit){.search = ++guide->search, .ticks = guide->ticks};
    guide->queue[end++] = guide->at;
    for (uint32_t next = 0; next < end; next++) {
        tw_vertex from = guide->queue[next];
        uint32_t ticks = guide->visits[from].ticks;
        for (uint32_t index = tw_first_edge(graph, from);
             ticks < most_ticks && index < tw_edges_end(graph, from); index++) {
            tw_edge edge = graph->edges[index];
            if (!is_safe(guide, edge))
                continue;
            if (is_goal(guide, edge)) {
                follow(guide, from, index);
                return true;
            }
            if (guide->visits[edge.to].search == guide->search)
                continue;
            guide->visits[edge.to] =
                (visit){guide->search, from, index, ticks + ends_tick(guide, edge)};
            guide->queue[end++] = edge.to;
        }
    }
    return false;
}

tw_lasso tw_next_tour(tw_tour_guide *guide) {
    guide->tour.count = guide->at = guide->ticks = 0;
    if (go_to(guide, has_wanted_fact, UINT32_MAX)) {
        uint32_t most_ticks = guide->ticks + TICKS_AFTER_THE_FIRST_GOAL;
        for (int goals = 1; goals < MOST_GOALS && go_to(guide, has_wanted_fact, most_ticks);)
            goals++;
        if (!(guide->graph->flags[guide->at] & TW_BETWEEN_TICKS))
            go_to(guide, ends_tick, UINT32_MAX);
    }
    return (tw_lasso){guide->tour.items, guide->tour.count, guide->tour.count};
}
