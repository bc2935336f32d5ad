/* `--trace`: one line of JSON for each tick. */
#ifndef TW_CLI_TRACE_H
#define TW_CLI_TRACE_H

#include <stdio.h>

#include "host/supervisor_chart.h"

/* Starts as all zeros. */
typedef struct tick_trace {
    struct traced_call *calls; /* since the last line */
    size_t call_count;
    size_t call_capacity;
    struct spelled_object *objects; /* by entry */
    size_t object_count;
    const struct tw_outline *charted; /* the program's that `chart` is of */
    tw_chart chart;
    tw_arena arena;
} tick_trace;

/* A tw_mock_listener, whose context is the trace. */
void trace_call(void *context, tw_node_id node, tw_status result);

void trace_tick(tick_trace *trace, FILE *out, const tw_program *program,
                const tw_instance *instance, uint64_t tick, tw_status status);

/* Before a new version takes over. */
void trace_leave_program(tick_trace *trace, const tw_program *program);

void trace_fini(tick_trace *trace);

#endif
