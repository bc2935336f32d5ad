/* Nodes that write, watch or compare blackboard entries. */
#include "nodes/builtin.h"

enum { VALUE, OUTPUT_KEY };
enum { COPIES_NOTHING_TOO = 1 };

static tw_status set_tick(tw_node *node) {
    const tw_value *value = tw_port_value(node, VALUE);
    if (value->type == TW_NONE && !(tw_variant(node) & COPIES_NOTHING_TOO))
        return TW_FAILURE;
    return tw_share(node, OUTPUT_KEY, value) ? TW_SUCCESS : TW_ERROR;
}

const tw_behavior tw_set_blackboard = {.tick = set_tick, .flags = TW_PURE | TW_INSTANT};
const tw_behavior tw_set_blackboard_v3 = {
    .tick = set_tick, .variant = COPIES_NOTHING_TOO, .flags = TW_PURE | TW_INSTANT};

enum { ENTRY };

static tw_status unset_tick(tw_node *node) {
    return tw_set(node, ENTRY, tw_none()) ? TW_SUCCESS : TW_ERROR;
}

const tw_behavior tw_unset_blackboard = {.tick = unset_tick, .flags = TW_PURE | TW_INSTANT};

static bool take_update(tw_node *node) {
    uint32_t *seen = tw_memory(node);
    const tw_slot *slot = (const tw_slot *)tw_port_value(node, ENTRY);
    bool updated = slot->value.type != TW_NONE && slot->writes != *seen;
    *seen = slot->writes;
    return updated;
}

static tw_status was_updated_tick(tw_node *node) {
    return take_update(node) ? TW_SUCCESS : TW_FAILURE;
}

const tw_behavior tw_was_entry_updated = {.tick = was_updated_tick,
                                          .memory_size = sizeof(uint32_t),
                                          .flags = TW_PURE | TW_INSTANT | TW_WATCHES_FIRST_PORT};

static tw_step updated_enter(tw_node *node) {
    return take_update(node) ? tw_tick_child(0) : tw_variant(node);
}

#define WAITS_FOR_UPDATE                                     \
    .enter = updated_enter, .memory_size = sizeof(uint32_t), \
    .flags = TW_PURE | TW_FOLLOWS_CHILD | TW_WATCHES_FIRST_PORT | TW_KEEPS_STATE_WHEN_SKIPPED

const tw_behavior tw_skip_unless_updated = {WAITS_FOR_UPDATE, .variant = TW_SKIPPED};
const tw_behavior tw_wait_value_update = {WAITS_FOR_UPDATE, .variant = TW_RUNNING};

enum { VALUE_A, VALUE_B, ON_MISMATCH };

/* The value as the type that the node compares, or TW_NONE. */
static tw_value comparable(tw_node *node, const tw_value *value, char *digits) {
    tw_type type = (tw_type)tw_variant(node);
    return type == TW_TEXT ? tw_as_text(tw_instance_of(node), value, digits)
                           : tw_as_scalar(tw_instance_of(node), value, type);
}

static tw_step mismatch(tw_node *node) {
    return tw_status_from_port(node, ON_MISMATCH);
}

static tw_step compare_enter(tw_node *node) {
    char digits[2][TW_NUMBER_TEXT_SIZE];
    tw_value a = comparable(node, tw_port_value(node, VALUE_A), digits[0]);
    tw_value b = comparable(node, tw_port_value(node, VALUE_B), digits[1]);
    if (a.type != TW_NONE && tw_compare_values(tw_instance_of(node), &a, &b))
        return tw_tick_child(0);
    return tw_child_is_running(node, 0) ? tw_halt_child(0) : mismatch(node);
}

static tw_step compare_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    return status == TW_IDLE ? mismatch(node) : status;
}

static const char *check_comparison(const tw_node *node) {
    for (uint32_t port = VALUE_A; port <= VALUE_B; port++) {
        char digits[TW_NUMBER_TEXT_SIZE];
        tw_value literal = tw_literal(node, port);
        if (literal.type != TW_NONE &&
            comparable((tw_node *)node, &literal, digits).type == TW_NONE)
            return "it compares a literal that is not of its type, so it can never match";
    }
    return NULL;
}

#define COMPARES                                                                               \
    .enter = compare_enter, .child_done = compare_child_done, .halt_cause = TW_HALT_CONDITION, \
    .flags = TW_PURE

