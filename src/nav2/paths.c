/* The nodes that cut, join and measure paths. A path that was never written is an empty one. */
#include <math.h>

#include "nav2/family.h"

enum { INPUT_PATH, OUTPUT_PATH };

#define CUTTING_PORTS                                   \
    INPUT("input_path", PATH, NULL, "The whole path."), \
        OUTPUT("output_path", PATH, "What is left of it.")

static tw_status give_empty_path(tw_node *node, const tw_poses *path) {
    if (path->whole.type)
        tw_set_message(node, OUTPUT_PATH, path->whole);
    else
        tw_nav2_clear(node, OUTPUT_PATH);
    return TW_SUCCESS;
}

enum { CUT_DISTANCE = OUTPUT_PATH + 1 };

static const tw_row_port truncate_ports[] = {
    CUTTING_PORTS,
    INPUT("distance", "float64", "1.0", "Metres to stop short of the end."),
};

static tw_status truncate_end(tw_node *node) {
    tw_poses path = tw_nav2_poses(node, INPUT_PATH);
    double distance = 0;
    if (!tw_get_real(node, CUT_DISTANCE, &distance))
        return TW_ERROR;
    if (!path.count)
        return give_empty_path(node, &path);
    size_t last = path.count - 1;
    tw_pose goal = tw_pose_at(&path, last);
    while (last > 1 && tw_distance_to(&path, last, goal) < distance)
        last--;
    tw_message made = tw_poses_slice(&path, 0, last + 1, 0);
    tw_pose end = tw_pose_at(&path, last);
    if (tw_planar_distance(end, goal) > 0) {
        tw_pose facing = tw_planar_pose(end.x, end.y, atan2(goal.y - end.y, goal.x - end.x));
        facing.z = end.z;
        tw_message_set_pose(made, "poses[-1].pose", facing);
    }
    return tw_nav2_give(node, OUTPUT_PATH, made);
}

/* These two nodes follow the robot along a path, and remember the index of its nearest pose. */
enum { SEARCH_DISTANCE = OUTPUT_PATH + 1, SEARCHED_PATH, BASE_FRAME };

/* A limited search cannot jump to a later stretch of a path that crosses itself. */
static size_t advance(tw_node *node, const tw_poses *path, tw_pose robot, double reach,
                      double angle_weight) {
    uint32_t *nearest = tw_memory(node);
    bool is_new = tw_nav2_update(node, SEARCHED_PATH, path->whole);
    size_t from = is_new || !isfinite(reach) || *nearest >= path->count ? 0 : *nearest;
    size_t last =
        isfinite(reach) ? tw_walk_path(path, from, path->count - 1, reach) : path->count - 1;
    *nearest = (uint32_t)tw_nearest_pose(path, from, last + 1, robot, angle_weight);
    return *nearest;
}

#define FOLLOWS_ROBOT(of_kind, function)                                  \
    CUSTOM(of_kind, .tick = (function), .memory_size = sizeof(uint32_t)), \
        .check = tw_nav2_hear_frames

enum { GIVEN_POSE = BASE_FRAME + 1, FORWARD, BACKWARD, ANGLE_WEIGHT };

#define LOCAL_PORTS(frame_port, initially)                                                        \
    {                                                                                             \
        CUTTING_PORTS,                                                                            \
            INPUT("max_robot_pose_search_dist", "float64", NULL,                                  \
                  "Metres along the path to look for the robot, from where it last was; by "      \
                  "default all."),                                                                \
            PRIVATE("searched_path", PATH),                                                       \
            INPUT(frame_port, "string", initially, "The robot's frame."),                         \
            INPUT("pose", POSE, NULL, "A pose to use in place of the robot's."),                  \
            INPUT("distance_forward", "float64", "8.0",                                           \
                  "Metres to keep ahead. In Lyrical, -1 keeps all."),                             \
            INPUT("distance_backward", "float64", "4.0", "Metres to keep behind."),               \
            INPUT("angular_distance_weight", "float64", "0.0",                                    \
                  "The metres that a radian of heading counts as."),                              \
            INPUT("transform_tolerance", "float64", "0.2", "Has no effect, since no tick waits.") \
    }

static const tw_row_port local_ports[] = LOCAL_PORTS("robot_frame", "base_link");
static const tw_row_port lyrical_local_ports[] = LOCAL_PORTS("robot_base_frame", NULL);

