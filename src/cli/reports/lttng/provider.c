#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "cli/reports/lttng/events.h"

#include "cli/reports/tracepoints.h"

static void describe(const tw_instance *instance, const tw_program *program) {
    uint32_t count = tw_node_count(program);
    lttng_ust_tracepoint(tickwood, tree_init, instance, tw_tree_name(program), count);
    for (tw_node_id node = 0; node < count; node++)
        lttng_ust_tracepoint(tickwood, node_init, instance, node, tw_node_at(program, node));
}

static void tick_start(const tw_instance *instance, uint64_t tick) {
    lttng_ust_tracepoint(tickwood, tick_start, instance, tick);
}

static void tick_end(const tw_instance *instance, uint64_t tick, tw_status status) {
    lttng_ust_tracepoint(tickwood, tick_end, instance, tick, tw_status_name(status));
}

static void notify(void *context, const tw_instance *instance, const tw_event *event) {
    (void)context;
    tw_node_id node = event->node;
    if (event->kind == TW_EVENT_STARTED)
        lttng_ust_tracepoint(tickwood, node_start, instance, node);
    else if (event->kind == TW_EVENT_ANSWERED)
        lttng_ust_tracepoint(tickwood, node_answer, instance, node, tw_status_name(event->status));
    else if (event->kind == TW_EVENT_HALTED)
        lttng_ust_tracepoint(tickwood, node_halt, instance, node, tw_halt_cause_name(event->cause));
}

TW_API const lttng_module tw_lttng;
const lttng_module tw_lttng = {describe, tick_start, tick_end, notify};
