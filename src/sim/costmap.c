#include "sim/costmap.h"

#define MARGIN 0.02
/* How far past the clearance a cell still weighs more. */
#define INFLATION 0.4

static uint8_t weigh(const tw_costmap *costmap, double distance) {
    double nearness = 1 - (distance - costmap->clearance) * (1 / INFLATION);
    if (nearness <= 0)
        return TW_LIGHTEST;
    if (nearness > 1)
        return TW_BLOCKED_CELL;
    return (uint8_t)(TW_LIGHTEST + ceil(nearness * nearness * (TW_HEAVIEST - TW_LIGHTEST)));
}

static void weigh_walls(tw_costmap *costmap, tw_window window) {
    const tw_grid *grid = costmap->scene.grid;
    for (int row = window.bottom; row <= window.top; row++)
        for (int cell = row * grid->width + window.left; cell <= row * grid->width + window.right;
             cell++)
            costmap->weights[cell] = weigh(costmap, grid->clearance[cell]);
}

static tw_window reach_of(const tw_costmap *costmap, const tw_figure *shape) {
    return tw_grid_around(costmap->scene.grid, shape, costmap->clearance + INFLATION);
}

static void weigh_shape(tw_costmap *costmap, const tw_figure *shape) {
    const tw_grid *grid = costmap->scene.grid;
    tw_window window = reach_of(costmap, shape);
    for (int row = window.bottom; row <= window.top; row++) {
        for (int column = window.left; column <= window.right; column++) {
            uint8_t *old = &costmap->weights[row * grid->width + column];
            uint8_t weight =
                weigh(costmap, tw_figure_distance(shape, tw_grid_centre(grid, column, row)));
            if (*old != TW_BLOCKED_CELL && (weight == TW_BLOCKED_CELL || weight > *old))
                *old = weight;
        }
    }
}

bool tw_costmap_start(tw_costmap *costmap, tw_arena *arena, const tw_grid *grid, double radius,
                      uint32_t most_marks) {
    *costmap = (tw_costmap){
        .scene = {grid, TW_NEW_ARRAY(arena, const tw_figure *, (size_t)most_marks + 1), 0},
        .radius = radius,
        .clearance = hypot(radius + MARGIN, grid->resolution * M_SQRT1_2),
        .weights = tw_arena_take(arena, (size_t)grid->width, (size_t)grid->height)};
    if (!costmap->scene.shapes || !costmap->weights)
        return false;
    weigh_walls(costmap, (tw_window){0, 0, grid->width - 1, grid->height - 1});
    return true;
}

static bool overlap(tw_window a, tw_window b) {
    return a.left <= b.right && b.left <= a.right && a.bottom <= b.top && b.bottom <= a.top;
}

void tw_costmap_mark(tw_costmap *costmap, const tw_figure *shape, bool marked) {
    tw_scene *scene = &costmap->scene;
    tw_scene_put(scene, shape, marked);
    costmap->changes++;
    if (marked) {
        weigh_shape(costmap, shape);
        return;
    }
    tw_window window = reach_of(costmap, shape);
    weigh_walls(costmap, window);
    for (uint32_t i = 0; i < scene->count; i++)
        if (overlap(window, reach_of(costmap, scene->shapes[i])))
            weigh_shape(costmap, scene->shapes[i]);
}
