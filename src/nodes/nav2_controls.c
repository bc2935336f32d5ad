/* Nav2's controls that need no ROS. */
#include "nodes/keeping.h"

enum { NUMBER_OF_RETRIES };
enum { ATTEMPT, RECOVERY };

static tw_step recovery_child_done(tw_node *node, uint32_t child, tw_status status) {
    int64_t *retries = tw_state(node);
    if (child == ATTEMPT && status != TW_FAILURE)
        return status;
    int64_t limit = 0;
    if (!tw_port_int(node, NUMBER_OF_RETRIES, &limit))
        return TW_ERROR;
    if (*retries >= limit || (child == RECOVERY && status != TW_SUCCESS))
        return TW_FAILURE;
    *retries += child == RECOVERY;
    return tw_tick_child(child == ATTEMPT ? RECOVERY : ATTEMPT);
}

const tw_behavior tw_recovery = {.child_done = recovery_child_done,
                                 .state_size = sizeof(int64_t),
                                 .flags = TW_PURE | TW_FOLLOWS_CHILD};

typedef struct pipeline {
    uint32_t mark;  /* the furthest child that has been running, or whether any is in this tick */
    uint32_t skips; /* in this tick */
} pipeline;

static tw_step pipeline_go_on(tw_node *node, uint32_t child, tw_status status) {
    pipeline *state = tw_state(node);
    if (status == TW_FAILURE)
        return status;
    state->skips += status == TW_SKIPPED;
    if (child + 1 < tw_child_count(node))
        return tw_tick_child(child + 1);
    return state->skips == tw_child_count(node) ? TW_SKIPPED : TW_SUCCESS;
}

static tw_step pipeline_child_done(tw_node *node, uint32_t child, tw_status status) {
    pipeline *state = tw_state(node);
    if (status != TW_RUNNING)
        return pipeline_go_on(node, child, status);
    if (child < state->mark)
        return tw_tick_child(child + 1);
    *state = (pipeline){.mark = child};
    return TW_RUNNING;
}

static tw_step nonblocking_child_done(tw_node *node, uint32_t child, tw_status status) {
    pipeline *state = tw_state(node);
    state->mark |= status == TW_RUNNING;
    tw_step step = pipeline_go_on(node, child, status);
    if (step != TW_SUCCESS || !state->mark)
        return step;
    *state = (pipeline){0};
    return TW_RUNNING;
}

#define PIPELINES                                              \
    .proceeds_on = TW_SUCCESS, .state_size = sizeof(pipeline), \
    .flags = TW_PURE | TW_REVISITS_CHILDREN

const tw_behavior tw_pipeline_sequence = {.child_done = pipeline_child_done, PIPELINES};
const tw_behavior tw_nonblocking_sequence = {.child_done = nonblocking_child_done, PIPELINES};

enum { WRAP_AROUND };

typedef struct round_robin {
    uint32_t failures;
    uint32_t skips; /* in this tick */
} round_robin;

static void robin_forget(tw_node *node) {
    *(uint32_t *)tw_memory(node) = 0;
}

static tw_step robin_enter(tw_node *node) {
    ((round_robin *)tw_state(node))->skips = 0;
    return tw_tick_child(*(uint32_t *)tw_memory(node));
}

static tw_step robin_child_done(tw_node *node, uint32_t child, tw_status status) {
    round_robin *state = tw_state(node);
    uint32_t *place = tw_memory(node);
    if (status == TW_RUNNING)
        return status;
    state->failures += status == TW_FAILURE;
    state->skips += status == TW_SKIPPED;
    *place = child + 1 < tw_child_count(node) ? child + 1 : 0;
    bool goes_on = true;
    if (*place == 0 && !tw_get_bool(node, WRAP_AROUND, &goes_on))
        return TW_ERROR;
    if (goes_on && status == TW_SUCCESS)
        return status;
    if (goes_on && state->failures + state->skips < tw_child_count(node))
        return tw_tick_child(*place);
    robin_forget(node);
    return state->skips == tw_child_count(node) ? TW_SKIPPED : TW_FAILURE;
}

const tw_behavior tw_round_robin = {.enter = robin_enter,
                                    .child_done = robin_child_done,
                                    .halt = robin_forget,
                                    .state_size = sizeof(round_robin),
                                    .memory_size = sizeof(uint32_t),
                                    .flags = TW_PURE | TW_FORGETS_ON_TREE_HALT};

enum { CURRENT_CHILD };

static tw_step persistent_go_to(tw_node *node, int64_t child, tw_status at_the_end) {
    bool ends = child >= tw_child_count(node);
    if (!tw_set(node, CURRENT_CHILD, tw_int(ends ? 0 : child)))
        return TW_ERROR;
    return ends ? at_the_end : tw_tick_child((uint32_t)child);
}

/* The state is the child that was ticked last, which a write to the entry may have left behind. */
static tw_step persistent_enter(tw_node *node) {
    const uint32_t *last = tw_state(node);
    int64_t child = 0;
    if (!tw_port_int(node, CURRENT_CHILD, &child))
        return TW_ERROR;
    if (child < 0)
        return tw_fail(node, "its current_child_idx is negative");
    if (child != *last && tw_child_is_running(node, *last))
        return tw_halt_child(*last);
    return child < tw_child_count(node) ? tw_tick_child((uint32_t)child)
                                        : persistent_go_to(node, child, TW_SUCCESS);
}

