/* Nav2's decorators that need no ROS. Each holds its child back on later visits, which is what a
 * PipelineSequence makes; under other parents every run is a first visit. */
#include "nodes/builtin.h"

enum { GATE_FLAGS = TW_PURE | TW_LINGERS | TW_KEEPS_STATE_WHEN_SKIPPED };

enum { HZ };

typedef struct rate {
    int64_t due;
    int64_t period;
    uint8_t started;

} rate;

TW_NOINLINE static tw_step rate_start(tw_node *node, rate *state) {
    double hz = 0;
    if (!tw_get_real(node, HZ, &hz))
        return TW_ERROR;
    if (!(hz >= 0))
        return tw_fail(node, "its hz is not a rate");
    bool never = hz * 0x1p62 <= (double)TW_SECOND;
    state->period = never ? TW_NEVER : (int64_t)((double)TW_SECOND / hz);
    state->due = tw_later(tw_tick_time(node).tree, state->period);
    state->started = true;
    return tw_tick_child(0);
}

static tw_step rate_enter(tw_node *node) {
    rate *state = tw_state(node);
    if (!state->started)
        return rate_start(node, state);
    return tw_tick_time(node).tree >= state->due ? tw_tick_child(0) : TW_RUNNING;
}

static tw_step rate_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    rate *state = tw_state(node);

    if (status == TW_SUCCESS)
        state->due = tw_later(tw_tick_time(node).tree, state->period);
    return status;
}

const tw_behavior tw_rate_controller = {.enter = rate_enter,
                                        .child_done = rate_child_done,
                                        .state_size = sizeof(rate),
                                        .flags = GATE_FLAGS | TW_FOLLOWS_CHILD | TW_HAS_TIMER};

static tw_step trigger_enter(tw_node *node) {
    const uint8_t *spent = tw_state(node);
    return *spent ? TW_FAILURE : tw_tick_child(0);
}

static tw_step trigger_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    *(uint8_t *)tw_state(node) = status == TW_SUCCESS || status == TW_FAILURE;
    return status;
}

const tw_behavior tw_single_trigger = {.enter = trigger_enter,
                                       .child_done = trigger_child_done,
                                       .state_size = sizeof(uint8_t),
                                       .flags = GATE_FLAGS};

enum { GOAL, GOALS, LAST_GOAL, LAST_GOALS };

static bool take_change(tw_node *node, uint32_t port, uint32_t last) {
    const tw_value *value = tw_port_value(node, port);
    if (tw_compare_values(tw_instance_of(node), value, tw_port_value(node, last)))
        return false;
    tw_share(node, last, value);
    return true;
}

bool tw_take_new_goal(tw_node *node) {
    bool new_goal = take_change(node, GOAL, LAST_GOAL);
    return take_change(node, GOALS, LAST_GOALS) || new_goal;
}

static tw_step goal_enter(tw_node *node) {
    const uint8_t *waiting = tw_state(node);
    return tw_take_new_goal(node) || !*waiting ? tw_tick_child(0) : TW_RUNNING;
}

static tw_step goal_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    *(uint8_t *)tw_state(node) = status != TW_RUNNING;
    return status;
}

const tw_behavior tw_goal_updated_controller = {.enter = goal_enter,
                                                .child_done = goal_child_done,
                                                .state_size = sizeof(uint8_t),
                                                .flags = GATE_FLAGS};

static const tw_port rate_ports[] = {
    {.name = "hz",
     .type = TW_REAL,
     .flags = TW_NOT_NEGATIVE,
     .default_text = "10.0",
     .description = "Runs of the child a second, at the most."},
};

static const tw_port goal_ports[] = {
    {.name = "goal", .default_text = "{goal}", .description = "The goal to watch."},
    {.name = "goals", .default_text = "{goals}", .description = "The goals to watch."},
    {.name = "last_goal", .direction = TW_PRIVATE},
    {.name = "last_goals", .direction = TW_PRIVATE},
};

const tw_node_type tw_nav2_decorator_types[] = {
    {
        .name = "RateController",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_rate_controller),
        TW_PORTS(rate_ports),
        .first_nav2 = TW_NAV2_HUMBLE,
        .description = "Runs its child and answers as that does. Visited again in the same run of "
                       "its parent, it is running until a period has passed since the child last "
                       "succeeded, and then runs it again.",
    },
    {
        .name = "SingleTrigger",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_single_trigger),
        .first_nav2 = TW_NAV2_HUMBLE,
        .description = "Runs its child and answers as that does. Visited again in the same run of "
                       "its parent, it fails.",
    },
    {
        .name = "GoalUpdatedController",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_goal_updated_controller),
        TW_PORTS(goal_ports),
        .first_nav2 = TW_NAV2_HUMBLE,
        .description = "Runs its child and answers as that does. Visited again in the same run of "
                       "its parent, it is running until the goal changes, and then runs it again.",
    },
    {0},
};
