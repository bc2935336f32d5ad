/* What a confidence is, for the nodes that give one and those that check it. */
#ifndef TW_NODES_SIMPLEX_H
#define TW_NODES_SIMPLEX_H

#include "nodes/vectors.h"

extern const tw_value tw_bad_confidence;

static inline bool tw_is_confidence(double real) {
    return real >= 0 && real <= 1;
}

#endif
