/* What the parts of the PDDL reader share. The first error ends a reading, by a jump. */
#ifndef TW_PLAN_PDDL_READER_H
#define TW_PLAN_PDDL_READER_H

#include <string.h>

#include "plan/pddl/spell.h"

/* A word, or a list, whose items lie right after it in memory. */
typedef struct tw_pddl_item {
    const char *word; /* in lower case; NULL for a list */
    const struct tw_pddl_item *next;
    uint32_t count;
    uint32_t offset;
    uint32_t line;
    uint32_t column;
} tw_pddl_item;

/* The spaces of `names`. Objects have a tw_pddl_object there, and the rest their number. */
enum { TW_PDDL_TYPES, TW_PDDL_SYMBOLS, TW_PDDL_ACTIONS, TW_PDDL_OBJECTS };

typedef struct tw_pddl_object {
    uint32_t number;
    tw_pddl_numbers types; /* one for each time that it is declared */
} tw_pddl_object;

typedef struct tw_pddl_reader {
    tw_findings *findings;
    tw_arena *arena;
    jmp_buf failure;
    tw_place origin;
    const tw_pddl_domain *domain;
    tw_pddl_domain *draft; /* the same, while it is the domain that is read */
    const tw_pddl_problem *problem;
    tw_pddl_name variables[TW_PDDL_LIMIT];
    uint32_t variable_count;
    uint32_t most_variables;
    tw_map overlaps; /* by two types: one that is a kind of both */
    bool has_duration;
    bool has_total_time;
} tw_pddl_reader;

static inline const tw_pddl_item *tw_pddl_first(const tw_pddl_item *list) {
    return list->count ? list + 1 : NULL;
}

/* What follows a list's first item. */
static inline const tw_pddl_item *tw_pddl_rest(const tw_pddl_item *list) {
    return list->count ? list[1].next : NULL;
}

/* The word that a list starts with, or "". */
static inline const char *tw_pddl_head(const tw_pddl_item *list) {
    return list->count && list[1].word ? list[1].word : "";
}

static inline bool tw_pddl_is(const tw_pddl_item *item, const char *word) {
    return item && item->word && !strcmp(item->word, word);
}

static inline bool tw_pddl_starts(const tw_pddl_item *list, const char *word) {
    return !strcmp(tw_pddl_head(list), word);
}

static inline bool tw_pddl_is_empty(const tw_pddl_item *item) {
    return !item->word && !item->count;
}

/* syntax.c. Each of the first two gives a list of what is at the top level. */
const tw_pddl_item *tw_pddl_parse(tw_pddl_reader *self, const char *text, size_t size);
const tw_pddl_item *tw_pddl_parse_file(tw_pddl_reader *self, const char *path, uint32_t order);
tw_place tw_pddl_place(const tw_pddl_reader *self, const tw_pddl_item *item);
_Noreturn void tw_pddl_fail(tw_pddl_reader *self, const tw_pddl_item *at, const char *suggestion,
                            const char *format, ...) TW_PRINTF(4, 5);
/* The word's index among `words`, which end in NULL; -1 if it is absent. */
int tw_pddl_index_of(const char *word, const char *const *words);
/* Fails unless the list has so many items after its first. */
void tw_pddl_expect(tw_pddl_reader *self, const tw_pddl_item *list, uint32_t count,
                    const char *form);

/* sections.c */
/* The "(domain NAME)" or "(problem NAME)" of the file, which its sections follow. */
const tw_pddl_item *tw_pddl_read_heading(tw_pddl_reader *self, const tw_pddl_item *top,
                                         const char *kind);
void tw_pddl_check_sections(tw_pddl_reader *self, const tw_pddl_item *first,
                            const char *const *keywords);
/* Fails, and names the feature, if the item is the word for one that is not supported. */
void tw_pddl_refuse_feature(tw_pddl_reader *self, const tw_pddl_item *word);
/* The keyword's index; fails if it is not among them. */
int tw_pddl_read_keyword(tw_pddl_reader *self, const tw_pddl_item *item,
                         const char *const *keywords);

/* names.c */
const char *tw_pddl_read_name(tw_pddl_reader *self, const tw_pddl_item *item);
const uint32_t *tw_pddl_find(const tw_pddl_reader *self, uint32_t space, const char *name);
void tw_pddl_declare(tw_pddl_reader *self, uint32_t space, const char *name, uint32_t number);
/* The same as tw_pddl_find, but it fails where the name is not declared. */
uint32_t tw_pddl_look_up(tw_pddl_reader *self, uint32_t space, const tw_pddl_item *item,
                         const char *noun);
const char *tw_pddl_suggestion(tw_pddl_reader *self, const tw_nearest *nearest,
                               const char *otherwise);
uint32_t tw_pddl_declare_type(tw_pddl_reader *self, const char *name);
void tw_pddl_read_types(tw_pddl_reader *self, const tw_pddl_item *section);
void tw_pddl_trace_types(tw_pddl_reader *self, const tw_pddl_item *at);
void tw_pddl_read_objects(tw_pddl_reader *self, const tw_pddl_item *section, tw_pddl_names *objects,
                          tw_map *names);
/* Brings "?a ?b - type ..." into scope, until `variable_count` is put back. */
tw_pddl_names tw_pddl_bind(tw_pddl_reader *self, const tw_pddl_item *first);
void tw_pddl_check_distinct(tw_pddl_reader *self, const tw_pddl_item *list, tw_pddl_names names);
/* Both of those, for "(?a ?b - type ...)". */
tw_pddl_names tw_pddl_bind_list(tw_pddl_reader *self, const tw_pddl_item *list);
tw_pddl_argument tw_pddl_read_argument(tw_pddl_reader *self, const tw_pddl_item *item);
/* Of "(name a b)", checked against the parameters. */
const tw_pddl_argument *tw_pddl_read_arguments(tw_pddl_reader *self, const tw_pddl_item *list,
                                               const char *name, tw_pddl_names parameters);

/* formulas.c */
tw_pddl_formula *tw_pddl_make(tw_pddl_reader *self, tw_pddl_operator kind, const tw_pddl_item *at,
                              uint32_t capacity);
tw_pddl_formula *tw_pddl_join(tw_pddl_reader *self, tw_pddl_operator kind, const tw_pddl_item *at,
                              const tw_pddl_formula *first, const tw_pddl_formula *second);
tw_pddl_atom tw_pddl_read_atom(tw_pddl_reader *self, const tw_pddl_item *item, bool is_function);
double tw_pddl_read_literal(tw_pddl_reader *self, const tw_pddl_item *item);
const tw_pddl_formula *tw_pddl_read_number(tw_pddl_reader *self, const tw_pddl_item *item);
const tw_pddl_formula *tw_pddl_read_condition(tw_pddl_reader *self, const tw_pddl_item *item);
typedef enum tw_pddl_time {
    TW_PDDL_AT_START,
    TW_PDDL_OVER_ALL,
    TW_PDDL_AT_END,
    TW_PDDL_UNTIMED
} tw_pddl_time;
tw_pddl_time tw_pddl_time_of(const tw_pddl_item *item);
/* What a durative action's condition asks at that time, or NULL. */
const tw_pddl_formula *tw_pddl_read_timed(tw_pddl_reader *self, const tw_pddl_item *item,
                                          tw_pddl_time time);

/* actions.c */
void tw_pddl_read_action(tw_pddl_reader *self, const tw_pddl_item *section);

/* strata.c */
void tw_pddl_stratify(tw_pddl_reader *self);

#endif
