/* Nodes that fail when news stops coming, or comes too late. */
#include "nodes/deadlines.h"

TW_DEFINE_REASON(tw_high_latency, "high_latency");
TW_DEFINE_REASON(tw_clock_skew, "clock_skew");

/* FreshnessWatchdog. */

enum { ENTRY, WATCHDOG_MAX_AGE, WATCHDOG_VERDICT };

TW_INLINE tw_reason doubt_entry(tw_node *node) {
    int64_t age = tw_look_at(node, ENTRY).age;
    const tw_value *value = tw_port_value(node, ENTRY);
    if (value->type == TW_NONE)
        return &tw_no_value;
    if (value->type == TW_REAL && __builtin_isnan(value->as.real))
        return &tw_not_finite;
    return tw_check_age(node, WATCHDOG_MAX_AGE, age);
}

static tw_step watchdog_enter(tw_node *node) {
    tw_reason doubt = doubt_entry(node);
    if (doubt)
        return tw_child_count(node) ? tw_cut_child_off(node, WATCHDOG_VERDICT, doubt)
                                    : tw_fail_because(node, WATCHDOG_VERDICT, doubt);
    tw_status status = tw_answer_because(node, WATCHDOG_VERDICT, TW_SUCCESS, NULL);
    return status == TW_SUCCESS && tw_child_count(node) ? tw_tick_child(0) : status;
}

const tw_behavior tw_freshness_watchdog = {.enter = watchdog_enter,
                                           .child_done = tw_fail_if_cut_off,
                                           .memory_size = sizeof(tw_watch),
                                           .watch_count = 1,
                                           .halt_cause = TW_HALT_TIMEOUT,
                                           .flags = TW_PURE};

/* CheckNetworkLatency. */

enum { LATENCY_MS, HEARTBEAT, MAX_LATENCY_MS, LATENCY_MAX_AGE, LATENCY_VERDICT };

static bool is_sound_latency(double most_ms) {
    return most_ms > 0 && most_ms <= 1e9;
}

TW_INLINE tw_reason doubt_latency(tw_node *node, double most_ms) {
    double latency = 0;
    tw_reason doubt = tw_take_reading(node, LATENCY_MS, LATENCY_MAX_AGE, &latency);
    if (doubt)
        return doubt;
    if (latency > most_ms)
        return &tw_high_latency;
    return latency <= TW_IMPOSSIBLE_LATENCY_MS ? &tw_clock_skew : NULL;
}

TW_INLINE tw_reason doubt_heartbeat(tw_node *node, double most_ms) {
    int64_t age = tw_look_at(node, HEARTBEAT).age;
    int64_t most = (int64_t)(most_ms * (double)TW_MILLISECOND + 0.5);
    if (tw_port_value(node, HEARTBEAT)->type == TW_NONE)
        return &tw_no_value;
    if (age > most)
        return &tw_stale;
    tw_wake_at(node, tw_later(tw_tick_time(node).tree, most - age + 1));
    return NULL;
}

static tw_status latency_tick(tw_node *node) {
    double most_ms = 0;
    if (tw_take_real(node, MAX_LATENCY_MS, &most_ms) || !is_sound_latency(most_ms))
        return tw_fail_because(node, LATENCY_VERDICT, &tw_bad_limits);
    /* Both are always looked at, so that neither watch falls behind. */
    tw_reason late = tw_is_bound(node, LATENCY_MS) ? doubt_latency(node, most_ms) : NULL;
    tw_reason silent = tw_is_bound(node, HEARTBEAT) ? doubt_heartbeat(node, most_ms) : NULL;
    return late || silent ? tw_fail_because(node, LATENCY_VERDICT, silent ? silent : late)
                          : tw_answer_because(node, LATENCY_VERDICT, TW_SUCCESS, NULL);
}

const tw_behavior tw_check_network_latency = {.tick = latency_tick,
                                              .memory_size = 2 * sizeof(tw_watch),
                                              .watch_count = 2,
                                              .flags = TW_PURE | TW_INSTANT};

static const char *check_latency(const tw_node *node) {
    tw_value most = tw_literal(node, MAX_LATENCY_MS);
    if (most.type == TW_REAL && !is_sound_latency(most.as.real))
        return "'max_latency_ms' must be more than 0, and at most 1000000000";
    return NULL;
}

static const tw_port watchdog_ports[] = {
    {.name = "entry",
     .flags = TW_REQUIRED | TW_NAMES_ENTRY,
     .description = "The entry to watch, of any type."},
    TW_MAX_AGE_PORT("1000"),
    TW_VERDICT_PORTS("stale|no_value|not_finite|bad_limits"),
};

static const tw_port latency_ports[] = {
    {.name = "latency_ms",
     .type = TW_REAL,
     .flags = TW_SOURCE,
     .description = "A measured latency."},
    {.name = "heartbeat",
     .flags = TW_NAMES_ENTRY | TW_SOURCE,
     .description = "An entry of any type that each message over the link writes."},
    {.name = "max_latency_ms",
     .type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "The most that the latency, and the heartbeat's age, may be."},
    TW_MAX_AGE_PORT("1000"),
    TW_VERDICT_PORTS("high_latency|stale|no_value|not_finite|clock_skew|bad_limits"),
};

const tw_node_type tw_freshness_types[] = {
    {
        .name = "FreshnessWatchdog",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_freshness_watchdog),
        TW_PORTS(watchdog_ports),
        .min_children = 0,
        .max_children = 1,
        .description = "While the entry has a value that is fresh and not NaN, it answers as its "
                       "child does, or succeeds if it has none. Otherwise it halts the child "
                       "without ticking it, and fails. It remembers the last write that it saw.",
    },
    {
        .name = "CheckNetworkLatency",
        .kind = TW_CONDITION,
        TW_BEHAVIOR(tw_check_network_latency),
        TW_PORTS(latency_ports),
        .check = check_latency,
        .description = "Succeeds while the measured latency and the heartbeat's age are within the "
                       "limit. It needs one of the two, or both. A link that has gone silent "
                       "fails, however good its last latency was. It remembers the last writes "
                       "that it saw.",
    },
    {0},
};
