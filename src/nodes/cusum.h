/* The CUSUM test, for the detector that reads a port and the one that hears a topic. */
#ifndef TW_NODES_CUSUM_H
#define TW_NODES_CUSUM_H

#include "nodes/inputs.h"

#define TW_CUSUM_NODE "ResidualFDI_ConditionNode"

/* The ports of both. The first is where the samples come from. */
enum {
    TW_CUSUM_SOURCE,
    TW_CUSUM_RESET,
    TW_CUSUM_DRIFT,
    TW_CUSUM_THRESHOLD,
    TW_CUSUM_MAX_AGE,
    TW_CUSUM_SUM,
    TW_CUSUM_ALARM,
    TW_CUSUM_REASON,
    TW_CUSUM_PORT_COUNT
};
extern const tw_port tw_cusum_ports[TW_CUSUM_PORT_COUNT];

typedef struct tw_cusum {
    double sum;
    uint8_t alarm;
} tw_cusum;

typedef struct tw_cusum_memory {
    tw_watch watches[TW_CUSUM_RESET + 1];
    tw_cusum test;
} tw_cusum_memory;

typedef struct tw_cusum_limits {
    double drift;
    double threshold;
} tw_cusum_limits;

/* For a finite residual. */
static inline void tw_cusum_step(tw_cusum *test, tw_cusum_limits limits, double residual) {
    double sum = test->sum + (residual < 0 ? -residual : residual) - limits.drift;
    test->sum = sum < 0 ? 0 : sum;
    test->alarm |= !(test->sum <= limits.threshold);
}

/* Whether `reset` was written true since the node last looked, and how long ago. */
bool tw_take_cusum_reset(tw_node *node, int64_t *age);
/* Writes the outputs. `doubt` is NULL, or why the present residual is not known. */
tw_status tw_answer_cusum(tw_node *node, const tw_cusum *test, tw_reason doubt);
/* For a node type's `check`. */
const char *tw_check_cusum(const tw_node *node);

#endif
