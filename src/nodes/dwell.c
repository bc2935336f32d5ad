/* Decorators that keep a decision from changing too often. They read the tree's time. */
#include "nodes/gaps.h"

enum { MSEC, REPEAT = TW_DWELL_REPEAT, HOLD_FAILURE };

typedef struct dwell {
    int64_t deadline;
    uint8_t started;
    uint8_t held; /* the child's result, where it is not to run again */
} dwell;

static tw_step hold(tw_node *node, tw_status result) {
    const dwell *state = tw_state(node);
    if (tw_tick_time(node).tree >= state->deadline)
        return result;
    tw_wake_at(node, state->deadline);
    return TW_RUNNING;
}

static tw_step dwell_enter(tw_node *node) {
    dwell *state = tw_state(node);
    int64_t duration = 0;
    if (state->held)
        return hold(node, state->held == TW_SUCCESS ? TW_SUCCESS : TW_FAILURE);
    if (state->started)
        return tw_tick_child(0);
    if (!tw_duration_from_port(node, MSEC, &duration))
        return TW_ERROR;
    state->deadline = tw_later(tw_tick_time(node).tree, duration);
    return tw_tick_child(0);
}

static tw_step dwell_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    dwell *state = tw_state(node);
    bool was_entered = state->started;
    bool repeats = false;
    bool holds_failure = false;
    state->started = true;
    if (status == TW_RUNNING || status == TW_SKIPPED)
        return status;
    if (!tw_get_bool(node, REPEAT, &repeats) || !tw_get_bool(node, HOLD_FAILURE, &holds_failure))
        return TW_ERROR;
    if (status == TW_FAILURE && !(holds_failure && was_entered))
        return status;
    state->held = repeats ? 0 : (uint8_t)status;
    return hold(node, status);
}

const tw_behavior tw_dwell = {.enter = dwell_enter,
                              .child_done = dwell_child_done,
                              .state_size = sizeof(dwell),
                              .flags = TW_PURE | TW_HAS_TIMER};

TW_LOCAL_REASON(child_fails, "child_fails");
TW_LOCAL_REASON(rising, "rising");
TW_LOCAL_REASON(falling, "falling");
TW_LOCAL_REASON(gap, "gap");

enum { RISE_MSEC, FALL_MSEC, MAX_GAP, REASON };

typedef struct debounce {
    int64_t usable_until; /* the time of the child's last answer, plus `max_gap_msec` */
    int64_t differed_for;
    uint8_t differs; /* that answer was not the node's own */
    uint8_t is_on;
} debounce;

/* The child disagrees with the node. Returns NULL once it has done so for long enough. */
static tw_reason count_down(tw_node *node, debounce *memory, int64_t elapsed, int64_t needed) {
    memory->differed_for = memory->differs ? tw_later(memory->differed_for, elapsed) : 0;
    memory->differs = true;
    if (memory->differed_for >= needed) {
        *memory = (debounce){.is_on = !memory->is_on};
        return NULL;
    }
    tw_wake_at(node, tw_later(tw_tick_time(node).tree, tw_minus(needed, memory->differed_for)));
    return memory->is_on ? &falling : &rising;
}

static tw_step debounce_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    debounce *memory = tw_memory(node);
    int64_t now = tw_tick_time(node).tree;
    int64_t max_gap = 0;
    int64_t needed = 0;
    bool succeeds = status == TW_SUCCESS;
    if (status == TW_RUNNING || status == TW_SKIPPED)
        return status;
    if (!tw_duration_from_port(node, MAX_GAP, &max_gap) ||
        !tw_duration_from_port(node, succeeds ? RISE_MSEC : FALL_MSEC, &needed))
        return TW_ERROR;

    int64_t usable_until = tw_later(now, max_gap);
    int64_t elapsed = tw_minus(usable_until, memory->usable_until);
    bool is_cut_short =
        (memory->is_on || memory->differs) && (now >= memory->usable_until || elapsed < 0);
    if (is_cut_short)
        *memory = (debounce){0};
    tw_reason reason = NULL;
    if (succeeds != (memory->is_on != 0))
        reason = count_down(node, memory, elapsed, needed);
    else
        *memory = (debounce){.is_on = succeeds};

    if (memory->is_on || memory->differs) {
        memory->usable_until = usable_until;
        /* An executor that ticks only on news must not make a gap by itself. */
        tw_wake_at(node, tw_later(now, max_gap / 2));
    }
    if (!memory->is_on)
        reason = !succeeds ? &child_fails : is_cut_short ? &gap : reason;
    return tw_answer_because(node, REASON, memory->is_on ? TW_SUCCESS : TW_FAILURE, reason);
}

const tw_behavior tw_debounce = {.child_done = debounce_child_done,
                                 .memory_size = sizeof(debounce),
                                 .flags = TW_PURE | TW_REMEMBERS_TIMER};

static const char *check_debounce(const tw_node *node) {
    return tw_check_max_gap(node, MAX_GAP);
}

static const tw_port dwell_ports[] = {
    {.name = "msec",
     .type = TW_INT,
     .flags = TW_REQUIRED | TW_NOT_NEGATIVE,
     .description = "The least time for which the node runs, in milliseconds."},
    {.name = "repeat",
     .type = TW_BOOL,
     .default_text = "true",
     .description = "Whether a child that finishes early runs again at the next tick. If not, its "
                    "result is held back."},
    {.name = "hold_failure",
     .type = TW_BOOL,
     .default_text = "false",
     .description = "Whether a failure after the first tick also waits for the time."},
};

static const tw_port debounce_ports[] = {
    {.name = "rise_msec",
     .type = TW_INT,
     .flags = TW_NOT_NEGATIVE,
     .default_text = "0",
     .description = "How long the child must keep succeeding before the node does."},
    {.name = "fall_msec",
     .type = TW_INT,
     .flags = TW_NOT_NEGATIVE,
     .default_text = "0",
     .description = "How long the child must keep failing before the node does."},
    TW_MAX_GAP_PORT("500", "After this long with no answer of the child, the node starts afresh. "
                           "It must be longer than the time between ticks."),
    TW_REASON_PORT(
        "Why it fails: child_fails, rising or gap. Or falling, while it still succeeds."),
};

const tw_node_type tw_dwell_types[] = {
    {
        .name = "KeepRunningUntilTime",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_dwell),
        TW_PORTS(dwell_ports),
        .description =
            "Runs its child, and is running until the time has passed; from then on it answers as "
            "the child does. A failure ends it at once, so that a fallback can act. It never "
            "delays a halt from above. Tickwood's own.",
    },
    {
        .name = "Debounce",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_debounce),
        TW_PORTS(debounce_ports),
        .check = check_debounce,
        .description =
            "Ticks a condition, and takes over its answer once that has stayed the same for long "
            "enough. It starts by failing, and does so again after a gap in its ticks; otherwise "
            "it remembers through halts and restarts. While the child is running or skipped, so "
            "is the node. Tickwood's own.",
    },
    {0},
};
