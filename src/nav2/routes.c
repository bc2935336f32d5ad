/* The actions of the route server, and what is done with a route. */
#include "nav2/action.h"

#define ROUTE "nav2_msgs/msg/Route"

enum {
    USE_POSES = FIRST_ACTION_PORT,
    USE_START,
    START,
    GOAL,
    START_ID,
    GOAL_ID,
    ROUTE_FOUND,
    ROUTE_PATH,
    SECONDS,
    LAST_NODE,
    NEXT_NODE,
    EDGE,
    REROUTED
};

#define END_PORTS                                                                                  \
    FIELD("use_poses", "goal.use_poses", "false",                                                  \
          "Whether the ends are poses, or ids of the graph."),                                     \
        INPUT("use_start", "bool", "false", "Whether to start from `start`, or from the robot."),  \
        INPUT("start", POSE, NULL, "Where to start."), INPUT("goal", POSE, NULL, "Where to end."), \
        INPUT("start_id", "uint16", NULL, "The node to start from."),                              \
        INPUT("goal_id", "uint16", NULL, "The node to end at.")

static const tw_row_port compute_ports[] = {
    ACTION_PORTS,
    END_PORTS,
    FIELD("route", "result.route", NULL, "The nodes and edges; empty unless it succeeds."),
    FIELD("path", "result.path", NULL, "The route as poses."),
    FIELD("planning_time", "result.planning_time", NULL, "Seconds that it took."),
};

static const tw_row_port track_ports[] = {
    ACTION_PORTS,
    END_PORTS,
    FIELD("route", "feedback.route", NULL, "The nodes and edges; empty once it has ended."),
    FIELD("path", "feedback.path", NULL, "The route as poses."),
    FIELD("execution_duration", "result.execution_duration", NULL, "Seconds that it took."),
    FIELD("last_node_id", "feedback.last_node_id", NULL, "The node that the robot has passed."),
    FIELD("next_node_id", "feedback.next_node_id", NULL, "The node ahead."),
    FIELD("current_edge_id", "feedback.current_edge_id", NULL, "The edge between them."),
    FIELD("rerouted", "feedback.rerouted", NULL, "Whether the route is a new one."),
    PREEMPTS_ON_CHANGE,
};

static bool copy_pose(tw_node *node, uint32_t port, tw_message goal, const char *field) {
    return tw_message_copy(goal, field, tw_get_message(node, port));
}

static bool copy_id(tw_node *node, uint32_t port, tw_message goal, const char *field) {
    int64_t id = 0;
    if (!tw_get_int(node, port, &id))
        return false;
    if (tw_message_set(goal, field, tw_int(id)))
        return true;
    tw_failf(node, "its %s is out of range", field);
    return false;
}

/* Only the ends that are used go into the goal, so a change of the others pre-empts nothing. */
static tw_status prepare_ends(tw_node *node, tw_message goal, bool again) {
    (void)again;
    bool complete = false;
    if (tw_nav2_flag(node, USE_POSES)) {
        bool use_start = tw_nav2_flag(node, USE_START);
        tw_message_set(goal, "use_start", tw_bool(use_start));
        complete = copy_pose(node, GOAL, goal, "goal") &&
                   (!use_start || copy_pose(node, START, goal, "start"));
    } else {
        complete =
            copy_id(node, START_ID, goal, "start_id") && copy_id(node, GOAL_ID, goal, "goal_id");
    }
    return complete ? TW_RUNNING : TW_ERROR;
}

static void forget_route(tw_node *node) {
    tw_nav2_clear(node, ROUTE_FOUND);
    tw_nav2_clear(node, ROUTE_PATH);
}

static tw_status conclude_route(tw_node *node, const tw_answer *answer, tw_status status) {
    if (answer->outcome != TW_SUCCEEDED)
        forget_route(node);
    return tw_nav2_conclude(node, answer, status);
}

static void route_halted(tw_node *node) {
    forget_route(node);
    tw_set(node, SECONDS, tw_real(0));
    tw_nav2_halted(node);
}

static void forget_progress(tw_node *node) {
    for (uint32_t port = LAST_NODE; port <= EDGE; port++)
        tw_set(node, port, tw_int(0));
    tw_set(node, REROUTED, tw_bool(false));
}

static tw_status conclude_tracking(tw_node *node, const tw_answer *answer, tw_status status) {
    forget_route(node);
    forget_progress(node);
    return tw_nav2_conclude(node, answer, status);
}

static void tracking_halted(tw_node *node) {
    forget_progress(node);
    route_halted(node);
}

enum { ROUTE_TO_READ, ROUTE_GOALS };

static const tw_row_port extract_ports[] = {
    INPUT("route", ROUTE, NULL, "The route."),
    OUTPUT("goals", GOALS, "A pose at each of its nodes."),
};

static tw_status extract_goals(tw_node *node) {
    tw_message route = tw_get_message(node, ROUTE_TO_READ);
    tw_message nodes = tw_message_at(route, "nodes");
    tw_message header = tw_message_at(route, "header");
    size_t count = tw_message_count(nodes);
    if (!count)
        return TW_FAILURE;
    tw_message made = tw_message_create(tw_row_port_type(node, ROUTE_GOALS));
    tw_message_copy(made, "header", header);
    tw_message goals = tw_message_resize(made, "goals", count);
    for (size_t i = 0; i < count; i++) {
        tw_message place = tw_message_at(tw_message_item(nodes, i), "position");
        tw_message goal = tw_message_item(goals, i);
        tw_message_copy(goal, "header", header);
        tw_message_set_pose(
            goal, "pose",
            tw_planar_pose(tw_message_real(place, "x"), tw_message_real(place, "y"), 0));
    }
    return tw_nav2_give(node, ROUTE_GOALS, made);
}

static const tw_row rows[] = {
    {NAV2_ACTION(ComputeRoute, "compute_route"), PORTS(compute_ports), .prepare = prepare_ends,
     .conclude = conclude_route, .halted = route_halted,
     .description = "Finds a route through the route graph."},
    {NAV2_ACTION(ComputeAndTrackRoute, "compute_and_track_route"), PORTS(track_ports),
     .prepare = prepare_ends, .conclude = conclude_tracking, .halted = tracking_halted,
     .description = "Finds a route, and reports on it until the robot is at its end. A change of "
                    "an end pre-empts the goal."},
    NAV2_CANCEL("CancelComputeAndTrackRoute", ComputeAndTrackRoute, "compute_and_track_route",
                SINCE_JAZZY),
    {.name = "ExtractRouteNodesAsGoals",
     COMPUTES(TW_ACTION, extract_goals),
     PORTS(extract_ports),
     .releases = TW_LYRICAL,
     .description = "Makes goals of a route's nodes. Fails if it has none."},
};

const tw_nav2_family tw_nav2_routes = {rows, TW_COUNT(rows)};
