/* Nodes that wait, or limit a wait. They read the tree's time, so they follow a simulation. */
#include "nodes/builtin.h"

enum { MSEC };

typedef struct timer {
    int64_t deadline;
    uint8_t started;
} timer;

bool tw_duration_from_port(tw_node *node, uint32_t port, int64_t *duration) {
    int64_t ms = 0;
    if (!tw_port_int(node, port, &ms))
        return false;
    if (ms < 0)
        tw_fail(node, "its duration is negative");
    *duration = ms < 0 || ms > TW_NEVER / TW_MILLISECOND ? TW_NEVER : ms * TW_MILLISECOND;
    return ms >= 0;
}

/* Starts the timer unless it is running. With `zero_is_never`, 0 ms means no deadline. */
static bool start(tw_node *node, bool zero_is_never) {
    timer *state = tw_state(node);
    int64_t duration = 0;
    if (state->started)
        return true;
    if (!tw_duration_from_port(node, MSEC, &duration))
        return false;
    state->deadline =
        !duration && zero_is_never ? TW_NEVER : tw_later(tw_tick_time(node).tree, duration);
    state->started = true;
    return true;
}

static bool has_expired(tw_node *node) {
    const timer *state = tw_state(node);
    if (tw_tick_time(node).tree >= state->deadline)
        return true;
    tw_wake_at(node, state->deadline);
    return false;
}

static tw_status sleep_tick(tw_node *node) {
    if (!start(node, false))
        return TW_ERROR;
    return has_expired(node) ? TW_SUCCESS : TW_RUNNING;
}

const tw_behavior tw_sleep = {
    .tick = sleep_tick, .state_size = sizeof(timer), .flags = TW_PURE | TW_HAS_TIMER | TW_LINGERS};

static tw_step delay_enter(tw_node *node) {
    tw_status wait = sleep_tick(node);
    return wait == TW_SUCCESS && tw_child_count(node) ? tw_tick_child(0) : wait;
}

const tw_behavior tw_delay = {.enter = delay_enter,

                              .state_size = sizeof(timer),
                              .flags = TW_PURE | TW_FOLLOWS_CHILD | TW_HAS_TIMER |
                                       TW_KEEPS_STATE_WHEN_SKIPPED};

static tw_step timeout_enter(tw_node *node) {
    if (!start(node, true))
        return TW_ERROR;
    return has_expired(node) ? tw_halt_child(0) : tw_tick_child(0);
}

tw_step tw_fail_if_cut_off(tw_node *node, uint32_t child, tw_status status) {
    (void)node;
    (void)child;
    return status == TW_IDLE ? TW_FAILURE : status;
}

const tw_behavior tw_timeout = {.enter = timeout_enter,
                                .child_done = tw_fail_if_cut_off,
                                .state_size = sizeof(timer),
                                .halt_cause = TW_HALT_TIMEOUT,
                                .flags = TW_PURE | TW_HAS_TIMER};

#define DURATION_PORT(port_name, text)                                                   \
    {                                                                                    \
        {                                                                                \
            .name = (port_name), .type = TW_INT, .flags = TW_REQUIRED | TW_NOT_NEGATIVE, \
            .description = (text)                                                        \
        }                                                                                \
    }

static const tw_port sleep_ports[] = DURATION_PORT("msec", "Milliseconds to wait.");
static const tw_port delay_ports[] = DURATION_PORT("delay_msec", "Milliseconds to wait.");
static const tw_port timeout_ports[] =
    DURATION_PORT("msec", "Milliseconds that the child may take; 0 is no limit.");

const tw_node_type tw_time_types[] = {
    {
        .name = "Sleep",
        .kind = TW_ACTION,
        TW_BEHAVIOR(tw_sleep),
        TW_PORTS(sleep_ports),
        .only_in = TW_DIALECT_4,
        .description = "Is running until the time has passed, and then succeeds.",
    },
    {
        .name = "Delay",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_delay),
        TW_PORTS(delay_ports),
        .min_children = 0,
        .max_children = 1,
        .description = "Is running until the time has passed, then ticks its child and answers as "
                       "that does. With no child it succeeds.",
    },
    {
        .name = "Timeout",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_timeout),
        TW_PORTS(timeout_ports),
        .description = "Answers as its child does. At the first tick at which the time has passed, "
                       "it halts the child without ticking it, and fails.",
    },
    {0},
};
