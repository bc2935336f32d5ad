/* Routes along a world's lanes, as Nav2's route server finds them on its graph. */
#ifndef TW_SIM_LANES_H
#define TW_SIM_LANES_H

#include "sim/scene.h"
#include "sim/site.h"

#define TW_NO_LANDMARK UINT32_MAX

/* The way on from a landmark towards a goal. */
typedef struct tw_signpost {
    double distance; /* INFINITY where there is no way */
    uint32_t lane;
    uint32_t next; /* TW_NO_LANDMARK at the goal */
} tw_signpost;

/* The nearest landmark that is on a lane, or TW_NO_LANDMARK. */
uint32_t tw_nearest_junction(const tw_site *site, tw_point point);

/* Fills in a signpost for each landmark. A lane with something on it is closed. */
void tw_post_signs(const tw_site *site, const tw_scene *scene, uint32_t goal, tw_signpost *signs);

#endif
