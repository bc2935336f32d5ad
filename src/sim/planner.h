/* Paths on a costmap, which keep away from walls where there is room. */
#ifndef TW_SIM_PLANNER_H
#define TW_SIM_PLANNER_H

#include "sim/path.h"
#include "sim/search.h"

typedef struct tw_planner {
    const tw_costmap *costmap;
    tw_search from_robot;
    tw_search between_goals;
    TW_VECTOR(struct tw_kept_leg) legs; /* between goals, from the last */
    TW_VECTOR(struct tw_stepping_stone) stones;
    tw_arena *arena;
} tw_planner;

void tw_planner_start(tw_planner *planner, tw_arena *arena, const tw_costmap *costmap);

/* Adds to the path a leg that ends exactly at `to`. Returns NULL, or why there is none.
 * `legs_after` is how many more will be added. */
const tw_setback *tw_plan(tw_planner *planner, tw_point from, tw_spot to, uint32_t legs_after,
                          tw_path *path);

/* Rounds a path's corners, where that brings the robot into nothing. The ends stay. */
void tw_smooth(const tw_costmap *costmap, tw_path *path);

#endif
