/* Making and ending an executor. */
#include <errno.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <tickwood/host.h>

#include "host/allocator.h"
#include "host/executor.h"

static void print_error(void *context, const tw_instance *instance) {
    (void)context;
    tw_print_fault(stderr, instance);
}

static void print_save_error(void *context, const tw_checkpoint_error *error) {
    (void)context;
    (void)fprintf(stderr, "tickwood: warning: %s\n", error->text);
}

static tw_executor_options with_defaults(const tw_executor_options *given) {
    tw_executor_options options = given ? *given : (tw_executor_options){0};
    if (!options.period)
        options.period = TW_DEFAULT_PERIOD;
    if (!options.extra_ticks)
        options.extra_ticks = TW_DEFAULT_EXTRA_TICKS;
    if (!options.inbox_capacity)
        options.inbox_capacity = TW_DEFAULT_INBOX_CAPACITY;
    if (!options.inbox_content_size)
        options.inbox_content_size = TW_DEFAULT_INBOX_CONTENT_SIZE;
    if (!options.on_error)
        options.on_error = print_error;
    if (!options.on_save_error)
        options.on_save_error = print_save_error;
    return options;
}

static bool watch(int epoll, int descriptor) {
    return descriptor >= 0 && epoll >= 0 &&
           !epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){.events = EPOLLIN});
}

/* Sets errno on failure, and leaves what it has made to `free_executor`. */
static bool equip(tw_executor *executor) {
    const tw_program *program = executor->instance->program;
    executor->descriptor = epoll_create1(EPOLL_CLOEXEC);
    executor->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    executor->waker = tw_waker_create(tw_allocator_of(program));
    if (!executor->waker || !watch(executor->descriptor, executor->waker->descriptor) ||
        !watch(executor->descriptor, executor->timer))
        return false;
    const tw_companion *companion = &executor->options.companion;
    if (companion->receive && !watch(executor->descriptor, companion->descriptor))
        return false;
    const tw_gate *gate = &executor->options.gate;
    if (gate->before_tick && !watch(executor->descriptor, gate->descriptor))
        return false;
    const tw_swapper *swapper = executor->options.swapper;
    if (swapper && !watch(executor->descriptor, tw_swapper_descriptor(swapper)))
        return false;
    tw_inbox_options inbox = {.capacity = executor->options.inbox_capacity,
                              .content_size = executor->options.inbox_content_size,
                              .wake = tw_waker_ring,
                              .context = executor->waker,
                              .quiet_values = executor->options.quiet_values};
    executor->inbox = executor->waker->inbox = tw_inbox_create(program, &inbox);
    if (!executor->inbox)
        errno = ENOMEM;
    return executor->inbox != NULL;
}

static void free_executor(tw_executor *executor) {
    int saved_errno = errno;
    tw_waker_release(executor->waker);
    if (executor->descriptor >= 0)
        close(executor->descriptor);
    if (executor->timer >= 0)
        close(executor->timer);
    tw_resize(tw_allocator_of(executor->instance->program), executor, 0);
    errno = saved_errno;
}

tw_executor *tw_executor_create(tw_instance *instance, const tw_executor_options *options) {
    if (!instance || instance->waker || (options && options->period < 0)) {
        errno = EINVAL;
        return NULL;
    }
    tw_executor *executor = tw_resize(tw_allocator_of(instance->program), NULL, sizeof *executor);
    if (!executor) {
        errno = ENOMEM;
        return NULL;
    }
    tw_executor_options chosen = with_defaults(options);
    *executor = (tw_executor){
        .instance = instance,
        .options = chosen,
        .schedule = {.period = chosen.period, .extra_ticks = chosen.extra_ticks},
        .result = TW_RUNNING,
        .status = TW_RUNNING,
    };
    if (!equip(executor)) {
        free_executor(executor);
        return NULL;
    }
    instance->waker = executor->waker;
    tw_waker_ring(executor->waker); /* the first step is due */
    return executor;
}

void tw_executor_destroy(tw_executor *executor) {
    if (!executor)
        return;
    tw_executor_stop(executor, TW_STOP_KEEP_POWER);
    executor->instance->waker = NULL;
    free_executor(executor);
}

tw_inbox *tw_executor_inbox(const tw_executor *executor) {
    return executor->inbox;
}

int tw_executor_descriptor(const tw_executor *executor) {
    return executor->descriptor;
}

tw_status tw_run_every(tw_instance *instance, int64_t period) {
    tw_executor *executor = tw_executor_create(instance, &(tw_executor_options){.period = period});
    if (!executor) {
        /* A NULL instance comes from a load that has said why. */
        if (instance)
            perror("tickwood: error: cannot make an executor");
        return TW_ERROR;
    }
    tw_status status = tw_executor_run(executor);
    tw_executor_destroy(executor);
    return status;
}
