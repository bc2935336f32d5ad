/* What the planner knows: the map, the obstacles that were seen, and the cost of each cell. */
#ifndef TW_SIM_COSTMAP_H
#define TW_SIM_COSTMAP_H

#include "sim/scene.h"

/* A cell's weight rises from the lightest as it comes near to something. The map's outermost cells
 * are always blocked. */
enum { TW_BLOCKED_CELL = 0, TW_LIGHTEST = 4, TW_HEAVIEST = 20 };

typedef struct tw_costmap {
    tw_scene scene;
    double radius; /* the robot's */
    /* What a cell needs so as not to be blocked: enough that the robot can go straight from there
     * to any neighbour that has it too. */
    double clearance;
    uint8_t *weights;
    uint64_t changes;
} tw_costmap;

/* False without memory. */
bool tw_costmap_start(tw_costmap *costmap, tw_arena *arena, const tw_grid *grid, double radius,
                      uint32_t most_marks);
/* Marks a shape that is not marked, or clears one that is. */
void tw_costmap_mark(tw_costmap *costmap, const tw_figure *shape, bool marked);

#endif
