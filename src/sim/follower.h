/* Steers the robot along the world's path. It sees what is really there, and never drives into it,
 * but does not go round it: that is for the planner. */
#ifndef TW_SIM_FOLLOWER_H
#define TW_SIM_FOLLOWER_H

#include "sim/world.h"

typedef struct tw_follower {
    double along;          /* how much of the path is behind the robot */
    int64_t blocked_since; /* or TW_NEVER */
    tw_point milestone;    /* where the robot last made progress */
    int64_t milestone_time;
} tw_follower;

/* What to do in the next step, or else how the task has ended. */
typedef struct tw_steering {
    tw_velocity velocity;
    bool arrived;
    const tw_setback *setback;
} tw_steering;

void tw_follower_start(tw_follower *follower, const tw_world *world);
/* For a path that replaces the last. The follower's patience is not renewed. */
void tw_follower_switch(tw_follower *follower, const tw_world *world);
tw_steering tw_follow(tw_follower *follower, const tw_world *world, double top_speed);

#endif
