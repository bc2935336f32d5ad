/* A tree's definition: its sources, and all that compiling them took from the registry. */
#include <inttypes.h>
#include <stdlib.h>

#include "compile/registry.h"
#include "core/convert.h"
#include "host/record_values.h"

static void emit_files(tw_buffer *out, const tw_origin *origin) {
    tw_emit_number(out, origin->files.count);
    for (uint32_t i = 0; i < origin->files.count; i++) {
        const tw_origin_file *file = &origin->files.items[i];
        tw_emit_string(out, file->name);
        tw_emit_number(out, file->is_built);
        tw_emit_number(out, file->only_models + 2 * (uint64_t)file->tree_space);
        tw_emit_number(out, file->had_mark);
        tw_emit_sized(out, file->text, file->size);
    }
}

static void emit_options(tw_buffer *out, tw_value_coder *coder, const tw_load_options *options) {
    tw_emit_number(out, options->dialect);
    tw_emit_number(out, options->nav2);
    tw_emit_number(out, options->entry_count);
    for (size_t i = 0; i < options->entry_count; i++) {
        tw_emit_string(out, options->entries[i]);
        tw_emit_object_type(out, coder, options->entry_types[i]);
    }
}

static void emit_names(tw_buffer *out, const tw_registry *registry) {
    const tw_map *enums = &registry->enums;
    const tw_map *functions = &registry->functions;
    for (size_t i = 0; i < enums->capacity; i++) {
        if (!enums->items[i].value)
            continue;
        tw_emit_string(out, enums->items[i].key);
        tw_emit_signed(out, *(const int64_t *)enums->items[i].value);
    }
    tw_emit_string(out, NULL);
    for (size_t i = 0; i < functions->capacity; i++) {
        if (!functions->items[i].value)
            continue;
        tw_emit_string(out, functions->items[i].key);
        tw_emit_number(out, ((const tw_function *)functions->items[i].value)->argument_count);
    }
    tw_emit_string(out, NULL);
}

/* The place of something that is known by an address and a name; NULL without memory. */
static void **place_of(tw_map *map, tw_arena *arena, const void *address, const char *name) {
    const char *key = tw_arena_format(arena, "%" PRIxPTR " %s", (uintptr_t)address, name);
    return key ? tw_map_place(map, arena, 0, key) : NULL;
}

static void emit_fields(tw_buffer *out, tw_value_coder *coder, const tw_origin *origin) {
    tw_map seen = {0};
    for (uint32_t i = 0; i < origin->fields.count; i++) {
        const tw_found_field *found = &origin->fields.items[i];
        void **place = place_of(&seen, &coder->arena, found->whole, found->path);
        out->failed |= !place;
        if (!place || *place || !tw_is_opaque(found->whole))
            continue;
        *place = coder;
        out->failed |= !TW_PUSH(&coder->arena, coder->fields, *found);
        tw_emit_string(out, found->path);
        tw_emit_object_type(out, coder, found->whole);
        tw_emit_number(out, found->field.type);
        tw_emit_object_type(out, coder,
                            found->field.type == TW_OBJECT ? found->field.object : NULL);
    }
    tw_emit_string(out, NULL);
}

static void emit_literals(tw_buffer *out, tw_value_coder *coder, const tw_origin *origin) {
    for (uint32_t i = 0; i < origin->literals.count; i++) {
        const tw_parsed_literal *literal = &origin->literals.items[i];
        char digits[TW_NUMBER_TEXT_SIZE];
        if (!tw_is_opaque(tw_object_type_of(literal->object)))
            continue;
        tw_value text = tw_as_text(coder->instance, &literal->given, digits);
        tw_emit_string(out, text.as.text);
        tw_emit_value(out, coder, &literal->object);
    }
    tw_emit_string(out, NULL);
}

static void emit_wholes(tw_buffer *out, tw_value_coder *coder, const tw_program *program) {
    for (tw_entry entry = 0; entry < program->entry_count; entry++) {
        if (!program->entries[entry].object)
            continue;
        tw_emit_string(out, tw_entry_at(program, entry)->name);
        tw_emit_number(out, entry);
        tw_emit_object_type(out, coder, program->entries[entry].object);
    }
    tw_emit_string(out, NULL);
}

