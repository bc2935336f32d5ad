/* The cart's leaves. This one file is both a plugin for the desk and a part of the firmware. */
#include <tickwood/plugin.h>

#include "motor.h"

enum { DISTANCE_MM, AT_LEAST_MM };

static tw_status path_is_clear(tw_node *node) {
    int64_t distance = 0;
    int64_t at_least = 0;
    if (!tw_get_int(node, DISTANCE_MM, &distance) || !tw_get_int(node, AT_LEAST_MM, &at_least))
        return TW_ERROR;
    return distance >= at_least ? TW_SUCCESS : TW_FAILURE;
}

enum { TO_MM, POSITION_MM };
enum { CRUISE_PERCENT = 40, MM_PER_TICK = 10 };

static tw_status start_driving(tw_node *node) {
    (void)node;
    set_motor(CRUISE_PERCENT);
    return TW_RUNNING;
}

static void stop_driving(tw_node *node) {
    (void)node;
    set_motor(0);
}

static tw_status keep_driving(tw_node *node) {
    int64_t goal = 0;
    int64_t position = 0;
    tw_get_int(node, POSITION_MM, &position); /* there is none before the first move */
    position += MM_PER_TICK;
    if (!tw_get_int(node, TO_MM, &goal) || !tw_set(node, POSITION_MM, tw_int(position)))
        return TW_ERROR;
    if (position < goal)
        return TW_RUNNING;
    stop_driving(node);
    return TW_SUCCESS;
}

/* The compiled tree refers to these by name. */
const tw_behavior behavior_PathIsClear = {.tick = path_is_clear, .flags = TW_INSTANT};
const tw_behavior behavior_Drive = {
    .start = start_driving, .tick = keep_driving, .halt = stop_driving};

/* Nothing in the firmware refers to the rest, so the linker leaves it out. */
static const tw_port clear_ports[] = {
    [DISTANCE_MM] = {.name = "distance_mm", .type = TW_INT, .flags = TW_REQUIRED},
    [AT_LEAST_MM] = {.name = "at_least_mm", .type = TW_INT, .flags = TW_REQUIRED},
};

static const tw_port drive_ports[] = {
    [TO_MM] = {.name = "to_mm", .type = TW_INT, .flags = TW_REQUIRED},
    [POSITION_MM] = {.name = "position_mm", .type = TW_INT, .direction = TW_INOUT},
};

static const tw_node_type types[] = {
    {.name = "PathIsClear",
     .kind = TW_CONDITION,
     .behavior = &behavior_PathIsClear,
     .ports = clear_ports,
     .port_count = TW_COUNT(clear_ports)},
    {.name = "Drive",
     .behavior = &behavior_Drive,
     .ports = drive_ports,
     .port_count = TW_COUNT(drive_ports)},
};

TW_PLUGIN(registry) {
    return tw_add_type(registry, &types[0]) && tw_add_type(registry, &types[1]);
}
