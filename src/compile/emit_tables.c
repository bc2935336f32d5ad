/* The program and its tables. Nothing in them may depend on the size of the host's pointers. */
#include <stdlib.h>
#include <string.h>

#include "compile/emit.h"
#include "compile/text.h"
#include "core/engine.h"

static const char *shape_name(uint8_t shape) {
    static const char *const names[] = {
        [TW_SHAPE_INSTANT] = "INSTANT",   [TW_SHAPE_LEAF] = "LEAF",
        [TW_SHAPE_STATEFUL] = "STATEFUL", [TW_SHAPE_CUSTOM] = "CUSTOM",
        [TW_SHAPE_CHAIN] = "CHAIN",       [TW_SHAPE_REACTIVE] = "REACTIVE",
        [TW_SHAPE_MAP] = "MAP",           [TW_SHAPE_TOP] = "TOP"};
    return names[shape];
}

static unsigned in_records(uint32_t distance) {
    return distance / (unsigned)sizeof(tw_record);
}

static void emit_preamble(tw_emitter *emitter) {
    tw_emit(emitter,
            "\n_Static_assert(sizeof(tw_value) == %zu && sizeof(tw_slot) == %zu && "
            "sizeof(tw_blob) %% alignof(tw_value) == 0,\n"
            "               \"the tables' offsets need a target of 32 bits or more\");\n\n",
            sizeof(tw_value), sizeof(tw_slot));
    for (uint32_t i = 0; i < emitter->behaviors.count; i++) {
        const tw_import *behavior = emitter->behaviors.items[i];
        if (tw_type_of_record(emitter, behavior->record)->behavior_symbol)
            tw_emit(emitter, "extern const tw_behavior %s;\n", behavior->symbol);
    }
    tw_emit(emitter, "static const tw_behavior $_top = {0};\n");
}

static void emit_code(tw_emitter *emitter) {
    const tw_draft *draft = emitter->draft;
    if (!draft->code.count)
        return;
    tw_emit(emitter, "\nstatic const tw_instruction $_code[] = {\n");
    for (uint32_t i = 0; i < draft->code.count; i++) {
        const tw_instruction *at = &draft->code.items[i];
        tw_emit(emitter, "    {%u, %u, %u, %u, %u, %u},\n", at->operation, at->shortcut, at->flags,
                (unsigned)at->to, tw_emitted_operand(emitter, at->a),
                tw_emitted_operand(emitter, at->b));
    }
    tw_emit(emitter, "};\n");
}

static uint32_t link_count_of(const tw_record *record) {
    tw_below below = tw_below_of(record);
    if (below.starts)
        return (uint32_t)(below.nodes + below.count - record->links);
    return record->port_count + (record->shape == TW_SHAPE_CUSTOM ? record->child_count : 0);
}

static void emit_link(tw_emitter *emitter, const tw_record *record, uint32_t link) {
    tw_below below = tw_below_of(record);
    const uint32_t *at = record->links + link;
    if (link < record->port_count || (below.starts && at >= below.operands && at < below.nodes))
        tw_emit(emitter, "%u,", tw_emitted_operand(emitter, *at));
    else if (link < record->port_count + record->child_count)
        tw_emit(emitter, "TW_RECORDS(%u),", in_records(*at));
    else
        tw_emit(emitter, "%u,", (unsigned)*at);
}

static void emit_links(tw_emitter *emitter) {
    const tw_program *program = emitter->program;
    if (!emitter->draft->links.count)
        return;
    tw_emit(emitter, "\nstatic const uint32_t $_links[] = {\n");
    for (uint32_t i = 0; i < program->record_count; i++) {
        const tw_record *record = &program->records[i];
        for (uint32_t link = 0; link < link_count_of(record); link++) {
            tw_emit(emitter, link ? " " : "    ");
            emit_link(emitter, record, link);
        }
        if (link_count_of(record))
            tw_emit(emitter, "\n");
    }
    tw_emit(emitter, "};\n");
}

