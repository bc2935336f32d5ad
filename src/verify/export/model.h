/* What the writers of the three formats share. */
#ifndef TW_VERIFY_EXPORT_MODEL_H
#define TW_VERIFY_EXPORT_MODEL_H

#include "verify/export/export.h"

/* Signals are packed into words that fit every format's signed integer. */
enum { TW_SIGNALS_PER_WORD = 30 };

/* A model's variable, which is true in a tick that has any of the facts. */
typedef struct tw_signal {
    const char *name;    /* an identifier that starts with a word for its kind of fact */
    const char *meaning; /* fit for a comment */
    tw_facts facts;
    uint32_t index;
} tw_signal;

typedef struct tw_model {
    FILE *stream;
    tw_findings *findings;
    tw_arena *arena;
    const tw_graph *graph;
    const tw_claim *claims;
    uint32_t claim_count;
    tw_premises premises;

    TW_VECTOR(tw_signal *) signals;
    tw_map signals_by_facts;
    tw_map identifiers;
    uint32_t word_count;
    uint32_t *label_words; /* `word_count` for each label: the signals that it raises */
} tw_model;

/* Of an atom or a side of a fairness that the model was made with. */
const tw_signal *tw_signal_of(const tw_model *model, tw_facts facts);

/* Gives the model a smaller graph with the same runs, whose labels have words but no facts. */
void tw_merge_vertices(tw_model *model);

/* For a tw_map. */
const char *tw_key_of_numbers(tw_arena *arena, const uint32_t *numbers, size_t count);

/* `prefix`, and the ASCII letters and digits of `text`; never the same twice. */
const char *tw_model_identifier(tw_model *model, const char *prefix, const char *text);

/* One line of valid UTF-8 that neither opens nor closes a comment. */
const char *tw_model_comment(tw_arena *arena, const char *text, size_t size);
const char *tw_model_title(const tw_model *model);
/* The claim's name and formula, fit for a comment. */
const char *tw_claim_title(const tw_model *model, const tw_claim *claim);
void tw_leave_out(tw_model *model, const tw_claim *claim, const char *why);

/* How many ticks after this one a bounded operator looks at. */
static inline int64_t tw_ticks_within(const tw_model *model, const tw_formula *formula) {
    return formula->within / model->graph->period;
}

static inline bool tw_is_bounded(const tw_formula *formula) {
    return (formula->op == TW_EVENTUALLY || formula->op == TW_ALWAYS) &&
           formula->within != TW_NEVER;
}

static inline bool tw_is_about_one_tick(const tw_formula *formula) {
    for (uint32_t i = 0; i < formula->operand_count; i++)
        if (!tw_is_about_one_tick(formula->operands[i]))
            return false;
    return formula->op < TW_NEXT;
}

/* A formula in a format's syntax. It takes nothing past `limit`, so that a writer can stop early.
 */
typedef struct tw_phrase {
    tw_arena *arena;
    size_t limit;
    TW_VECTOR(char) bytes;
} tw_phrase;

void tw_phrase_add(tw_phrase *phrase, const char *format, ...) TW_PRINTF(2, 3);
const char *tw_phrase_text(const tw_phrase *phrase);

static inline bool tw_is_too_long(const tw_phrase *phrase) {
    return phrase->bytes.count > phrase->limit;
}

/* The graph as arrays of numbers. */
typedef struct tw_model_table {
    const char *name;
    const char *meaning;
    const uint32_t *numbers;
    size_t count;
} tw_model_table;

enum { TW_MODEL_TABLES = 5 };
void tw_tabulate_model(const tw_model *model, tw_model_table tables[TW_MODEL_TABLES]);
/* In braces. */
void tw_put_numbers(FILE *stream, const uint32_t *numbers, size_t count);

void tw_write_promela(tw_model *model);
void tw_write_smv(tw_model *model);
void tw_write_uppaal(tw_model *model);

#endif
