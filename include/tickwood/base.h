/* The vocabulary that every other header shares. */
#ifndef TICKWOOD_BASE_H
#define TICKWOOD_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TW_VERSION "0.1.0"

#if defined(__GNUC__)
#define TW_VISIBLE __attribute__((visibility("default")))
#define TW_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#else
#define TW_VISIBLE
#define TW_PRINTF(format_at, first_at)
#endif

#ifdef __cplusplus
#define TW_API extern "C" TW_VISIBLE
#else
#define TW_API extern TW_VISIBLE
#endif

#define TW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A compiled tree. It never changes, so any number of instances and threads may share it. */
typedef struct tw_program tw_program;
/* One run of a program: its nodes' state and its blackboard. One thread owns it at a time. */
typedef struct tw_instance tw_instance;
/* The node that a callback was called for. Valid until that callback returns. */
typedef struct tw_node tw_node;

/* A node's place in its program: the root is 0, and the rest follow in the order of the file. */
typedef uint32_t tw_node_id;
/* An entry of a program's blackboard, counted from 0. */
typedef uint32_t tw_entry;
#define TW_NO_NODE UINT32_MAX
#define TW_NO_ENTRY UINT32_MAX

typedef enum tw_status {
    TW_IDLE,
    TW_RUNNING,
    TW_SUCCESS,
    TW_FAILURE,
    TW_SKIPPED,
    TW_ERROR /* ends the tick and halts everything that is running */
} tw_status;

/* "SUCCESS" and so on. */
TW_API const char *tw_status_name(tw_status status);

/* Times are nanoseconds from any origin. */
#define TW_MILLISECOND INT64_C(1000000)
#define TW_SECOND INT64_C(1000000000)
#define TW_NEVER INT64_MAX
/* Before any clock's origin, and still safe to subtract. */
#define TW_LONG_AGO (INT64_MIN / 4)

typedef struct tw_time {
    int64_t tree;   /* what the tree's timers read; it may be simulated */
    int64_t steady; /* monotonic, for stop deadlines, which must pass even if `tree` stalls */
} tw_time;

/* One time for both clocks, as in a test. */
static inline tw_time tw_time_at(int64_t time) {
    tw_time both = {time, time};
    return both;
}

/* `resize` acts as realloc, and as free when `size` is 0. */
typedef struct tw_allocator {
    void *(*resize)(void *context, void *memory, size_t size);
    void *context;
} tw_allocator;

typedef enum tw_halt_cause {
    TW_HALT_NONE,
    TW_HALT_PREEMPTED, /* a parent moved on to another child, or succeeded */
    TW_HALT_FAILED,    /* a parent failed, as when a guard or a monitor does */
    TW_HALT_TIMEOUT,
    TW_HALT_CONDITION, /* a `_while` or a BlackboardCheck no longer holds */
    TW_HALT_ERROR,
    TW_HALT_REQUESTED, /* the host called tw_halt */
    TW_HALT_SHUTDOWN,  /* the instance is being destroyed */
    TW_HALT_RESUMED,   /* the node was started by another process, which left a checkpoint */
    TW_HALT_PAUSED,    /* a debugger has paused the tree, or is to force the node's result */
    TW_HALT_EDITED     /* a new version of the tree has no place for this run of the node */
} tw_halt_cause;

/* "preempted" and so on. */
TW_API const char *tw_halt_cause_name(tw_halt_cause cause);

/* The stop categories of IEC 60204-1. The lower is the more severe. */
typedef enum tw_stop_category {
    TW_STOP_CUT_POWER = 0,      /* remove power at once */
    TW_STOP_THEN_CUT_POWER = 1, /* stop under control, then remove power */
    TW_STOP_KEEP_POWER = 2      /* stop under control and stay powered; the default */
} tw_stop_category;

#endif
