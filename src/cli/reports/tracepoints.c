#include "cli/reports/tracepoints.h"

#include <stdlib.h>

#include "cli/message.h"
#include "host/module.h"
#include "host/tap.h"

static const tw_module lttng = {"the LTTng module", "libtickwood_lttng.so", "tw_lttng",
                                "install LTTng-UST 2.13 (the package liblttng-ust-dev)"};

typedef struct traced_instance {
    const lttng_module *module;
    tw_instance *instance;
    tw_observer observer;
    uint64_t tick;
    bool is_ticking;
} traced_instance;

const lttng_module *load_tracepoints(void) {
    char error[400];
    const lttng_module *module = tw_load_module(&lttng, error, sizeof error);
    if (!module)
        print_error(NULL, "%s", error);
    return module;
}

static void hear_act(void *context, const tw_act *act) {
    traced_instance *traced = context;
    if (act->kind == TW_ACT_TICK) {
        traced->is_ticking = true;
        traced->module->tick_start(traced->instance, ++traced->tick);
    } else if (act->kind == TW_ACT_OVER && traced->is_ticking) {
        traced->is_ticking = false;
        traced->module->tick_end(traced->instance, traced->tick, (tw_status)act->detail);
    } else if (act->kind == TW_ACT_DESTROYED) {
        tw_unobserve(traced->instance, &traced->observer);
        free(traced);
    }
}

void trace_instance(const lttng_module *module, tw_instance *instance) {
    traced_instance *traced = need_memory(malloc(sizeof *traced));
    *traced = (traced_instance){module, instance, .observer.notify = module->notify};
    if (!tw_hear_acts(instance, hear_act, traced))
        need_memory(NULL);
    tw_observe(instance, &traced->observer);
    module->describe(instance, instance->program);
}
