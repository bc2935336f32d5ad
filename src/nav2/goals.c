/* The nodes that change a list of goals. A list that was never written is an empty one. */
#include "nav2/costs.h"

#define STATUSES "nav2_msgs/msg/WaypointStatus[]"

/* Where they are among a node's ports, from the first of them. */
enum { INPUT_GOALS, OUTPUT_GOALS, INPUT_STATUSES, OUTPUT_STATUSES, LIST_PORT_COUNT };

#define GOAL_LIST_PORT(port, way, text)                                 \
    OWN_PORT(port, way, POSES, NULL, text, .releases = BEFORE_LYRICAL), \
        OWN_PORT(port, way, GOALS, NULL, text, .releases = TW_LYRICAL)
#define GOAL_LIST_PORTS                                 \
    GOAL_LIST_PORT("input_goals", TW_IN, "The goals."), \
        GOAL_LIST_PORT("output_goals", TW_OUT, "The new list.")
#define STATUS_PORTS                                                                          \
    INPUT("input_waypoint_statuses", STATUSES, NULL, "A status for each of the first goals.", \
          .releases = TW_LYRICAL),                                                            \
        OUTPUT("output_waypoint_statuses", STATUSES, "Those, with the removed goals marked.", \
               .releases = TW_LYRICAL)

enum { PENDING, COMPLETED, SKIPPED };

/* Marks the goals that a node removes, in a copy of the statuses. */
typedef struct status_marker {
    tw_message statuses; /* none where the tree keeps none */
    size_t next;         /* goals are removed in their order, so the search goes on from here */
    bool is_missing_one;
} status_marker;

static status_marker start_marking(tw_node *node, uint32_t first_port) {
    return (status_marker){.statuses =
                               tw_message_clone(tw_get_message(node, first_port + INPUT_STATUSES))};
}

static void mark(status_marker *marker, tw_message goal, int64_t how) {
    if (!marker->statuses.type || marker->is_missing_one)
        return;
    size_t count = tw_message_count(marker->statuses);
    for (size_t tried = 0; tried < count; tried++) {
        tw_message status = tw_message_item(marker->statuses, marker->next++ % count);
        if (tw_message_int(status, "waypoint_status") == PENDING &&
            tw_message_equal(tw_message_at(status, "waypoint_pose"), goal)) {
            tw_message_set(status, "waypoint_status", tw_int(how));
            return;
        }
    }
    marker->is_missing_one = true;
}

/* Writes both lists, or neither, and releases them. */
static tw_status end_marking(tw_node *node, uint32_t first_port, status_marker *marker,
                             tw_message goals) {
    if (marker->is_missing_one) {
        tw_message_release(marker->statuses);
        tw_message_release(goals);
        return tw_nav2_go_without(node, false,
                                  "a goal that was to be removed has no pending waypoint status");
    }
    if (marker->statuses.type)
        tw_nav2_give(node, first_port + OUTPUT_STATUSES, marker->statuses);
    return tw_nav2_give(node, first_port + OUTPUT_GOALS, goals);
}

static void keep_all(tw_node *node, uint32_t first_port) {
    tw_message goals = tw_get_message(node, first_port + INPUT_GOALS);
    if (goals.type)
        tw_nav2_update(node, first_port + OUTPUT_GOALS, goals);
    else
        tw_nav2_clear(node, first_port + OUTPUT_GOALS);
    tw_nav2_update(node, first_port + OUTPUT_STATUSES,
                   tw_get_message(node, first_port + INPUT_STATUSES));
}

enum { RADIUS = LIST_PORT_COUNT, BASE_FRAME, GLOBAL_FRAME };

static const tw_row_port passed_ports[] = {
    GOAL_LIST_PORTS,
    STATUS_PORTS,
    INPUT("radius", "float64", "0.5", "Metres within which a goal is passed."),
    BASE_FRAME_PORT,
    GLOBAL_FRAME_PORT(TW_JAZZY),
};

static tw_status count_passed(tw_node *node, const tw_poses *goals, size_t *passed) {
    double radius = 0;
    if (!tw_get_real(node, RADIUS, &radius))
        return TW_ERROR;
    const char *frame = tw_nav2_frame_of(node, tw_message_item(goals->items, 0), GLOBAL_FRAME);
    tw_lookup robot;
    tw_status status = tw_nav2_locate(node, frame, BASE_FRAME, &robot);
    while (status == TW_SUCCESS && *passed + 1 < goals->count &&
           tw_distance_to(goals, *passed, robot.pose) <= radius)
        ++*passed;
    return status;
}

static tw_status remove_passed(tw_node *node) {
    tw_poses goals = tw_nav2_poses(node, INPUT_GOALS);
    size_t passed = 0;
    tw_status status = goals.count ? count_passed(node, &goals, &passed) : TW_SUCCESS;
    if (status != TW_SUCCESS)
        return status;
    if (!passed) {
        keep_all(node, 0);
        return TW_SUCCESS;
    }
    status_marker marker = start_marking(node, 0);
    for (size_t i = 0; i < passed; i++)
        mark(&marker, tw_message_item(goals.items, i), COMPLETED);
    return end_marking(node, 0, &marker, tw_poses_slice(&goals, passed, goals.count - passed, 0));
}

