/* Controls that choose one child to tick. */
#include "nodes/builtin.h"

enum { CONDITION, THEN, ELSE };

/* The branch that the condition's answer selects, or CONDITION if there is none to take. */
static uint32_t branch_for(const tw_node *node, uint32_t child, tw_status status) {
    if (child != CONDITION)
        return CONDITION;
    if (status == TW_FAILURE && tw_child_count(node) > ELSE)
        return ELSE;
    return status == TW_SUCCESS ? THEN : CONDITION;
}

static tw_step if_child_done(tw_node *node, uint32_t child, tw_status status) {
    uint32_t branch = branch_for(node, child, status);
    return branch == CONDITION ? status : tw_tick_child(branch);
}

const tw_behavior tw_if_then_else = {.child_done = if_child_done,
                                     .flags = TW_PURE | TW_FOLLOWS_CHILD};

static uint32_t other_branch(uint32_t branch) {
    return THEN + ELSE - branch;
}

static tw_step while_child_done(tw_node *node, uint32_t child, tw_status status) {
    if (status == TW_IDLE)
        return tw_tick_child(other_branch(child));
    uint32_t branch = branch_for(node, child, status);
    if (branch == CONDITION)
        return status;
    return tw_child_is_running(node, other_branch(branch)) ? tw_halt_child(other_branch(branch))
                                                           : tw_tick_child(branch);
}

const tw_behavior tw_while_do_else = {.child_done = while_child_done,
                                      .flags = TW_PURE | TW_REVISITS_CHILDREN};

/* A Switch's ports are its variable and then its cases; the last child has no case. */
enum { VARIABLE, FIRST_CASE };
enum { TEXTS_MATCH_EXACTLY = 1 };

static bool matches(tw_node *node, const tw_value *variable, const tw_value *value) {
    if (variable->type == TW_TEXT && value->type == TW_TEXT) {
        if (tw_texts_equal(variable, value))
            return true;
        if (tw_variant(node) & TEXTS_MATCH_EXACTLY)
            return false;
    }
    tw_value wanted = tw_as_number(tw_instance_of(node), value);
    if (wanted.type == TW_NONE)
        return false;
    tw_value given = tw_as_number(tw_instance_of(node), variable);
    return given.type != TW_NONE && tw_numbers_equal(&given, &wanted);
}

static tw_step switch_enter(tw_node *node) {
    uint32_t *chosen = tw_state(node);
    const tw_value *variable = tw_port_value(node, VARIABLE);
    uint32_t before = *chosen;
    *chosen = 0;
    while (*chosen + 1 < tw_child_count(node) &&
           !matches(node, variable, tw_port_value(node, FIRST_CASE + *chosen)))
        ++*chosen;
    return before != *chosen && tw_child_is_running(node, before) ? tw_halt_child(before)
                                                                  : tw_tick_child(*chosen);
}

static tw_step switch_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    return status == TW_IDLE ? tw_tick_child(*(uint32_t *)tw_state(node)) : status;
}

#define SWITCHES                                                                            \
    .enter = switch_enter, .child_done = switch_child_done, .state_size = sizeof(uint32_t), \
    .flags = TW_PURE | TW_KEEPS_STATE_WHEN_SKIPPED

const tw_behavior tw_switch = {SWITCHES};
const tw_behavior tw_switch_v3 = {SWITCHES, .variant = TEXTS_MATCH_EXACTLY};

#define CASE_PORT(number) \
    { .name = "case_" #number, .description = "The value that selects child " #number "." }

static const tw_port switch_ports[] = {
    {.name = "variable", .description = "The value to look up."},
    CASE_PORT(1),
    CASE_PORT(2),
    CASE_PORT(3),
    CASE_PORT(4),
    CASE_PORT(5),
    CASE_PORT(6),
};

#define SWITCH_TYPE(cases, dialect, symbol, comparison)                                           \
    {                                                                                             \
        .name = "Switch" #cases, .kind = TW_CONTROL, TW_BEHAVIOR(symbol), .ports = switch_ports,  \
        .port_count = (cases) + 1, .min_children = (cases) + 1, .max_children = (cases) + 1,      \
        .only_in = (dialect),                                                                     \
        .description = "At every tick, ticks the first child whose case equals `variable`, or "   \
                       "else the last child, after halting another that was running. " comparison \
    }

#define SWITCH_TYPES(cases)                                                                  \
    SWITCH_TYPE(cases, TW_DIALECT_4, tw_switch, "Numbers and enums are compared by value."), \
        SWITCH_TYPE(cases, TW_DIALECT_3, tw_switch_v3, "Two texts must match exactly.")

const tw_node_type tw_branch_types[] = {
    {
        .name = "IfThenElse",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_if_then_else),
        .min_children = 2,
        .max_children = 3,
        .description = "Ticks its first child until that finishes, then the second if it succeeded "
                       "or the third if it failed, and answers as that one does. With no third "
                       "child it fails. It is skipped if the first child is.",
    },
    {
        .name = "WhileDoElse",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_while_do_else),
        .min_children = 2,
        .max_children = 3,
        .description = "Ticks its first child at every tick, then the second if it succeeded or "
                       "the third if it failed, after halting the other. With no third child it "
                       "fails. While the first child is running, a running branch is neither "
                       "ticked nor halted. It is skipped if the first child is.",
    },
    SWITCH_TYPES(2),
    SWITCH_TYPES(3),
    SWITCH_TYPES(4),
    SWITCH_TYPES(5),
    SWITCH_TYPES(6),
    {0},
};