static tw_status find_centre(tw_node *node, const tw_poses *path, tw_pose *centre) {
    const char *frame = tw_message_text(path->whole, "header.frame_id");
    tw_message given = tw_get_message(node, GIVEN_POSE);
    if (given.type)
        return tw_nav2_transform(node, *frame ? frame : tw_message_text(given, "header.frame_id"),
                                 given, centre);
    if (!*frame && !path->count)
        return TW_FAILURE;
    tw_lookup robot = {0};
    tw_status status = tw_nav2_locate(node, frame, BASE_FRAME, &robot);
    *centre = robot.pose;
    return status;
}

static tw_status truncate_around(tw_node *node) {
    double forward = 0;
    double backward = 0;
    double angle_weight = 0;
    double reach = INFINITY;
    tw_get_real(node, SEARCH_DISTANCE, &reach);
    if (!tw_get_real(node, FORWARD, &forward) || !tw_get_real(node, BACKWARD, &backward) ||
        !tw_get_real(node, ANGLE_WEIGHT, &angle_weight))
        return TW_ERROR;
    if (forward < 0 && tw_row_release(node) == TW_NAV2_LYRICAL)
        forward = INFINITY;
    tw_poses path = tw_nav2_poses(node, INPUT_PATH);
    tw_pose centre;
    tw_status status = find_centre(node, &path, &centre);
    if (status != TW_SUCCESS)
        return status;
    if (!path.count)
        return give_empty_path(node, &path);
    size_t nearest = advance(node, &path, centre, reach, angle_weight);
    size_t first = tw_walk_path(&path, nearest, 0, backward);
    size_t last = tw_walk_path(&path, nearest, path.count - 1, forward);
    return tw_nav2_give(node, OUTPUT_PATH, tw_poses_slice(&path, first, last + 1 - first, 0));
}

enum { PROXIMITY = INPUT_PATH + 1, GLOBAL_FRAME = BASE_FRAME + 1 };

static const tw_row_port nearby_ports[] = {
    INPUT("path", PATH, NULL, "The path that the robot is on."),
    INPUT("proximity_threshold", "float64", "1.0", "Metres."),
    INPUT("max_robot_pose_search_dist", "float64", "-1.0",
          "Metres along the path to look for the robot, from where it last was; -1 for all."),
    PRIVATE("searched_path", PATH),
    BASE_FRAME_PORT,
    GLOBAL_FRAME_PORT(SINCE_JAZZY),
};

static tw_status is_goal_nearby(tw_node *node) {
    double proximity = 0;
    double reach = 0;
    if (!tw_get_real(node, PROXIMITY, &proximity) || !tw_get_real(node, SEARCH_DISTANCE, &reach))
        return TW_ERROR;
    tw_poses path = tw_nav2_poses(node, INPUT_PATH);
    if (!path.count)
        return TW_FAILURE;
    tw_lookup robot;
    tw_status status =
        tw_nav2_locate(node, tw_nav2_frame_of(node, path.whole, GLOBAL_FRAME), BASE_FRAME, &robot);
    if (status != TW_SUCCESS)
        return status;
    size_t nearest = advance(node, &path, robot.pose, reach < 0 ? INFINITY : reach, 0);
    return tw_verdict(tw_path_length(&path, nearest) < proximity);
}

enum { SECOND_PATH = OUTPUT_PATH + 1 };

static const tw_row_port concatenate_ports[] = {
    INPUT("input_path1", PATH, NULL, "The first part."),
    OUTPUT("output_path", PATH, "Both."),
    INPUT("input_path2", PATH, NULL, "The second part."),
};

static tw_status concatenate(tw_node *node) {
    tw_poses first = tw_nav2_poses(node, INPUT_PATH);
    tw_poses second = tw_nav2_poses(node, SECOND_PATH);
    if (!first.count && !second.count)
        return TW_FAILURE;
    tw_message made =
        tw_poses_slice(first.whole.type ? &first : &second, 0, first.count, second.count);
    if (!*tw_message_text(made, "header.frame_id") && !tw_message_time(made, "header.stamp"))
        tw_message_copy(made, "header", tw_message_at(second.whole, "header"));
    tw_poses joined = tw_poses_in(made);
    for (size_t i = 0; i < second.count; i++)
        tw_poses_put(&joined, first.count + i, tw_message_item(second.items, i));
    return tw_nav2_give(node, OUTPUT_PATH, made);
}

