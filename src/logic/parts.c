#include "logic/parts.h"

#include "host/supervisor_chart.h"
#include "logic/names.h"
#include "nodes/machine.h"
#include "scenario/entries.h"

bool tw_node_is_part(const tw_program *program, tw_node_id node, tw_part_kind kind) {
    return node != TW_NO_NODE && tw_is_part(tw_record_of_node(program, node), kind);
}

bool tw_is_call(const tw_program *program, tw_node_id node) {
    return tw_is_leaf(program, node) && !tw_is_transition(program, node);
}

bool tw_can_ask(const tw_program *program, tw_node_id node) {
    return tw_is_transition(program, node) || tw_node_is_part(program, node, TW_PART_GATE);
}

bool tw_has_level(const tw_program *program) {
    for (uint32_t i = 1; i < program->record_count; i++)
        if (tw_is_part(&program->records[i], TW_PART_TRANSITION) ||
            tw_is_part(&program->records[i], TW_PART_GATE))
            return true;
    return false;
}

static uint32_t number_at(const tw_program *program, const tw_record *record, uint32_t port) {
    return (uint32_t)tw_literal_at(program, record->links[port])->as.integer;
}

tw_autonomy tw_level_needed(const tw_program *program, tw_node_id node) {
    uint32_t needed = number_at(program, tw_record_of_node(program, node), TW_GATE_NEEDS) - 1;
    return needed > TW_AUTONOMY_LOW ? (tw_autonomy)needed : TW_AUTONOMY_LOW;
}

tw_node_id tw_led_to_by(const tw_program *program, tw_node_id node) {
    const tw_record *record = tw_record_of_node(program, node);
    if (tw_is_part(record, TW_PART_GATE))
        return tw_child_of(record, 0)->id;
    bool is_machine = tw_is_part(record, TW_PART_MACHINE);
    if (!is_machine && !tw_is_part(record, TW_PART_TRANSITION))
        return TW_NO_NODE;
    uint32_t target =
        number_at(program, record, is_machine ? TW_MACHINE_INITIAL : TW_TRANSITION_TARGET);
    if (target % TW_TARGET_STEP)
        return TW_NO_NODE;
    const tw_record *machine = is_machine ? record : tw_parent_of(tw_parent_of(record));
    return tw_child_of(machine, target / TW_TARGET_STEP)->id;
}

void tw_list_orders(const tw_instance *instance, tw_fact_sink *tell, void *context) {
    tell(context, tw_fact_of_level(tw_autonomy_of(instance)));
    for (tw_part part = {0}; tw_next_part(instance, &part);) {
        const tw_record *record = &instance->program->records[part.place];
        unsigned orders = part.kind == TW_PART_STATE ? 0 : tw_orders_of(instance, record);
        if (orders & TW_IS_APPROVED)
            tell(context, tw_fact_of(TW_FACT_APPROVED, part.node));
        if (orders & TW_IS_REFUSED)
            tell(context, tw_fact_of(TW_FACT_REFUSED, part.node));
        if (orders & TW_IS_FORCED)
            tell(context, tw_fact_of(TW_FACT_FORCED, part.node));
    }
}

void tw_list_requests(const tw_instance *instance, tw_fact_sink *tell, void *context) {
    for (tw_part part = {0}; tw_next_part(instance, &part);)
        if (part.is_waiting)
            tell(context, tw_fact_of(TW_FACT_WAITING, part.node));
}
