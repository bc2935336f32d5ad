/* When to tick. These are the rules alone: they read no clock, and their times are steady time. */
#ifndef TW_HOST_SCHEDULE_H
#define TW_HOST_SCHEDULE_H

#include <tickwood/base.h>

/* Start one with its first two fields. */
typedef struct tw_schedule {
    int64_t period;
    uint32_t extra_ticks; /* that nodes may ask for in one period */

    bool started;
    bool host_timed;
    uint32_t extra_ticks_left;
    int64_t deadline; /* when the next period begins */
    int64_t wish;     /* when a node asked to be ticked, or TW_NEVER */
} tw_schedule;

typedef struct tw_delay {
    int64_t lateness;
    uint64_t dropped_periods;
} tw_delay;

/* When the next tick is due: INT64_MIN before the first, and perhaps TW_NEVER. */
int64_t tw_schedule_due(const tw_schedule *schedule);

/* Notes a tick that begins now, due or not. */
tw_delay tw_schedule_tick(tw_schedule *schedule, int64_t now);
/* Notes one with which the host's timer begins a period. */
tw_delay tw_schedule_host_tick(tw_schedule *schedule, int64_t now);

/* Notes the tw_wake_time of the tick that was given `now`. */
void tw_schedule_wish(tw_schedule *schedule, tw_time now, int64_t wake_time);

#endif
