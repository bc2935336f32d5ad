#include "sim/planner.h"

/* How far from a cell that is not blocked a path may start or end. */
#define LONGEST_APPROACH 0.5

enum { SMOOTHING_PASSES = 20 };

static const tw_setback start_outside = {"START_OUTSIDE_MAP", "the start is outside the map"};
static const tw_setback goal_outside = {"GOAL_OUTSIDE_MAP", "the goal is outside the map"};
static const tw_setback start_occupied = {"START_OCCUPIED", "the start is in or against a wall"};
static const tw_setback goal_occupied = {"GOAL_OCCUPIED", "the goal is in or against a wall"};
static const tw_setback goal_taken = {"NO_VALID_PATH", "something stands on the goal"};
static const tw_setback no_path = {"NO_VALID_PATH", "no way leads there"};

/* A cell on the way that the search found. */
typedef struct tw_stepping_stone {
    tw_point at;
    double cost; /* from the first: lengths times weights */
} stone;

/* Only a path's first leg changes as the robot moves, so the others are planned once. */
typedef struct tw_kept_leg {
    tw_path path;     /* it has no points until it is planned */
    uint64_t changes; /* the costmap's */
} kept_leg;

void tw_planner_start(tw_planner *planner, tw_arena *arena, const tw_costmap *costmap) {
    *planner = (tw_planner){.costmap = costmap, .arena = arena};
    planner->from_robot = planner->between_goals = (tw_search){.arena = arena, .costmap = costmap};
}

static bool lets_pass(const tw_costmap *costmap, tw_point from, tw_point to) {
    return tw_scene_lets_pass(&costmap->scene, from, to, costmap->radius + TW_LEEWAY);
}

/* The nearest cell that is not blocked, and that the robot can go straight to; or -1. */
static int find_approach(const tw_costmap *costmap, tw_point point) {
    const tw_grid *grid = costmap->scene.grid;
    int found = tw_grid_cell_at(grid, point);
    if (costmap->weights[found] == TW_LIGHTEST)
        return found;
    found = -1;
    double least = LONGEST_APPROACH + grid->resolution;
    tw_window window = tw_grid_around(grid, &(tw_figure){.centre = point}, least);
    for (int row = window.bottom; row <= window.top; row++) {
        for (int column = window.left; column <= window.right; column++) {
            int cell = row * grid->width + column;
            tw_point centre = tw_grid_centre(grid, column, row);
            if (costmap->weights[cell] != TW_BLOCKED_CELL && tw_distance(point, centre) < least &&
                lets_pass(costmap, point, centre)) {
                found = cell;
                least = tw_distance(point, centre);
            }
        }
    }
    return found;
}

static bool add_stone(tw_planner *planner, tw_point at, uint8_t weight) {
    const stone *last =
        planner->stones.count ? planner->stones.items + planner->stones.count - 1 : NULL;
    stone next = {at, last ? last->cost + tw_distance(last->at, at) * weight : 0};
    return TW_PUSH(planner->arena, planner->stones, next);
}

/* False without memory. */
static bool lay_stones(tw_planner *planner, const tw_search *search, int start, tw_point from,
                       tw_point to) {
    const tw_grid *grid = planner->costmap->scene.grid;
    const uint8_t *weights = planner->costmap->weights;
    planner->stones.count = 0;
    bool laid = add_stone(planner, from, 0);
    for (int cell = start; laid; cell = tw_search_next(search, cell)) {
        tw_point centre = tw_grid_centre(grid, cell % grid->width, cell / grid->width);
        laid = add_stone(planner, centre, weights[cell]);
        if (cell == search->goal)
            break;
    }
    return laid && add_stone(planner, to, weights[search->goal]);
}

/* Whether the straight line is as safe as the cells are, and costs no more. */
static bool is_short_cut(const tw_costmap *costmap, const stone *from, const stone *to) {
    const tw_grid *grid = costmap->scene.grid;
    double length = tw_distance(from->at, to->at);
    int samples = (int)ceil(length / grid->resolution);
    double weights = 0;
    for (int i = 0; i < samples; i++) {
        tw_point point = tw_between(from->at, to->at, (i + 0.5) / samples);
        uint8_t weight = costmap->weights[tw_grid_cell_at(grid, point)];
        if (weight == TW_BLOCKED_CELL ||
            (weight > TW_LIGHTEST && !tw_scene_fits(&costmap->scene, point, costmap->clearance)))
            return false;
        weights += weight;
    }
    return weights * length <= (to->cost - from->cost) * samples * (1 + 1e-9);
}

