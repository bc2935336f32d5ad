#include "compile/probes.h"

#include <string.h>

#include "compile/draft.h"
#include "core/engine.h"

static void report_missing_entry(tw_draft *draft, const char *name, tw_spot spot) {
    tw_findings *findings = &draft->compiler->findings;
    TW_ERROR_AT(draft->compiler, spot, "the root blackboard has no entry '%s'", name);
    if (!tw_wants_suggestion(findings))
        return;
    tw_nearest nearest = tw_nearest_to(name);
    bool is_private = false;
    for (tw_entry i = 0; i < draft->entries.count; i++) {
        const tw_entry_info *info = &draft->entries.items[i].info;
        if (info->subtree == TW_NO_NODE)
            tw_consider(&nearest, info->name);
        else
            is_private |= !strcmp(info->name, name);
    }
    if (is_private)
        tw_suggest(findings, "a subtree or a node has its own '%s'; remap it to a root entry",
                   name);
    else if (!tw_suggest_nearest(findings, &nearest))
        tw_suggest(findings, "if it is a text, put it in quotes: '%s'", name);
}

/* The only entries that this makes are fields, which come after all of the tree's. */
tw_operand tw_operand_in_probe(tw_draft *draft, const char *name, unsigned access, tw_spot spot) {
    if (access & TW_WRITES) {
        TW_ERROR_AT(draft->compiler, spot, "this script can only read, and it assigns to '%s'",
                    name);
        tw_suggest(&draft->compiler->findings, "to compare, write ==");
        return TW_UNBOUND;
    }
    name += *name == '@';
    tw_entry entry = tw_existing_entry(draft, draft->root.space, name);
    if (entry == TW_NO_ENTRY) {
        const char *root = tw_arena_text(draft->scratch, name, tw_root_size(name));
        if (tw_existing_entry(draft, draft->root.space, root) == TW_NO_ENTRY) {
            report_missing_entry(draft, root, spot);
            return TW_UNBOUND;
        }
        entry = tw_entry_of(draft, &draft->root, name, spot);
        draft->entries.items[entry].field->required_at = spot;
    }
    tw_use_entry(draft, (tw_use){.entry = entry, .access = access, .spot = spot});
    return tw_entry_operand(entry);
}

static const tw_behavior of_script = {0};
static const tw_behavior of_write = {.variant = 1};

void tw_compile_probes(tw_draft *draft) {
    const tw_probe_list *probes = draft->compiler->probes;
    uint32_t count = probes ? probes->list.count : 0;
    if (!count)
        return;
    tw_record *records = TW_NEW_ARRAY(&draft->outline->arena, tw_record, count);
    tw_operand *scripts = TW_NEW_ARRAY(&draft->outline->arena, tw_operand, count);
    tw_element *elements = TW_NEW_ARRAY(draft->scratch, tw_element, count);
    for (uint32_t i = 0; i < count; i++) {
        const tw_probe *probe = &probes->list.items[i];
        elements[i].place = probe->place;
        scripts[i] = tw_compile_script(draft, (tw_names){.scope = &draft->root}, probe->script,
                                       tw_at(&elements[i]));
        records[i] = (tw_record){.behavior = probe->asks_for_write ? &of_write : &of_script,
                                 .links = &scripts[i],
                                 .port_count = 1,
                                 .id = TW_NO_NODE};
    }
    draft->outline->probes = records;
    draft->outline->probe_count = count;
}

tw_entry tw_entry_asked_for(const tw_program *program, uint32_t probe) {
    const tw_record *record = &program->outline->probes[probe];
    if (record->behavior != &of_write)
        return TW_NO_ENTRY;
    const tw_instruction *exists = program->constants[*record->links / sizeof(tw_value)].as.object;
    return tw_operand_entry(program, exists->a);
}

tw_status tw_ask_probe(tw_instance *instance, uint32_t probe) {
    tw_entry entry = tw_entry_asked_for(instance->program, probe);
    if (entry != TW_NO_ENTRY) {
        const tw_slot *slot = tw_slot_of(instance, entry);
        return slot->value.type && slot->time == instance->now.tree ? TW_SUCCESS : TW_FAILURE;
    }
    /* The host may yet ask for the fault of the tick before. */
    tw_fault fault = instance->fault;
    bool faulted = instance->faulted;
    instance->node.record = &instance->program->outline->probes[probe];
    tw_status answer = tw_test_script(&instance->node, 0);
    instance->node.record = NULL;
    instance->callback_failed = 0;
    instance->fault = fault;
    instance->faulted = faulted;
    return answer;
}
