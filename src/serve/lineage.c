#include "serve/lineage.h"

#include <stdlib.h>

#include <tickwood/program.h>

#include "compile/field_values.h"
#include "compile/outline.h"
#include "core/engine.h"
#include "ros/nodes/binding.h"

typedef struct traced_node {
    const tw_record *record;
    const tw_node_type *type;
    uint32_t works_for;
    uint32_t finished_for;
} traced_node;

static uint32_t goal_of_inputs(const tw_lineage *lineage, const tw_program *program,
                               const traced_node *node) {
    uint32_t oldest = 0;
    for (uint32_t port = 0; port < node->record->port_count; port++) {
        tw_direction direction =
            port < node->type->port_count ? node->type->ports[port].direction : TW_IN;
        tw_entry entry = direction == TW_IN || direction == TW_INOUT
                             ? tw_operand_entry(program, node->record->links[port])
                             : TW_NO_ENTRY;
        if (entry == TW_NO_ENTRY)
            continue;
        if (program->outline->entries[entry].is_field)
            entry = program->outline->field_links[entry].whole;
        uint32_t goal = lineage->entries[entry];
        if (goal && (!oldest || goal < oldest))
            oldest = goal;
    }
    return oldest;
}

static void note_event(void *context, const tw_instance *instance, const tw_event *event) {
    tw_lineage *lineage = context;
    if (event->node == TW_NO_NODE)
        return;
    traced_node *node = &lineage->nodes[event->node];
    bool is_action = node->type->kind == TW_ACTION;
    bool answered = event->kind == TW_EVENT_ANSWERED;
    if (event->kind == TW_EVENT_WROTE)
        lineage->entries[event->entry] =
            is_action ? node->works_for : goal_of_inputs(lineage, instance->program, node);
    else if (!is_action)
        return;
    else if (event->kind == TW_EVENT_STARTED || (answered && event->status == TW_RUNNING &&
                                                 tw_goal_was_replaced(instance, node->record)))
        node->works_for = goal_of_inputs(lineage, instance->program, node);
    else if (answered && (event->status == TW_SUCCESS || event->status == TW_FAILURE))
        node->finished_for = node->works_for;
}

bool tw_lineage_begin(tw_lineage *lineage, tw_instance *instance) {
    /* Not a tap's copy, whose records have other callbacks. */
    const tw_program *program = instance->program->outline->program;
    *lineage = (tw_lineage){.observer = {.notify = note_event, .context = lineage},
                            .goal = 1,
                            .entries = calloc(tw_entry_count(program), sizeof *lineage->entries),
                            .nodes = calloc(tw_node_count(program), sizeof *lineage->nodes)};
    if (!lineage->entries || !lineage->nodes)
        return false;
    /* A node's own record follows that of its conditions. */
    for (uint32_t i = 1; i < program->record_count; i++) {
        const tw_record *record = &program->records[i];
        const tw_node_type *type = tw_node_at(program, record->id)->type;
        lineage->nodes[record->id] = (traced_node){.record = record, .type = type};
    }
    tw_observe(instance, &lineage->observer);
    return true;
}

void tw_lineage_end(tw_lineage *lineage, tw_instance *instance) {
    tw_unobserve(instance, &lineage->observer);
    free(lineage->entries);
    free(lineage->nodes);
}

void tw_lineage_mark(tw_lineage *lineage, tw_entry entry) {
    if (entry != TW_NO_ENTRY)
        lineage->entries[entry] = lineage->goal;
}

bool tw_result_may_be_outdated(const tw_lineage *lineage, const tw_program *program) {
    bool any_current = lineage->goal == 1;
    for (tw_node_id node = 0; node < tw_node_count(program); node++) {
        uint32_t goal = lineage->nodes[node].finished_for;
        if (tw_is_outdated(lineage, goal))
            return true;
        any_current |= goal == lineage->goal;
    }
    return !any_current;
}
