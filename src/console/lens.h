/* A replay, and the last thing known of each of its nodes. */
#ifndef TW_CONSOLE_LENS_H
#define TW_CONSOLE_LENS_H

#include "console/gauges.h"

typedef struct tw_lens {
    tw_replay *replay;
    tw_gauges gauges;
    tw_observer observer;
    uint32_t node_count;
    char *letters;        /* as in a frame's `statuses`, but all small */
    uint64_t *visited_in; /* the tick, for each node */
    uint64_t tick;        /* the last that was played */
    int64_t time;
    uint64_t changes; /* counts all that has moved it */
    /* The last ticks in which an action or the tree failed, and in which a node was halted. */
    uint64_t failed_in;
    uint64_t halted_in;
    bool *breaks;        /* for each node */
    tw_node_id broke_at; /* the first of those to start, or TW_NO_NODE */
} tw_lens;

/* The lens must not move. After a failure it is still to be closed. */
bool tw_lens_open(tw_lens *lens, tw_recording *recording, uint32_t run, tw_recording_error *error);
void tw_lens_close(tw_lens *lens);

/* Plays one moment. False where there is none. */
bool tw_lens_step(tw_lens *lens);
/* Goes to just after this tick, where the nodes had these letters; NULL if they are not known. */
void tw_lens_jump(tw_lens *lens, uint64_t tick, const char *letters);

/* Fills in a frame's `statuses`. */
void tw_lens_spell(const tw_lens *lens, char *statuses);

/* Work is done in slices, so that one page's long query does not hold up the others. */
typedef struct tw_slice {
    int64_t deadline;
} tw_slice;

static inline tw_slice tw_begin_slice(void) {
    return (tw_slice){tw_now().steady + 4 * TW_MILLISECOND};
}

static inline bool tw_slice_is_over(tw_slice slice) {
    return tw_now().steady >= slice.deadline;
}

#endif
