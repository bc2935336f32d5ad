/* From a tree and its nodes' costs to its worst tick, its response time and its slowest rate.
 *
 *     costs.c                    the budgets file
 *     longest.c                  the longest way through a graph
 *     worst_tick.c, response.c   the two figures, on one graph
 *     timing.c                   which graphs to explore, and what their figures are worth */
#ifndef TW_TIMING_TIMING_H
#define TW_TIMING_TIMING_H

#include "timing/figures.h"
#include "verify/space.h"

typedef struct tw_timing_question {
    const tw_costs *costs;
    const tw_surroundings *surroundings;
    const tw_budget *budget;
    tw_guard guard;      /* with no leaves where no response is asked for */
    tw_node_set actions; /* leaves */
    int64_t deadline;    /* of the response, or else of a tick; TW_NO_TIME for none */
} tw_timing_question;

/* What a figure is worth. Each is NULL, or a sentence. */
typedef struct tw_doubts {
    const char *why_no_bound;  /* a real run may take longer */
    const char *why_not_exact; /* no real run may take as long */
} tw_doubts;

typedef struct tw_response_time {
    int64_t latency; /* a part of the detection */
    int64_t detection;
    int64_t propagation;
    int64_t halt;
    int64_t stop;
    int64_t total;
} tw_response_time;

typedef enum tw_rate_kind {
    TW_RATE_NOT_SOUGHT,
    TW_RATE_FOUND,
    TW_RATE_NONE,   /* no period that is as long as the worst tick meets the deadline */
    TW_RATE_UNKNOWN /* the search gave up */
} tw_rate_kind;

typedef enum tw_timing_verdict {
    TW_TIMING_HOLDS,
    TW_TIMING_MISSED,
    TW_TIMING_UNDECIDED
} tw_timing_verdict;

typedef struct tw_timing {
    int64_t period;
    tw_worst_tick tick;
    tw_doubts tick_doubts;
    tw_response response;  /* of the action for which it is worst */
    tw_response_time time; /* of TW_RESPONDS; it holds only where no tick outlasts the period */
    tw_doubts response_doubts;
    int64_t fitting_period; /* would meet the deadline, if each response took as many ticks */

    tw_rate_kind rate;
    int64_t slowest_period;
    bool has_timers;
    tw_timing_verdict verdict;
    uint64_t states; /* in the largest graph */
    tw_sentences assumptions;
} tw_timing;

static inline bool tw_overruns(const tw_timing *timing) {
    return timing->tick.time > timing->period;
}

static inline bool tw_is_unbounded(const tw_timing *timing) {
    return timing->response.kind >= TW_ALARM_IGNORED;
}

/* The program is from tw_compile_abstract. The result is in the findings' arena, which must have an
 * escape. False after a finding. */
bool tw_analyse_timing(const tw_timing_question *question, tw_findings *findings,
                       tw_timing *timing);

#endif
