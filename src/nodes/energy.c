/* Doing only what the battery can pay for. */
#include <tickwood/machine.h>

#include "nodes/inputs.h"
#include "nodes/numeric.h"

TW_DEFINE_REASON(tw_energy_insufficient, "insufficient");
TW_DEFINE_REASON(tw_energy_unbounded, "unbounded");
TW_DEFINE_REASON(tw_energy_in_reserve, "reserve");

enum { LEVEL, ENERGY, MARGIN, MAX_AGE, REASON, ESTIMATE };

/* NULL if the level covers that much and the margin; otherwise `shortage`, or a doubt. */
TW_INLINE tw_reason afford(tw_node *node, double required, tw_reason shortage) {
    double level = 0;
    double margin = 0;
    tw_reason doubt = tw_take_reading(node, LEVEL, MAX_AGE, &level);
    if (!tw_take_amount(node, MARGIN, &margin) || !(required >= 0))
        return &tw_bad_limits;
    if (doubt)
        return doubt;
    return required + margin <= level ? NULL : shortage;
}

static tw_status is_sufficient(tw_node *node) {
    double required = 0;
    if (tw_take_real(node, ENERGY, &required))
        required = -1;
    tw_reason reason = afford(node, required, &tw_energy_insufficient);
    return tw_answer_because(node, REASON, reason ? TW_FAILURE : TW_SUCCESS, reason);
}

#define WATCHES_LEVEL .watch_count = 1, .memory_size = sizeof(tw_watch)

const tw_behavior tw_is_energy_sufficient = {
    .tick = is_sufficient, WATCHES_LEVEL, .flags = TW_PURE | TW_INSTANT};

/* The guard. */

extern const tw_behavior tw_repeat, tw_repeat_v3, tw_retry, tw_retry_v3, tw_recovery, tw_loop_int,
    tw_loop_bool, tw_loop_double, tw_loop_string, tw_keep_running_until_failure, tw_dwell;

/* Of a node's first port: its number, or its list's length. */
static double limit_of(tw_instance *instance, const tw_record *loop, bool is_queue) {
    const tw_value *limit = tw_operand_value(instance, loop->links[0]);
    if (is_queue)
        return limit->type == TW_LIST ? limit->size : TW_INFINITY;
    return limit->type == TW_INT && limit->as.integer >= 0 ? (double)limit->as.integer
                                                           : TW_INFINITY;
}

/* How often one run of its parent may start this node. */
static double starts_of(tw_instance *instance, const tw_record *child) {
    const tw_record *parent = tw_parent_of(child);
    const tw_behavior *way = parent->behavior;
    if (parent->shape == TW_SHAPE_CHAIN)
        return 1;
    if (parent->shape == TW_SHAPE_REACTIVE || way->flags & TW_REVISITS_CHILDREN)
        return child->ordinal + 1 < parent->child_count ? TW_INFINITY : 1;
    if (way == &tw_repeat || way == &tw_repeat_v3 || way == &tw_retry || way == &tw_retry_v3)
        return limit_of(instance, parent, false);
    if (way == &tw_recovery)
        return limit_of(instance, parent, false) + !child->ordinal;
    if (way == &tw_loop_int || way == &tw_loop_bool || way == &tw_loop_double ||
        way == &tw_loop_string)
        return limit_of(instance, parent, true);
    if (way == &tw_dwell) {
        const tw_value *repeats = tw_operand_value(instance, parent->links[TW_DWELL_REPEAT]);
        return repeats->type == TW_BOOL && !repeats->as.integer ? 1 : TW_INFINITY;
    }
    bool is_machine = way->flags & TW_SUPERVISED && way->variant == TW_PART_MACHINE;
    return is_machine || way == &tw_keep_running_until_failure ? TW_INFINITY : 1;
}

static double energy_of_runs(tw_node *node, const tw_record *leaf, double energy) {
    for (const tw_record *at = leaf; at != node->record + 1 && energy > 0; at = tw_parent_of(at)) {
        double starts = starts_of(tw_instance_of(node), at);
        energy = starts > 0 ? energy * starts : 0;
    }
    return energy;
}