static void emit_record(tw_emitter *emitter, const tw_record *record, unsigned first_link) {
    const tw_node_info *node = tw_node_at(emitter->program, record->id);
    if (node)
        tw_emit(emitter, "    {&%s, ", tw_behavior_symbol(emitter, record));
    else
        tw_emit(emitter, "    {&$_top, ");
    if (link_count_of(record))
        tw_emit(emitter, "$_links + %u, ", first_link);
    else
        tw_emit(emitter, "NULL, ");
    tw_emit(emitter,
            "%u, %u, TW_RECORDS(%u), TW_RECORDS(%u), TW_RECORDS(%u), TW_SHAPE_%s, %u, %u, %u, "
            "%uU, %u, %u},",
            (unsigned)record->cell, (unsigned)record->cell_size, in_records(record->up),
            in_records(record->span), in_records(record->steady_up), shape_name(record->shape),
            record->proceed, record->flags, record->port_count, (unsigned)record->id,
            (unsigned)record->ordinal, (unsigned)record->child_count);
    if (node)
        tw_emit(emitter, " /* %s */", tw_comment_text(emitter, node->name));
    tw_emit(emitter, "\n");
}

static void emit_records(tw_emitter *emitter) {
    const tw_program *program = emitter->program;
    tw_emit(emitter, "\nstatic const tw_record $_records[] = {\n");
    for (uint32_t i = 0, links = 0; i < program->record_count; i++) {
        emit_record(emitter, &program->records[i], links);
        links += link_count_of(&program->records[i]);
    }
    tw_emit(emitter, "};\n");
}

static void emit_assumptions(tw_emitter *emitter) {
    tw_emit(emitter, "\nstatic const tw_assumption $_assumptions[] = {\n");
    for (uint32_t i = 0; i < emitter->behaviors.count; i++) {
        const tw_import *type = emitter->behaviors.items[i];
        const tw_behavior *behavior = type->definition;
        tw_emit(emitter, "    {\"%s\", &%s, %u, %u, %u, TW_SHAPE_%s, %u, %s},\n", type->symbol,
                type->symbol, (unsigned)behavior->state_size, behavior->memory_size,
                behavior->flags, shape_name(type->record->shape), behavior->proceeds_on,
                tw_stops_slowly(behavior) ? "true" : "false");
    }
    tw_emit(emitter, "};\n\n"
                     "const char *$_misfit(void) {\n"
                     "    for (size_t i = 0; i < TW_COUNT($_assumptions); i++)\n"
                     "        if (!tw_assumption_holds(&$_assumptions[i]))\n"
                     "            return $_assumptions[i].name;\n");
    for (uint32_t i = 0; i < emitter->functions.count; i++) {
        const tw_import *function = emitter->functions.items[i];
        tw_emit(emitter, "    if (%s.argument_count != %u)\n        return \"%s\";\n",
                function->symbol,
                (unsigned)((const tw_function *)function->definition)->argument_count,
                function->symbol);
    }
    tw_emit(emitter, "    return NULL;\n}\n");
}

/* The rest are fields of the program, each with its array in place. */

static void emit_entries(tw_emitter *emitter) {
    const tw_program *program = emitter->program;
    tw_emit(emitter, "    .entry_count = %u,\n    .entries = (const tw_entry_rule[]){\n",
            (unsigned)program->entry_count);
    for (tw_entry i = 0; i < program->entry_count; i++) {
        const tw_entry_rule *rule = &program->entries[i];
        tw_emit(emitter, "        {%s%s, %s, %s, %s, false}, /* %s */\n", rule->object ? "&" : "",
                rule->object ? tw_object_type_symbol(emitter, rule->object) : "NULL",
                tw_type_constant_name(rule->type), tw_type_constant_name(rule->item_type),
                rule->declared ? "true" : "false",
                tw_comment_text(emitter, tw_entry_at(program, i)->name));
    }
    tw_emit(emitter, "    },\n");
}

static void emit_initial_values(tw_emitter *emitter) {
    const tw_program *program = emitter->program;
    tw_emit(emitter,
            "    .initial_value_count = %u,\n    .initial_values = (const tw_initial_value[]){\n",
            (unsigned)program->initial_value_count);
    for (uint32_t i = 0; i < program->initial_value_count; i++)
        tw_emit(emitter, "        {%u, %u},\n", (unsigned)program->initial_values[i].entry,
                tw_emitted_operand(emitter, program->initial_values[i].constant));
    tw_emit(emitter, "    },\n");
}

