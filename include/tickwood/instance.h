/* Running a program. One thread owns an instance; only what says so here allocates. */
#ifndef TICKWOOD_INSTANCE_H
#define TICKWOOD_INSTANCE_H

#include <tickwood/tables.h>

/* How many times one tick lets controls go back to a child that they have already ticked. After
 * that they answer RUNNING, and go on at the next tick. */
enum { TW_LOOPS_PER_TICK = 1000 };

/* The bytes that an instance needs, with the pool that was sized at load. */
TW_API size_t tw_instance_size(const tw_program *program);

/* Makes an instance in the caller's memory, which must be aligned to 8. All that the tree's state
 * does not take is its pool, which never grows. Returns NULL if the memory is too small, or if a
 * program that was compiled to C is linked with other behaviors than it was made for. */
TW_API tw_instance *tw_instance_init(const tw_program *program, void *memory, size_t size);

/* Halts what is running and destroys the stored values. It does not wait for nodes that are still
 * stopping, so first call tw_halt, and tw_poll for as long as tw_is_stopping. */
TW_API void tw_instance_fini(tw_instance *instance);

/* Gives `to` the state and entries of `from`, an instance of the same program, calling no node.
 * Whatever `to` was running is forgotten, not halted. False if its pool has no room; its entries
 * are then incomplete. May allocate. */
TW_API bool tw_instance_copy(tw_instance *to, const tw_instance *from);

/* Ticks the tree once. A tree that has finished starts again at its next tick. After TW_ERROR,
 * everything that was running has been halted, and tw_last_fault says why. */
TW_API tw_status tw_tick(tw_instance *instance, tw_time now);

/* A velocity that a node has published is followed by a zero when the tree finishes. A host that
 * goes on ticking a finished tree says so here, and then halts it when it stops. Executors do both.
 */
static inline void tw_expect_restarts(tw_instance *instance, bool restarts) {
    instance->restarts = restarts;
}

/* Halts everything that is running. False if a node raised an error meanwhile; the others were
 * still halted. */
TW_API bool tw_halt(tw_instance *instance, tw_time now, tw_stop_category category);

/* Whether a halted node is still stopping, within its deadline. This can outlast the tree's end. */
TW_API bool tw_is_stopping(const tw_instance *instance);

/* Lets stopping nodes go on, without ticking the tree; tw_tick does the same first. False after an
 * error, such as a missed deadline, which also halts the tree. */
TW_API bool tw_poll(tw_instance *instance, tw_time now);

/* Nanoseconds on a clock that never goes back, and that runs on within a tick. On a host it is the
 * steady clock. Firmware whose tree has a WCETMonitorDecorator defines it, or will not link. */
TW_API int64_t tw_read_stopwatch(const tw_instance *instance);

/* The tree time by which a node asked, in the last tick, to be ticked again; or TW_NEVER. */
static inline int64_t tw_wake_time(const tw_instance *instance) {
    return instance->wake_at;
}

/* Why the last call on this instance failed. */
static inline const tw_fault *tw_last_fault(const tw_instance *instance) {
    return &instance->fault;
}

/* The blackboard. An entry is found by name with tw_find_entry. */

/* The entry's value, which may be TW_NONE. */
TW_API tw_value tw_read(const tw_instance *instance, tw_entry entry);

/* A value that came through an inbox is stale after tw_resume, until the entry is written again.
 * Nodes, scripts and tw_read find no value in it, so that no guard passes on an old reading. This
 * gives the stale value, or TW_NONE if the entry has none. */
TW_API tw_value tw_read_stale(const tw_instance *instance, tw_entry entry);

/* Stores a copy of the value, converted to the entry's type, as written at that tree time; TW_NONE
 * empties the entry. On failure the entry is as it was. Allocates if the pool has no room. */
TW_API bool tw_write(tw_instance *instance, tw_entry entry, tw_value value, int64_t time);
TW_API bool tw_write_object(tw_instance *instance, tw_entry entry, const tw_object_type *type,
                            const void *object, int64_t time);

typedef struct tw_stamp {
    int64_t time;    /* tree time of the last write */
    uint32_t writes; /* wraps around */
} tw_stamp;

TW_API tw_stamp tw_entry_stamp(const tw_instance *instance, tw_entry entry);

/* Observers. */

typedef enum tw_event_kind {
    TW_EVENT_STARTED,  /* the node begins a run; its pre-conditions have let it */
    TW_EVENT_ANSWERED, /* the node, or a pre-condition in its place, gave `status` */
    TW_EVENT_HALTED,   /* the node was halted for `cause`, after its children */
    TW_EVENT_STOPPED,  /* a node that stayed stopping after its halt has stopped */
    TW_EVENT_WROTE     /* `entry` was written, by the node or, with TW_NO_NODE, by the host */
} tw_event_kind;

typedef struct tw_event {
    tw_event_kind kind;
    tw_node_id node;
    tw_status status;
    tw_halt_cause cause;
    tw_entry entry;
} tw_event;

/* `notify` is called on the ticking thread, and may read the instance but not change it. */
typedef struct tw_observer {
    void (*notify)(void *context, const tw_instance *instance, const tw_event *event);
    void *context;
    /* The engine's own. It calls `broadcast`, so that firmware with no observer does not link that.
     */
    struct tw_observer *next;
    void (*broadcast)(const tw_instance *instance, tw_event_kind kind, const tw_record *record,
                      uint32_t detail);
} tw_observer;

/* Call these between ticks. The observer is not copied, and watches one instance at a time. */
TW_API void tw_observe(tw_instance *instance, tw_observer *observer);
TW_API void tw_unobserve(tw_instance *instance, tw_observer *observer);

#endif
