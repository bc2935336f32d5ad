/* The newest run of a recording that is still arriving, with BehaviorTree.CPP's statuses. */
#ifndef TW_GROOT2_MIRROR_H
#define TW_GROOT2_MIRROR_H

#include "groot2/layout.h"
#include "observe/replay.h"
#include "serve/tree_log.h"

enum { TW_KEPT_TRANSITIONS = 1000 };

typedef struct tw_transition {
    int64_t time; /* steady */
    tw_node_id node;
    tw_status status;
} tw_transition;

/* Start one with its first three fields. It must not move. */
typedef struct tw_mirror {
    tw_recording *recording;
    void (*on_forced)(void *context, tw_node_id leaf);
    void *context;

    const char *trouble; /* why there is no tree to show, or NULL */
    uint32_t run;        /* its number, or 0 */
    uint64_t fingerprint;
    tw_replay *replay;
    tw_layout layout;
    tw_tree_log log;
    tw_observer observer;
    uint8_t *codes; /* by node */
    uint64_t tick;
    int64_t time;     /* of the last moment, by the run's steady clock */
    int64_t heard_at; /* and when that was played, by ours */
    tw_recording_error error;

    bool keeps_transitions;
    int64_t start_time;      /* of keeping them */
    size_t transition_count; /* of which the last are in the ring */
    tw_transition transitions[TW_KEPT_TRANSITIONS];
} tw_mirror;

/* Plays what has arrived, for a few milliseconds at most. Returns whether it has caught up. */
bool tw_update_mirror(tw_mirror *mirror);
void tw_clear_mirror(tw_mirror *mirror);

void tw_put_statuses(FILE *out, const tw_mirror *mirror);
/* `is_live` says that the run's clock has gone on since its last tick. */
void tw_start_transitions(tw_mirror *mirror, bool is_live);
/* Those since the last call. */
void tw_put_transitions(FILE *out, tw_mirror *mirror);

#endif
