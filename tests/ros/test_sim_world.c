/* The simulator's world, without ROS: its geometry, planner and follower on random maps. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "sim/task.h"

enum { MOST_CELLS = 120 * 120 };

static uint64_t seed;

static double uniform(double least, double most) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return least + (most - least) * (double)(seed >> 11) / 0x1p53;
}

static void add_walls(tw_grid *grid) {
    for (int wall = (int)uniform(2, 16); wall > 0; wall--) {
        bool is_upright = uniform(0, 1) < 0.5;
        int left = (int)uniform(0, grid->width);
        int bottom = (int)uniform(0, grid->height);
        int right = left + (int)uniform(1, is_upright ? 3 : grid->width);
        int top = bottom + (int)uniform(1, is_upright ? grid->height : 3);
        for (int row = bottom; row < top && row < grid->height; row++)
            for (int column = left; column < right && column < grid->width; column++)
                grid->cells[row * grid->width + column] =
                    wall % 4 ? TW_CELL_OCCUPIED : TW_CELL_UNKNOWN;
    }
}

static tw_point random_point(const tw_grid *grid) {
    tw_point size = tw_grid_size(grid);
    double x = uniform(0, size.x);
    return (tw_point){grid->origin.x + x, grid->origin.y + uniform(0, size.y)};
}

/* Its obstacles are there from the start, and the robot is put far from them. */
static tw_site *random_site(uint64_t number) {
    seed = number * 7919 + 1;
    tw_arena arena = {.allocator = &tw_libc_allocator};
    tw_site *site = TW_NEW(&arena, tw_site);
    site->arena = arena;
    tw_grid *grid = &site->grid;
    grid->width = (int)uniform(40, 100);
    grid->height = (int)uniform(40, 100);
    grid->resolution = uniform(0.05, 0.1);
    grid->origin.x = uniform(-20, 20);
    grid->origin.y = uniform(-20, 20);
    grid->cells = tw_arena_take(&site->arena, MOST_CELLS, 1);
    add_walls(grid);
    tw_grid_finish(grid, &site->arena);
    for (int count = (int)uniform(0, 4); count > 0; count--) {
        tw_prop prop = {.name = "box", .when_near = INFINITY, .lasts = TW_NEVER};
        prop.shape.centre = random_point(grid);
        prop.shape.half.x = uniform(0, 0.4);
        prop.shape.radius = uniform(0.01, 0.3);
        assert_true(TW_PUSH(&site->arena, site->props, prop));
    }
    site->robot.start.at = (tw_point){1000, 1000};
    site->robot.radius = uniform(0.05, 0.3);
    site->robot.speed = uniform(0.2, 2);
    site->robot.turn_rate = uniform(0.5, 3);
    site->battery.percent = 100;
    return site;
}

/* Its planner knows of every obstacle. */
static tw_world *informed_world(const tw_site *site) {
    tw_world *world = tw_world_create(site);
    for (uint32_t i = 0; i < site->props.count; i++) {
        tw_costmap_mark(&world->costmap, &site->props.items[i].shape, true);
        world->props[i].marked = true;
    }
    return world;
}

/* These two look at every cell, and share nothing with the simulator. */

static double wall_distance(const tw_grid *grid, tw_point point) {
    double x = (point.x - grid->origin.x) / grid->resolution;
    double y = (point.y - grid->origin.y) / grid->resolution;
    double edge = fmax(0, fmin(fmin(x, grid->width - x), fmin(y, grid->height - y)));
    double least = edge * edge;
    for (int row = 0; row < grid->height; row++) {
        double up = fmax(fabs(row + 0.5 - y) - 0.5, 0);
        for (int column = 0; up * up < least && column < grid->width; column++) {
            if (!grid->cells[row * grid->width + column])
                continue;
            double across = fmax(fabs(column + 0.5 - x) - 0.5, 0);
            least = fmin(least, across * across + up * up);
        }
    }
    return sqrt(least) * grid->resolution;
}

