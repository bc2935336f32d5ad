/* Ticks an instance on the clock: from the host's timer or event loop, in a loop, or on a thread of
 * its own. All of them follow the same rules, and only a saver allocates once it runs.
 *
 * A tick is due at each period, when a node has asked for one, and at once after a post. A tree
 * that has finished, failed with an error or been halted rests until tw_post_resume. */
#ifndef TICKWOOD_EXECUTOR_H
#define TICKWOOD_EXECUTOR_H

#include <tickwood/checkpoint.h>
#include <tickwood/inbox.h>
#include <tickwood/swap.h>

typedef struct tw_executor tw_executor;

#define TW_DEFAULT_PERIOD (10 * TW_MILLISECOND)
enum {
    TW_DEFAULT_EXTRA_TICKS = 100,
    TW_DEFAULT_INBOX_CAPACITY = 64,
    TW_DEFAULT_INBOX_CONTENT_SIZE = 64
};

/* Something that the executor serves in its own steps, such as a connection. */
typedef struct tw_companion {
    /* First in every step, at this steady time. Returns whether there is news for the tree. */
    bool (*receive)(void *context, int64_t now);
    /* Last in every step. Returns the steady time by which it needs the next, or TW_NEVER. */
    int64_t (*send)(void *context);
    /* The tree's time, where the companion keeps it; or NULL. Asked after `receive`. */
    int64_t (*tree_time)(void *context);
    int descriptor; /* readable when it needs a step sooner */
    void *context;
} tw_companion;

typedef enum tw_gate_state {
    TW_GATE_OPEN,
    TW_GATE_SHUT,
    TW_GATE_FAILED, /* a call on the instance has left an error, and the tree is halted */
    TW_GATE_HALTED  /* it has halted the tree, which rests as after a posted halt */
} tw_gate_state;

/* Something that can hold ticks back, such as a debugger. While it is shut, posts are applied,
 * stopping nodes are polled and the companion is served. Once nothing is stopping, the tree's time
 * stands still too. No guard is ticked meanwhile, so leave no action running behind it. */
typedef struct tw_gate {
    /* In every step, once the inbox has been applied. A step follows as soon as nothing is
     * stopping behind it, and a tick as soon as it opens. */
    tw_gate_state (*before_tick)(void *context, tw_time now);
    /* After each tick, before the companion sends. */
    tw_gate_state (*after_tick)(void *context, tw_time now);
    int descriptor; /* readable when it needs a step */
    void *context;
} tw_gate;

/* A zero or a NULL asks for the default. */
typedef struct tw_executor_options {
    int64_t period;
    /* How many earlier ticks nodes can ask for in one period. Posts are not held to this. */
    uint32_t extra_ticks;
    bool restart_on_finish; /* at the next tick; but never after an error or a halt */

    uint32_t inbox_capacity;
    uint32_t inbox_content_size;
    bool quiet_values; /* posted values wait for the next tick, and do not cause one */

    /* Updated after each step. Call tw_saver_shut_down once the executor has been destroyed: it
     * then saves the tree's place from before tw_executor_stop. */
    tw_saver *saver;

    /* The callbacks run on the ticking thread, and may post but not step or stop the executor. */
    void *context;
    /* tw_now by default. Tree time may jump or stall, but steady time must go on. */
    tw_time (*clock)(void *context);
    /* The first is called once the inbox has been applied, and may use tw_write. */
    void (*before_tick)(void *context, tw_instance *instance, tw_time now);
    void (*after_tick)(void *context, tw_instance *instance, tw_status status);
    /* At each error, while tw_last_fault has it. By default it is printed to standard error. */
    void (*on_error)(void *context, const tw_instance *instance);
    /* When the saver begins to fail; the tree goes on. By default it is printed too. */
    void (*on_save_error)(void *context, const tw_checkpoint_error *error);
    /* When tw_executor_status has changed to anything but TW_RUNNING. */
    void (*on_rest)(void *context, tw_status status);

    tw_companion companion; /* none where `receive` is NULL */
    tw_gate gate;           /* none where `before_tick` is NULL */
    /* Of the executor's instance. The executor steps it, and closes it when it is stopped; its
     * saver follows by itself. Destroy the swapper after the executor. */
    tw_swapper *swapper;
} tw_executor_options;

