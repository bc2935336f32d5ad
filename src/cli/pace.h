/* When to tick next, on the real clock. */
#ifndef TW_CLI_PACE_H
#define TW_CLI_PACE_H

#include <stdint.h>

typedef struct tick_pacer {
    int64_t period;
    int64_t deadline;     /* of the next periodic tick */
    uint32_t extra_ticks; /* since the last periodic one */
} tick_pacer;

/* Call it just before the first tick. */
tick_pacer pace_start(int64_t period);

/* Waits for the next period, or for `wake_time` if that comes first. A stop request ends it. */
void pace_wait(tick_pacer *pacer, int64_t wake_time);

#endif
