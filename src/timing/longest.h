/* The longest way through a graph to an event, by dynamic programming. A way is followed by a small
 * automaton, whose phase and the vertex together are a spot. */
#ifndef TW_TIMING_LONGEST_H
#define TW_TIMING_LONGEST_H

#include "timing/costs.h"

enum { TW_NO_PHASE = UINT8_MAX };

/* What one edge does to a way. */
typedef struct tw_crossing {
    int64_t cost;
    int64_t event; /* the cost up to and with the last event on it, or TW_NO_TIME */
    uint8_t phase; /* after it; TW_NO_PHASE where the way does not go on */
} tw_crossing;

/* No tick outlasts the period, so more ticks are longer, whatever the rest. */
typedef struct tw_length {
    /* To the event, from the start of its tick or, with no `ticks`, from the spot. TW_NO_TIME where
     * no way leads to one. */
    int64_t rest;
    uint32_t ticks; /* that end before the event */
    uint32_t edge;  /* the way's first */
} tw_length;

/* Fill in the first four. */
typedef struct tw_ways {
    const tw_graph *graph;
    uint32_t phase_count;
    tw_crossing (*cross)(const void *context, uint8_t phase, tw_edge edge);
    const void *context;

    tw_arena *arena;
    tw_length *lengths;
    uint8_t *marks;
    TW_VECTOR(struct tw_visit) stack;
    uint8_t cycle_phase;
} tw_ways;

void tw_start_ways(tw_ways *ways, tw_arena *arena);

/* False where a way can go on for ever; `cycle_phase` is then one that it keeps coming back to, and
 * nothing more may be asked. All calls together cost one pass over the graph for each phase. */
bool tw_measure_from(tw_ways *ways, tw_vertex vertex, uint8_t phase);

/* Of a spot on a way that has been measured. */
static inline tw_length *tw_length_at(const tw_ways *ways, tw_vertex vertex, uint8_t phase) {
    return &ways->lengths[(size_t)vertex * ways->phase_count + phase];
}

static inline bool tw_is_longer(tw_length a, tw_length b) {
    return a.ticks != b.ticks ? a.ticks > b.ticks : a.rest > b.rest;
}

/* Whether the event is on the first edge of a longest way. */
static inline bool tw_ends_on(tw_length length, tw_crossing first) {
    return !length.ticks && length.rest == first.event;
}

#endif
