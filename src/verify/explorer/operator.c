/* The operator's choices.
 *
 * An order is given between ticks, but changes nothing until the tick comes to its part. So it is
 * chosen only then, and the choices for many parts do not multiply. An order that the tick would
 * not come to is as good as none, except to a formula that asks about that part; those are chosen
 * before the tick. The level and the locks are chosen anew for each tick, so no state keeps them.
 */
#include "core/blackboard.h"
#include "logic/parts.h"
#include "nodes/machine.h"
#include "verify/explorer/machine.h"

/* What the operator could have done to a part before this tick, and has not yet chosen. */
enum openings { MAY_ANSWER = 1 << 0, MAY_FORCE = 1 << 1, MAY_LOCK = 1 << 2 };

static const tw_operator_rule *rule_of(const tw_machine *machine) {
    return &machine->model.surroundings->operator_rule;
}

static bool may(const tw_machine *machine, tw_order order) {
    return tw_may_order(rule_of(machine), order);
}

static tw_entry entry_at(const tw_machine *machine, const tw_record *record, uint32_t port) {
    return tw_entry_in(&machine->model, record, port);
}

/* They are kept in the slot of the part's orders, which is never an input. */
static uint8_t *openings_of(const tw_machine *machine, const tw_record *record) {
    return tw_is_decided(machine, entry_at(machine, record, TW_ORDERS));
}

static bool take_opening(const tw_machine *machine, const tw_record *record, unsigned opening) {
    uint8_t *openings = openings_of(machine, record);
    bool is_open = *openings & opening;
    *openings &= (uint8_t)~opening;
    return is_open;
}

static tw_part part_at(const tw_machine *machine, const tw_record *record) {
    tw_part part = {.place = (uint32_t)(record - machine->model.records)};
    tw_look_again(machine->instance, &part);
    return part;
}

static void add_fact(void *machine, tw_fact fact) {
    tw_add_fact(machine, fact);
}

/* As if the tick had not begun. */
static bool give(tw_machine *machine, const tw_record *record, tw_order order) {
    tw_instance *instance = machine->instance;
    tw_part part = part_at(machine, record);
    const tw_record *ticked = instance->node.record;
    instance->node.record = NULL;
    bool is_given = tw_give_order(instance, &part, order, 0);
    instance->node.record = ticked;
    if (is_given && machine->log && order != TW_UNLOCK)
        (void)TW_PUSH(machine->model.arena, machine->log->orders,
                      (tw_given_order){part.node, order});
    return is_given;
}

static bool is_forced(const tw_machine *machine, const tw_record *record) {
    return tw_orders_of(machine->instance, record) & TW_IS_FORCED;
}

static void choose_force(tw_machine *machine, const tw_record *record) {
    if (take_opening(machine, record, MAY_FORCE) && !is_forced(machine, record) &&
        tw_choose(machine, 2) &&
        give(machine, record, tw_is_part(record, TW_PART_TRANSITION) ? TW_FORCE : TW_PREEMPT))
        tw_add_fact(machine, tw_fact_of(TW_FACT_FORCED, record->id));
}

static void choose_answer(tw_machine *machine, const tw_record *record) {
    if (!take_opening(machine, record, MAY_ANSWER) || !part_at(machine, record).is_waiting)
        return;
    uint32_t choice = tw_choose(machine, 2 + may(machine, TW_REFUSE));
    if (choice && give(machine, record, choice == 1 ? TW_APPROVE : TW_REFUSE))
        tw_add_fact(machine,
                    tw_fact_of(choice == 1 ? TW_FACT_APPROVED : TW_FACT_REFUSED, record->id));
}

static void choose_lock(tw_machine *machine, const tw_record *record) {
    if (take_opening(machine, record, MAY_LOCK) && tw_choose(machine, 2))
        give(machine, record, TW_LOCK);
}

static void choose_level(tw_machine *machine) {
    const tw_operator_rule *rule = rule_of(machine);
    tw_autonomy levels[TW_AUTONOMY_FULL + 1] = {tw_first_level(rule)};
    uint32_t count = 1;
    for (tw_autonomy level = TW_AUTONOMY_OFF; level <= TW_AUTONOMY_FULL; level++)
        if (rule->levels >> level & 1 && level != levels[0])
            levels[count++] = level;
    tw_autonomy level = levels[tw_choose(machine, count)];
    tw_set_autonomy(machine->instance, level, 0);
    if (machine->log)
        machine->log->level = level;
}

