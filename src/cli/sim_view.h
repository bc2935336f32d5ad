/* The simulated world, as a panel of the live view. */
#ifndef TW_CLI_SIM_VIEW_H
#define TW_CLI_SIM_VIEW_H

#include "cli/view.h"
#include "sim/world.h"

/* Start one as {.world = ...}. */
typedef struct world_panel {
    const tw_world *world;
    /* A character shows two squares of cells, one above the other. */
    int side;
    int columns, rows;
    struct glyph *walls; /* these are drawn once for each size of the terminal */
    struct glyph *frame;
} world_panel;

/* A view_panel. */
void draw_world_panel(void *context, tree_view *view, uint32_t rows, uint32_t columns);
void world_panel_fini(world_panel *panel);

#endif