const tw_behavior tw_check_int = {COMPARES, .variant = TW_INT};
const tw_behavior tw_check_double = {COMPARES, .variant = TW_REAL};
const tw_behavior tw_check_string = {COMPARES, .variant = TW_TEXT};
const tw_behavior tw_check_bool = {COMPARES, .variant = TW_BOOL};

static const tw_port set_ports[] = {
    {.name = "value",
     .flags = TW_REQUIRED,
     .stored_in = "output_key",
     .description = "A literal, or the entry to copy."},
    {.name = "output_key",
     .direction = TW_OUT,
     .flags = TW_REQUIRED | TW_SPELLS_ENTRY,
     .description = "The name of the entry to write."},
};

static const tw_port unset_ports[] = {
    {.name = "key",
     .direction = TW_OUT,
     .flags = TW_REQUIRED | TW_SPELLS_ENTRY,
     .description = "The name of the entry to empty."},
};

static const tw_port watch_ports[] = {
    {.name = "entry", .flags = TW_REQUIRED | TW_NAMES_ENTRY, .description = "The entry to watch."},
};

static const tw_port compare_ports[] = {
    {.name = "value_A", .description = "One value."},
    {.name = "value_B", .description = "The other."},
    {.name = "return_on_mismatch",
     .choices = TW_STATUS_CHOICES,
     .default_text = "FAILURE",
     .description = "The answer when they differ, or one is missing."},
};

#define COMPARE_TYPE(type_name, symbol, values)                                                  \
    {                                                                                            \
        .name = (type_name), .kind = TW_DECORATOR, TW_BEHAVIOR(symbol), TW_PORTS(compare_ports), \
        .check = check_comparison, .only_in = TW_DIALECT_3,                                      \
        .description = "At every tick, ticks its child if the two " values " are equal, and "    \
                       "otherwise halts it."                                                     \
    }

const tw_node_type tw_entry_types[] = {
    {
        .name = "SetBlackboard",
        .kind = TW_ACTION,
        TW_BEHAVIOR(tw_set_blackboard),
        TW_PORTS(set_ports),
        .only_in = TW_DIALECT_4,
        .description = "Writes an entry, and succeeds. It fails if there is no value to copy.",
    },
    {
        .name = "SetBlackboard",
        .kind = TW_ACTION,
        TW_BEHAVIOR(tw_set_blackboard_v3),
        TW_PORTS(set_ports),
        .only_in = TW_DIALECT_3,
        .description =
            "Writes an entry, and succeeds. With no value to copy, it empties the entry.",
    },
    {
        .name = "UnsetBlackboard",
        .kind = TW_ACTION,
        TW_BEHAVIOR(tw_unset_blackboard),
        TW_PORTS(unset_ports),
        .only_in = TW_DIALECT_4,
        .description = "Empties an entry, and succeeds.",
    },
    {
        .name = "WasEntryUpdated",
        .kind = TW_CONDITION,
        TW_BEHAVIOR(tw_was_entry_updated),
        TW_PORTS(watch_ports),
        .only_in = TW_DIALECT_4,
        .description = "Succeeds if the entry has been written since this node last looked, and "
                       "otherwise fails. It remembers through halts and restarts.",
    },
    {
        .name = "SkipUnlessUpdated",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_skip_unless_updated),
        TW_PORTS(watch_ports),
        .only_in = TW_DIALECT_4,
        .description = "Starts its child if the entry has been written since this node last "
                       "looked, and is otherwise skipped. It remembers through halts and restarts.",
    },
    {
        .name = "WaitValueUpdate",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_wait_value_update),
        TW_PORTS(watch_ports),
        .only_in = TW_DIALECT_4,
        .description = "Starts its child if the entry has been written since this node last "
                       "looked, and is otherwise running. It remembers through halts and restarts.",
    },
    COMPARE_TYPE("BlackboardCheckInt", tw_check_int, "integers"),
    COMPARE_TYPE("BlackboardCheckDouble", tw_check_double, "numbers"),
    COMPARE_TYPE("BlackboardCheckString", tw_check_string, "texts"),
    COMPARE_TYPE("BlackboardCheckBool", tw_check_bool, "booleans"),
    {0},
};
