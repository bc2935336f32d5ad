/* A map with things on it: those that are there, or those that the planner knows of. */
#ifndef TW_SIM_SCENE_H
#define TW_SIM_SCENE_H

#include "sim/grid.h"

/* The room that the robot leaves around itself when it heads for a point. */
#define TW_LEEWAY 0.005

typedef struct tw_scene {
    const tw_grid *grid;
    const tw_figure **shapes; /* with room for all that may be added */
    uint32_t count;
} tw_scene;

/* Adds a shape that it lacks, or removes one that it has. */
void tw_scene_put(tw_scene *scene, const tw_figure *shape, bool present);

bool tw_scene_fits(const tw_scene *scene, tw_point centre, double radius);
/* Whether a disc can go straight there. It need not fit where it starts, so it can get away. */
bool tw_scene_lets_pass(const tw_scene *scene, tw_point from, tw_point to, double radius);
double tw_scene_cast(const tw_scene *scene, tw_spot ray, double range);

#endif
