#include "cli/sim_notes.h"

#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "console/scene.h"
#include "console/values.h"
#include "sim/world.h"

enum { MOST_CELLS_ON_A_SIDE = 400, MOST_POINTS = 120 };

/* The trail is noted whole, so only each time that the robot has gone this far. */
#define TRAIL_STRIDE 0.5

struct sim_notes {
    const tw_world *world;
    tw_recorder *recorder;
    tw_timer *timer;
    json_t *last[TW_SCENE_PART_COUNT];
    double next_trail_at;
};

static double to_millimetres(double number) {
    return round(number * 1000) / 1000;
}

static json_t *describe_point(tw_point point) {
    return json_pack("[ff]", to_millimetres(point.x), to_millimetres(point.y));
}

static json_t *describe_spot(tw_spot spot) {
    json_t *pose = describe_point(spot.at);
    json_array_append_new(pose, json_real(to_millimetres(spot.yaw)));
    return pose;
}

/* Pairs of a value and how many cells in a row have it. */
static json_t *describe_cells(const tw_grid *grid, int side) {
    json_t *cells = json_array();
    json_t *count = NULL;
    int8_t last = 0;
    for (int row = 0; row < grid->height; row += side) {
        for (int column = 0; column < grid->width; column += side) {
            int8_t value = tw_grid_gist(grid, column, row, side);
            if (!count || value != last) {
                count = need_memory(json_integer(0));
                json_array_append_new(cells, json_integer(value));
                json_array_append_new(cells, count);
                last = value;
            }
            json_integer_set(count, json_integer_value(count) + 1);
        }
    }
    return cells;
}

static json_t *describe_prop(const tw_prop *prop) {
    static const char *const kinds[] = {
        [TW_OBSTACLE] = "obstacle", [TW_DOOR] = "door", [TW_SIGNAL] = "signal"};
    return json_pack("{ss so so so sf}", "kind", kinds[prop->kind], "name",
                     tw_shown_text(prop->name), "centre", describe_point(prop->shape.centre),
                     "half", describe_point(prop->shape.half), "radius", prop->shape.radius);
}

static json_t *describe_site(const tw_site *site) {
    const tw_grid *grid = &site->grid;
    int side =
        ((grid->width > grid->height ? grid->width : grid->height) - 1) / MOST_CELLS_ON_A_SIDE + 1;
    json_t *landmarks = json_array();
    json_t *props = json_array();
    for (uint32_t i = 0; i < site->landmarks.count; i++)
        json_array_append_new(
            landmarks, json_pack("{so so}", "name", tw_shown_text(site->landmarks.items[i].name),
                                 "at", describe_point(site->landmarks.items[i].spot.at)));
    for (uint32_t i = 0; i < site->props.count; i++)
        json_array_append_new(props, describe_prop(&site->props.items[i]));
    return json_pack("{si si sf so so sf so so so}", "width", (grid->width - 1) / side + 1,
                     "height", (grid->height - 1) / side + 1, "resolution", grid->resolution * side,
                     "origin", describe_point(grid->origin), "cells", describe_cells(grid, side),
                     "robotRadius", site->robot.radius, "landmarks", landmarks, "props", props,
                     "dock", site->dock.exists ? describe_spot(site->dock.spot) : json_null());
}

static json_t *describe_robot(const tw_world *world) {
    json_t *present = json_array();
    for (uint32_t i = 0; i < world->site->props.count; i++)
        if (world->props[i].present)
            json_array_append_new(present, json_integer(i));
    return json_pack("{so sf sb so}", "robot", describe_spot(world->robot), "battery",
                     round(world->battery * 10) / 10, "charging", world->charging, "present",
                     present);
}

/* Some of the points, with the first and the last. They lie `stride` bytes apart. */
static json_t *describe_line(const char *name, const void *first, size_t count, size_t stride) {
    json_t *points = json_array();
    size_t kept = count < MOST_POINTS ? count : MOST_POINTS;
    for (size_t i = 0; i < kept; i++) {
        size_t index = i ? i * (count - 1) / (kept - 1) : 0;
        json_array_append_new(
            points, describe_point(*(const tw_point *)((const char *)first + index * stride)));
    }
    return json_pack("{so}", name, points);
}

static void note(sim_notes *notes, tw_scene_part part, json_t *state) {
    if (!json_equal(need_memory(state), notes->last[part])) {
        char *text = need_memory(json_dumps(state, JSON_COMPACT | JSON_REAL_PRECISION(9)));
        tw_recorder_note(notes->recorder, tw_scene_channel(part), text, strlen(text));
        free(text);
    }
    json_decref(notes->last[part]);
    notes->last[part] = state;
}

static void note_changes(void *context) {
    sim_notes *notes = context;
    const tw_world *world = notes->world;
    note(notes, TW_SCENE_ROBOT, describe_robot(world));
    note(notes, TW_SCENE_PATH,
         describe_line("path", world->path.points.items, world->path.points.count,
                       sizeof(tw_path_point)));
    if (world->travelled < notes->next_trail_at)
        return;
    notes->next_trail_at = world->travelled + TRAIL_STRIDE;
    note(
        notes, TW_SCENE_TRAIL,
        describe_line("trail", world->journal.trail, world->journal.trail_count, sizeof(tw_point)));
}

sim_notes *sim_notes_start(tw_ros *ros, const tw_sim *sim, tw_recorder *recorder) {
    if (!sim || !recorder)
        return NULL;
    sim_notes *notes = need_memory(calloc(1, sizeof *notes));
    notes->world = tw_sim_world(sim);
    notes->recorder = recorder;
    notes->timer = need_memory(tw_ros_every(ros, TW_STEP, note_changes, notes));
    note(notes, TW_SCENE_SITE, describe_site(notes->world->site));
    note_changes(notes);
    return notes;
}

void sim_notes_stop(sim_notes *notes) {
    if (!notes)
        return;
    tw_timer_stop(notes->timer);
    for (size_t part = 0; part < TW_SCENE_PART_COUNT; part++)
        json_decref(notes->last[part]);
    free(notes);
}