static tw_step persistent_child_done(tw_node *node, uint32_t child, tw_status status) {
    *(uint32_t *)tw_state(node) = child;
    if (status == TW_IDLE)
        return persistent_enter(node);
    if (status == TW_RUNNING)
        return status;
    return status == TW_FAILURE ? persistent_go_to(node, tw_child_count(node), TW_FAILURE)
                                : persistent_go_to(node, child + 1, TW_SUCCESS);
}

const tw_behavior tw_persistent_sequence = {.enter = persistent_enter,
                                            .child_done = persistent_child_done,
                                            .state_size = sizeof(uint32_t),
                                            .flags = TW_PURE};

static const tw_port recovery_ports[] = {
    {.name = "number_of_retries",
     .type = TW_INT,
     .flags = TW_NOT_NEGATIVE,
     .default_text = "1",
     .description = "How many recoveries it may make."},
};

#define WRAP_PORT(initially)                                                     \
    {                                                                            \
        {                                                                        \
            .name = "wrap_around", .type = TW_BOOL, .default_text = (initially), \
            .description = "Whether the first child follows the last."           \
        }                                                                        \
    }

static const tw_port wrapping_ports[] = WRAP_PORT("true");
static const tw_port stopping_ports[] = WRAP_PORT("false");

static const tw_port persistent_ports[] = {
    {.name = "current_child_idx",
     .direction = TW_INOUT,
     .type = TW_INT,
     .flags = TW_REQUIRED | TW_NOT_NEGATIVE,
     .description = "The child to go on from, counted from 0."},
};

#define ROUND_ROBIN_TEXT                                                                       \
    "Ticks its children in turn until one succeeds, and starts its next run at the following " \
    "one. "                                                                                    \
    "It fails when all have failed in a row. That, or a halt, takes it back to the first."

const tw_node_type tw_nav2_control_types[] = {
    {
        .name = "RecoveryNode",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_recovery),
        TW_PORTS(recovery_ports),
        .min_children = 2,
        .max_children = 2,
        .first_nav2 = TW_NAV2_HUMBLE,
        .description = "Answers as its first child does, except that after a failure it runs the "
                       "second and, if that succeeds, the first again. It fails when the second "
                       "child fails or is skipped, or the retries are used up.",
    },
    {
        .name = "PipelineSequence",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_pipeline_sequence),
        .first_nav2 = TW_NAV2_HUMBLE,
        .description = "At every tick, ticks its children from the first to the furthest that has "
                       "been running, and beyond while they succeed. Earlier children may be "
                       "running meanwhile. It fails when any child fails, and succeeds when the "
                       "last does; either halts the rest.",
    },
    {
        .name = "NonblockingSequence",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_nonblocking_sequence),
        .first_nav2 = TW_NAV2_LYRICAL,
        .description = "Ticks every child at every tick, also those that have succeeded. It fails "
                       "when one fails, and succeeds in a tick in which none is running.",
    },
    {
        .name = "PersistentSequence",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_persistent_sequence),
        TW_PORTS(persistent_ports),
        .first_nav2 = TW_NAV2_LYRICAL,
        .description = "Ticks its children in order while they succeed, and keeps its place in an "
                       "entry, where a halt leaves it. Success or failure sets that back to 0.",
    },
    {
        .name = "RoundRobin",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_round_robin),
        TW_PORTS(wrapping_ports),
        .first_nav2 = TW_NAV2_HUMBLE,
        .description = ROUND_ROBIN_TEXT,
    },
    {
        .name = "RoundRobin",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_round_robin),
        TW_PORTS(stopping_ports),
        .first_nav2 = TW_NAV2_LYRICAL,
        .description = ROUND_ROBIN_TEXT " Without `wrap_around` it fails when its last child "
                                        "finishes, even with success.",
    },
    {0},
};

static uint32_t pipeline_place(tw_node *node) {
    return ((const pipeline *)tw_state(node))->mark;
}

static void move_pipeline(tw_node *node, uint32_t place) {
    ((pipeline *)tw_state(node))->mark = place < tw_child_count(node) ? place : place - 1;
}

static uint32_t robin_place(tw_node *node) {
    return *(const uint32_t *)tw_memory(node);
}

static void move_robin(tw_node *node, uint32_t place) {
    *(uint32_t *)tw_memory(node) = place % tw_child_count(node);
    tw_limit_count(&((round_robin *)tw_state(node))->failures, place);
}

static uint32_t persistent_place(tw_node *node) {
    const tw_value *place = tw_port_value(node, CURRENT_CHILD);
    return place->type == TW_INT && (uint64_t)place->as.integer <= tw_child_count(node)
               ? (uint32_t)place->as.integer
               : TW_NO_PLACE;
}

static void move_persistent(tw_node *node, uint32_t place) {
    if (tw_port_value(node, CURRENT_CHILD)->as.integer != place)
        tw_set(node, CURRENT_CHILD, tw_int(place));
    *(uint32_t *)tw_state(node) = tw_child_is_running(node, place) ? place : 0;
}

const tw_keeping tw_nav2_keeping[] = {
    {&tw_pipeline_sequence, TW_IN_TURN, false, pipeline_place, move_pipeline},
    {&tw_nonblocking_sequence, TW_ALL_AT_ONCE, false, NULL, NULL},
    {&tw_round_robin, TW_IN_TURN, true, robin_place, move_robin},
    {&tw_persistent_sequence, TW_IN_TURN, true, persistent_place, move_persistent},
    {0},
};