enum { PICKED_POSE = INPUT_PATH + 1, INDEX };

static const tw_row_port pick_ports[] = {
    INPUT("path", PATH, NULL, "The path."),
    OUTPUT("pose", POSE, "The pose, in the path's frame if it names none."),
    INPUT("index", "int32", "0", "From 0; or from -1, for the last, backwards."),
};

static tw_status pick_pose(tw_node *node) {
    tw_poses path = tw_nav2_poses(node, INPUT_PATH);
    int64_t index = 0;
    if (!tw_get_int(node, INDEX, &index))
        return TW_ERROR;
    if (index < 0)
        index += (int64_t)path.count;
    if (index < 0 || index >= (int64_t)path.count)
        return TW_FAILURE;
    tw_message pose = tw_message_clone(tw_message_item(path.items, (size_t)index));
    if (!*tw_message_text(pose, "header.frame_id"))
        tw_message_copy(pose, "header.frame_id", tw_message_at(path.whole, "header.frame_id"));
    return tw_nav2_give(node, PICKED_POSE, pose);
}

enum { OLD_PATH = INPUT_PATH + 1, APPROACH, LENGTH_FACTOR };

static const tw_row_port longer_ports[] = {
    INPUT("path", PATH, NULL, "The latest plan."),
    PRIVATE("old_path", PATH),
    INPUT("prox_len", "float64", "3.0",
          "The length, in metres, below which a path is an approach."),
    INPUT("length_factor", "float64", "2.0", "How many times as long a detour is."),
};

static bool end_alike(const tw_poses *a, const tw_poses *b) {
    return a->count && b->count &&
           tw_message_equal(tw_message_at(a->items, "[-1].pose"),
                            tw_message_at(b->items, "[-1].pose"));
}

static tw_step accept_path(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    if (status == TW_SUCCESS || status == TW_FAILURE)
        tw_nav2_update(node, OLD_PATH, tw_get_message(node, INPUT_PATH));
    return status;
}

static tw_step watch_for_detour(tw_node *node) {
    double approach = 0;
    double factor = 0;
    if (!tw_get_real(node, APPROACH, &approach) || !tw_get_real(node, LENGTH_FACTOR, &factor))
        return TW_ERROR;
    tw_poses path = tw_nav2_poses(node, INPUT_PATH);
    tw_poses old = tw_nav2_poses(node, OLD_PATH);
    if (path.count != old.count && end_alike(&path, &old)) {
        double old_length = tw_path_length(&old, 0);
        if (old_length < approach && tw_path_length(&path, 0) > factor * old_length)
            return tw_tick_child(0);
    }
    return accept_path(node, 0, TW_SUCCESS);
}

#define TRUNCATES_AROUND                                                    \
    .name = "TruncatePathLocal", FOLLOWS_ROBOT(TW_ACTION, truncate_around), \
    .description = "Keeps the stretch of a path that is around the robot."

static const tw_row rows[] = {
    {.name = "TruncatePath",
     COMPUTES(TW_ACTION, truncate_end),
     PORTS(truncate_ports),
     .description = "Cuts off a path's end, and turns its last pose to face that."},
    {TRUNCATES_AROUND, PORTS(local_ports), .releases = BEFORE_LYRICAL},
    {TRUNCATES_AROUND, PORTS(lyrical_local_ports), .releases = TW_LYRICAL},
    {.name = "ConcatenatePaths",
     COMPUTES(TW_ACTION, concatenate),
     PORTS(concatenate_ports),
     .releases = SINCE_JAZZY,
     .description = "Joins two paths. Fails if both are empty."},
    {.name = "GetPoseFromPath",
     COMPUTES(TW_ACTION, pick_pose),
     PORTS(pick_ports),
     .description = "Gives one pose of a path. Fails if there is no such pose."},
    {.name = "IsGoalNearby",
     FOLLOWS_ROBOT(TW_CONDITION, is_goal_nearby),
     PORTS(nearby_ports),
     .releases = TW_LYRICAL,
     .description = "Whether the rest of the path is shorter than the threshold."},
    {.name = "PathLongerOnApproach",
     DECORATES(.enter = watch_for_detour, .child_done = accept_path),
     PORTS(longer_ports),
     .works_offline = true,
     .description = "Succeeds, except that it runs its child when a short path is replaced by a "
                    "much longer one to the same goal."},
};

const tw_nav2_family tw_nav2_paths = {rows, TW_COUNT(rows)};
