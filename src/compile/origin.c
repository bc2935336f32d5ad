#include "compile/origin.h"

#include <string.h>

#include <tickwood/program.h>

#include "compile/draft.h"

/* Counts where there is no `text`. */
typedef struct word_writer {
    char *text;
    size_t size;
} word_writer;

static void put_word(word_writer *out, const char *word) {
    size_t size = strlen(word) + 1;
    if (out->text)
        memcpy(out->text + out->size, word, size);
    out->size += size;
}

/* The recursion is as deep as the source, whose depth is limited. */
static void put_element(word_writer *out, const tw_element *element) {
    char line[TW_NUMBER_TEXT_SIZE];
    tw_format_value(tw_int(element->place.line), line, sizeof line);
    put_word(out, line);
    put_word(out, element->tag);
    for (const tw_attribute *given = element->attributes; given; given = given->next) {
        put_word(out, TW_BUILT_ATTRIBUTE);
        put_word(out, given->name);
        put_word(out, given->value);
    }
    for (const tw_element *child = element->children; child; child = child->next)
        put_element(out, child);
    put_word(out, TW_BUILT_CLOSE);
}

static void keep_file(tw_draft *draft, const tw_file *file) {
    tw_arena *arena = &draft->outline->arena;
    tw_origin_file kept = {.name = tw_kept_name(draft, file->document.name),
                           .size = file->document.size,
                           .is_built = file == draft->compiler->source->built,
                           .only_models = file->only_models,
                           .tree_space = file->tree_space,
                           .had_mark = file->had_mark};
    if (kept.is_built) {
        word_writer out = {0};
        put_element(&out, file->root);
        out = (word_writer){tw_arena_take(arena, out.size + 1, 1), 0};
        put_element(&out, file->root);
        kept.text = out.text;
        kept.size = out.size;
    } else {
        kept.text = tw_arena_text(arena, file->document.text, kept.size);
    }
    (void)TW_PUSH(arena, draft->outline->origin.files, kept);
}

static void keep_supply(tw_draft *draft, const tw_supply *supply) {
    tw_place place = supply->text_place;
    tw_supplied_port kept = {tw_kept_name(draft, supply->selector),
                             tw_kept_name(draft, supply->port),
                             tw_kept_name(draft, supply->text),
                             tw_kept_name(draft, place.document->name),
                             place.line,
                             place.column};
    (void)TW_PUSH(&draft->outline->arena, draft->outline->origin.supplies, kept);
}

static tw_load_options kept_options(tw_draft *draft) {
    const tw_compiler *compiler = draft->compiler;
    const tw_load_options *given = &compiler->options;
    tw_arena *arena = &draft->outline->arena;
    const char **names = TW_NEW_ARRAY(arena, const char *, given->entry_count);
    const tw_object_type **types = TW_NEW_ARRAY(arena, const tw_object_type *, given->entry_count);
    for (size_t i = 0; i < given->entry_count; i++) {
        names[i] = tw_kept_name(draft, given->entries[i]);
        types[i] = given->entry_types ? given->entry_types[i] : NULL;
    }
    return (tw_load_options){.tree = draft->outline->tree_name,
                             .dialect = compiler->dialect,
                             .nav2 = compiler->nav2,
                             .entries = names,
                             .entry_count = given->entry_count,
                             .entry_types = types};
}

static const char *const *kept_attributes(tw_draft *draft, const tw_element *element) {
    size_t count = 0;
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        count++;
    const char **words = TW_NEW_ARRAY(&draft->outline->arena, const char *, 2 * count + 1);
    const char **next = words;
    for (const tw_attribute *given = element->attributes; given; given = given->next) {
        *next++ = tw_kept_name(draft, given->name);
        *next++ = tw_kept_name(draft, given->value);
    }
    return words;
}

static void keep_attributes(tw_draft *draft) {
    tw_outline *outline = draft->outline;
    outline->origin.attributes =
        TW_NEW_ARRAY(&outline->arena, const char *const *, outline->node_count);
    for (tw_node_id node = 0; node < outline->node_count; node++)
        outline->origin.attributes[node] = kept_attributes(draft, draft->elements[node]);
}

static void keep_function_names(tw_draft *draft) {
    for (uint32_t i = 0; i < draft->functions.count; i++) {
        const char *name = draft->function_names.items[i];
        bool is_users =
            tw_map_get(&draft->compiler->registry->functions, 0, name) == draft->functions.items[i];
        (void)TW_PUSH(&draft->outline->arena, draft->outline->origin.function_names,
                      is_users ? tw_kept_name(draft, name) : NULL);
    }
}

void tw_keep_origin(tw_draft *draft) {
    const tw_compiler *compiler = draft->compiler;
    tw_origin *origin = &draft->outline->origin;
    if (compiler->checking || compiler->c_output || tw_has_errors(&compiler->findings))
        return;
    for (const tw_file *file = compiler->source->files; file; file = file->next)
        keep_file(draft, file);
    for (uint32_t i = 0; i < compiler->source->supplies.count; i++)
        keep_supply(draft, &compiler->source->supplies.items[i]);
    origin->options = kept_options(draft);
    if (compiler->source->stand_ins)
        keep_attributes(draft);
    keep_function_names(draft);
}

static const tw_node_type *copy_of_model(tw_draft *draft, const tw_node_type *model) {
    tw_arena *arena = &draft->outline->arena;
    tw_node_type *copy = tw_arena_copy(arena, model, 1, sizeof *model);
    tw_port *ports = tw_arena_copy(arena, model->ports, model->port_count, sizeof *ports);
    copy->name = tw_kept_name(draft, model->name);
    copy->ports = ports;
    for (size_t i = 0; i < model->port_count; i++) {
        ports[i].name = tw_kept_name(draft, ports[i].name);
        ports[i].choices = ports[i].choices ? tw_kept_name(draft, ports[i].choices) : NULL;
    }
    return copy;
}

void tw_keep_descriptors(tw_draft *draft) {
    tw_outline *outline = draft->outline;
    tw_map copies = {0};
    outline->descriptors = TW_NEW_ARRAY(&outline->arena, const tw_node_type *, outline->node_count);
    for (tw_node_id node = 0; node < outline->node_count; node++) {
        const tw_meaning *meaning = &draft->compiler->meanings[draft->elements[node]->index];
        const tw_node_type *type = meaning->type;
        if (meaning->only_modelled) {
            void **copy = tw_map_place(&copies, draft->scratch, 0, type->name);
            type = *copy = *copy ? *copy : (void *)copy_of_model(draft, type);
        }
        outline->descriptors[node] = type;
    }
    keep_function_names(draft);
}
