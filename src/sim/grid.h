/* An occupancy map. A cell that is occupied or unknown is solid, and so is all outside the map. */
#ifndef TW_SIM_GRID_H
#define TW_SIM_GRID_H

#include "compile/arena.h"
#include "sim/geometry.h"

enum { TW_CELL_UNKNOWN = -1, TW_CELL_FREE = 0, TW_CELL_OCCUPIED = 100, TW_MAX_CELLS = 25000000 };

typedef struct tw_grid {
    int width, height;
    double resolution;
    tw_point origin;  /* the lower left corner */
    int8_t *cells;    /* as in an OccupancyGrid: row by row, from the bottom */
    float *clearance; /* from each cell's centre to the nearest solid */
} tw_grid;

/* The cells from `left` to `right` and from `bottom` to `top`, inclusive. */
typedef struct tw_window {
    int left, bottom, right, top;
} tw_window;

/* Splits coarse cells, so that a robot can be steered between them, and fills in `clearance`. The
 * arena must have an escape. */
void tw_grid_finish(tw_grid *grid, tw_arena *arena);

static inline bool tw_grid_is_solid(const tw_grid *grid, int cell) {
    return grid->cells[cell] == TW_CELL_OCCUPIED || grid->cells[cell] == TW_CELL_UNKNOWN;
}

static inline tw_point tw_grid_centre(const tw_grid *grid, int column, int row) {
    return (tw_point){grid->origin.x + (column + 0.5) * grid->resolution,
                      grid->origin.y + (row + 0.5) * grid->resolution};
}

static inline tw_point tw_grid_size(const tw_grid *grid) {
    return (tw_point){grid->width * grid->resolution, grid->height * grid->resolution};
}

/* -1 outside the map. */
int tw_grid_cell_at(const tw_grid *grid, tw_point point);
/* The part of the map that is within `reach` of the shape's bounds; or else its nearest edge. */
tw_window tw_grid_around(const tw_grid *grid, const tw_figure *shape, double reach);

/* For pictures: the value that stands for a square of cells, from its lower left one. No wall is
 * lost, and what is past the map's edge does not count. */
int8_t tw_grid_gist(const tw_grid *grid, int column, int row, int side);

/* Whether a disc touches nothing solid. */
bool tw_grid_fits(const tw_grid *grid, tw_point centre, double radius);
/* How far a ray goes before it meets something solid, up to `range`. */
double tw_grid_cast(const tw_grid *grid, tw_spot ray, double range);

#endif
