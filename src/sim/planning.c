/* Nav2's planner, smoother and route servers, and its costmaps' services. They answer at once. */
#include "sim/face.h"

#include "sim/lanes.h"

static const tw_setback no_goals = {"NO_VIAPOINTS_GIVEN", "there are no goals"};
static const tw_setback collides = {"SMOOTHED_PATH_IN_COLLISION", "the path is not free"};
static const tw_setback no_lanes = {"NO_VALID_GRAPH", "the world has no lanes"};
static const tw_setback no_junction = {"INDETERMINANT_NODES_ON_GRAPH", "no place has that number"};
static const tw_setback no_route = {"NO_VALID_ROUTE", "no free lanes lead there"};

static const tw_setback *answer_with_path(tw_sim *sim, tw_chore chore) {
    if (sim->scratch.out_of_memory)
        return &tw_out_of_memory;
    tw_sim_write_path(sim, &sim->scratch, tw_message_at(tw_served_result(chore.goal), "path"));
    tw_finish_goal(chore.goal, TW_SUCCEEDED);
    return NULL;
}

static const tw_setback *read_start(const tw_sim *sim, tw_message goal, tw_spot *start) {
    *start = sim->world->robot;
    return tw_message_int(goal, "use_start")
               ? tw_sim_read_spot(sim, tw_message_at(goal, "start"), start)
               : NULL;
}

/* Through the first `count` of the poses, and then to `last`. */
static const tw_setback *plan(tw_sim *sim, tw_chore chore, tw_message poses, size_t count,
                              tw_message last) {
    tw_spot from;
    const tw_setback *setback = read_start(sim, tw_served_message(chore.goal), &from);
    tw_path_empty(&sim->scratch);
    for (size_t i = 0; i <= count && !setback; i++) {
        tw_spot to;
        setback = tw_sim_read_spot(sim, i < count ? tw_message_item(poses, i) : last, &to);
        if (setback)
            break;
        setback = tw_plan(&sim->world->planner, from.at, to, (uint32_t)(count - i), &sim->scratch);
        from = to;
    }
    return setback ? setback : answer_with_path(sim, chore);
}

static const tw_setback *plan_to_pose(tw_sim *sim, tw_chore chore, tw_message goal) {
    tw_message via = tw_message_at(goal, "viapoints");
    return plan(sim, chore, via, tw_message_count(via), tw_message_at(goal, "goal"));
}

static const tw_setback *plan_through_poses(tw_sim *sim, tw_chore chore, tw_message goal) {
    tw_message wrapped = tw_message_at(goal, "goals.goals");
    tw_message poses = wrapped.data ? wrapped : tw_message_at(goal, "goals");
    size_t count = tw_message_count(poses);
    return count ? plan(sim, chore, poses, count - 1, tw_message_item(poses, count - 1))
                 : &no_goals;
}

static bool is_free(const tw_sim *sim, uint32_t index) {
    return tw_scene_fits(&sim->world->costmap.scene, sim->scratch.points.items[index].at,
                         sim->site->robot.radius);
}

static const tw_setback *smooth(tw_sim *sim, tw_chore chore, tw_message goal) {
    const tw_setback *setback = tw_sim_read_path(sim, tw_message_at(goal, "path"), &sim->scratch);
    if (setback)
        return setback;
    tw_smooth(&sim->world->costmap, &sim->scratch);
    if (tw_message_int(goal, "check_for_collisions"))
        for (uint32_t i = 0; i < sim->scratch.points.count; i++)
            if (!is_free(sim, i))
                return &collides;
    tw_message_set(tw_served_result(chore.goal), "was_completed", tw_bool(true));
    return answer_with_path(sim, chore);
}

/* Routes. A node's id is its place's number, and an edge's is its lane's. */

static const tw_setback *find_route_ends(const tw_sim *sim, tw_message goal, uint32_t *ends) {
    if (!sim->site->lanes.count)
        return &no_lanes;
    if (!tw_message_int(goal, "use_poses")) {
        ends[0] = (uint32_t)tw_message_int(goal, "start_id");
        ends[1] = (uint32_t)tw_message_int(goal, "goal_id");
        uint32_t count = sim->site->landmarks.count;
        return ends[0] < count && ends[1] < count ? NULL : &no_junction;
    }
    tw_spot spots[2];
    const tw_setback *setback = read_start(sim, goal, &spots[0]);
    setback = setback ? setback : tw_sim_read_spot(sim, tw_message_at(goal, "goal"), &spots[1]);
    for (size_t i = 0; i < 2 && !setback; i++) {
        ends[i] = tw_nearest_junction(sim->site, spots[i].at);
        setback = ends[i] == TW_NO_LANDMARK ? &no_route : NULL;
    }
    return setback;
}

static void set_point(tw_message message, const char *path, tw_point point) {
    tw_message_set(tw_message_at(message, path), "x", tw_real(point.x));
    tw_message_set(tw_message_at(message, path), "y", tw_real(point.y));
}

