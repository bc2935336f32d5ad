/* What space.c shares with witness.c and remarks.c. */
#ifndef TW_VERIFY_EXPLORER_EXPLORER_H
#define TW_VERIFY_EXPLORER_EXPLORER_H

#include "verify/explorer/machine.h"

#define TW_GROWING(type) \
    struct {             \
        type *items;     \
        size_t capacity; \
    }

struct tw_space {
    tw_machine machine;
    tw_byte_set states; /* by vertex */
    tw_byte_set labels;
    tw_graph graph;
    uint32_t edge_count;
    TW_GROWING(uint8_t) flags;
    TW_GROWING(uint32_t) first_edges;
    TW_GROWING(tw_edge) edges;
    TW_GROWING(uint32_t) first_facts;
};

/* Takes a step from the vertex, with the machine's present choices. */
tw_edge tw_follow_choices(tw_space *space, tw_vertex from);

#endif
