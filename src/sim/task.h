/* What the robot has been told to do, and the steering that does it. */
#ifndef TW_SIM_TASK_H
#define TW_SIM_TASK_H

#include "sim/follower.h"

typedef enum tw_task_kind {
    TW_TASK_FOLLOW, /* the world's path */
    TW_TASK_SPIN,
    TW_TASK_DRIVE,
    TW_TASK_DOCK,
    TW_TASK_UNDOCK
} tw_task_kind;

typedef enum tw_dock_phase { TW_STAGING, TW_APPROACHING, TW_AWAITING_CHARGE } tw_dock_phase;

/* Fill in the first part, and start it. */
typedef struct tw_task {
    tw_task_kind kind;
    double amount;     /* the angle of a spin, or the distance of a drive, with its sign */
    double speed;      /* of a drive, without one */
    int64_t allowance; /* 0 for any time; of docking, for the way to the staging pose */
    bool heedless;     /* a drive does not look where it goes */
    tw_dock_phase phase;

    int64_t started_at;
    int64_t due_at; /* for docking: the next plan, or the end of the wait for charge */
    double done;    /* of the amount */
    tw_follower follower;
} tw_task;

/* Returns NULL, or why it cannot start. */
const tw_setback *tw_task_start(tw_task *task, tw_world *world);
/* Call it before each step of the world. */
tw_steering tw_task_steer(tw_task *task, tw_world *world);

#endif
