/* Nodes that fix or change a result. */

#include "nodes/builtin.h"

static tw_status answer_variant(tw_node *node) {
    return (tw_status)tw_variant(node);
}

const tw_behavior tw_always_success = {
    .tick = answer_variant, .variant = TW_SUCCESS, .flags = TW_PURE | TW_INSTANT};
const tw_behavior tw_always_failure = {
    .tick = answer_variant, .variant = TW_FAILURE, .flags = TW_PURE | TW_INSTANT};

#define MAPS(success, failure, skipped) \
    .shape = TW_SHAPE_MAP, .variant = TW_MAP(success, failure, skipped), .flags = TW_PURE

const tw_behavior tw_subtree = {MAPS(TW_SUCCESS, TW_FAILURE, TW_SKIPPED)};
const tw_behavior tw_inverter = {MAPS(TW_FAILURE, TW_SUCCESS, TW_SKIPPED)};
const tw_behavior tw_force_success = {MAPS(TW_SUCCESS, TW_SUCCESS, TW_SKIPPED)};
const tw_behavior tw_force_failure = {MAPS(TW_FAILURE, TW_FAILURE, TW_SKIPPED)};
const tw_behavior tw_keep_running_until_failure = {MAPS(TW_RUNNING, TW_FAILURE, TW_RUNNING)};

enum { THEN_SKIP };

static tw_step once_enter(tw_node *node) {
    const uint8_t *result = tw_memory(node);
    if (*result == TW_IDLE)
        return tw_tick_child(0);
    bool skips = true;
    tw_get_bool(node, THEN_SKIP, &skips);
    return skips ? TW_SKIPPED : *result;
}

static tw_step once_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    if (status == TW_SUCCESS || status == TW_FAILURE)
        *(uint8_t *)tw_memory(node) = (uint8_t)status;
    return status;
}

const tw_behavior tw_run_once = {.enter = once_enter,
                                 .child_done = once_child_done,
                                 .memory_size = sizeof(uint8_t),
                                 .flags = TW_PURE | TW_FOLLOWS_CHILD | TW_KEEPS_STATE_WHEN_SKIPPED};

static const tw_port once_ports[] = {
    {.name = "then_skip",
     .type = TW_BOOL,
     .default_text = "true",
     .description = "Whether it is skipped afterwards, or else repeats the child's result."},
};

const tw_node_type tw_subtree_type = {
    .name = "SubTree",
    .kind = TW_SUBTREE,
    TW_BEHAVIOR(tw_subtree),
    .description = "Runs the tree that `ID` names, with a blackboard of its own.",
};

const tw_node_type tw_result_types[] = {
    {
        .name = "AlwaysSuccess",
        .kind = TW_ACTION,
        TW_BEHAVIOR(tw_always_success),
        .description = "Succeeds.",
    },
    {
        .name = "AlwaysFailure",
        .kind = TW_ACTION,
        TW_BEHAVIOR(tw_always_failure),
        .description = "Fails.",
    },
    {
        .name = "Inverter",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_inverter),
        .description = "Fails when its child succeeds, and succeeds when it fails. RUNNING and "
                       "SKIPPED pass through.",
    },
    {
        .name = "ForceSuccess",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_force_success),
        .description = "Succeeds when its child finishes. RUNNING and SKIPPED pass through.",
    },
    {
        .name = "ForceFailure",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_force_failure),
        .description = "Fails when its child finishes. RUNNING and SKIPPED pass through.",
    },
    {
        .name = "KeepRunningUntilFailure",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_keep_running_until_failure),
        .description = "Fails when its child fails. Otherwise it is running, and a child that has "
                       "finished starts again at the next tick.",
    },
    {
        .name = "RunOnce",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_run_once),
        TW_PORTS(once_ports),
        .only_in = TW_DIALECT_4,
        .description = "Ticks its child until that first succeeds or fails, and never again. It "
                       "remembers this through halts and restarts.",
    },
    {0},
};