static unsigned find_openings(const tw_machine *machine, const tw_part *part) {
    bool is_transition = part->kind == TW_PART_TRANSITION;
    bool is_gate = part->kind == TW_PART_GATE;
    bool forces = !is_gate && may(machine, is_transition ? TW_FORCE : TW_PREEMPT);
    return (part->is_waiting && may(machine, TW_APPROVE) ? MAY_ANSWER : 0U) |
           (part->is_active && forces ? MAY_FORCE : 0U) |
           ((is_transition || is_gate) && may(machine, TW_LOCK) ? MAY_LOCK : 0U);
}

void tw_begin_operating(tw_machine *machine) {
    const bool *is_watched = rule_of(machine)->is_watched;
    if (!machine->has_parts)
        return;
    choose_level(machine);
    tw_list_orders(machine->instance, add_fact, machine);
    for (uint32_t i = 0; i < machine->ordered_parts.count && !machine->position->is_over; i++) {
        const tw_record *record = &machine->model.records[machine->ordered_parts.items[i]];
        tw_part part = part_at(machine, record);
        *openings_of(machine, record) = (uint8_t)find_openings(machine, &part);
        if (is_watched && is_watched[part.node]) {
            choose_answer(machine, record);
            choose_force(machine, record);
        }
    }
}

/* These see a forced order first: a machine, a concurrence or a state, for itself and its
 * transitions. */
static const tw_record *forcible(const tw_record *container, uint32_t index) {
    if (!index)
        return tw_is_part(container, TW_PART_STATE) ? NULL : container;
    const tw_record *child = tw_child_of(container, index - 1);
    return tw_is_part(child, TW_PART_TRANSITION) ? child : NULL;
}

void tw_choose_orders(tw_machine *machine, const tw_record *record) {
    if (tw_asks(record)) {
        if (*openings_of(machine, record))
            tw_offer_pause(machine, record);
        choose_answer(machine, record);
        choose_lock(machine, record);
        return;
    }
    for (uint32_t i = 0; i <= record->child_count; i++) {
        const tw_record *part = forcible(record, i);
        if (part && *openings_of(machine, part) & MAY_FORCE) {
            tw_offer_pause(machine, record);
            break;
        }
    }
    bool is_settled = false;
    for (uint32_t i = 0; i <= record->child_count; i++) {
        const tw_record *part = forcible(record, i);
        if (!part)
            continue;
        if (is_settled)
            take_opening(machine, part, MAY_FORCE);
        choose_force(machine, part);
        is_settled |= is_forced(machine, part);
    }
}

void tw_miss_orders(tw_machine *machine, const tw_record *record) {
    for (uint32_t i = 0; i <= record->child_count; i++) {
        const tw_record *part = forcible(record, i);
        if (part)
            take_opening(machine, part, MAY_ANSWER | MAY_FORCE);
    }
}

static void forget(tw_machine *machine, tw_entry entry) {
    if (entry != TW_NO_ENTRY)
        tw_empty_slot(machine->instance, tw_slot_of(machine->instance, entry));
}

void tw_forget_spent_orders(tw_machine *machine) {
    for (uint32_t i = 0; i < machine->ordered_parts.count; i++) {
        const tw_record *record = &machine->model.records[machine->ordered_parts.items[i]];
        if (!tw_orders_of(machine->instance, record))
            forget(machine, entry_at(machine, record, TW_ORDERS));
    }
}

/* A state forgets its outcomes before it starts again. A concurrence looks at those of its states
 * for as long as it runs. */
static void forget_old_outcomes(tw_machine *machine) {
    for (uint32_t i = 0; i < machine->states.count; i++) {
        const tw_record *state = &machine->model.records[machine->states.items[i]];
        const tw_record *parent = tw_parent_of(state);
        const tw_record *reader = tw_is_part(parent, TW_PART_CONCURRENCE) ? parent : state;
        if (tw_cell_of(machine->instance, reader)->phase != TW_PHASE_IDLE)
            continue;
        forget(machine, entry_at(machine, state, TW_STATE_SUCCESS));
        forget(machine, entry_at(machine, state, TW_STATE_FAILURE));
    }
}

void tw_end_operating(tw_machine *machine) {
    if (!machine->has_parts)
        return;
    tw_list_requests(machine->instance, add_fact, machine);
    for (uint32_t i = 0; i < machine->ordered_parts.count; i++) {
        const tw_record *record = &machine->model.records[machine->ordered_parts.items[i]];
        *openings_of(machine, record) = 0;
        if (tw_orders_of(machine->instance, record) & TW_IS_LOCKED)
            give(machine, record, TW_UNLOCK);
    }
    forget(machine, machine->level);
    forget_old_outcomes(machine);
}
