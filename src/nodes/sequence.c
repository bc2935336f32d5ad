/* Controls that tick their children one after another. */
#include "nodes/keeping.h"

const tw_behavior tw_sequence = {
    .shape = TW_SHAPE_CHAIN, .proceeds_on = TW_SUCCESS, .flags = TW_PURE};
const tw_behavior tw_fallback = {
    .shape = TW_SHAPE_CHAIN, .proceeds_on = TW_FAILURE, .flags = TW_PURE};
const tw_behavior tw_reactive_sequence = {
    .shape = TW_SHAPE_REACTIVE, .proceeds_on = TW_SUCCESS, .flags = TW_PURE};
const tw_behavior tw_reactive_fallback = {
    .shape = TW_SHAPE_REACTIVE, .proceeds_on = TW_FAILURE, .flags = TW_PURE};

/* The others pause between children, or remember their place. */
enum { FALLS_BACK = 1 << 0, YIELDS = 1 << 1, REMEMBERS = 1 << 2 };

typedef struct walk {
    uint32_t place; /* unless the node remembers it */
    uint32_t skips;

} walk;

static uint32_t *place_of(tw_node *node) {
    return tw_variant(node) & REMEMBERS ? tw_memory(node) : &((walk *)tw_state(node))->place;
}

static tw_step walk_on(tw_node *node) {
    return tw_tick_child(*place_of(node));
}

static tw_status onward_of(const tw_node *node) {
    return tw_variant(node) & FALLS_BACK ? TW_FAILURE : TW_SUCCESS;
}

/* An edit may have removed all the children that were left. */
static tw_step walk_enter(tw_node *node) {
    if (!__STDC_HOSTED__ || *place_of(node) != tw_child_count(node))
        return walk_on(node);
    *place_of(node) = 0;
    return onward_of(node);
}

static tw_step walk_child_done(tw_node *node, uint32_t child, tw_status status) {
    walk *state = tw_state(node);
    tw_status onward = onward_of(node);
    if (status != onward && status != TW_SKIPPED)
        return status;
    state->skips += status == TW_SKIPPED;
    if (child + 1 == tw_child_count(node)) {
        *place_of(node) = 0;
        return state->skips == tw_child_count(node) ? TW_SKIPPED : onward;
    }
    *place_of(node) = child + 1;
    bool yields = tw_variant(node) & YIELDS && status == onward && !tw_child_was_running(node);
    return yields ? tw_yield(node) : walk_on(node);
}

static void forget_place(tw_node *node) {
    *place_of(node) = 0;
}

enum { WALK_FLAGS = TW_PURE | TW_FOLLOWS_CHILD };
#define WALKS .enter = walk_enter, .child_done = walk_child_done, .state_size = sizeof(walk)

const tw_behavior tw_async_sequence = {WALKS, .variant = YIELDS, .flags = WALK_FLAGS};
const tw_behavior tw_async_fallback = {WALKS, .variant = YIELDS | FALLS_BACK, .flags = WALK_FLAGS};
const tw_behavior tw_sequence_with_memory = {WALKS, .memory_size = sizeof(uint32_t),
                                             .variant = YIELDS | REMEMBERS, .flags = WALK_FLAGS};
const tw_behavior tw_sequence_star = {WALKS, .halt = forget_place, .memory_size = sizeof(uint32_t),
                                      .variant = REMEMBERS,
                                      .flags = WALK_FLAGS | TW_FORGETS_ON_TREE_HALT};

