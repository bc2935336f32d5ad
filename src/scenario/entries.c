#include "scenario/entries.h"

#include <tickwood/host.h>

#include "compile/outline.h"
#include "compile/text.h"
#include "core/scalar.h"
#include "scenario/values.h"

enum { LONGEST_FAULT = 500 };

/* A mock hides the type that the real leaf would give the entry, and one file must serve both. */
static bool is_literal(const tw_entry_info *entry, const tw_yaml *written) {
    const tw_yaml *item = written->kind == TW_YAML_LIST ? written->first : written;
    return entry->type == TW_OBJECT ||
           (entry->type == TW_ANY && entry->is_mocked && item && item->kind == TW_YAML_MAPPING);
}

tw_value tw_yaml_value_for_entry(tw_findings *findings, const tw_program *program, tw_entry entry,
                                 const tw_yaml *written) {
    if (tw_yaml_is_scalar(written))
        return tw_value_for_entry(program, entry, tw_yaml_value(findings, written), written->text);
    return is_literal(tw_entry_at(program, entry), written)
               ? tw_yaml_as_text(findings->arena, written)
               : tw_yaml_value(findings, written);
}

void tw_try_write(tw_findings *findings, tw_instance *instance, tw_entry entry, tw_value value,
                  const tw_yaml *written) {
    if (tw_write(instance, entry, value, 0))
        return;
    char fault[LONGEST_FAULT];
    tw_describe_refusal(instance, value, fault, sizeof fault);
    tw_find(findings, true, written->place, "%s", fault);
}

/* Records are in the order of their nodes, and a node's own comes after that of its conditions. */
const char *tw_name_of_port(const tw_program *program, tw_node_id node, uint32_t port) {
    const tw_node_info *info = tw_node_at(program, node);
    if (port >= tw_record_of_node(program, node)->port_count)
        return NULL;
    const tw_node_type *type = info->type ? info->type : program->outline->descriptors[node];
    return port < type->port_count ? type->ports[port].name
                                   : info->open_port_names[port - type->port_count];
}

tw_entry tw_entry_of_port(const tw_program *program, tw_node_id node, const char *port) {
    const tw_record *record = tw_record_of_node(program, node);
    for (uint32_t i = 0; i < record->port_count; i++)
        if (!strcmp(port, tw_name_of_port(program, node, i)))
            return tw_operand_entry(program, record->links[i]);
    return TW_NO_ENTRY;
}

tw_entry tw_entry_of_effect(const tw_program *program, tw_node_id leaf, const char *key) {
    tw_entry entry = tw_entry_of_port(program, leaf, key);
    return entry == TW_NO_ENTRY ? tw_find_entry(program, key) : entry;
}

void tw_refuse_entry(tw_findings *findings, const tw_program *program, const tw_yaml *name) {
    tw_find(findings, true, name->place, "the tree has no root entry '%s'", name->text);
    tw_nearest nearest = tw_nearest_to(name->text);
    if (tw_wants_suggestion(findings))
        tw_consider_entries(&nearest, program);
    tw_suggest_nearest(findings, &nearest);
}

void tw_consider_entries(tw_nearest *nearest, const tw_program *program) {
    for (tw_entry entry = 0; entry < tw_entry_count(program); entry++) {
        const tw_entry_info *info = tw_entry_at(program, entry);
        if (info->used && info->subtree == TW_NO_NODE)
            tw_consider(nearest, info->name);
    }
}
