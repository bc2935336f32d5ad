/* A task with durative actions, restated for tw_search_task as one of instantaneous "snaps": each
 * is an action's start, its end, or the whole of it. */
#ifndef TW_PLAN_TEMPORAL_SNAPS_H
#define TW_PLAN_TEMPORAL_SNAPS_H

#include "plan/ground.h"

/* Which actions are split into a start and an end. Each of the others is one snap. */
typedef enum tw_splitting {
    TW_SPLIT_FEWEST,    /* those that cannot be compressed */
    TW_SPLIT_ENVELOPES, /* also those that offer something only while they run */
    TW_SPLIT_ALL,
    /* All, and an action may overlap itself. Its plans may not be real ones, but without one there
     * is no real plan. */
    TW_SPLIT_FOR_PROOF,
    TW_SPLITTING_COUNT
} tw_splitting;

typedef enum tw_snap_kind { TW_SNAP_WHOLE, TW_SNAP_START, TW_SNAP_END } tw_snap_kind;

/* An action whose conditions or effects have `?duration` must settle it as it starts. */
typedef enum tw_length_choice {
    TW_LENGTH_OPEN,
    TW_LENGTH_LONGEST,
    TW_LENGTH_SHORTEST,
    TW_LENGTH_SETTLED /* of an end */
} tw_length_choice;

typedef struct tw_snap {
    uint32_t action; /* of the original task */
    tw_snap_kind kind;
    tw_length_choice choice;
} tw_snap;

typedef struct tw_snap_task {
    const tw_ground_task *original;
    tw_ground_task task; /* action `i` is snap `i` */
    TW_VECTOR(tw_snap) list;
    /* The snap that ends each split action. While the one at `i` runs, the fact `i` past the
     * original facts holds. */
    tw_pddl_numbers ends;
} tw_snap_task;

const tw_snap_task *tw_make_snaps(tw_arena *arena, const tw_ground_task *task,
                                  tw_splitting splitting);

#endif
