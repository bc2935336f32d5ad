/* The header: what firmware calls, and what it must define. */
#include <string.h>

#include "compile/emit.h"

static void emit_opening(tw_emitter *emitter) {
    tw_emit(emitter,
            "#ifndef @_COMPILED_TREE_H\n"
            "#define @_COMPILED_TREE_H\n\n"
            "#include <tickwood/compiled.h>\n\n"
            "#if TW_ABI_VERSION != %d\n"
            "#error \"this tree is for another release of Tickwood; compile it again\"\n"
            "#endif\n\n"
            "#ifdef __cplusplus\nextern \"C\" {\n#endif\n",
            TW_ABI_VERSION);
}

static void emit_instance(tw_emitter *emitter) {
    unsigned room = tw_pool_room(emitter->program);
    tw_emit(emitter, "\n/* For texts, lists and objects that are made at run time. */\n"
                     "#ifndef @_POOL_SIZE\n");
    if (room)
        tw_emit(emitter, "#define @_POOL_SIZE TW_POOL_SIZE(%u)\n", room);
    else
        tw_emit(emitter, "#define @_POOL_SIZE 0\n");
    tw_emit(emitter,
            "#endif\n"
            "#define @_STATE_SIZE (sizeof(tw_instance) + %u)\n"
            "#define @_INSTANCE_SIZE (@_STATE_SIZE + (@_POOL_SIZE))\n"
            "/* The engine's own, on a Cortex-M with -Os. Your callbacks' frames add to it. */\n"
            "#define @_STACK_BOUND %zu\n\n",
            (unsigned)emitter->program->block_size, emitter->draft->compiler->footprint->stack);
    tw_emit(emitter,
            "extern const tw_program $_program;\n\n"
            "typedef struct $_storage {\n"
            "    alignas(TW_POOL_ALIGNMENT) unsigned char bytes[@_INSTANCE_SIZE];\n"
            "} $_storage;\n\n"
            "/* The name of a behavior or a function that is not as the tree was compiled for, or "
            "NULL. */\n"
            "const char *$_misfit(void);\n\n"
            "/* NULL if there is a misfit. */\n"
            "static inline tw_instance *$_init($_storage *storage) {\n"
            "    return tw_instance_init(&$_program, storage->bytes, sizeof storage->bytes);\n"
            "}\n");
}

/* The name follows in a comment where the identifier does not end in it. */
static void emit_enumerator(tw_emitter *emitter, const char *identifier, const char *name,
                            uint32_t number) {
    size_t size = strlen(identifier);
    tw_emit(emitter, "    @_%s = %u,", identifier, (unsigned)number);
    if (size < strlen(name) || strcmp(identifier + size - strlen(name), name) != 0)
        tw_emit(emitter, " /* %s */", tw_comment_text(emitter, name));
    tw_emit(emitter, "\n");
}

static void emit_node_ids(tw_emitter *emitter) {
    tw_emit(emitter, "\n/* For tw_id, faults and observers. */\nenum {\n");
    for (tw_node_id id = 0; id < tw_node_count(emitter->program); id++) {
        const char *name = tw_node_at(emitter->program, id)->name;
        emit_enumerator(emitter, tw_new_identifier(emitter, "NODE_", name), name, id);
    }
    tw_emit(emitter, "};\n");
}

typedef struct accessors {
    const char *c_type;
    const char *member; /* of the value that was read */
    const char *maker;  /* of the value to write */
} accessors;

