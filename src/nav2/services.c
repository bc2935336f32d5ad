/* The nodes that call a service: costmaps, path checks, localization and the collision monitor. */
#include "nav2/costs.h"

enum { RECOVERIES, LAYERS, RESET_DISTANCE, CENTRE };

static tw_status count_recovery(tw_node *node, tw_message request, bool again) {
    (void)request;
    (void)again;
    tw_nav2_count_recovery(node, RECOVERIES);
    return TW_RUNNING;
}

static tw_status require_centre(tw_node *node, tw_message request, bool again) {
    return tw_nav2_require(node, CENTRE) == TW_ERROR ? TW_ERROR
                                                     : count_recovery(node, request, again);
}

/* Not every release's response has a `success`. */
static tw_status unless_refused(tw_node *node, const tw_answer *answer, tw_status status) {
    (void)node;
    tw_message success = tw_message_at(answer->message, "success");
    return success.type && !tw_message_int(success, "") ? TW_FAILURE : status;
}

#define CLEARING_PORTS                                                  \
    RECOVERIES_PORT, OPTIONAL_FIELD("plugins", "request.plugins", NULL, \
                                    "The layers to clear, if not all.", .releases = TW_LYRICAL)
#define RESET_DISTANCE_PORT \
    FIELD("reset_distance", "request.reset_distance", "1.0", "The region's size, in metres.")

static const tw_row_port entire_ports[] = {CLEARING_PORTS};
static const tw_row_port region_ports[] = {CLEARING_PORTS, RESET_DISTANCE_PORT};
static const tw_row_port around_pose_ports[] = {
    CLEARING_PORTS,
    RESET_DISTANCE_PORT,
    FIELD("pose", "request.pose", NULL, "The region's centre."),
};

#define CLEARS(service, preparation)                                             \
    .name = #service, .kind = TW_ROW_SERVICE, .type = "nav2_msgs/srv/" #service, \
    .prepare = (preparation), .conclude = unless_refused

static const tw_row_port toggle_ports[] = {
    FIELD("enable", "request.enable", "true", "Whether it is turned on."),
};

/* Shorter than the period at which trees replan, so that each such visit gets a new answer. A new
 * path must not halt the FollowPath that its check guards. */
#define POLL_PORTS                                      \
    FIELD("max_age_msec", "max_age_msec", "250", NULL), \
        FIELD("on_change", "on_change", "preempt", NULL)

enum { CHECKED_PATH, ASKED_PATH, COLLISIONS };

#define CHECKED_PATH_PORT OPTIONAL_FIELD("path", "request.path", NULL, "The path to check.")

static const tw_row_port is_valid_ports[] = {CHECKED_PATH_PORT, POLL_PORTS};

static const tw_row_port validate_ports[] = {
    CHECKED_PATH_PORT,
    PRIVATE("asked_path", PATH),
    OUTPUT("collision_poses", POSES, "The poses that are not free."),
    FIELD("max_cost", "request.max_cost", "254", "The least cost that is a collision."),
    FIELD("consider_unknown_as_obstacle", "request.consider_unknown_as_obstacle", "false",
          "Whether unknown space counts."),
    OPTIONAL_FIELD("layer_name", "request.layer_name", "", "The costmap's layer, if not all."),
    OPTIONAL_FIELD("footprint", "request.footprint", "", "A footprint, if not the robot's."),
    FIELD("stop_at_first_collision", "request.stop_at_first_collision", "true",
          "Whether one collision is enough."),
    FIELD("max_lookahead_distance", "request.max_lookahead_distance", "-1.0",
          "Metres to check, or -1 for all."),
    POLL_PORTS,
};

/* Before the first plan there is no path, and no need to wait for the planner to say so. */
static tw_status need_path(tw_node *node, tw_message request, bool again) {
    (void)request;
    (void)again;
    return tw_nav2_poses(node, CHECKED_PATH).count ? TW_RUNNING : TW_FAILURE;
}

static tw_status conclude_is_valid(tw_node *node, const tw_answer *answer, tw_status status) {
    return tw_message_int(answer->message, "is_valid") ? unless_refused(node, answer, status)
                                                       : TW_FAILURE;
}

/* The answer's indices are into this path, whatever the entry holds by then. */
static tw_status prepare_validation(tw_node *node, tw_message request, bool again) {
    if (!again)
        tw_nav2_update(node, ASKED_PATH, tw_get_message(node, CHECKED_PATH));
    return need_path(node, request, again);
}

