/* Runs through a graph that pass many wanted facts. Every arena here must have an escape. */
#ifndef TW_TESTING_TOUR_H
#define TW_TESTING_TOUR_H

#include "compile/arena.h"
#include "verify/graph.h"

typedef struct tw_tour_guide tw_tour_guide;

/* `wanted` is by tw_fact, and is not copied. */
tw_tour_guide *tw_open_guide(tw_arena *arena, const tw_graph *graph, bool *wanted);

/* A shortest run to a wanted fact, which goes on to the next for as long as it stays short. It has
 * no run-time error, and the facts that it passes are wanted no more. It is empty once no wanted
 * fact can be reached, and lasts until the next call. */
tw_lasso tw_next_tour(tw_tour_guide *guide);

#endif