static double room_at(const tw_site *site, tw_point point) {
    double least = wall_distance(&site->grid, point);
    for (uint32_t i = 0; i < site->props.count; i++) {
        const tw_figure *shape = &site->props.items[i].shape;
        least = fmin(least, hypot(fmax(fabs(point.x - shape->centre.x) - shape->half.x, 0),
                                  fmax(fabs(point.y - shape->centre.y) - shape->half.y, 0)) -
                                shape->radius);
    }
    return least;
}

static void clearances_and_rays_are_exact(void **state) {
    (void)state;
    for (uint64_t number = 0; number < 30; number++) {
        tw_site *site = random_site(number);
        const tw_grid *grid = &site->grid;
        for (int trial = 0; trial < 100; trial++) {
            tw_point point = random_point(grid);
            int cell = tw_grid_cell_at(grid, point);
            tw_point centre = tw_grid_centre(grid, cell % grid->width, cell / grid->width);
            assert_true(fabs(grid->clearance[cell] - wall_distance(grid, centre)) < 1e-5);
            double distance = wall_distance(grid, point);
            double radius = uniform(0.05, 0.6);
            assert_int_equal(tw_grid_fits(grid, point, radius), distance >= radius);
            tw_spot ray = {point, uniform(-4, 4)};
            double range = tw_grid_cast(grid, ray, 100);
            assert_true(range >= distance - 1e-9);
            assert_true(wall_distance(grid, tw_ahead(ray, range)) < 1e-6);
            assert_true(!range || wall_distance(grid, tw_ahead(ray, range * uniform(0, 0.99))) > 0);
        }
        tw_site_destroy(site);
    }
}

/* Numbers the regions that the robot can go about in with the room that the manual promises. */
static void find_regions(const tw_site *site, int *regions) {
    static int stack[MOST_CELLS];
    const tw_grid *grid = &site->grid;
    int count = grid->width * grid->height;
    double needed = hypot(site->robot.radius + 0.02, grid->resolution * M_SQRT1_2) + 1e-5;
    for (int cell = 0; cell < count; cell++) {
        tw_point centre = tw_grid_centre(grid, cell % grid->width, cell / grid->width);
        regions[cell] = grid->clearance[cell] >= needed ? -1 : 0;
        for (uint32_t i = 0; i < site->props.count; i++)
            if (tw_figure_distance(&site->props.items[i].shape, centre) < needed)
                regions[cell] = 0;
    }
    for (int first = 0; first < count; first++) {
        int depth = regions[first] < 0;
        stack[0] = first;
        regions[first] = depth ? first : regions[first];
        while (depth) {
            int cell = stack[--depth];
            for (int i = 0; i < 9; i++) {
                int next = cell + (i / 3 - 1) * grid->width + i % 3 - 1;
                if (regions[next] < 0) {
                    regions[next] = first;
                    stack[depth++] = next;
                }
            }
        }
    }
}

static void assert_path_is_free(const tw_site *site, const tw_path *path) {
    for (int i = 0; i * 0.03 < tw_path_end(path)->along; i++)
        assert_true(room_at(site, tw_path_at(path, i * 0.03)) >= site->robot.radius);
}

static tw_point random_centre(const tw_grid *grid, const int *regions, int *region) {
    int cell = 0;
    for (int trial = 0; trial < 100 && !regions[cell]; trial++)
        cell = tw_grid_cell_at(grid, random_point(grid));
    *region = regions[cell];
    return tw_grid_centre(grid, cell % grid->width, cell / grid->width);
}

static void a_free_path_is_found_whenever_there_is_one(void **state) {
    (void)state;
    static int regions[MOST_CELLS];
    int found = 0;
    int refused = 0;
    for (uint64_t number = 0; number < 100; number++) {
        tw_site *site = random_site(number);
        tw_world *world = informed_world(site);
        find_regions(site, regions);
        int start_region = 0;
        int goal_region = 0;
        tw_spot goal = {0};
        /* A goal is used twice, so that the second plan goes on with the first one's search. */
        for (int trial = 0; trial < 4; trial++) {
            tw_point start = random_centre(&site->grid, regions, &start_region);
            if (trial % 2 == 0)
                goal.at = random_centre(&site->grid, regions, &goal_region);
            tw_path_empty(&world->path);
            if (tw_plan(&world->planner, start, goal, 0, &world->path)) {
                assert_true(start_region != goal_region || !start_region);
                refused++;
                continue;
            }
            found++;
            assert_true(tw_distance(world->path.points.items[0].at, start) == 0);
            assert_true(tw_distance(tw_path_end(&world->path)->at, goal.at) == 0);
            if (trial == 3)
                tw_smooth(&world->costmap, &world->path);
            assert_path_is_free(site, &world->path);
        }
        tw_world_destroy(world);
        tw_site_destroy(site);
    }
    assert_true(found > 200 && refused > 20);
}