static tw_status write_collisions(tw_node *node, tw_message indices) {
    tw_message written = tw_message_in(tw_get(node, COLLISIONS));
    if (written.type && !tw_message_count(written) && !tw_message_count(indices))
        return TW_SUCCESS;
    tw_poses path = tw_nav2_poses(node, ASKED_PATH);
    tw_message made = tw_message_create(tw_row_port_type(node, COLLISIONS));
    tw_message_resize(made, "", tw_message_count(indices));
    tw_poses collisions = tw_poses_in(made);
    size_t count = 0;
    for (size_t i = 0; i < collisions.count; i++) {
        size_t index = (size_t)tw_message_int(tw_message_item(indices, i), "");
        if (index < path.count)
            tw_poses_put(&collisions, count++, tw_message_item(path.items, index));
    }
    tw_message_resize(made, "", count);
    return tw_nav2_give(node, COLLISIONS, made);
}

static tw_status conclude_validation(tw_node *node, const tw_answer *answer, tw_status status) {
    if (tw_nav2_is_used(node, COLLISIONS) &&
        write_collisions(node, tw_message_at(answer->message, "invalid_pose_indices")) == TW_ERROR)
        return TW_ERROR;
    return conclude_is_valid(node, answer, status);
}

#define CHECKS_PATH \
    .kind = TW_ROW_POLL, .type = "nav2_msgs/srv/IsPathValid", .endpoint = "is_path_valid"

enum { CHECKED_POSE = FIRST_COST_PORT };

static const tw_row_port occupancy_ports[] = {
    COST_PORTS,
    INPUT("pose", POSE, NULL, "The pose to check."),
    POLL_PORTS,
};

static tw_status ask_for_pose(tw_node *node, tw_message request, bool again) {
    (void)again;
    tw_message pose = tw_get_message(node, CHECKED_POSE);
    if (!pose.type)
        return TW_ERROR;
    tw_message_copy(tw_message_item(tw_message_resize(request, "poses", 1), 0), "", pose);
    return TW_RUNNING;
}

static tw_status conclude_occupancy(tw_node *node, const tw_answer *answer, tw_status status) {
    return tw_nav2_has_costs(answer->message, 1) && tw_nav2_collides(node, answer->message, 0)
               ? status
               : TW_FAILURE;
}

static const tw_row rows[] = {
    {CLEARS(ClearEntireCostmap, count_recovery), PORTS(entire_ports),
     .description = "Clears a costmap, as a recovery."},
    {CLEARS(ClearCostmapExceptRegion, count_recovery), PORTS(region_ports),
     .description = "Clears a costmap except around the robot, as a recovery."},
    {CLEARS(ClearCostmapAroundRobot, count_recovery), PORTS(region_ports),
     .description = "Clears a costmap around the robot, as a recovery."},
    {CLEARS(ClearCostmapAroundPose, require_centre), PORTS(around_pose_ports),
     .releases = SINCE_JAZZY, .description = "Clears a costmap around a pose, as a recovery."},
    {.name = "ReinitializeGlobalLocalization",
     .kind = TW_ROW_SERVICE,
     .type = "std_srvs/srv/Empty",
     .description = "Has the localizer spread its particles over the map."},
    {.name = "ToggleCollisionMonitor",
     .kind = TW_ROW_SERVICE,
     .type = "nav2_msgs/srv/Toggle",
     PORTS(toggle_ports),
     .conclude = unless_refused,
     .releases = TW_LYRICAL,
     .description = "Turns the collision monitor on or off."},
    {.name = "IsPathValid",
     CHECKS_PATH,
     PORTS(is_valid_ports),
     .prepare = need_path,
     .conclude = conclude_is_valid,
     .releases = BEFORE_LYRICAL,
     .description = "Whether the planner finds the path still free."},
    {.name = "ValidatePath",
     CHECKS_PATH,
     PORTS(validate_ports),
     .prepare = prepare_validation,
     .conclude = conclude_validation,
     .releases = TW_LYRICAL,
     .description = "Whether the planner finds the path still free."},
    {.name = "CheckPoseOccupancy",
     .kind = TW_ROW_POLL,
     ASKS_FOR_COSTS,
     PORTS(occupancy_ports),
     .prepare = ask_for_pose,
     .conclude = conclude_occupancy,
     .description = "Whether the costmap has an obstacle at the pose."},
};

const tw_nav2_family tw_nav2_services = {rows, TW_COUNT(rows)};
