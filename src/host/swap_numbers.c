/* The numbers by which nodes and entries are known across versions (core/lineage.h). */
#include "host/swap_plan.h"

uint32_t tw_lasting_id(const tw_node *node) {
    const tw_lineage *lineage = ((const tw_instance *)(const void *)node)->program->lineage;
    return lineage ? lineage->node_numbers[tw_id(node)] : tw_id(node);
}

const void *tw_lasting_instance(tw_node *node) {
    const tw_instance *instance = tw_instance_of(node);
    return instance->program->lineage ? instance->program->lineage->first_instance : instance;
}

static void number_nodes(const tw_swap_plan *plan, tw_arena *arena, tw_lineage *lineage) {
    const tw_lineage *before = plan->old.program->lineage;
    lineage->node_number_count = before ? before->node_number_count : plan->old.count;
    lineage->node_numbers = TW_NEW_ARRAY(arena, uint32_t, plan->new.count);
    for (tw_node_id node = 0; node < plan->new.count; node++) {
        tw_node_id old = plan->old_nodes[node];
        lineage->node_numbers[node] = old == TW_NO_NODE ? lineage->node_number_count++
                                      : before          ? before->node_numbers[old]
                                                        : old;
    }
}

static void remember_root_entry(tw_root_numbers *roots, const tw_entry_info *info,
                                tw_entry number) {
    if (info->subtree != TW_NO_NODE || tw_map_get(&roots->by_name, 0, info->name))
        return;
    const char *name = tw_arena_string(&roots->arena, info->name);
    void *kept = tw_arena_copy(&roots->arena, &number, 1, sizeof number);
    *tw_map_place(&roots->by_name, &roots->arena, 0, name) = kept;
}

static void number_entries(const tw_swap_plan *plan, tw_root_numbers *roots, tw_arena *arena,
                           tw_lineage *lineage) {
    const tw_program *old = plan->old.program;
    const tw_program *new = plan->new.program;
    tw_entry *numbers = lineage->entry_numbers = TW_NEW_ARRAY(arena, tw_entry, new->entry_count);
    uint32_t count = old->lineage ? old->lineage->entry_number_count : old->entry_count;
    for (tw_entry entry = 0; entry < new->entry_count; entry++)
        numbers[entry] = TW_NO_ENTRY;
    for (tw_entry entry = 0; entry < old->entry_count; entry++) {
        tw_entry number = old->lineage ? old->lineage->entry_numbers[entry] : entry;
        remember_root_entry(roots, tw_entry_at(old, entry), number);
        if (plan->entries[entry].twin != TW_NO_ENTRY)
            numbers[plan->entries[entry].twin] = number;
    }
    for (tw_entry entry = 0; entry < new->entry_count; entry++) {
        const tw_entry_info *info = tw_entry_at(new, entry);
        const tw_entry *known =
            info->subtree == TW_NO_NODE ? tw_map_get(&roots->by_name, 0, info->name) : NULL;
        if (numbers[entry] == TW_NO_ENTRY)
            numbers[entry] = known ? *known : count++;
    }
    lineage->entry_number_count = count;
    lineage->places = TW_NEW_ARRAY(arena, tw_entry, count);
    for (tw_entry number = 0; number < count; number++)
        lineage->places[number] = TW_NO_ENTRY;
    for (tw_entry entry = 0; entry < new->entry_count; entry++)
        lineage->places[numbers[entry]] = entry;
}

tw_lineage *tw_continue_lineage(const tw_swap_plan *plan, tw_root_numbers *roots, tw_arena *arena) {
    tw_lineage *lineage = TW_NEW(arena, tw_lineage);
    number_nodes(plan, arena, lineage);
    number_entries(plan, roots, arena, lineage);
    return lineage;
}