/* The worst case, in which every alternative is tried. -1 if a leaf's energy makes no sense. */
static double estimate(tw_node *node) {
    tw_below below = tw_below_of(node->record);
    const tw_record *leaf = node->record;
    double sum = 0;
    for (uint32_t i = 0; i < below.count; i++) {
        double energy = 0;
        if (below.operands[i] == TW_UNBOUND)
            continue;
        if (!tw_get_real_below(node, ENERGY, i, &energy) || !tw_is_amount(energy))
            return -1;
        while (leaf->id != below.nodes[i])
            leaf++;
        sum += energy_of_runs(node, leaf, energy);
    }
    return sum;
}

static tw_step admit(tw_node *node) {
    double required = estimate(node);
    tw_reason reason = afford(
        node, required, required == TW_INFINITY ? &tw_energy_unbounded : &tw_energy_insufficient);
    bool is_written = tw_set_if_bound(node, ESTIMATE, required < 0 ? tw_none() : tw_real(required));
    if (!is_written || tw_answer_because(node, REASON, TW_RUNNING, reason) == TW_ERROR)
        return TW_ERROR;
    return reason ? TW_FAILURE : tw_tick_child(0);
}

/* What has been spent is no longer in the battery, so a run is held only to the margin. */
static tw_step guard_enter(tw_node *node) {
    if (!tw_child_is_running(node, 0))
        return admit(node);
    tw_reason reason = afford(node, 0, &tw_energy_in_reserve);
    return reason ? tw_answer_because(node, REASON, TW_FAILURE, reason) : tw_tick_child(0);
}

const tw_behavior tw_energy_guard = {.enter = guard_enter, WATCHES_LEVEL, .flags = TW_PURE};

static bool is_bad_amount(tw_value literal) {
    return literal.type == TW_REAL && !tw_is_amount(literal.as.real);
}

static const char *check_amounts(const tw_node *node) {
    bool is_bad =
        is_bad_amount(tw_literal(node, ENERGY)) || is_bad_amount(tw_literal(node, MARGIN));
    for (uint32_t i = 0; i < tw_count_below(node, ENERGY); i++)
        is_bad |= is_bad_amount(tw_literal_below(node, ENERGY, i));
    return is_bad ? "an energy or a margin must be finite, and not negative" : NULL;
}

#define LEVEL_PORT                                                            \
    {                                                                         \
        .name = "current_level", .type = TW_REAL, .flags = TW_REQUIRED,       \
        .description = "What the battery holds, in any unit: percent, or Wh." \
    }
#define MARGIN_PORT                                                         \
    {                                                                       \
        .name = "margin", .type = TW_REAL, .default_text = "0",             \
        .description = "What must be left afterwards, as for the way home." \
    }

static const tw_port sufficient_ports[] = {
    LEVEL_PORT,
    {.name = "required_energy",
     .type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "What the work will take, in the same unit."},
    MARGIN_PORT,
    TW_MAX_AGE_PORT("30000"),
    TW_REASON_PORT("`insufficient`, `no_value`, `not_finite`, `stale` or `bad_limits`."),
};

static const tw_port guard_ports[] = {
    LEVEL_PORT,
    {.name = "energy",
     .type = TW_REAL,
     .flags = TW_ON_LEAVES,
     .description = "What one run of the leaf takes, in the same unit. Without it, nothing."},
    MARGIN_PORT,
    TW_MAX_AGE_PORT("30000"),
    TW_REASON_PORT("As IsEnergySufficient's; or `unbounded`, or `reserve` for a run that it ends."),
    {.name = "estimate",
     .direction = TW_OUT,
     .type = TW_REAL,
     .description = "What the subtree may take, without the margin."},
};

const tw_node_type tw_energy_types[] = {
    {
        .name = "IsEnergySufficient",
        .kind = TW_CONDITION,
        TW_BEHAVIOR(tw_is_energy_sufficient),
        TW_PORTS(sufficient_ports),
        .check = check_amounts,
        .description = "Succeeds if the level is at least the required energy plus the margin. A "
                       "level that is missing, stale or not finite fails.",
    },
    {
        .name = "EnergyGuard",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_energy_guard),
        TW_PORTS(guard_ports),
        .check = check_amounts,
        .description =
            "Starts its child only if the level covers the margin and the `energy` of "
            "every leaf below it, times the rounds of the loops between them. It halts "
            "the child and fails if the level falls below the margin or becomes unknown.",
    },
    {0},
};
