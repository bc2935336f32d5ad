/* Actions whose code blocks. It runs on threads that the host provides, while the tree goes on. */
#ifndef TICKWOOD_WORKER_H
#define TICKWOOD_WORKER_H

#include <tickwood/registry.h>

/* Something to run on another thread. */
typedef struct tw_task {
    void (*run)(struct tw_task *task);
    struct tw_task *next; /* for the queue that holds it, until `run` is called */
} tw_task;

typedef struct tw_threads {
    /* Called on the ticking thread, so it must not block. If it returns true, `task->run(task)`
     * must be called exactly once. False is an error in the tree. */
    bool (*submit)(void *context, tw_task *task);
    void *context;
} tw_threads;

/* Ready-made threads, for a host that has none to lend. Tasks begin in the order they came. */
typedef struct tw_thread_pool tw_thread_pool;

/* `allocator` may be NULL. Returns NULL for no threads, or without memory or threads to be had. */
TW_API tw_thread_pool *tw_thread_pool_create(size_t thread_count, const tw_allocator *allocator);
/* A NULL pool gives threads that tw_add_worker refuses. */
TW_API tw_threads tw_threads_of(tw_thread_pool *pool);
/* Waits for every task, so destroy the instances first: that cancels their jobs. Takes NULL. */
TW_API void tw_thread_pool_destroy(tw_thread_pool *pool);

/* One run of one worker node. It lies outside the instance, and may outlive it. */
typedef struct tw_job tw_job;

/* A job's callbacks are called in this order, one at a time. Only `work` is required. */
typedef struct tw_worker {
    const char *name;
    const tw_port *ports;
    size_t port_count;
    const char *description;

    /* On the ticking thread: copies what the work needs from the ports to the job's data. Any
     * answer but TW_RUNNING is the node's, and there is no work. */
    tw_status (*prepare)(tw_node *node, tw_job *job);
    /* On one of `threads`, with no access to the instance. Left out if the node is halted first. */
    tw_status (*work)(tw_job *job);
    /* On the ticking thread, unless the node was halted: writes the ports and gives the node's
     * answer, which by default is the work's. */
    tw_status (*finish)(tw_node *node, tw_job *job, tw_status result);
    /* On the ticking thread, in place of `finish` after a halt, once the work has returned or been
     * left out: writes to the ports how far it got. Not called if the instance ends first. */
    void (*halted)(tw_node *node, tw_job *job);
    /* On either thread, and always: frees what the job's data owns. */
    void (*release)(tw_job *job);

    size_t data_size;
    void *context;             /* must last until every job is released */
    uint32_t stop_deadline_ms; /* for the work to return after a halt; 0 for the default */
    tw_threads threads;

    /* For work that cannot ask tw_job_is_cancelled. It is called once, on the cancelling thread,
     * while `work` is about to begin, running or just over. It must not block. */
    void (*interrupt)(tw_job *job);
} tw_worker;

/* Adds an action, as tw_add_type does. A halt cancels its job, and the node is stopping until the
 * work returns. Memory is allocated only when more of its jobs are alive than ever before. A task
 * that outlives the registry or the executor frees what is left of them on its own thread. */
TW_API bool tw_add_worker(tw_registry *registry, const tw_worker *worker);

/* `data_size` bytes, zeroed before `prepare` and aligned for any type. */
TW_API void *tw_job_data(tw_job *job);
TW_API void *tw_job_context(const tw_job *job);

/* For `work`, which should return soon once its job is cancelled. */

TW_API bool tw_job_is_cancelled(const tw_job *job);
/* A cancelled job's most severe tw_how_to_stop so far. */
TW_API tw_stop_category tw_job_stop_category(const tw_job *job);
/* Sleeps in steady time, for ever with TW_NEVER. Returns false as soon as the job is cancelled. */
TW_API bool tw_job_sleep(tw_job *job, int64_t duration);

#endif
