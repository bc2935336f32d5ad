#include "scenario/effects.h"

#include <tickwood/instance.h>
#include <tickwood/node.h>

#include "scenario/entries.h"

/* A key that means nothing to this leaf. Another leaf of the same mock may yet have that port. */
typedef struct tw_stray_effect {
    const tw_mock *mock;
    const tw_yaml *key;
    tw_node_id leaf;
} tw_stray_effect;

static uint32_t space_of(const tw_mock *mock) {
    return mock->name->place.offset;
}

static void bind_effect(tw_effect_binder *binder, tw_stray_effect at, tw_effects *effects) {
    tw_findings *findings = binder->findings;
    const tw_program *program = binder->program;
    const tw_yaml *key = at.key;
    tw_entry entry = tw_entry_of_effect(program, at.leaf, key->text);
    const tw_entry_info *info = tw_entry_at(program, entry);
    if (tw_entry_of_port(program, at.leaf, key->text) != TW_NO_ENTRY)
        *tw_map_place(&binder->port_keys, findings->arena, space_of(at.mock), key->text) = binder;
    else if (!info || !info->used)
        (void)TW_PUSH(findings->arena, binder->strays, at);
    if (info && info->is_field) {
        tw_find(findings, true, key->place, "'%s' is a field, which cannot be written alone",
                info->name);
    } else if (info) {
        tw_value value = tw_yaml_value_for_entry(findings, program, entry, key->next);
        tw_try_write(findings, binder->trial, entry, value, key->next);
        (void)TW_PUSH(findings->arena, *effects, (tw_effect){entry, value});
    }
}

const tw_effects *tw_bind_effects(tw_effect_binder *binder, const tw_mock *mock, tw_node_id leaf) {
    if (!mock->details)
        return NULL;
    tw_effects *effects = TW_NEW_ARRAY(binder->findings->arena, tw_effects, mock->result_count);
    for (uint32_t i = 0; i < mock->result_count; i++)
        for (const tw_yaml *key = mock->details[i].effects; key; key = tw_yaml_next_key(key))
            bind_effect(binder, (tw_stray_effect){mock, key, leaf}, &effects[i]);
    return effects;
}

/* It is no error, since an expectation may read that entry, or another tree. */
static void warn_of_stray(tw_effect_binder *binder, const tw_stray_effect *stray) {
    const char *key = stray->key->text;
    tw_nearest nearest = tw_nearest_to(key);
    const char *port = NULL;
    for (uint32_t i = 0; (port = tw_name_of_port(binder->program, stray->leaf, i)); i++)
        if (tw_entry_of_port(binder->program, stray->leaf, port) != TW_NO_ENTRY)
            tw_consider(&nearest, port);
    tw_find(binder->findings, false, stray->key->place,
            "'%s' is neither an entry of the tree nor a port of '%s' that is bound to one", key,
            stray->mock->name->text);
    if (tw_wants_suggestion(binder->findings))
        tw_consider_entries(&nearest, binder->program);
    tw_suggest_nearest(binder->findings, &nearest);
}

void tw_warn_of_stray_effects(tw_effect_binder *binder) {
    for (uint32_t i = 0; i < binder->strays.count; i++) {
        const tw_stray_effect *stray = &binder->strays.items[i];
        void **known = tw_map_place(&binder->port_keys, binder->findings->arena,
                                    space_of(stray->mock), stray->key->text);
        bool is_new = !*known;
        *known = binder;
        if (is_new)
            warn_of_stray(binder, stray);
    }
}

bool tw_apply_effects(tw_node *leaf, const tw_effects *effects) {
    for (uint32_t i = 0; i < effects->count; i++) {
        const tw_effect *effect = &effects->items[i];
        if (!tw_write(tw_instance_of(leaf), effect->entry, effect->value, tw_tick_time(leaf).tree))
            return false;
    }
    return true;
}
