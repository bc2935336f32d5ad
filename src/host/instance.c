/* Instances on the heap, and their ending. */
#include <time.h>

#include <tickwood/host.h>

#include "compile/outline.h"
#include "compile/registry.h"
#include "host/allocator.h"
#include "host/instance.h"
#include "host/waiting.h"

tw_time tw_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t nanoseconds = now.tv_sec * TW_SECOND + now.tv_nsec;
    return (tw_time){nanoseconds, nanoseconds};
}

int64_t tw_read_stopwatch(const tw_instance *instance) {
    return instance->virtual_stopwatch ? instance->virtual_stopwatch : tw_now().steady;
}

tw_instance *tw_instance_create(const tw_program *program) {
    if (!program)
        return NULL;
    program = program->outline->program; /* not a tap's copy of it */
    const tw_allocator *allocator = tw_allocator_of(program);
    size_t size = tw_instance_size(program);
    void *memory = tw_resize(allocator, NULL, size);
    tw_instance *instance = tw_instance_init(program, memory, size);
    if (instance)
        instance->allocator = allocator;
    else if (memory)
        tw_resize(allocator, memory, 0);
    return instance;
}

/* What the nodes wait for may have to come over a connection, which the host cannot serve now. */
static void serve_providers(const tw_instance *instance) {
    const tw_outline *outline = instance->program->outline;
    const tw_registry *registry = outline ? outline->registry : NULL;
    for (uint32_t i = 0; registry && i < registry->providers.count; i++) {
        const tw_provider *provider = &registry->providers.items[i];
        if (provider->serve)
            provider->serve(provider->context, instance->now.steady);
    }
}

/* The caller's clocks may be simulated and at a standstill, so real time is added to them. */
bool tw_wait_until_stopped(tw_instance *instance) {
    tw_time last = instance->now;
    int64_t start = tw_now().steady;
    while (tw_is_stopping(instance)) {
        nanosleep(&(struct timespec){.tv_nsec = TW_STOP_POLL_PERIOD}, NULL);
        int64_t waited = tw_now().steady - start;
        /* Not tw_poll, which would let a later error replace the first, and free its reason. */
        instance->now = (tw_time){tw_later(last.tree, waited), tw_later(last.steady, waited)};
        serve_providers(instance);
        tw_renew_allowances(instance);
        instance->program->poll(instance);
        tw_settle_leases(instance);
    }
    return !instance->faulted;
}

bool tw_shut_down(tw_instance *instance, tw_stop_category category) {
    if (!tw_begin(instance, instance->now))
        return false;
    tw_halt_tree(instance, TW_HALT_SHUTDOWN, category);
    return instance->stopping_count ? tw_wait_until_stopped(instance) : !instance->faulted;
}

void tw_instance_destroy(tw_instance *instance) {
    if (!instance)
        return;
    tw_shut_down(instance, TW_STOP_KEEP_POWER);
    tw_instance_fini(instance);
    if (instance->allocator)
        tw_resize(instance->allocator, instance, 0);
}