const tw_node_type tw_sequence_types[] = {
    {
        .name = "Sequence",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_sequence),
        .description = "Ticks its children in order while they succeed, going on from the running "
                       "one. Fails when a child fails, and succeeds after the last. Skipped "
                       "children are passed over; if all are, it is skipped.",
    },
    {
        .name = "Fallback",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_fallback),
        .description = "Ticks its children in order while they fail, going on from the running "
                       "one. Succeeds when a child succeeds, and fails after the last. Skipped "
                       "children are passed over; if all are, it is skipped.",
    },
    {
        .name = "ReactiveSequence",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_reactive_sequence),
        .description = "Ticks its children from the first at every tick, while they succeed. When "
                       "one fails or is running, a later child that was running is halted. "
                       "Succeeds after the last; is skipped if all are.",
    },
    {
        .name = "ReactiveFallback",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_reactive_fallback),
        .description = "Ticks its children from the first at every tick, while they fail. When one "
                       "succeeds or is running, a later child that was running is halted. Fails "
                       "after the last; is skipped if all are.",
    },
    {
        .name = "AsyncSequence",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_async_sequence),
        .only_in = TW_DIALECT_4,
        .description = "Ticks its children in order while they succeed. After a child that "
                       "succeeded within one tick, it answers RUNNING and asks for another tick at "
                       "once, so that guards above it are checked between children.",
    },
    {
        .name = "AsyncFallback",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_async_fallback),
        .only_in = TW_DIALECT_4,
        .description = "Ticks its children in order while they fail. After a child that failed "
                       "within one tick, it answers RUNNING and asks for another tick at once, so "
                       "that guards above it are checked between children.",
    },
    {
        .name = "SequenceWithMemory",
        .alias = "SequenceStar",
        .alias_dialect = TW_DIALECT_3,
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_sequence_with_memory),
        .only_in = TW_DIALECT_4,
        .description =
            "Ticks its children in order while they succeed, answering RUNNING after "
            "each that took only one tick. After a failure or a halt it goes on from the "
            "same child; only success after the last takes it back to the first.",
    },
    {
        .name = "SequenceStar",
        .alias = "SequenceWithMemory",
        .alias_dialect = TW_DIALECT_4,
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_sequence_star),
        .only_in = TW_DIALECT_3,
        .description = "Ticks its children in order while they succeed. After a failure it goes on "
                       "from the child that failed; a halt, or success after the last, takes it "
                       "back to the first.",
    },
    {0},
};

static uint32_t chain_place(tw_node *node) {
    uint32_t cursor = tw_cell_of(tw_instance_of(node), node->record)->cursor;
    if (tw_is_past_last(tw_instance_of(node), node->record))
        return tw_child_count(node);
    return cursor ? tw_after(node->record, cursor)->ordinal : TW_NO_PLACE;
}

static void move_chain(tw_node *node, uint32_t place) {
    tw_chain_cell *chain = (tw_chain_cell *)tw_cell_of(tw_instance_of(node), node->record);
    const tw_record *child = node->record + 1;
    while (child->ordinal < place && child->ordinal + 1 < tw_child_count(node))
        child = tw_after(child, child->span);
    chain->cell.cursor = child->up;
    tw_limit_count(&chain->skips, place);
    if (place == tw_child_count(node))
        chain->skips = place;
}

static uint32_t walk_place(tw_node *node) {
    return *place_of(node);
}

static void move_walk(tw_node *node, uint32_t place) {
    *place_of(node) = place;
    tw_limit_count(&((walk *)tw_state(node))->skips, place);
}

const tw_keeping tw_sequence_keeping[] = {
    {&tw_sequence, TW_IN_TURN, false, chain_place, move_chain},
    {&tw_fallback, TW_IN_TURN, false, chain_place, move_chain},
    {&tw_reactive_sequence, TW_ONE_OF, false, chain_place, move_chain},
    {&tw_reactive_fallback, TW_ONE_OF, false, chain_place, move_chain},
    {&tw_async_sequence, TW_IN_TURN, false, walk_place, move_walk},
    {&tw_async_fallback, TW_IN_TURN, false, walk_place, move_walk},
    {&tw_sequence_with_memory, TW_IN_TURN, true, walk_place, move_walk},
    {&tw_sequence_star, TW_IN_TURN, true, walk_place, move_walk},
    {0},
};
