/* Gives times to a row of starts and ends, with a simple temporal network. Only moments that
 * interfere keep their order. Times are counted in ticks of TW_PLAN_EPSILON. */
#ifndef TW_PLAN_TEMPORAL_SCHEDULE_H
#define TW_PLAN_TEMPORAL_SCHEDULE_H

#include "plan/footprint.h"

#define TW_ANY_LENGTH INT64_MAX

typedef struct tw_plan_length {
    int64_t shortest;
    int64_t longest; /* or TW_ANY_LENGTH */
} tw_plan_length;

/* An action starts again only after it has ended. An instantaneous one only starts. */
typedef struct tw_plan_event {
    uint32_t action;
    bool is_end;
    tw_plan_length length; /* of a start */
} tw_plan_event;

typedef TW_VECTOR(tw_plan_event) tw_plan_events;

/* Keeps its memory from one row to the next. */
typedef struct tw_scheduler tw_scheduler;
tw_scheduler *tw_new_scheduler(tw_arena *arena, const tw_ground_task *task);

/* The earliest time of each event, until the next call; NULL if no times fit. Actions that have not
 * ended must still be able to. `gap` is the least time, 0 or 1, between a step and what makes or
 * breaks its `over all`. */
const int64_t *tw_schedule_events(tw_scheduler *scheduler, tw_plan_events events, int64_t gap);

/* Whether the action could hold up the end of one that is running. If it cannot, starting it leaves
 * a row as easy to schedule as it was. */
bool tw_may_delay_end(tw_scheduler *scheduler, uint32_t action, uint32_t running);

#endif