static void emit_accessors(tw_emitter *emitter, const tw_entry_rule *rule, const char *stem) {
    static const accessors by_type[] = {
        [TW_ANY] = {"tw_value ", "", ""},
        [TW_BOOL] = {"bool ", ".as.integer != 0", "tw_bool"},
        [TW_INT] = {"int64_t ", ".as.integer", "tw_int"},
        [TW_REAL] = {"double ", ".as.real", "tw_real"},
        [TW_TEXT] = {"const char *", ".as.text", "tw_text"},
        [TW_LIST] = {"tw_value ", "", ""},
        [TW_OBJECT] = {"const void *", ".as.object", NULL},
    };
    const accessors *typed = &by_type[rule->type];
    tw_emit(emitter,
            "\nstatic inline bool $_read_%s(const tw_instance *instance, %s*value) {\n"
            "    tw_value held = tw_read(instance, @_ENTRY_%s);\n"
            "    if (held.type == TW_NONE)\n"
            "        return false;\n"
            "    *value = held%s;\n"
            "    return true;\n"
            "}\n\n"
            "static inline bool $_write_%s(tw_instance *instance, %svalue, int64_t time) {\n",
            stem, typed->c_type, stem, typed->member, stem, typed->c_type);
    if (rule->object)
        tw_emit(emitter, "    return tw_write_object(instance, @_ENTRY_%s, &%s, value, time);\n}\n",
                stem, tw_object_type_symbol(emitter, rule->object));
    else
        tw_emit(emitter, "    return tw_write(instance, @_ENTRY_%s, %s(value), time);\n}\n", stem,
                typed->maker);
}

static void emit_entries(tw_emitter *emitter) {
    const tw_program *program = emitter->program;
    const char **identifiers = TW_NEW_ARRAY(emitter->arena, const char *, program->entry_count);
    if (!program->outline->root_entries.count)
        return;
    tw_emit(emitter,
            "\n/* The root entries. A read is false while there is no value. */\nenum {\n");
    for (tw_entry i = 0; i < program->entry_count; i++) {
        const tw_entry_info *entry = tw_entry_at(program, i);
        if (entry->subtree != TW_NO_NODE)
            continue;
        identifiers[i] = tw_new_identifier(emitter, "ENTRY_", entry->name);
        emit_enumerator(emitter, identifiers[i], entry->name, i);
    }
    tw_emit(emitter, "};\n");
    for (tw_entry i = 0; i < program->entry_count; i++)
        if (identifiers[i])
            emit_accessors(emitter, &program->entries[i], identifiers[i] + strlen("ENTRY_"));
}

static void emit_node_type(tw_emitter *emitter, const tw_import *behavior) {
    const tw_node_type *type = tw_type_of_record(emitter, behavior->record);
    if (type->behavior_symbol)
        return;
    tw_emit(emitter, "extern const tw_behavior %s; /* %s */\n", behavior->symbol,
            tw_comment_text(emitter, type->name));
    if (!type->port_count)
        return;
    tw_emit(emitter, "enum {\n");
    for (uint32_t i = 0; i < type->port_count; i++) {
        const char *port = type->ports[i].name;
        const char *name = tw_arena_format(emitter->arena, "%s_%s", type->name, port);
        emit_enumerator(emitter, tw_new_identifier(emitter, "PORT_", name), port, i);
    }
    tw_emit(emitter, "};\n");
}

static void emit_imports(tw_emitter *emitter) {
    tw_emit(emitter, "\n/* What the firmware defines. */\n");
    for (uint32_t i = 0; i < emitter->behaviors.count; i++)
        emit_node_type(emitter, emitter->behaviors.items[i]);
    for (uint32_t i = 0; i < emitter->functions.count; i++) {
        const tw_import *function = emitter->functions.items[i];
        tw_emit(emitter, "extern const tw_function %s; /* %s, with an argument_count of %u */\n",
                function->symbol, tw_comment_text(emitter, function->name),
                (unsigned)((const tw_function *)function->definition)->argument_count);
    }
    for (uint32_t i = 0; i < emitter->object_types.count; i++)
        tw_emit(emitter, "extern const tw_object_type %s;\n",
                emitter->object_types.items[i]->symbol);
    tw_emit(emitter, "#ifdef @_TEXT_HOOKS\nextern const tw_text_hooks @_TEXT_HOOKS;\n#endif\n");
}

void tw_emit_header(tw_emitter *emitter) {
    emit_opening(emitter);
    emit_imports(emitter);
    emit_instance(emitter);
    emit_node_ids(emitter);
    emit_entries(emitter);
    tw_emit(emitter, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}
