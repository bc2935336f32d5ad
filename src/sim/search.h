/* A* over a costmap. It searches from the goal towards the robot, and keeps what it found: until
 * the goal or the costmap changes, planning again costs little more than the path's length. */
#ifndef TW_SIM_SEARCH_H
#define TW_SIM_SEARCH_H

#include "sim/costmap.h"

/* More than one step can add to a cell's estimate. */
enum { TW_BUCKET_COUNT = 256 };

/* Start one with its first two fields. */
typedef struct tw_search {
    tw_arena *arena;
    const tw_costmap *costmap;

    int goal;
    int aim_column, aim_row; /* of the first start, which the estimates are for */
    uint64_t changes;        /* the costmap's */
    uint32_t *costs;         /* to the goal, of each cell that has a state */
    uint8_t *states;
    int first_touched, last_touched;
    /* The open cells, by their estimates. */
    TW_VECTOR(int) buckets[TW_BUCKET_COUNT];
    uint32_t bucket;
    size_t open_count;
    uint64_t expansions;
    bool out_of_memory;
} tw_search;

/* Whether there is a way between two cells that are not blocked. */
bool tw_search_connects(tw_search *search, int start, int goal);
/* After that: the cell that follows one on the cheapest way. */
int tw_search_next(const tw_search *search, int cell);

#endif
