/* `--lttng`: tracepoints, from a module, since LTTng-UST starts threads as soon as it is loaded. */
#ifndef TW_CLI_REPORTS_TRACEPOINTS_H
#define TW_CLI_REPORTS_TRACEPOINTS_H

#include <tickwood/instance.h>

typedef struct lttng_module {
    /* The events that give the tree's and its nodes' names. */
    void (*describe)(const tw_instance *instance, const tw_program *program);
    void (*tick_start)(const tw_instance *instance, uint64_t tick);
    void (*tick_end)(const tw_instance *instance, uint64_t tick, tw_status status);
    void (*notify)(void *context, const tw_instance *instance, const tw_event *event);
} lttng_module;

/* NULL after a message. */
const lttng_module *load_tracepoints(void);
/* For the rest of the instance's life. */
void trace_instance(const lttng_module *module, tw_instance *instance);

#endif
