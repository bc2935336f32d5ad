/* What a node type does at run time. Firmware needs only this half of a type's descriptor. */
#ifndef TICKWOOD_BEHAVIOR_H
#define TICKWOOD_BEHAVIOR_H

#include <tickwood/base.h>

/* What a control or a decorator does next: answer with a tw_status, or name a child. It never calls
 * the child, so the stack does not grow with the tree. */
typedef uint32_t tw_step;
enum { TW_FIRST_CHILD_STEP = 8 };

static inline tw_step tw_tick_child(uint32_t child) {
    return TW_FIRST_CHILD_STEP + 2 * child;
}

/* Halts the child if it is running and clears its state; `child_done` then gets TW_IDLE. */
static inline tw_step tw_halt_child(uint32_t child) {
    return TW_FIRST_CHILD_STEP + 2 * child + 1;
}

enum tw_behavior_flags {
    /* A leaf that never returns RUNNING, and has no state. */
    TW_INSTANT = 1 << 0,
    /* The node acts only on its ports, its state and its children. */
    TW_PURE = 1 << 1,
    /* The state is followed by one byte for each child. */
    TW_BYTE_PER_CHILD = 1 << 2,
    /* A control that ticks finished children again in one run, as PipelineSequence does. */
    TW_REVISITS_CHILDREN = 1 << 3,
    /* Under such a control, the node keeps its state from one visit to the next. */
    TW_LINGERS = 1 << 4,
    /* The node keeps its state when it returns SKIPPED, until its parent finishes. */
    TW_KEEPS_STATE_WHEN_SKIPPED = 1 << 5,
    /* tw_halt clears the node's memory, even while it is idle. */
    TW_FORGETS_ON_TREE_HALT = 1 << 6,
    /* The state starts with an int64_t deadline in tree time, which checkpoints keep as the time
     * that remains. */
    TW_HAS_TIMER = 1 << 7,
    /* The memory starts with the uint32_t write count that the node last saw on its first port. */
    TW_WATCHES_FIRST_PORT = 1 << 8,
    /* While a child is running, so is the node, and the engine ticks that child without calling
     * `enter` or `child_done`; except while it winds down. */
    TW_FOLLOWS_CHILD = 1 << 9,
    /* tw_resume halts this leaf even if the checkpoint shows it idle, since the dead process may
     * have started it after its last save. */
    TW_HALTS_ON_RESUME = 1 << 10,
    /* The state means nothing to another process, so checkpoints and the canonical state leave it
     * out. A halt on resume finds zeros. */
    TW_LOCAL_STATE = 1 << 11,
    /* A scenario's mock, whose calls a trace lists. */
    TW_MOCK = 1 << 12,
    /* Built-in parts of a state machine, and gates; the `variant` is their tw_part_kind. */
    TW_SUPERVISED = 1 << 13,
    /* After its watches, the memory has an int64_t deadline in tree time, until which what the node
     * remembers is of use. After tw_resume it has passed, since nobody knows how long the process
     * was dead. */
    TW_REMEMBERS_TIMER = 1 << 14,
    /* The deadlines of TW_HAS_TIMER and TW_REMEMBERS_TIMER are in steady time, so that a stalled
     * simulation cannot freeze them. Where the two clocks run together, as in a scenario or a
     * proof, such a timer is like any other. */
    TW_STEADY_TIMERS = 1 << 15
};

/* The last write to a port that a node has seen. Checkpoints leave it out: after tw_resume, every
 * reading is from long ago. */
typedef struct tw_watch {
    int64_t written_at; /* in steady time, so that a stalled simulation keeps nothing fresh */
    uint32_t writes;
    uint32_t unused;
} tw_watch;

enum { TW_DEFAULT_STOP_DEADLINE_MS = 5000 };

typedef struct tw_behavior {
    /* Leaves. `tick` is called at every tick, except the first of a run where there is a `start`.
     */
    tw_status (*start)(tw_node *node);
    tw_status (*tick)(tw_node *node);
    /* For a leaf that needs time to stop: asked after `halt`, and then before each tick until it
     * says true. Until then the leaf is not started again. */
    bool (*stopped)(tw_node *node);

    /* Controls and decorators. `enter` is called once a tick; without it, the first child is
     * ticked. `child_done` gets each child's answer; without it, that is the node's. When the node
     * finishes, the engine halts the children that still run. */
    tw_step (*enter)(tw_node *node);
    tw_step (*child_done)(tw_node *node, uint32_t child, tw_status status);
    /* For a node that cleans up: called in place of halting its children, which it may halt and
     * tick as it likes. While it answers RUNNING it is stopping, and is called again before each
     * tick. */
    tw_step (*wind_down)(tw_node *node);
    /* The category with which the nodes below this one are stopped, at the least. */
    tw_stop_category (*stop_category)(tw_node *node);

    /* Called exactly once if the node was started and will not finish, after its children's halts.
     */
    void (*halt)(tw_node *node);

    /* For a leaf that is told of its machine's start and stop, or of a pause; see
     * state_callbacks.h. */
    const struct tw_state_callbacks *state_callbacks;

    void *context;             /* the host's own, for tw_context */
    uint32_t state_size;       /* plain data, zeroed whenever the node finishes or has stopped */
    uint16_t memory_size;      /* plain data, zeroed only when the instance is made */
    uint16_t flags;            /* tw_behavior_flags */
    uint32_t stop_deadline_ms; /* 0 for the default; stopping for longer is an error */
    uint8_t halt_cause;        /* what tw_halt_child tells the child; 0 for TW_HALT_PREEMPTED */
    uint8_t proceeds_on; /* the answer after which the next child is ticked without `child_done` */
    uint8_t shape;       /* 0, except in the built-in nodes that the tick loop runs itself */
    uint8_t watch_count; /* the memory starts with a tw_watch for each of this many first ports */
    uint16_t variant;    /* the type's own, to share callbacks between types */
    /* With TW_BYTE_PER_CHILD: bytes of state for each child after those, aligned to 8. A live edit
     * that changes the children zeroes them. */
    uint8_t scratch_per_child;
    /* Of a leaf whose memory is about what some ports read: a bit for each of those. The memory
     * then outlasts a live edit of the others. */
    uint16_t evidence_ports;
} tw_behavior;

/* The bytes at the start of the memory that hold times: the watches, and then the timer. */
static inline size_t tw_timed_memory_size(const tw_behavior *behavior) {
    return behavior->watch_count * sizeof(tw_watch) +
           (behavior->flags & TW_REMEMBERS_TIMER ? sizeof(int64_t) : 0);
}

#endif