static void trace_route(tw_sim *sim, uint32_t start, tw_message route) {
    const tw_landmark *landmarks = sim->site->landmarks.items;
    size_t count = 0;
    for (uint32_t at = start; at != TW_NO_LANDMARK; at = sim->signs[at].next)
        count++;
    tw_message nodes = tw_message_resize(route, "nodes", count);
    tw_message edges = tw_message_resize(route, "edges", count - 1);
    tw_sim_set_header(sim, route, TW_MAP_FRAME);
    tw_message_set(route, "route_cost", tw_real(sim->signs[start].distance));
    tw_path_empty(&sim->scratch);
    for (uint32_t at = start, i = 0; i < count; at = sim->signs[at].next, i++) {
        tw_point point = landmarks[at].spot.at;
        tw_message_set(tw_message_item(nodes, i), "nodeid", tw_int(at));
        set_point(tw_message_item(nodes, i), "position", point);
        tw_message_set(tw_message_item(edges, i), "edgeid", tw_int(sim->signs[at].lane));
        set_point(tw_message_item(edges, i), "start", point);
        if (i)
            set_point(tw_message_item(edges, i - 1), "end", point);
        tw_path_extend(&sim->scratch, point, sim->site->grid.resolution);
        sim->scratch.last_yaw = landmarks[at].spot.yaw;
    }
}

static const tw_setback *compute_route(tw_sim *sim, tw_chore chore, tw_message goal) {
    uint32_t ends[2];
    const tw_setback *setback = find_route_ends(sim, goal, ends);
    if (setback)
        return setback;
    if (!sim->signs)
        sim->signs = TW_NEW_ARRAY(&sim->world->arena, tw_signpost, sim->site->landmarks.count);
    if (!sim->signs)
        return &tw_out_of_memory;
    tw_post_signs(sim->site, &sim->world->costmap.scene, ends[1], sim->signs);
    if (isinf(sim->signs[ends[0]].distance))
        return &no_route;
    trace_route(sim, ends[0], tw_message_at(tw_served_result(chore.goal), "route"));
    return answer_with_path(sim, chore);
}

const tw_sim_action tw_planning_actions[] = {
    {"compute_path_to_pose", "nav2_msgs/action/ComputePathToPose", plan_to_pose, false},
    {"compute_path_through_poses", "nav2_msgs/action/ComputePathThroughPoses", plan_through_poses,
     false},
    {"smooth_path", "nav2_msgs/action/SmoothPath", smooth, false},
    {"compute_route", "nav2_msgs/action/ComputeRoute", compute_route, true},
    {0}};

/* Services. */

/* What is behind the robot does not count. */
static void check_path(void *context, tw_message request, tw_message response) {
    tw_sim *sim = context;
    const tw_path *path = &sim->scratch;
    if (tw_sim_read_path(sim, tw_message_at(request, "path"), &sim->scratch))
        return;
    double along = tw_path_locate(path, sim->world->robot.at);
    double reach = tw_message_real(request, "max_lookahead_distance");
    size_t most = tw_message_int(request, "stop_at_first_collision") ? 1 : SIZE_MAX;
    size_t count = 0;
    for (uint32_t i = tw_path_index(path, along); i < path->points.count && count < most; i++) {
        if (reach > 0 && path->points.items[i].along > along + reach)
            break;
        if (is_free(sim, i))
            continue;
        tw_message indices = tw_message_resize(response, "invalid_pose_indices", ++count);
        tw_message_set(indices, "[-1]", tw_int(i));
    }
    tw_message_set(response, "success", tw_bool(true));
    tw_message_set(response, "is_valid", tw_bool(!count));
}

/* The follower looks at the world itself, so the local costmap holds nothing to clear. */
static void clear_local(void *context, tw_message request, tw_message response) {
    (void)request;
    tw_world_note(((tw_sim *)context)->world, TW_NOTE_RECOVERY, "local costmap", "cleared");
    tw_message_set(response, "success", tw_bool(true));
}

/* `reset_distance` is the width of the region. */
static void clear_global(tw_sim *sim, tw_message request, tw_message response, bool within) {
    tw_message pose = tw_message_at(request, "pose");
    tw_message width = tw_message_at(request, "reset_distance");
    tw_spot centre = sim->world->robot;
    if (pose.data && tw_sim_read_spot(sim, pose, &centre))
        return;
    tw_world_forget(sim->world, centre.at, width.data ? tw_message_real(width, "") / 2 : INFINITY,
                    within);
    tw_world_note(sim->world, TW_NOTE_RECOVERY, "global costmap", "cleared");
    tw_message_set(response, "success", tw_bool(true));
}

static void clear_within(void *sim, tw_message request, tw_message response) {
    clear_global(sim, request, response, true);
}

static void clear_beyond(void *sim, tw_message request, tw_message response) {
    clear_global(sim, request, response, false);
}

#define CLEARING(how, type, respond, optional)                                                    \
    {"global_costmap/clear_" how "_global_costmap", "nav2_msgs/srv/" type, respond, optional}, {  \
        "local_costmap/clear_" how "_local_costmap", "nav2_msgs/srv/" type, clear_local, optional \
    }

const tw_sim_service tw_planning_services[] = {
    {"is_path_valid", "nav2_msgs/srv/IsPathValid", check_path, false},
    CLEARING("entirely", "ClearEntireCostmap", clear_within, false),
    CLEARING("around", "ClearCostmapAroundRobot", clear_within, false),
    CLEARING("except", "ClearCostmapExceptRegion", clear_beyond, false),
    CLEARING("around_pose", "ClearCostmapAroundPose", clear_within, true),
    {0}};
