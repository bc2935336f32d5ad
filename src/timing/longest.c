#include "timing/longest.h"

#include "core/block.h"

enum mark { UNSEEN, OPEN, MEASURED };

/* A way can have millions of edges, so the search keeps its own stack. */
typedef struct tw_visit {
    tw_vertex vertex;
    uint32_t edge; /* the next to be looked at */
    uint8_t phase;
} visit;

void tw_start_ways(tw_ways *ways, tw_arena *arena) {
    size_t spots = (size_t)ways->graph->vertex_count * ways->phase_count;
    ways->arena = arena;
    ways->lengths = TW_NEW_ARRAY(arena, tw_length, spots);
    ways->marks = TW_NEW_ARRAY(arena, uint8_t, spots);
}

static uint8_t *mark_at(const tw_ways *ways, tw_vertex vertex, uint8_t phase) {
    return &ways->marks[(size_t)vertex * ways->phase_count + phase];
}

static void open_spot(tw_ways *ways, tw_vertex vertex, uint8_t phase) {
    *mark_at(ways, vertex, phase) = OPEN;
    tw_length_at(ways, vertex, phase)->rest = TW_NO_TIME;
    (void)TW_PUSH(ways->arena, ways->stack,
                  (visit){vertex, tw_first_edge(ways->graph, vertex), phase});
}

/* What follows the edge has been measured. */
static tw_length length_over(const tw_ways *ways, tw_edge edge, tw_crossing crossing) {
    tw_length on_edge = {.rest = crossing.event};
    if (crossing.phase == TW_NO_PHASE)
        return on_edge;
    tw_length beyond = *tw_length_at(ways, edge.to, crossing.phase);
    if (beyond.rest == TW_NO_TIME)
        return on_edge;
    if (tw_ends_tick(ways->graph, edge))
        beyond.ticks++;
    else if (!beyond.ticks)
        beyond.rest = tw_later(beyond.rest, crossing.cost);
    return beyond;
}

bool tw_measure_from(tw_ways *ways, tw_vertex vertex, uint8_t phase) {
    if (*mark_at(ways, vertex, phase) == UNSEEN)
        open_spot(ways, vertex, phase);
    while (ways->stack.count) {
        visit *at = &ways->stack.items[ways->stack.count - 1];
        if (at->edge == tw_edges_end(ways->graph, at->vertex)) {
            *mark_at(ways, at->vertex, at->phase) = MEASURED;
            ways->stack.count--;
            continue;
        }
        tw_edge edge = ways->graph->edges[at->edge];
        tw_crossing crossing = ways->cross(ways->context, at->phase, edge);
        uint8_t mark =
            crossing.phase == TW_NO_PHASE ? MEASURED : *mark_at(ways, edge.to, crossing.phase);
        if (mark == OPEN) {
            ways->cycle_phase = crossing.phase;
            return false;
        }
        if (mark == UNSEEN) {
            open_spot(ways, edge.to, crossing.phase);
            continue;
        }
        tw_length length = length_over(ways, edge, crossing);
        tw_length *best = tw_length_at(ways, at->vertex, at->phase);
        length.edge = at->edge++;
        *best = tw_is_longer(length, *best) ? length : *best;
    }
    return true;
}
