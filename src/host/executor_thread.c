/* An executor's own thread. */
#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "host/executor.h"

/* On the stack of tw_executor_start, so the thread may use it only until it posts `settled`. */
typedef struct launch {
    tw_executor *executor;
    tw_thread_options options;
    sem_t settled;
} launch;

static bool refuse(tw_executor *executor, const char *what, int error, const char *advice) {
    char buffer[128];
    (void)snprintf(executor->error, sizeof executor->error, "cannot %s: %s (%s)", what,
                   strerror_r(error, buffer, sizeof buffer), advice);
    return false;
}

static int set_affinity(const tw_thread_options *options) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (size_t i = 0; i < options->cpu_count; i++)
        CPU_SET(options->cpus[i], &cpus);
    return pthread_setaffinity_np(pthread_self(), sizeof cpus, &cpus);
}

static int set_priority(int priority) {
    return pthread_setschedparam(pthread_self(), SCHED_FIFO,
                                 &(struct sched_param){.sched_priority = priority});
}

/* The thread asks for each by itself, so that a refusal can be named. Memory is last, since it is
 * the only one that does not end with the thread. */
static bool settle(tw_executor *executor, const tw_thread_options *options) {
    int error = options->cpu_count ? set_affinity(options) : 0;
    if (error)
        return refuse(executor, "set the thread's affinity", error,
                      "the process must be allowed one of these CPUs");
    error = options->priority ? set_priority(options->priority) : 0;
    if (error)
        return refuse(executor, "set the thread's real-time priority", error,
                      error == EPERM ? "raise `ulimit -r`, or grant CAP_SYS_NICE"
                                     : "it must be from 1 to 99");
    if (options->lock_memory && mlockall(MCL_CURRENT | MCL_FUTURE))
        return refuse(executor, "lock the process's memory", errno,
                      "raise `ulimit -l`, or grant CAP_IPC_LOCK");
    return true;
}

static void *serve(void *argument) {
    launch *start = argument;
    tw_executor *executor = start->executor;
    bool ready = settle(executor, &start->options);
    sem_post(&start->settled);
    if (!ready)
        return NULL;
    /* `quit` is read after each step, since the step may have answered the ring that told of it. */
    while (!executor->quit) {
        tw_executor_step(executor);
        if (!executor->quit)
            tw_executor_wait(executor);
    }
    executor->stopped_cleanly = tw_executor_wind_up(executor, executor->stop_category);
    return NULL;
}

bool tw_executor_start(tw_executor *executor, const tw_thread_options *options) {
    if (executor->has_thread)
        return refuse(executor, "start the thread", EBUSY, "it has been started already");
    launch start = {.executor = executor, .options = options ? *options : (tw_thread_options){0}};
    *executor->error = '\0';
    executor->quit = false;
    sem_init(&start.settled, 0, 0);
    int error = pthread_create(&executor->thread, NULL, serve, &start);
    while (!error && sem_wait(&start.settled))
        continue; /* after a signal */
    sem_destroy(&start.settled);
    if (error)
        return refuse(executor, "start the thread", error, "see `ulimit -u` and `ulimit -v`");
    executor->has_thread = !*executor->error;
    if (!executor->has_thread)
        pthread_join(executor->thread, NULL);
    return executor->has_thread;
}

const char *tw_executor_error(const tw_executor *executor) {
    return *executor->error ? executor->error : NULL;
}

bool tw_executor_stop(tw_executor *executor, tw_stop_category category) {
    if (!executor->has_thread)
        return tw_executor_wind_up(executor, category);
    executor->stop_category = category;
    executor->quit = true;
    tw_waker_ring(executor->waker);
    pthread_join(executor->thread, NULL);
    executor->has_thread = false;
    return executor->stopped_cleanly;
}
