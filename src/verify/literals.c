#include "verify/literals.h"

#include <stdlib.h>
#include <string.h>

#include "compile/field_values.h"
#include "compile/outline.h"
#include "core/scalar.h"

/* An item further on than this is left out, and the counterexample then does not replay. */
enum { LONGEST_LIST = 1 << 16, DECIMAL = 10 };

tw_literals tw_start_literals(tw_arena *arena, const tw_program *program) {
    return (tw_literals){arena, program, TW_NEW_ARRAY(arena, tw_value, tw_entry_count(program))};
}

static tw_yaml **end_of(tw_yaml *collection) {
    tw_yaml **end = (tw_yaml **)&collection->first;
    while (*end)
        end = (tw_yaml **)&(*end)->next;
    return end;
}

static tw_yaml *new_node(tw_arena *arena, tw_yaml node) {
    return tw_arena_copy(arena, &node, 1, sizeof node);
}

static void fill(tw_arena *arena, tw_yaml *node, tw_value value) {
    if (value.type == TW_LIST) {
        node->kind = TW_YAML_LIST;
        for (uint32_t i = 0; i < value.size; i++)
            fill(arena, *end_of(node) = TW_NEW(arena, tw_yaml), value.as.items[i]);
        return;
    }
    size_t size = tw_format_value(value, NULL, 0);
    char *text = TW_NEW_ARRAY(arena, char, size + 1);
    tw_format_value(value, text, size + 1);
    node->kind = value.type == TW_TEXT ? TW_YAML_QUOTED : TW_YAML_PLAIN;
    node->text = text;
    node->size = (uint32_t)size;
}

static tw_yaml *member_of(tw_arena *arena, tw_yaml *mapping, const char *name) {
    mapping->kind = TW_YAML_MAPPING;
    for (const tw_yaml *key = mapping->first; key; key = tw_yaml_next_key(key))
        if (key->text && !strcmp(key->text, name))
            return (tw_yaml *)key->next;
    tw_yaml *member = new_node(arena, (tw_yaml){.kind = TW_YAML_MAPPING});
    *end_of(mapping) = new_node(arena, (tw_yaml){.text = name, .next = member});
    return member;
}

/* The list is made as long as the index needs, with copies of `filler`. */
static tw_yaml *item_of(tw_arena *arena, tw_yaml *list, long index, tw_yaml filler) {
    list->kind = TW_YAML_LIST;
    long needed = index < 0 ? -index : index + 1;
    TW_VECTOR(tw_yaml *) items = {0};
    tw_yaml **at = (tw_yaml **)&list->first;
    do {
        *at = *at ? *at : new_node(arena, filler);
        (void)TW_PUSH(arena, items, *at);
        at = (tw_yaml **)&(*at)->next;
    } while (*at || items.count < needed);
    return items.items[index < 0 ? items.count + index : index];
}

/* `path` is such as ".poses[0].x". */
static void put_field(tw_arena *arena, tw_yaml *node, const char *path, tw_value value) {
    while (*path) {
        size_t size = 1 + strcspn(path + 1, ".[");
        if (*path == '[') {
            long index = strtol(path + 1, NULL, DECIMAL);
            if (index < -LONGEST_LIST || index > LONGEST_LIST)
                return;
            tw_yaml filler = {.kind = TW_YAML_MAPPING};
            if (!path[size])
                fill(arena, &filler, value);
            node = item_of(arena, node, index, filler);
        } else {
            node = member_of(arena, node, tw_arena_text(arena, path + 1, size - 1));
        }
        path += size;
    }
    fill(arena, node, value);
}

const tw_yaml *tw_literal_after(tw_literals *literals, tw_write_of *write) {
    const tw_program *program = literals->program;
    const tw_field_link *links = program->outline->field_links;
    const tw_entry_info *info = tw_entry_at(program, write->entry);
    if (info->is_field) {
        literals->fields[write->entry] = write->value;
        write->entry = links[write->entry].whole;
    } else if (!program->entries[write->entry].has_fields || !tw_is_number(&write->value)) {
        return NULL;
    }
    tw_yaml *object = new_node(literals->arena, (tw_yaml){.kind = TW_YAML_MAPPING});
    for (tw_entry field = links[write->entry].next; field != TW_NO_ENTRY;
         field = links[field].next) {
        const char *path = strpbrk(tw_entry_at(program, field)->name, ".[");
        if (path && literals->fields[field].type != TW_NONE)
            put_field(literals->arena, object, path, literals->fields[field]);
    }
    return object;
}