enum { ASKED_GOALS = FIRST_COST_PORT + LIST_PORT_COUNT };

static const tw_row_port collision_ports[] = {
    COST_PORTS,
    GOAL_LIST_PORTS,
    STATUS_PORTS,
    PRIVATE("asked_goals", GOALS),
};

static tw_status ask_for_goals(tw_node *node, tw_message request, bool again) {
    (void)again;
    tw_poses goals = tw_nav2_poses(node, FIRST_COST_PORT + INPUT_GOALS);
    if (!goals.count) {
        keep_all(node, FIRST_COST_PORT);
        return TW_FAILURE;
    }
    tw_set_message(node, ASKED_GOALS, goals.whole);
    tw_message_copy(request, "poses", goals.items);
    return TW_RUNNING;
}

static tw_status remove_collisions(tw_node *node, const tw_answer *answer, tw_status status) {
    tw_poses goals = tw_nav2_poses(node, FIRST_COST_PORT + INPUT_GOALS);
    /* Goals that came while the costmap was asked must not be replaced by the old ones. */
    if (!tw_message_equal(goals.whole, tw_get_message(node, ASKED_GOALS))) {
        keep_all(node, FIRST_COST_PORT);
        return status;
    }
    if (status != TW_SUCCESS || !tw_nav2_has_costs(answer->message, goals.count)) {
        keep_all(node, FIRST_COST_PORT);
        return TW_FAILURE;
    }
    status_marker marker = start_marking(node, FIRST_COST_PORT);
    tw_message made = tw_poses_slice(&goals, 0, 0, goals.count);
    tw_poses kept = tw_poses_in(made);
    size_t count = 0;
    for (size_t i = 0; i < goals.count; i++) {
        tw_message goal = tw_message_item(goals.items, i);
        if (tw_nav2_collides(node, answer->message, i))
            mark(&marker, goal, SKIPPED);
        else
            tw_poses_put(&kept, count++, goal);
    }
    tw_message_resize(made, kept.field, count);
    return end_marking(node, FIRST_COST_PORT, &marker, made);
}

enum { HOW_MANY = OUTPUT_GOALS + 1 };

static const tw_row_port next_few_ports[] = {
    GOAL_LIST_PORTS,
    INPUT("num_goals", "int32", NULL, "How many to take, at the most.",
          .flags = TW_REQUIRED | TW_NOT_NEGATIVE),
};

static tw_status take_next_few(tw_node *node) {
    tw_poses goals = tw_nav2_poses(node, INPUT_GOALS);
    int64_t wanted = 0;
    if (!tw_get_int(node, HOW_MANY, &wanted))
        return TW_ERROR;
    if (!goals.count)
        return TW_FAILURE;
    size_t count = (uint64_t)wanted < goals.count ? (size_t)wanted : goals.count;
    return tw_nav2_give(node, OUTPUT_GOALS, tw_poses_slice(&goals, 0, count, 0));
}

enum { LAST_GOAL = OUTPUT_GOALS + 1 };

static const tw_row_port append_ports[] = {
    GOAL_LIST_PORTS,
    INPUT("goal_pose", POSE, NULL, "The goal to add."),
};

static tw_status append_goal(tw_node *node) {
    tw_message goal = tw_get_message(node, LAST_GOAL);
    if (!goal.type)
        return TW_ERROR;
    tw_message given = tw_get_message(node, INPUT_GOALS);
    tw_message made = given.type ? tw_message_clone(given)
                                 : tw_message_create(tw_row_port_type(node, OUTPUT_GOALS));
    tw_message_resize(made, "goals", tw_poses_in(made).count + 1);
    tw_message_copy(made, "goals[-1]", goal);
    return tw_nav2_give(node, OUTPUT_GOALS, made);
}

static const tw_row rows[] = {
    {.name = "RemovePassedGoals",
     CUSTOM(TW_ACTION, .tick = remove_passed),
     PORTS(passed_ports),
     .check = tw_nav2_hear_frames,
     .description = "Removes the first goals while they are near the robot, but never the last."},
    {.name = "RemoveInCollisionGoals",
     .kind = TW_ROW_SERVICE,
     ASKS_FOR_COSTS,
     PORTS(collision_ports),
     .prepare = ask_for_goals,
     .conclude = remove_collisions,
     .description =
         "Removes the goals at which the costmap has an obstacle. Fails for an empty list."},
    {.name = "GetNextFewGoals",
     COMPUTES(TW_ACTION, take_next_few),
     PORTS(next_few_ports),
     .releases = TW_LYRICAL,
     .description = "Gives the first goals. Fails for an empty list."},
    {.name = "AppendGoalPoseToGoals",
     COMPUTES(TW_ACTION, append_goal),
     PORTS(append_ports),
     .releases = TW_LYRICAL,
     .description = "Adds a goal at the end."},
};

const tw_nav2_family tw_nav2_goals = {rows, TW_COUNT(rows)};