/* The search takes only eight directions, so this pulls its way straight. */
static void follow_stones(const tw_planner *planner, tw_path *path) {
    const stone *stones = planner->stones.items;
    uint32_t last = planner->stones.count - 1;
    double spacing = planner->costmap->scene.grid->resolution;
    tw_path_add(path, stones[0].at);
    for (uint32_t from = 0, to = 1; from < last; from = to++) {
        /* Strides double until one fails, and then halve. */
        bool grows = true;
        for (uint32_t stride = 1; stride && to < last; stride = grows ? stride * 2 : stride / 2) {
            uint32_t further = stride < last - to ? to + stride : last;
            if (is_short_cut(planner->costmap, &stones[from], &stones[further]))
                to = further;
            else
                grows = false;
        }
        tw_path_extend(path, stones[to].at, spacing);
    }
}

static const tw_setback *check_ends(const tw_costmap *costmap, tw_point from, tw_point to) {
    const tw_grid *grid = costmap->scene.grid;
    if (tw_grid_cell_at(grid, from) < 0)
        return &start_outside;
    if (tw_grid_cell_at(grid, to) < 0)
        return &goal_outside;
    if (!tw_grid_fits(grid, from, costmap->radius))
        return &start_occupied;
    if (!tw_grid_fits(grid, to, costmap->radius + TW_LEEWAY))
        return &goal_occupied;
    /* An obstacle may leave, so this is a failure that a recovery can help. */
    return tw_scene_fits(&costmap->scene, to, costmap->radius + TW_LEEWAY) ? NULL : &goal_taken;
}

static const tw_setback *search_leg(tw_planner *planner, tw_search *search, tw_point from,
                                    tw_point to, tw_path *path) {
    if (tw_distance(from, to) < LONGEST_APPROACH && lets_pass(planner->costmap, from, to)) {
        tw_path_add(path, from);
        tw_path_extend(path, to, planner->costmap->scene.grid->resolution);
        return NULL;
    }
    int start = find_approach(planner->costmap, from);
    int goal = find_approach(planner->costmap, to);
    if (start < 0 || goal < 0)
        return &no_path;
    if (!tw_search_connects(search, start, goal))
        return search->out_of_memory ? &tw_out_of_memory : &no_path;
    if (!lay_stones(planner, search, start, from, to))
        return &tw_out_of_memory;
    follow_stones(planner, path);
    return NULL;
}

static bool still_leads(const kept_leg *leg, const tw_costmap *costmap, tw_point from,
                        tw_point to) {
    return leg->path.points.count && !leg->path.out_of_memory && leg->changes == costmap->changes &&
           tw_distance(leg->path.points.items[0].at, from) == 0 &&
           tw_distance(tw_path_end(&leg->path)->at, to) == 0;
}

static const tw_setback *add_later_leg(tw_planner *planner, tw_point from, tw_point to,
                                       uint32_t legs_after, tw_path *path) {
    while (planner->legs.count <= legs_after)
        if (!TW_PUSH(planner->arena, planner->legs, (kept_leg){.path.arena = planner->arena}))
            return &tw_out_of_memory;
    kept_leg *leg = &planner->legs.items[legs_after];
    if (!still_leads(leg, planner->costmap, from, to)) {
        tw_path_empty(&leg->path);
        leg->changes = planner->costmap->changes;
        const tw_setback *setback =
            search_leg(planner, &planner->between_goals, from, to, &leg->path);
        if (setback)
            return setback;
    }
    for (uint32_t i = 1; i < leg->path.points.count; i++)
        tw_path_add(path, leg->path.points.items[i].at);
    return leg->path.out_of_memory ? &tw_out_of_memory : NULL;
}

const tw_setback *tw_plan(tw_planner *planner, tw_point from, tw_spot to, uint32_t legs_after,
                          tw_path *path) {
    const tw_setback *setback = check_ends(planner->costmap, from, to.at);
    if (setback)
        return setback;
    path->last_yaw = to.yaw;
    setback = path->points.count ? add_later_leg(planner, from, to.at, legs_after, path)
                                 : search_leg(planner, &planner->from_robot, from, to.at, path);
    return path->out_of_memory ? &tw_out_of_memory : setback;
}

void tw_smooth(const tw_costmap *costmap, tw_path *path) {
    tw_path_point *points = path->points.items;
    uint32_t count = path->points.count;
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        for (uint32_t i = 1; i + 1 < count; i++) {
            tw_point middle = tw_between(points[i - 1].at, points[i + 1].at, 0.5);
            tw_point moved = tw_between(points[i].at, middle, 0.5);
            if (tw_distance(moved, points[i].at) > 1e-6 &&
                tw_scene_fits(&costmap->scene, moved, costmap->clearance) &&
                lets_pass(costmap, moved, points[i - 1].at) &&
                lets_pass(costmap, moved, points[i + 1].at))
                points[i].at = moved;
        }
    }
    for (uint32_t i = 1; i < count; i++)
        points[i].along = points[i - 1].along + tw_distance(points[i - 1].at, points[i].at);
}
