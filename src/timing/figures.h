/* The times that one graph gives. `scratch` may be freed afterwards, and paths are in `arena`. */
#ifndef TW_TIMING_FIGURES_H
#define TW_TIMING_FIGURES_H

#include "timing/costs.h"

/* What happens in a tick, in order. */
typedef struct tw_tick_path {
    TW_VECTOR(tw_fact) facts;
} tw_tick_path;

typedef struct tw_worst_tick {
    int64_t time;
    tw_tick_path path;
} tw_worst_tick;

tw_worst_tick tw_find_worst_tick(tw_arena *arena, tw_arena *scratch, const tw_graph *graph,
                                 const tw_costs *costs);

/* From the moment at which it can see a hazard, each of these leaves answers `alarm`. */
typedef struct tw_guard {
    tw_node_set leaves;
    tw_fact_kind alarm;
} tw_guard;

/* The later, the worse. */
typedef enum tw_response_kind {
    TW_NEVER_LEFT_RUNNING,
    TW_RESPONDS,
    TW_NEVER_ALARMED, /* no run in which the action runs has the guard keep up its alarm */
    TW_ALARM_IGNORED, /* the action can run on for ever after it */
    TW_NOT_RECHECKED  /* the action can run for ever, or start anew, without the guard's being asked
                       */
} tw_response_kind;

typedef struct tw_response {
    tw_response_kind kind;
    tw_node_id action;
    /* The rest is of TW_RESPONDS. The ticks count from the start of the one in which the hazard
     * becomes visible, to the start of the one with the alarm, and to that of the last. */
    uint32_t ticks_to_alarm;
    uint32_t ticks;
    bool is_alarmed;     /* or else the action ends before the guard is asked */
    int64_t before_halt; /* in the last tick */
    int64_t halt;        /* 0 where the action finishes */
    tw_tick_path path;   /* of the last tick, up to there */
} tw_response;

tw_response tw_find_response(tw_arena *arena, tw_arena *scratch, const tw_graph *graph,
                             const tw_costs *costs, const tw_guard *guard, tw_node_id action);

#endif