static void clearing_a_mark_leaves_the_others(void **state) {
    (void)state;
    for (uint64_t number = 0; number < 30; number++) {
        tw_site *site = random_site(number);
        tw_world *world = informed_world(site);
        tw_world *untouched = informed_world(site);
        tw_figure passer_by = {.centre = random_point(&site->grid), .radius = 1};
        size_t count = (size_t)site->grid.width * (size_t)site->grid.height;
        tw_costmap_mark(&world->costmap, &passer_by, true);
        assert_memory_not_equal(world->costmap.weights, untouched->costmap.weights, count);
        tw_costmap_mark(&world->costmap, &passer_by, false);
        assert_memory_equal(world->costmap.weights, untouched->costmap.weights, count);
        tw_world_destroy(world);
        tw_world_destroy(untouched);
        tw_site_destroy(site);
    }
}

static bool plan(tw_world *world, tw_spot goal) {
    tw_path_empty(&world->path);
    return !tw_plan(&world->planner, world->robot.at, goal, 0, &world->path);
}

static void drive(tw_world *world, tw_spot goal, bool replans) {
    tw_task task = {.kind = TW_TASK_FOLLOW};
    assert_null(tw_task_start(&task, world));
    for (int step = 1;; step++) {
        tw_steering steering = tw_task_steer(&task, world);
        assert_null(steering.setback);
        if (steering.arrived)
            return;
        tw_world_step(world, steering.velocity);
        assert_true(step < 20000);
        assert_true(step % 10 ||
                    room_at(world->site, world->robot.at) >= world->site->robot.radius);
        if (replans && step % 20 == 0) {
            assert_true(plan(world, goal));
            tw_follower_switch(&task.follower, world);
        }
    }
}

static void the_robot_follows_every_plan_to_its_end(void **state) {
    (void)state;
    int drives = 0;
    /* A start against a wall, a hook in the path, a tight corner, and two tempting gaps. */
    static const uint64_t hard[] = {11003, 25068, 35158, 64719, 68309};
    for (uint64_t trial = 0; trial < 300; trial++) {
        uint64_t number = trial < TW_COUNT(hard) ? hard[trial] : trial;
        tw_site *site = random_site(number);
        tw_world *world = informed_world(site);
        world->robot.at = random_point(&site->grid);
        tw_spot goal = {.at = random_point(&site->grid)};
        goal.yaw = uniform(-3, 3);
        if (room_at(site, world->robot.at) >= site->robot.radius && plan(world, goal)) {
            drive(world, goal, number % 2);
            drives++;
            assert_true(tw_distance(world->robot.at, goal.at) < 0.02);
            assert_true(fabs(tw_turn(world->robot.yaw, goal.yaw)) < 0.01);
            assert_int_equal(world->journal.counts[TW_NOTE_COLLISION], 0);
        }
        tw_world_destroy(world);
        tw_site_destroy(site);
    }
    assert_true(drives > 50);
}

static tw_spot place(const tw_site *site, const char *name) {
    const tw_landmark *landmark = site->landmarks.items;
    while (strcmp(landmark->name, name) != 0)
        landmark++;
    return landmark->spot;
}

static void twenty_plans_on_the_way_search_less_than_the_first(void **state) {
    (void)state;
    tw_site *site = tw_site_read(NULL);
    tw_world *world = tw_world_create(site);
    assert_true(plan(world, place(site, "kitchen")));
    uint64_t first = world->planner.from_robot.expansions;
    for (int i = 0; i < 20; i++) {
        world->robot.at = tw_path_at(&world->path, 0.5);
        assert_true(plan(world, place(site, "kitchen")));
    }
    assert_true(world->planner.from_robot.expansions < 2 * first);
    tw_world_destroy(world);
    tw_site_destroy(site);
}

