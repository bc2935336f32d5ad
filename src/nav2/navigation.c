/* The actions of the planner, smoother and controller servers, and of the navigators. */
#include "nav2/action.h"

enum { DESTINATION = FIRST_ACTION_PORT, PLANNED_PATH, START, USE_START };

#define PLANNED_PATH_PORT FIELD("path", "result.path", NULL, "The plan; empty unless it succeeds.")
#define START_PORT \
    OPTIONAL_FIELD("start", "goal.start", NULL, "Where to plan from, if not the robot's pose.")
#define PLANNER_PORT OPTIONAL_FIELD("planner_id", "goal.planner_id", "", "The planner's plugin.")

static const tw_row_port plan_ports[] = {
    ACTION_PORTS,
    FIELD("goal", "goal.goal", NULL, "Where to plan to."),
    PLANNED_PATH_PORT,
    START_PORT,
    INPUT("use_start", "bool", NULL, "False to ignore `start`.", .releases = SINCE_JAZZY),
    OPTIONAL_FIELD("viapoints", "goal.viapoints", NULL, "Poses to pass on the way.",
                   .releases = TW_LYRICAL),
    PLANNER_PORT,
};

static const tw_row_port plan_through_ports[] = {
    ACTION_PORTS,
    FIELD("goals", "goal.goals", NULL, "The poses to plan through."),
    PLANNED_PATH_PORT,
    START_PORT,
    FIELD("last_reached_index", "result.last_reached_index", NULL,
          "The last goal of a partial plan, or -1.", .releases = TW_LYRICAL),
    PLANNER_PORT,
};

enum { LAST_REACHED = START + 1 };

static tw_status require_destination(tw_node *node, tw_message goal, bool again) {
    (void)goal;
    (void)again;
    return tw_nav2_require(node, DESTINATION);
}

static tw_status prepare_plan_through(tw_node *node, tw_message goal, bool again) {
    tw_message_set(goal, "use_start", tw_bool(tw_get(node, START).type != TW_NONE));
    return require_destination(node, goal, again);
}

static tw_status prepare_plan(tw_node *node, tw_message goal, bool again) {
    bool wanted = true;
    tw_get_bool(node, USE_START, &wanted);
    return (wanted ? prepare_plan_through : require_destination)(node, goal, again);
}

static tw_status conclude_plan(tw_node *node, const tw_answer *answer, tw_status status) {
    if (answer->outcome != TW_SUCCEEDED)
        tw_nav2_clear(node, PLANNED_PATH);
    return tw_nav2_conclude(node, answer, status);
}

static void plan_halted(tw_node *node) {
    tw_nav2_clear(node, PLANNED_PATH);
    tw_nav2_halted(node);
}

static tw_status conclude_plan_through(tw_node *node, const tw_answer *answer, tw_status status) {
    if (answer->outcome != TW_SUCCEEDED)
        tw_set(node, LAST_REACHED, tw_int(-1));
    return conclude_plan(node, answer, status);
}

static void plan_through_halted(tw_node *node) {
    tw_set(node, LAST_REACHED, tw_int(-1));
    plan_halted(node);
}

enum { SMOOTHED_PATH = FIRST_ACTION_PORT };

static const tw_row_port smooth_ports[] = {
    ACTION_PORTS,
    OUTPUT("smoothed_path", PATH, "Written only on success, so it may be the same entry."),
    FIELD("smoothing_duration", "result.smoothing_duration", NULL, "Seconds that it took."),
    FIELD("was_completed", "result.was_completed", NULL, "False if its time ran out."),
    OPTIONAL_FIELD("unsmoothed_path", "goal.path", NULL, "The path to smooth."),
    OPTIONAL_FIELD("smoother_id", "goal.smoother_id", NULL, "The smoother's plugin."),
    FIELD("max_smoothing_duration", "goal.max_smoothing_duration", "3.0", "Seconds."),
    FIELD("check_for_collisions", "goal.check_for_collisions", "false",
          "Whether a result that collides is a failure."),
};

static tw_status conclude_smoothing(tw_node *node, const tw_answer *answer, tw_status status) {
    if (answer->outcome == TW_SUCCEEDED)
        tw_set_message(node, SMOOTHED_PATH, tw_message_at(answer->message, "path"));
    return tw_nav2_conclude(node, answer, status);
}

