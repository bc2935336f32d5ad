/* Pre- and post-conditions. The loader puts this decorator above each node that has any, so that
 * nodes without them pay nothing, and firmware without them needs no script interpreter. */
#include "nodes/builtin.h"

enum { FAILURE_IF, SUCCESS_IF, SKIP_IF, WHILE, ON_HALTED, ON_FAILURE, ON_SUCCESS, POST, CATEGORY };

/* Whether the node below is running, so that a halt of this one is a halt of that. */
static uint8_t *engaged(tw_node *node) {
    return tw_state(node);
}

TW_INLINE bool run(tw_node *node, uint32_t port) {
    return !tw_is_bound(node, port) || tw_run_script(node, port) == TW_SUCCESS;
}

TW_INLINE tw_step conclude(tw_node *node, tw_status status) {
    if (status != TW_SUCCESS && status != TW_FAILURE)
        return status;
    return run(node, status == TW_SUCCESS ? ON_SUCCESS : ON_FAILURE) && run(node, POST) ? status
                                                                                        : TW_ERROR;
}

static tw_step conditions_enter(tw_node *node) {
    static const uint8_t answers[] = {TW_FAILURE, TW_SUCCESS, TW_SKIPPED};
    bool running = *engaged(node);
    for (uint32_t port = FAILURE_IF; !running && port <= SKIP_IF; port++) {
        tw_status test = tw_is_bound(node, port) ? tw_test_script(node, port) : TW_FAILURE;
        if (test != TW_FAILURE)
            return conclude(node, test == TW_SUCCESS ? (tw_status)answers[port] : TW_ERROR);
    }
    tw_status holds = tw_is_bound(node, WHILE) ? tw_test_script(node, WHILE) : TW_SUCCESS;
    if (holds == TW_FAILURE)
        return running ? tw_halt_child(0) : TW_SKIPPED;
    /* From here on, an error below halts the node, which then counts as having run. */
    *engaged(node) = running || holds == TW_SUCCESS;
    return holds == TW_SUCCESS ? tw_tick_child(0) : TW_ERROR;
}

static void conditions_halt(tw_node *node) {
    if (*engaged(node))
        run(node, ON_HALTED);
    *engaged(node) = false;
}

static tw_step conditions_child_done(tw_node *node, uint32_t child, tw_status status) {
    if (status == TW_IDLE) {
        conditions_halt(node);
        return TW_SKIPPED;
    }
    /* A node that is still stopping answers RUNNING without having started. */
    *engaged(node) = status == TW_RUNNING && tw_child_is_running(node, child);
    return conclude(node, status);
}

/* A stale value is no error here: a resume must halt the old actions before any value is posted. */
static bool evaluate_category(tw_node *node, double *category) {
    tw_instance *instance = tw_instance_of(node);
    bool was_sound = !instance->faulted;
    if (tw_evaluate_script(node, CATEGORY, category))
        return true;
    if (was_sound && tw_read_stale(instance, instance->fault.entry).type) {
        tw_forget_fault(instance);
        instance->callback_failed = 0;
    }
    return false;
}

/* After an error the category stays the default: cutting the power can be the more dangerous. */
static tw_stop_category conditions_category(tw_node *node) {
    double given = TW_STOP_KEEP_POWER;
    if (!tw_is_bound(node, CATEGORY) || !evaluate_category(node, &given))
        return TW_STOP_KEEP_POWER;
    for (int category = TW_STOP_CUT_POWER; category <= TW_STOP_KEEP_POWER; category++)
        if (given == category)
            return (tw_stop_category)category;
    tw_fail(node, "its _stopCategory is not 0, 1 or 2");
    return TW_STOP_KEEP_POWER;
}

const tw_behavior tw_conditions = {.enter = conditions_enter,
                                   .stop_category = conditions_category,
                                   .child_done = conditions_child_done,
                                   .halt = conditions_halt,
                                   .state_size = sizeof(uint8_t),
                                   .halt_cause = TW_HALT_CONDITION,
                                   .flags = TW_PURE | TW_KEEPS_STATE_WHEN_SKIPPED};

#define SCRIPT_PORT(port_name, text) \
    { .name = (port_name), .type = TW_SCRIPT, .description = (text) }

static const tw_port conditions_ports[] = {
    SCRIPT_PORT("_failureIf", "Before the node starts: if true, it fails without running."),
    SCRIPT_PORT("_successIf", "Before the node starts: if true, it succeeds without running."),
    SCRIPT_PORT("_skipIf", "Before the node starts: if true, it is skipped."),
    SCRIPT_PORT("_while", "At every tick: if false, the node is skipped, and halted if running."),
    SCRIPT_PORT("_onHalted", "Runs after the node was halted."),
    SCRIPT_PORT("_onFailure", "Runs after the node failed."),
    SCRIPT_PORT("_onSuccess", "Runs after the node succeeded."),
    SCRIPT_PORT("_post", "Runs after the node succeeded or failed, last of all."),
    SCRIPT_PORT("_stopCategory", "When this node or one below it is halted: the stop category, 0, "
                                 "1 or 2, at the least. Tickwood's own."),
};

const tw_node_type tw_conditions_type = {
    .name = "Conditions",
    .kind = TW_DECORATOR,
    TW_BEHAVIOR(tw_conditions),
    TW_PORTS(conditions_ports),
    .description = "Any node may have these attributes. They are tested in this order.",
};
