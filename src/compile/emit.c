#include "compile/emit.h"

#include <string.h>

#include "core/pool.h"
#include "nodes/builtin.h"

/* `make firmware-test` holds these against the target's own sizes and the engine's call graph. */
enum {
    CORTEX_M_POINTER_SIZE = 4,
    CORTEX_M_INSTANCE_HEADER_SIZE = 96,
    CORTEX_M_STACK = 1408,
    CORTEX_M_STACK_WITH_SCRIPTS = 1664,
    CORTEX_M_STACK_WITH_STANDARD_NODES = 2560
};

/* Two definitions can share a name, as a substitute does with the type that it stands in for. */
static const char *import(tw_emitter *emitter, tw_imports *list, const char *kind,
                          tw_import wanted) {
    for (uint32_t namesakes = 0;; namesakes++) {
        void **place = tw_map_place(&emitter->imports, emitter->arena, namesakes, wanted.name);
        const tw_import *known = *place;
        if (known && known->definition == wanted.definition)
            return known->symbol;
        if (known)
            continue;
        if (!wanted.symbol)
            wanted.symbol = tw_new_symbol(emitter, kind, wanted.name);
        *place = tw_arena_copy(emitter->arena, &wanted, 1, sizeof wanted);
        (void)TW_PUSH(emitter->arena, *list, *place);
        return wanted.symbol;
    }
}

const tw_node_type *tw_type_of_record(const tw_emitter *emitter, const tw_record *record) {
    return record->flags & TW_RECORD_CONDITIONS ? &tw_conditions_type
                                                : tw_node_at(emitter->program, record->id)->type;
}

const char *tw_behavior_symbol(tw_emitter *emitter, const tw_record *record) {
    const tw_node_type *type = tw_type_of_record(emitter, record);
    return import(emitter, &emitter->behaviors, "behavior_",
                  (tw_import){record->behavior, type->name, type->behavior_symbol, record});
}

const char *tw_function_symbol(tw_emitter *emitter, uint32_t call) {
    return import(emitter, &emitter->functions, "function_",
                  (tw_import){.definition = emitter->program->functions[call],
                              .name = emitter->draft->function_names.items[call]});
}

const char *tw_object_type_symbol(tw_emitter *emitter, const tw_object_type *type) {
    return import(emitter, &emitter->object_types, "type_",
                  (tw_import){.definition = type, .name = type->name});
}

static void find_imports(tw_emitter *emitter) {
    const tw_program *program = emitter->program;
    for (uint32_t i = 1; i < program->record_count; i++)
        tw_behavior_symbol(emitter, &program->records[i]);
    for (uint32_t i = 0; i < emitter->draft->functions.count; i++)
        tw_function_symbol(emitter, i);
    for (tw_entry i = 0; i < program->entry_count; i++)
        if (program->entries[i].object)
            tw_object_type_symbol(emitter, program->entries[i].object);
}

const char *tw_type_constant_name(uint8_t type) {
    static const char *const names[] = {"TW_NONE", "TW_BOOL", "TW_INT",    "TW_REAL",
                                        "TW_TEXT", "TW_LIST", "TW_OBJECT", "TW_SCRIPT"};
    return names[type];
}

unsigned tw_pool_room(const tw_program *program) {
    return program->pool_size ? program->pool_size - (unsigned)sizeof(tw_pool) - TW_POOL_ALIGNMENT
                              : 0;
}

/* The standard nodes, some of which keep vectors on the stack, are those that give a reason. */
static size_t stack_of(const tw_draft *draft) {
    for (uint32_t i = 1; i < draft->program->record_count; i++) {
        const tw_element *element = draft->elements[draft->records[i].id];
        const tw_node_type *type = draft->compiler->meanings[element->index].type;
        if (type->behavior_symbol && tw_port_named(type, "reason") < type->port_count)
            return CORTEX_M_STACK_WITH_STANDARD_NODES;
    }
    return draft->code.count ? CORTEX_M_STACK_WITH_SCRIPTS : CORTEX_M_STACK;
}

static tw_footprint footprint_of(const tw_draft *draft) {
    const tw_program *program = draft->program;
    size_t room = tw_pool_room(program);
    size_t overhead = TW_POOL_HEADER_WORDS * CORTEX_M_POINTER_SIZE + TW_POOL_ALIGNMENT;
    return (tw_footprint){.state = CORTEX_M_INSTANCE_HEADER_SIZE + (size_t)program->block_size,
                          .pool = room ? room + overhead : 0,
                          .stack = stack_of(draft)};
}

static const char *in_capitals(tw_arena *arena, const char *word) {
    char *capitals = tw_arena_string(arena, word);
    for (char *at = capitals; *at; at++)
        *at = (char)(*at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at);
    return capitals;
}

static bool is_good_prefix(const char *capitals) {
    const char *allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    bool is_ours = !strcmp(capitals, "TW") || !strncmp(capitals, "TW_", strlen("TW_"));
    return *capitals >= 'A' && *capitals <= 'Z' && !capitals[strspn(capitals, allowed)] && !is_ours;
}

/* An #include has no escapes. */
static bool can_be_included(const char *name) {
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || strchr("\"'\\?*", *at))
            return false;
    return *name;
}

static void emit_banner(tw_emitter *emitter) {
    tw_emit(emitter, TW_C_BANNER ", at version " TW_VERSION ", from the tree \"%s\". */\n",
            tw_comment_text(emitter, tw_tree_name(emitter->program)));
}

void tw_write_c(const tw_draft *draft) {
    tw_compiler *compiler = draft->compiler;
    const tw_c_output *output = compiler->c_output;
    tw_emitter emitter = {.draft = draft,
                          .program = draft->program,
                          .arena = draft->scratch,
                          .prefix = output->prefix,
                          .macro_prefix = in_capitals(draft->scratch, output->prefix)};
    if (!is_good_prefix(emitter.macro_prefix))
        tw_find(&compiler->findings, true, (tw_place){0},
                "the prefix '%s' must be a C identifier that starts with a letter, and not with "
                "the word 'tw'",
                output->prefix);
    if (!can_be_included(output->header_name))
        tw_find(&compiler->findings, true, (tw_place){0}, "C cannot include a file named '%s'",
                output->header_name);
    if (tw_has_errors(&compiler->findings))
        return;
    find_imports(&emitter);
    tw_choose_constants(&emitter);
    *compiler->footprint = footprint_of(draft);

    emitter.out = output->header;
    emit_banner(&emitter);
    tw_emit_header(&emitter);

    emitter.out = output->code;
    emit_banner(&emitter);
    tw_emit(&emitter, "#include \"%s\"\n", output->header_name);
    tw_emit_tables(&emitter);
}