/* `options` may be NULL. Returns NULL and sets errno without memory or descriptors, for a NULL
 * instance or a negative period, and where the instance has an executor already. */
TW_API tw_executor *tw_executor_create(tw_instance *instance, const tw_executor_options *options);

/* Halts the tree, ends the executor's thread if it has one, and blocks until every node has stopped
 * or missed its deadline. Posts are obeyed meanwhile, so a more severe halt still gets through.
 * False if there was an error on the way. */
TW_API bool tw_executor_stop(tw_executor *executor, tw_stop_category category);

/* Stops it, then frees it and its inbox, so only those that hold a tw_waker may be posting. The
 * instance is destroyed after this. Takes NULL. */
TW_API void tw_executor_destroy(tw_executor *executor);

/* These three are for any thread. */

TW_API tw_inbox *tw_executor_inbox(const tw_executor *executor);

/* TW_RUNNING while the tree runs or a node is stopping. Then it is the tree's result, TW_ERROR, or
 * TW_IDLE after a halt. The functions that step return this too. */
TW_API tw_status tw_executor_status(const tw_executor *executor);

typedef struct tw_executor_statistics {
    uint64_t ticks;
    uint64_t overruns;        /* ticks that took longer than the period */
    uint64_t dropped_periods; /* those that passed without a tick; they are never made up */
    uint64_t errors;
    int64_t longest_tick;   /* with its callbacks */
    int64_t worst_lateness; /* of a periodic tick's start */
} tw_executor_statistics;

TW_API tw_executor_statistics tw_executor_measure(const tw_executor *executor);

/* From the host's timer. */

/* Begins a period and steps. From the first call on, no period begins in any other way; `period`
 * only says what to count as late. */
TW_API tw_status tw_executor_tick(tw_executor *executor);

/* From the host's loop. */

/* Does what is due, which is at most one tick. It never blocks. */
TW_API tw_status tw_executor_step(tw_executor *executor);

/* For poll, epoll or select: readable whenever a step is due. Do not read or close it. */
TW_API int tw_executor_descriptor(const tw_executor *executor);

/* Blocks until a step is due, or a signal has been handled. */
TW_API void tw_executor_wait(tw_executor *executor);

/* Steps and waits while the status is TW_RUNNING. */
TW_API tw_status tw_executor_run(tw_executor *executor);

/* The same with an executor of its own, for a program that needs no more. */
TW_API tw_status tw_run_every(tw_instance *instance, int64_t period);

/* On a thread of its own. */

typedef struct tw_thread_options {
    int priority;         /* of SCHED_FIFO, from 1 to 99; 0 keeps the caller's scheduling */
    const unsigned *cpus; /* those that it may run on; none keeps the caller's */
    size_t cpu_count;
    bool lock_memory; /* the whole process's, now and from now on */
} tw_thread_options;

/* The thread owns the instance until tw_executor_stop, also while the tree rests. `options` may be
 * NULL. Where one is refused, this returns false with no tick made and no thread left. */
TW_API bool tw_executor_start(tw_executor *executor, const tw_thread_options *options);

/* Why the last tw_executor_start failed, or NULL. */
TW_API const char *tw_executor_error(const tw_executor *executor);

/* For nodes whose work goes on in other threads. */

/* It asks an executor for a tick, and is harmless once that has been destroyed. */
typedef struct tw_waker tw_waker;

/* NULL where the node's instance has no executor; the others take that. */
TW_API tw_waker *tw_waker_acquire(tw_node *node);
/* From any thread or signal handler. */
TW_API void tw_wake(tw_waker *waker);
/* The executor's inbox, which lasts while the waker is held; NULL for NULL. tw_port_entry gives the
 * entry to post to. */
TW_API tw_inbox *tw_waker_inbox(const tw_waker *waker);
/* From any thread. After the executor's end it may call the allocator. */
TW_API void tw_waker_release(tw_waker *waker);

#endif