static void emit_functions(tw_emitter *emitter) {
    tw_emit(emitter, "    .functions = (const tw_function *const[]){\n");
    for (uint32_t i = 0; i < emitter->draft->functions.count; i++)
        tw_emit(emitter, "        &%s,\n", tw_function_symbol(emitter, i));
    tw_emit(emitter, "    },\n");
}

static void emit_record_list(tw_emitter *emitter, const char *name, const uint32_t *records,
                             uint32_t count) {
    if (!count)
        return;
    tw_emit(emitter, "    .%s_count = %u,\n    .%ss = (const uint32_t[]){\n", name, (unsigned)count,
            name);
    for (uint32_t i = 0; i < count; i++)
        tw_emit(emitter, "        %u,\n", (unsigned)records[i]);
    tw_emit(emitter, "    },\n");
}

static int compare_words(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void emit_text_hooks(tw_emitter *emitter) {
    const tw_map *enums = &emitter->draft->compiler->registry->enums;
    TW_VECTOR(const char *) words = {0};
    for (const char *const *word = tw_spelling_words; *word; word++)
        (void)TW_PUSH(emitter->arena, words, *word);
    uint32_t first_enum = words.count;
    for (size_t i = 0; i < enums->capacity; i++)
        if (enums->items[i].key)
            (void)TW_PUSH(emitter->arena, words, enums->items[i].key);
    /* The map's own order says nothing, and need not be the same each time. */
    if (words.count > first_enum)
        qsort(words.items + first_enum, words.count - first_enum, sizeof *words.items,
              compare_words);
    tw_emit(emitter, "#ifdef @_TEXT_HOOKS\n    .text_hooks = &@_TEXT_HOOKS,\n#else\n"
                     "    .spelling_words = (const char *const[]){\n");
    for (uint32_t i = 0; i < words.count; i++) {
        tw_emit(emitter, "        (const char[]){");
        tw_emit_string(emitter, words.items[i], strlen(words.items[i]));
        tw_emit(emitter, "},\n");
    }
    tw_emit(emitter, "        NULL,\n    },\n#endif\n");
}

static void emit_program(tw_emitter *emitter) {
    const tw_draft *draft = emitter->draft;
    const tw_program *program = emitter->program;
    tw_emit(emitter,
            "\nconst tw_program $_program = {\n"
            "    .records = $_records,\n"
            "    .record_count = TW_COUNT($_records),\n"
            "    .constants = $_constants,\n"
            "    .conversions = %u,\n"
            "    .temporaries = %u,\n"
            "    .block_size = %u,\n"
            "    .pool_size = @_POOL_SIZE,\n"
            "    .misfit = $_misfit,\n",
            (unsigned)program->conversions, (unsigned)program->temporaries,
            (unsigned)program->block_size);
    if (program->entry_count)
        emit_entries(emitter);
    if (program->initial_value_count)
        emit_initial_values(emitter);
    if (draft->functions.count)
        emit_functions(emitter);
    if (program->poll)
        tw_emit(
            emitter,
            "    .poll = tw_poll_slow_stoppers,\n    .set_stop_deadline = tw_set_stop_deadline,\n");
    if (program->entry_count || draft->conversion_count || draft->code.count)
        tw_emit(
            emitter,
            "    .prepare_values = tw_prepare_values,\n    .get_converted = tw_get_converted,\n");
    emit_record_list(emitter, "slow_stopper", program->slow_stoppers, program->slow_stopper_count);
    emit_record_list(emitter, "forgetter", program->forgetters, program->forgetter_count);
    emit_text_hooks(emitter);
    tw_emit(emitter, "};\n");
}

void tw_emit_tables(tw_emitter *emitter) {
    emit_preamble(emitter);
    emit_code(emitter);
    tw_emit_constants(emitter);
    emit_links(emitter);
    emit_records(emitter);
    emit_assumptions(emitter);
    emit_program(emitter);
}