enum { PATH_TO_FOLLOW = FIRST_ACTION_PORT, FOLLOWED_PATH, TRACKING };

static const tw_row_port follow_ports[] = {
    ACTION_PORTS,
    OPTIONAL_FIELD("path", "goal.path", NULL,
                   "While it runs, a new path replaces this, unless that is empty."),
    PRIVATE("followed_path", PATH),
    FIELD("tracking_feedback", "feedback.tracking_feedback", NULL,
          "How well the robot keeps to the path; zeros once it has ended.", .releases = TW_LYRICAL),
    OPTIONAL_FIELD("controller_id", "goal.controller_id", NULL, "The controller's plugin."),
    OPTIONAL_FIELD("goal_checker_id", "goal.goal_checker_id", NULL, "The goal checker's plugin."),
    OPTIONAL_FIELD("progress_checker_id", "goal.progress_checker_id", NULL,
                   "The progress checker's plugin.", .releases = SINCE_JAZZY),
    OPTIONAL_FIELD("path_handler_id", "goal.path_handler_id", NULL, "The path handler's plugin.",
                   .releases = TW_LYRICAL),
    PREEMPTS_ON_CHANGE,
};

/* A planner that fails empties the path, and the robot drives on while that recovers. */
static tw_status prepare_following(tw_node *node, tw_message goal, bool again) {
    if (again && !tw_poses_in(tw_message_at(goal, "path")).count) {
        tw_message_copy(goal, "path", tw_get_message(node, FOLLOWED_PATH));
        return TW_RUNNING;
    }
    tw_message path = tw_get_message(node, PATH_TO_FOLLOW);
    if (path.type)
        tw_set_message(node, FOLLOWED_PATH, path);
    else
        tw_nav2_clear(node, FOLLOWED_PATH);
    return TW_RUNNING;
}

static tw_status conclude_following(tw_node *node, const tw_answer *answer, tw_status status) {
    tw_nav2_clear(node, TRACKING);
    return tw_nav2_conclude(node, answer, status);
}

static void following_halted(tw_node *node) {
    tw_nav2_clear(node, TRACKING);
    tw_nav2_halted(node);
}

#define TREE_PORT                                               \
    OPTIONAL_FIELD("behavior_tree", "goal.behavior_tree", NULL, \
                   "The navigator's tree, if not its default.")

static const tw_row_port navigate_ports[] = {
    ACTION_PORTS,
    FIELD("goal", "goal.pose", NULL, "Where to go."),
    TREE_PORT,
};

static const tw_row_port navigate_through_ports[] = {
    ACTION_PORTS,
    FIELD("goals", "goal.poses", NULL, "The poses to drive through."),
    TREE_PORT,
};

static const tw_row rows[] = {
    {NAV2_ACTION(ComputePathToPose, "compute_path_to_pose"), PORTS(plan_ports),
     .prepare = prepare_plan, .conclude = conclude_plan, .halted = plan_halted,
     .description = "Plans a path to a pose."},
    {NAV2_ACTION(ComputePathThroughPoses, "compute_path_through_poses"), PORTS(plan_through_ports),
     .prepare = prepare_plan_through, .conclude = conclude_plan_through,
     .halted = plan_through_halted, .description = "Plans a path through several poses."},
    {NAV2_ACTION(SmoothPath, "smooth_path"), PORTS(smooth_ports), .conclude = conclude_smoothing,
     .halted = tw_nav2_halted, .description = "Smooths a path."},
    {NAV2_ACTION(FollowPath, "follow_path"), PORTS(follow_ports), .prepare = prepare_following,
     .conclude = conclude_following, .halted = following_halted,
     .description = "Drives along a path. A change of an input pre-empts the goal."},
    {NAV2_ACTION(NavigateToPose, "navigate_to_pose"), PORTS(navigate_ports),
     .prepare = require_destination, PLAIN_END, .description = "Has a navigator drive to a pose."},
    {NAV2_ACTION(NavigateThroughPoses, "navigate_through_poses"), PORTS(navigate_through_ports),
     .prepare = require_destination, PLAIN_END,
     .description = "Has a navigator drive through several poses."},
    NAV2_CANCEL("CancelControl", FollowPath, "follow_path", 0),
};

const tw_nav2_family tw_nav2_navigation = {rows, TW_COUNT(rows)};
