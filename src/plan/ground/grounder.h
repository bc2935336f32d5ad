/* What the parts of grounding share. It ends by a jump when the budget or the memory runs out. */
#ifndef TW_PLAN_GROUND_GROUNDER_H
#define TW_PLAN_GROUND_GROUNDER_H

#include "plan/ground.h"

/* A symbol or the like, with its objects, and what is known of it. */
typedef struct tw_ground_tuple {
    uint32_t head;
    uint32_t count;
    uint32_t rank;  /* from 1, in the order in which facts are reached; otherwise 0 */
    uint32_t index; /* one more than its index in the task, or 0 */
    const tw_pddl_datum *initial;
    bool is_deleted;
    bool is_written; /* by any effect */
    uint32_t objects[];
} tw_ground_tuple;

typedef struct tw_ground_table {
    tw_ground_tuple **slots;
    size_t capacity;
    size_t count;
} tw_ground_table;

typedef TW_VECTOR(tw_ground_tuple *) tw_ground_tuples;

/* For a head, or for a head with a certain object in a certain position. */
typedef struct tw_ground_shelf {
    tw_ground_tuples facts;
    TW_VECTOR(struct tw_ground_trigger) triggers;
} tw_ground_shelf;

typedef struct tw_ground_index {
    tw_ground_table atoms;
    tw_pddl_numbers *readers; /* by fact: the rules of its own stratum that read it; or NULL */
} tw_ground_index;

typedef enum tw_ground_folding {
    TW_FOLD_NOTHING,
    TW_FOLD_STATICS,
    TW_FOLD_TO_PROBE, /* statics too, and only to see whether a condition is false */
    TW_FOLD_UNCHANGED /* once it is known what can be reached */
} tw_ground_folding;

typedef struct tw_grounder {
    tw_arena *arena;
    tw_arena scratch;
    tw_arena drafts; /* of terms, whose facts and fluents point to their tuples */
    jmp_buf escape;
    const tw_budget *budget;
    uint32_t work;
    const tw_pddl_problem *problem;
    const tw_pddl_symbol *symbols;
    tw_ground_task *task;
    tw_ground_folding folding;
    bool is_temporal;
    tw_ground_table atoms;
    tw_ground_tuples kept; /* those that are in the task */
    TW_VECTOR(tw_ground_term) parts;
    TW_VECTOR(tw_ground_effect) effects;
    uint64_t **members; /* by type, as bits, once they are asked for */
    TW_VECTOR(tw_ground_shelf) shelves;
    tw_ground_table shelf_numbers;
    bool *is_searched; /* by head: whether its facts are put on shelves */
    tw_pddl_numbers choices;
    uint32_t binding[TW_PDDL_LIMIT];
} tw_grounder;

#define TW_GROUND_UNBOUND UINT32_MAX

enum { TW_GROUND_OUT_OF_MEMORY = 1, TW_GROUND_OUT_OF_BUDGET };

/* tuples.c */
/* Counts some tens of nanoseconds of work. */
void tw_ground_spend(tw_grounder *self);
tw_ground_tuple *tw_ground_find(const tw_ground_table *table, uint32_t head,
                                const uint32_t *objects, uint32_t count);
/* Finds it, or adds it in that arena. */
tw_ground_tuple *tw_ground_add(tw_grounder *self, tw_arena *arena, tw_ground_table *table,
                               uint32_t head, const uint32_t *objects, uint32_t count);
/* The atom under the binding; NULL if it is absent and not to be added. */
tw_ground_tuple *tw_ground_atom(tw_grounder *self, tw_pddl_atom atom, bool adds);
bool tw_ground_has_type(tw_grounder *self, uint32_t object, uint32_t type);

static inline uint32_t tw_ground_object(const tw_grounder *self, tw_pddl_argument argument) {
    return argument & TW_PDDL_VARIABLE ? self->binding[argument & ~TW_PDDL_VARIABLE] : argument;
}

/* shelves.c */
void tw_ground_start_shelves(tw_grounder *self, uint32_t heads);
/* This moves the other shelves. */
tw_ground_shelf *tw_ground_make_shelf(tw_grounder *self, uint32_t head, uint32_t position,
                                      uint32_t object);
const tw_ground_shelf *tw_ground_find_shelf(const tw_grounder *self, uint32_t head,
                                            uint32_t position, uint32_t object);
void tw_ground_shelve(tw_grounder *self, tw_ground_tuple *fact);
/* The shortest shelf that has every match. Variables from `first_free` on count as unbound. */
tw_ground_tuples tw_ground_candidates(const tw_grounder *self, uint32_t head,
                                      const tw_pddl_argument *arguments, uint32_t count,
                                      uint32_t first_free);
/* In order, the objects of the type for which the condition, which may be NULL, might hold. Later
 * variables may be anything. The list lasts until `choices.count` is put back. */
tw_pddl_numbers tw_ground_choose(tw_grounder *self, const tw_pddl_formula *condition,
                                 bool is_negated, uint32_t variable, uint32_t type);

/* terms.c */
static inline tw_ground_term tw_ground_truth(bool holds) {
    return (tw_ground_term){.kind = holds ? TW_PDDL_AND : TW_PDDL_OR};
}

static inline bool tw_ground_is(tw_ground_term term, bool holds) {
    return term.kind == tw_ground_truth(holds).kind && !term.count;
}

/* Drafts last until tw_ground_drop_drafts. A NULL condition is true. */
tw_ground_term tw_ground_condition(tw_grounder *self, const tw_pddl_formula *formula);
tw_ground_term tw_ground_number(tw_grounder *self, const tw_pddl_formula *formula);
void tw_ground_drop_drafts(tw_grounder *self);
/* Whether a fact or fluent needs a place in the state. The tuple may be NULL. */
bool tw_ground_varies(const tw_grounder *self, uint32_t symbol, const tw_ground_tuple *tuple);
/* Each puts something in the task. */
uint32_t tw_ground_keep_atom(tw_grounder *self, tw_ground_tuple *tuple);
tw_ground_term tw_ground_keep(tw_grounder *self, tw_ground_term term);

/* reach.c */
typedef TW_VECTOR(tw_pddl_call) tw_ground_call_list;
/* Marks what may be reached and written, and gives the actions that may be applicable. */
tw_ground_call_list tw_ground_explore(tw_grounder *grounder);

/* rules.c */
/* Adds the rules for the derived facts that were kept, and for those that the rules read. */
void tw_ground_add_rules(tw_grounder *self);

#endif
