#include "plan/tree/keys.h"

#include <string.h>

/* A PDDL name has no spaces, and the namer makes one underscore of any gap within a text. */
static const char *part_for(tw_namer *namer, const char *name) {
    char *words = tw_arena_string(namer->arena, name);
    for (char *gap = words; (gap = strchr(gap, '_'));)
        *gap = ' ';
    return tw_key_for(namer, words);
}

void tw_name_key_parts(tw_arena *arena, const tw_pddl_problem *problem, tw_world_keys *keys) {
    const tw_pddl_domain *domain = problem->domain;
    tw_namer bare = {.arena = arena};
    tw_namer applied = {.arena = arena};
    for (size_t i = 0; i < keys->mapped.capacity; i++)
        if (keys->mapped.items[i].key)
            tw_reserve_name(&bare, keys->mapped.items[i].value);
    keys->symbols = TW_NEW_ARRAY(arena, const char *, domain->symbols.count);
    for (uint32_t i = 0; i < domain->symbols.count; i++) {
        const tw_pddl_symbol *symbol = &domain->symbols.items[i];
        keys->symbols[i] = part_for(symbol->parameters.count ? &applied : &bare, symbol->name);
    }
    tw_namer objects = {.arena = arena};
    keys->objects = TW_NEW_ARRAY(arena, const char *, problem->objects.count);
    for (uint32_t i = 0; i < problem->objects.count; i++)
        keys->objects[i] = part_for(&objects, problem->objects.items[i].name);
}

static const char *mapped_key(tw_arena *arena, const tw_plan_mapping *mapping, tw_pddl_atom atom) {
    const tw_map *mapped = &mapping->keys->mapped;
    return mapped->count ? tw_map_get(mapped, 0, tw_spell_pddl_atom(arena, mapping->problem, atom))
                         : NULL;
}

const char *tw_world_key(tw_arena *arena, const tw_plan_mapping *mapping, tw_pddl_atom atom) {
    const char *key = mapped_key(arena, mapping, atom);
    if (key)
        return key;
    key = mapping->keys->symbols[atom.symbol];
    for (uint32_t i = 0; i < mapping->problem->domain->symbols.items[atom.symbol].parameters.count;
         i++)
        key = tw_arena_format(arena, "%s" TW_KEY_JOINT "%s", key,
                              mapping->keys->objects[atom.arguments[i]]);
    return key;
}
