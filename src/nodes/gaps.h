/* For nodes that compare one sample with the one before. They remember when the last one stops
 * being usable, as their TW_REMEMBERS_TIMER, which also tells how long ago it was taken. */
#ifndef TW_NODES_GAPS_H
#define TW_NODES_GAPS_H

#include "nodes/inputs.h"

#define TW_MAX_GAP_PORT(default_msec, text)                                                 \
    {                                                                                       \
        .name = "max_gap_msec", .type = TW_INT, .flags = TW_NOT_NEGATIVE | TW_LITERAL_ONLY, \
        .default_text = (default_msec), .description = (text)                               \
    }

/* A deadline that stopped at TW_NEVER would not tell the time of its sample. */
static inline const char *tw_check_max_gap(const tw_node *node, uint32_t port) {
    enum { DAY_MSEC = 24 * 60 * 60 * 1000 };
    tw_value msec = tw_literal(node, port);
    bool fits = msec.type != TW_INT || (msec.as.integer > 0 && msec.as.integer <= DAY_MSEC);
    return fits ? NULL : "its max_gap_msec must be from 1 ms to a day";
}

#endif
