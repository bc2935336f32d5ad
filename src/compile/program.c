/* Looking into a loaded program, and ending it. */
#include <tickwood/load.h>

#include "compile/outline.h"
#include "core/lineage.h"

const char *tw_tree_name(const tw_program *program) {
    return program->outline->tree_name;
}

uint32_t tw_node_count(const tw_program *program) {
    return program->outline->node_count;
}

const tw_node_info *tw_node_at(const tw_program *program, tw_node_id node) {
    return node < tw_node_count(program) ? &program->outline->nodes[node] : NULL;
}

uint32_t tw_entry_count(const tw_program *program) {
    return program->entry_count;
}

const tw_entry_info *tw_entry_at(const tw_program *program, tw_entry entry) {
    entry = tw_entry_place(program, entry);
    return entry < program->entry_count ? &program->outline->entries[entry] : NULL;
}

tw_entry tw_find_entry(const tw_program *program, const char *name) {
    const tw_outline *outline = program->outline;
    const tw_entry_info *info = tw_map_get(&outline->root_entries, 0, name + (*name == '@'));
    return info ? tw_entry_for_users(program, (tw_entry)(info - outline->entries)) : TW_NO_ENTRY;
}

void tw_program_destroy(tw_program *program) {
    if (!program)
        return;
    tw_outline *outline = (tw_outline *)program->outline;
    for (uint32_t i = 0; i < outline->literals.count; i++) {
        const tw_object_type *type = tw_object_type_of(outline->literals.items[i]);
        if (type && type->destroy)
            type->destroy((void *)outline->literals.items[i].as.object);
    }
    tw_arena_free(&outline->arena);
}
