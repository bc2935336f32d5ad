/* Writing a linked draft as C.
 *
 *     emit.c             the names of everything, and the order of the steps
 *     emit_text.c        users' names and texts as identifiers, strings and comments
 *     emit_header.c      what the firmware calls, and what it must define
 *     emit_constants.c   the constants that are still in use
 *     emit_tables.c      the other tables, and the program */
#ifndef TW_COMPILE_EMIT_H
#define TW_COMPILE_EMIT_H

#include "compile/draft.h"

/* A node type, a function or an object type that the tables point to. */
typedef struct tw_import {
    const void *definition; /* the host's tw_behavior, tw_function or tw_object_type */
    const char *name;
    const char *symbol;
    const tw_record *record; /* of a node type: its first */
} tw_import;

typedef TW_VECTOR(tw_import *) tw_imports;

typedef struct tw_emitter {
    const tw_draft *draft;
    const tw_program *program;
    tw_arena *arena;
    FILE *out;
    const char *prefix;
    const char *macro_prefix;
    tw_map identifiers;
    tw_map imports;
    tw_imports behaviors;
    tw_imports functions;
    tw_imports object_types;
    tw_operand *constant_operands; /* by the draft's numbers; 0 for one that is left out */
} tw_emitter;

/* As fprintf, after each `$` in the format has become the prefix, and each `@` the macros' prefix.
 */
void tw_emit(tw_emitter *emitter, const char *format, ...) TW_PRINTF(2, 3);
/* Writes an initializer for an array of `size` + 1 chars. */
void tw_emit_string(tw_emitter *emitter, const char *text, size_t size);
/* The text, changed only so far that it is harmless in a comment. */
const char *tw_comment_text(tw_emitter *emitter, const char *text);

/* Each gives an identifier that starts with `kind` and has not been given before. A symbol spells
 * out punctuation, so that two trees agree on what it means. */
const char *tw_new_identifier(tw_emitter *emitter, const char *kind, const char *name);
const char *tw_new_symbol(tw_emitter *emitter, const char *kind, const char *name);

const tw_node_type *tw_type_of_record(const tw_emitter *emitter, const tw_record *record);
/* These add to the emitter's lists what they meet for the first time. */
const char *tw_behavior_symbol(tw_emitter *emitter, const tw_record *record);
const char *tw_function_symbol(tw_emitter *emitter, uint32_t call);
const char *tw_object_type_symbol(tw_emitter *emitter, const tw_object_type *type);

const char *tw_type_constant_name(uint8_t type);

void tw_emit_header(tw_emitter *emitter);
void tw_emit_tables(tw_emitter *emitter);

/* Numbers the constants that the tables use; tw_emitted_operand gives the new numbers. */
void tw_choose_constants(tw_emitter *emitter);
void tw_emit_constants(tw_emitter *emitter);

static inline unsigned tw_emitted_operand(const tw_emitter *emitter, tw_operand operand) {
    return tw_is_constant(operand) ? emitter->constant_operands[operand / sizeof(tw_value)]
                                   : operand;
}

/* The part of the pool that holds values. */
unsigned tw_pool_room(const tw_program *program);

#endif