static double plan_round(tw_world *world) {
    static const char *const names[] = {"store", "workshop", "reception", "kitchen", "lobby"};
    tw_point from = world->robot.at;
    tw_path_empty(&world->path);
    for (uint32_t i = 0; i < TW_COUNT(names); i++) {
        tw_spot to = place(world->site, names[i]);
        assert_null(tw_plan(&world->planner, from, to, TW_COUNT(names) - 1 - i, &world->path));
        from = to.at;
    }
    return tw_path_end(&world->path)->along;
}

static void legs_between_goals_are_kept_until_the_costmap_changes(void **state) {
    (void)state;
    tw_site *site = tw_site_read(NULL);
    tw_world *world = tw_world_create(site);
    double length = plan_round(world);
    uint64_t expansions = world->planner.between_goals.expansions;
    assert_true(plan_round(world) == length);
    assert_int_equal(world->planner.between_goals.expansions, expansions);
    tw_figure across_the_corridor = {{8, 4.6}, {0.1, 1}, 0};
    tw_costmap_mark(&world->costmap, &across_the_corridor, true);
    assert_true(plan_round(world) > length + 3);
    tw_world_destroy(world);
    tw_site_destroy(site);
}

static void a_path_that_doubles_back_is_followed_to_its_turn(void **state) {
    (void)state;
    tw_site *site = tw_site_read(NULL);
    tw_world *world = tw_world_create(site);
    tw_path_add(&world->path, world->robot.at);
    tw_path_add(&world->path, tw_ahead(world->robot, 2));
    tw_path_add(&world->path, world->robot.at);
    drive(world, site->robot.start, false);
    assert_true(fabs(world->travelled - 4) < 0.2);
    tw_world_destroy(world);
    tw_site_destroy(site);
}

static void a_bend_is_taken_without_stopping(void **state) {
    (void)state;
    tw_site *site = tw_site_read(NULL);
    for (int degrees = 10; degrees <= 60; degrees += 2) {
        tw_world *world = tw_world_create(site);
        tw_spot bend = {tw_ahead(world->robot, 1), degrees * M_PI / 180};
        tw_path_add(&world->path, world->robot.at);
        tw_path_add(&world->path, bend.at);
        tw_path_add(&world->path, tw_ahead(bend, 1));
        world->path.last_yaw = bend.yaw;
        drive(world, bend, false);
        assert_true((double)world->time < 1.1 * 2 / site->robot.speed * TW_SECOND);
        tw_world_destroy(world);
    }
    tw_site_destroy(site);
}

static void the_journal_of_a_long_run_keeps_its_whole_trail_and_counts(void **state) {
    (void)state;
    static tw_journal journal;
    for (int i = 0; i <= 100000; i++) {
        tw_journal_track(&journal, (tw_point){i * 0.06, 0});
        tw_journal_add(&journal, (tw_happening){.kind = TW_NOTE_COLLISION, .time = i});
    }
    assert_true(journal.trail[0].x == 0 && journal.trail[journal.trail_count - 1].x > 5990);
    assert_true(journal.trail_count >= TW_LONGEST_TRAIL / 2);
    assert_int_equal(journal.counts[TW_NOTE_COLLISION], 100001);
    assert_int_equal(tw_journal_note(&journal, tw_journal_recent(&journal, 1000))->time,
                     100001 - TW_KEPT_NOTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clearances_and_rays_are_exact),
        cmocka_unit_test(a_free_path_is_found_whenever_there_is_one),
        cmocka_unit_test(clearing_a_mark_leaves_the_others),
        cmocka_unit_test(the_robot_follows_every_plan_to_its_end),
        cmocka_unit_test(twenty_plans_on_the_way_search_less_than_the_first),
        cmocka_unit_test(legs_between_goals_are_kept_until_the_costmap_changes),
        cmocka_unit_test(a_path_that_doubles_back_is_followed_to_its_turn),
        cmocka_unit_test(a_bend_is_taken_without_stopping),
        cmocka_unit_test(the_journal_of_a_long_run_keeps_its_whole_trail_and_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
