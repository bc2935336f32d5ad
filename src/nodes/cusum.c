/* Fault detection from a residual on the blackboard. */
#include "nodes/cusum.h"

TW_LOCAL_REASON(alarm_raised, "alarm");

bool tw_take_cusum_reset(tw_node *node, int64_t *age) {
    tw_sighting sighting = tw_look_at(node, TW_CUSUM_RESET);
    bool resets = false;
    *age = sighting.age;
    return sighting.is_new && tw_port_value(node, TW_CUSUM_RESET)->type != TW_NONE &&
           tw_get_bool(node, TW_CUSUM_RESET, &resets) && resets;
}

tw_status tw_answer_cusum(tw_node *node, const tw_cusum *test, tw_reason doubt) {
    tw_value alarm = doubt && !test->alarm ? tw_none() : tw_bool(test->alarm);
    tw_reason reason = test->alarm ? &alarm_raised : doubt;
    if (!tw_set_if_bound(node, TW_CUSUM_SUM, tw_real(test->sum)) ||
        !tw_set_if_bound(node, TW_CUSUM_ALARM, alarm))
        return TW_ERROR;
    return tw_answer_because(node, TW_CUSUM_REASON, reason ? TW_FAILURE : TW_SUCCESS, reason);
}

static tw_status detector_tick(tw_node *node) {
    tw_cusum *test = &((tw_cusum_memory *)tw_memory(node))->test;
    tw_cusum_limits limits = {0};
    int64_t reset_age = 0;
    double residual = 0;
    if (tw_take_cusum_reset(node, &reset_age))
        *test = (tw_cusum){0};
    if (!tw_take_amount(node, TW_CUSUM_DRIFT, &limits.drift) ||
        !tw_take_amount(node, TW_CUSUM_THRESHOLD, &limits.threshold))
        return tw_answer_cusum(node, test, &tw_bad_limits);
    tw_sighting sighting = tw_look_at(node, TW_CUSUM_SOURCE);
    tw_reason doubt = tw_take_real(node, TW_CUSUM_SOURCE, &residual);
    if (!doubt && sighting.is_new)
        tw_cusum_step(test, limits, residual);
    return tw_answer_cusum(node, test,
                           doubt ? doubt : tw_check_age(node, TW_CUSUM_MAX_AGE, sighting.age));
}

const tw_behavior tw_residual_detector = {.tick = detector_tick,
                                          .memory_size = sizeof(tw_cusum_memory),
                                          .watch_count = TW_CUSUM_RESET + 1,
                                          .evidence_ports = 1 << TW_CUSUM_SOURCE,
                                          .flags = TW_PURE | TW_INSTANT};

const char *tw_check_cusum(const tw_node *node) {
    if (!tw_is_finite_unless_entry(node, TW_CUSUM_DRIFT) ||
        !tw_is_finite_unless_entry(node, TW_CUSUM_THRESHOLD))
        return "its drift_mu and threshold_tau must be finite";
    if (tw_literal(node, TW_CUSUM_RESET).type != TW_NONE)
        return "its reset must be an entry, since it acts when that is written";
    if (tw_literal(node, TW_CUSUM_SOURCE).type == TW_REAL)
        return "its residual must be an entry, since each write of that is a sample";
    return NULL;
}

const tw_port tw_cusum_ports[] = {
    {.name = "residual",
     .type = TW_REAL,
     .flags = TW_SOURCE,
     .description = "The entry whose writes are the samples. With topic_name in its place, they "
                    "are the messages of a topic."},
    {.name = "reset",
     .type = TW_BOOL,
     .description = "An entry; each write of true clears the sum and the alarm, once."},
    {.name = "drift_mu",
     .type = TW_REAL,
     .flags = TW_REQUIRED | TW_NOT_NEGATIVE,
     .description = "How much of each sample is put down to noise."},
    {.name = "threshold_tau",
     .type = TW_REAL,
     .flags = TW_REQUIRED | TW_NOT_NEGATIVE,
     .description = "A sum above this raises the alarm."},
    TW_MAX_AGE_PORT("1000"),
    {.name = "sum", .direction = TW_OUT, .type = TW_REAL, .description = "The sum."},
    {.name = "alarm",
     .direction = TW_OUT,
     .type = TW_BOOL,
     .description = "Whether the alarm is raised; empty while the node fails for another reason."},
    TW_REASON_PORT("Why it fails: alarm, no_value, not_finite, stale or bad_limits."),
};

const tw_node_type tw_cusum_types[] = {
    {
        .name = TW_CUSUM_NODE,
        .kind = TW_CONDITION,
        TW_BEHAVIOR(tw_residual_detector),
        TW_PORTS(tw_cusum_ports),
        .check = tw_check_cusum,
        .description =
            "Succeeds while a sensor is healthy. For each new sample r, its sum becomes max(0, "
            "sum + abs(r) - drift_mu). Once that is above threshold_tau it fails until it is "
            "reset, through halts, restarts and edits of its limits, even if the sum falls again. "
            "No sample is not "
            "taken for health: it also fails while the residual is missing, stale or not finite, "
            "and a NaN leaves the sum as it is. Tickwood's own.",
    },
    {0},
};