static void emit_behavior(tw_buffer *out, const tw_behavior *behavior) {
    tw_emit_number(
        out, (behavior->start ? TW_HAS_START : 0U) | (behavior->tick ? TW_HAS_TICK : 0U) |
                 (behavior->stopped ? TW_HAS_STOPPED : 0U) | (behavior->enter ? TW_HAS_ENTER : 0U) |
                 (behavior->child_done ? TW_HAS_CHILD_DONE : 0U) |
                 (behavior->wind_down ? TW_HAS_WIND_DOWN : 0U) |
                 (behavior->stop_category ? TW_HAS_STOP_CATEGORY : 0U) |
                 (behavior->state_size ? TW_HAS_STATE : 0U));
    tw_emit_number(out, behavior->flags);
    tw_emit_number(out, behavior->stop_deadline_ms);
    tw_emit_number(out, behavior->halt_cause);
    tw_emit_number(out, behavior->proceeds_on);
    tw_emit_number(out, behavior->shape);
    tw_emit_number(out, behavior->variant);
}

static void emit_port(tw_buffer *out, tw_value_coder *coder, const tw_port *port) {
    tw_emit_string(out, port->name);
    tw_emit_number(out, port->direction);
    tw_emit_number(out, port->type);
    tw_emit_number(out, port->item_type);
    tw_emit_number(out, port->flags);
    tw_emit_object_type(out, coder, port->object);
    tw_emit_string(out, port->default_text);
    tw_emit_string(out, port->choices);
    tw_emit_string(out, port->alias);
    tw_emit_string(out, port->stored_in);
}

static void emit_type(tw_buffer *out, tw_value_coder *coder, const tw_node_type *type) {
    tw_emit_string(out, type->name ? type->name : "");
    tw_emit_string(out, type->description);
    tw_emit_number(out, type->kind);
    tw_emit_number(out, type->open_ports);
    tw_emit_number(out, type->min_children);
    tw_emit_number(out, type->max_children);
    emit_behavior(out, type->behavior);
    tw_emit_number(out, type->port_count);
    for (size_t i = 0; i < type->port_count; i++)
        emit_port(out, coder, &type->ports[i]);
}

/* Each external element once, with the number of its type, which follows if it is new. */
static void emit_elements(tw_buffer *out, tw_value_coder *coder, const tw_outline *outline) {
    tw_map known = {0};
    uint32_t type_count = 0;
    for (tw_node_id node = 0; node < outline->node_count && !out->failed; node++) {
        const tw_node_info *info = &outline->nodes[node];
        char key[TW_NUMBER_TEXT_SIZE];
        if (tw_replays_itself(info->type))
            continue;
        (void)snprintf(key, sizeof key, "%" PRIx64, outline->origin.node_keys[node]);
        void **seen = place_of(&known, &coder->arena, NULL, key);
        if (seen && *seen)
            continue;
        if (seen)
            *seen = coder;
        void **number = place_of(&known, &coder->arena, info->type, "");
        bool is_new = number && !*number;
        if (is_new)
            *number = tw_arena_copy(&coder->arena, &type_count, 1, sizeof type_count);
        if (!seen || !number || !*number) {
            out->failed = true;
            break;
        }
        tw_emit_string(out, info->type_name);
        tw_emit_string(out, info->name);
        tw_emit_number(out, outline->origin.node_keys[node]);
        tw_emit_number(out, *(const uint32_t *)*number);
        if (is_new)
            emit_type(out, coder, info->type);
        type_count += is_new;
    }
    tw_emit_string(out, NULL);
}

/* They end the definition, so a tree that has none needs no byte for them. */
static void emit_supplies(tw_buffer *out, const tw_origin *origin) {
    for (uint32_t i = 0; i < origin->supplies.count; i++) {
        const tw_supplied_port *supplied = &origin->supplies.items[i];
        tw_emit_string(out, supplied->selector);
        tw_emit_string(out, supplied->port);
        tw_emit_string(out, supplied->text);
        tw_emit_string(out, supplied->file);
        tw_emit_number(out, supplied->line);
        tw_emit_number(out, supplied->column);
    }
}

uint32_t tw_define_tree(tw_value_coder *coder) {
    const tw_program *program = coder->instance->program;
    const tw_outline *outline = program->outline;
    tw_buffer out = {0};
    tw_emit_string(&out, outline->tree_name);
    tw_emit_number(&out, outline->fingerprint);
    tw_emit_number(&out, program->record_count);
    tw_emit_number(&out, program->entry_count);
    emit_files(&out, &outline->origin);
    emit_options(&out, coder, &outline->origin.options);
    emit_names(&out, outline->registry);
    emit_fields(&out, coder, &outline->origin);
    emit_literals(&out, coder, &outline->origin);
    emit_wholes(&out, coder, program);
    emit_elements(&out, coder, outline);
    emit_supplies(&out, &outline->origin);
    uint32_t number = tw_define(coder->queue, TW_BLOCK_TREE, &out);
    free(out.data);
    return number;
}
