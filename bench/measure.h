#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "subject.h"

typedef struct figures {
    uint32_t nodes;
    effort per_tick;
    double ns_per_tick;
    double allocations_per_tick;
    double load_ms;
    double instance_ns;
    double renewal_ns;
    double state_bytes_per_node; /* blackboard values aside */
    size_t instance_bytes;
    double recorded_bytes_per_tick; /* 0 without a recording */
} figures;

/* Times are medians of five samples; or, where `ticks` is not 0, one sample of that many ticks.
 * Ends the program if a generated tree does not do the work that its workload states. The
 * ticks are recorded to `recording`, unless that is NULL. */
figures measure(const subject *tree, long ticks, const char *recording);

#endif
