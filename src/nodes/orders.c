/* What the host sees of machines and gates, and tells them. */
#include "core/blackboard.h"
#include "nodes/machine.h"

const char *tw_autonomy_name(tw_autonomy level) {
    static const char *const names[] = {"off", "low", "high", "full"};
    return (size_t)level < TW_COUNT(names) ? names[level] : "?";
}

static void put(tw_instance *instance, tw_operand operand, int64_t number, int64_t time) {
    tw_value value = tw_int(number);
    tw_store(instance, tw_operand_entry(instance->program, operand), &value, time);
}

void tw_put_orders(tw_instance *instance, const tw_record *record, unsigned orders, int64_t time) {
    if (orders != tw_orders_of(instance, record))
        put(instance, record->links[TW_ORDERS], orders, time);
}

void tw_drop_orders(tw_instance *instance, const tw_record *record) {
    tw_put_orders(instance, record, tw_orders_of(instance, record) & TW_IS_LOCKED,
                  instance->now.tree);
}

static bool is_running(const tw_instance *instance, const tw_record *record) {
    return tw_cell_of(instance, record)->phase == TW_PHASE_RUNNING;
}

void tw_look_again(const tw_instance *instance, tw_part *part) {
    const tw_record *record = instance->program->records + part->place;
    tw_part_kind kind = (tw_part_kind)record->behavior->variant;
    *part = (tw_part){.place = part->place, .node = record->id, .kind = kind};
    part->is_active =
        is_running(instance, kind == TW_PART_TRANSITION ? tw_parent_of(record) : record);
    if (!tw_asks(record))
        return;
    unsigned orders = tw_orders_of(instance, record);
    part->is_waiting = (orders & ~(unsigned)TW_IS_LOCKED) == TW_IS_ASKING;
    part->is_locked = orders & TW_IS_LOCKED;
    part->is_refused = orders & TW_IS_REFUSED;
    part->needs = (tw_autonomy)(tw_linked(instance, record, TW_GATE_NEEDS)->as.integer - 1);
    part->ticket = ((const tw_slot *)tw_linked(instance, record, TW_ORDERS))->writes;
}

bool tw_next_part(const tw_instance *instance, tw_part *part) {
    const tw_program *program = instance->program;
    for (uint32_t place = part->place + 1; place < program->record_count; place++) {
        if (program->records[place].behavior->flags & TW_SUPERVISED) {
            part->place = place;
            tw_look_again(instance, part);
            return true;
        }
    }
    return false;
}

/* Every gate has the same. */
static tw_operand level_of(const tw_instance *instance) {
    for (tw_part part = {0}; tw_next_part(instance, &part);)
        if (tw_asks(instance->program->records + part.place))
            return instance->program->records[part.place].links[TW_GATE_LEVEL];
    return TW_UNBOUND;
}

tw_autonomy tw_autonomy_of(const tw_instance *instance) {
    const tw_value *level = tw_operand_value(instance, level_of(instance));
    return level->type == TW_NONE ? TW_AUTONOMY_LOW : (tw_autonomy)level->as.integer;
}

void tw_set_autonomy(tw_instance *instance, tw_autonomy level, int64_t time) {
    /* A level that does not exist is taken for the safest. */
    level = (unsigned)level > TW_AUTONOMY_FULL ? TW_AUTONOMY_OFF : level;
    tw_operand operand = level_of(instance);
    if (operand != TW_UNBOUND && level != tw_autonomy_of(instance))
        put(instance, operand, level, time);
}

static bool has_forced_sibling(const tw_instance *instance, const tw_record *record) {
    const tw_record *parent = tw_parent_of(record);
    for (uint32_t i = 0; i < parent->child_count; i++) {
        const tw_record *child = tw_child_of(parent, i);
        if (tw_is_part(child, TW_PART_TRANSITION) && tw_orders_of(instance, child) & TW_IS_FORCED)
            return true;
    }
    return false;
}

static bool applies(const tw_instance *instance, const tw_part *seen, tw_order order) {
    tw_part part = *seen;
    tw_look_again(instance, &part);
    switch (order) {
    case TW_APPROVE:
    case TW_REFUSE:
        return part.is_waiting && part.ticket == seen->ticket;
    case TW_LOCK:
    case TW_UNLOCK:
        return tw_asks(instance->program->records + part.place);
    case TW_FORCE:
        return part.kind == TW_PART_TRANSITION && part.is_active &&
               !has_forced_sibling(instance, instance->program->records + part.place);
    default:
        return order == TW_PREEMPT && part.kind <= TW_PART_CONCURRENCE && part.is_active;
    }
}

bool tw_give_order(tw_instance *instance, const tw_part *part, tw_order order, int64_t time) {
    static const uint8_t bits[] = {
        [TW_APPROVE] = TW_IS_APPROVED, [TW_REFUSE] = TW_IS_REFUSED, [TW_LOCK] = TW_IS_LOCKED,
        [TW_UNLOCK] = TW_IS_LOCKED,    [TW_FORCE] = TW_IS_FORCED,   [TW_PREEMPT] = TW_IS_FORCED};
    const tw_program *program = instance->program;
    const tw_record *record = program->records + part->place;
    if (instance->node.record || part->place >= program->record_count ||
        !(record->behavior->flags & TW_SUPERVISED) || !applies(instance, part, order))
        return false;
    unsigned orders = tw_orders_of(instance, record) | bits[order];
    tw_put_orders(instance, record, order == TW_UNLOCK ? orders ^ TW_IS_LOCKED : orders, time);
    return true;
}
