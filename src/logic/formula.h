/* Formulas about a tree's ticks: the syntax that `verify` and `test` share. docs/formulas.md has
 * the grammar. Every arena here must have an escape. */
#ifndef TW_LOGIC_FORMULA_H
#define TW_LOGIC_FORMULA_H

#include <tickwood/program.h>

#include "compile/map.h"
#include "compile/probes.h"
#include "logic/facts.h"

typedef enum tw_logic {
    TW_LOGIC_TICK, /* about one tick, so with no temporal operator */
    TW_LOGIC_LTL,
    TW_LOGIC_CTL
} tw_logic;

typedef enum tw_operator {
    TW_TRUE,
    TW_FALSE,
    TW_ATOM,
    TW_NOT,
    /* These two have two operands or more, so that a long list of them is not deep. */
    TW_AND,
    TW_OR,
    TW_IMPLIES,
    TW_NEXT,
    TW_EVENTUALLY,
    TW_ALWAYS,
    TW_UNTIL,
    TW_RELEASE
} tw_operator;

typedef enum tw_quantifier { TW_NO_QUANTIFIER, TW_ON_EVERY_RUN, TW_ON_SOME_RUN } tw_quantifier;

typedef struct tw_formula {
    tw_operator op;
    tw_quantifier quantifier; /* of each temporal operator in CTL */
    /* F[<=100ms] and G[<=100ms] look at this tick and at those up to so much later; else TW_NEVER.
     */
    int64_t within;
    struct tw_formula **operands;
    uint32_t operand_count;
    const char *text; /* this part as it was written, with no NUL */
    uint32_t text_size;
    tw_place place;

    /* An atom holds in a tick that has any of its `facts`. */
    tw_fact_kind kind;
    const char *name; /* a node's, a level's, or the script */
    tw_facts facts;   /* ascending; for a node, once the formula is bound */
} tw_formula;

/* `place` is where the text starts. Scripts are added to `probes`, each text once. The result is in
 * the findings' arena; NULL after an error. */
tw_formula *tw_parse_formula(tw_findings *findings, const char *text, tw_place place,
                             tw_logic logic, tw_probe_list *probes);

/* An index of a program's nodes by what users call them. */
typedef struct tw_node_names tw_node_names;
tw_node_names *tw_index_names(tw_arena *arena, const tw_program *program);

typedef struct tw_node_set {
    const tw_node_id *items; /* ascending */
    uint32_t count;
} tw_node_set;

/* Every leaf with this name or, failing that, this type; every node where no leaf has it; or those
 * that a number such as "#12" or a path such as "Dock/Spin" means. Empty after an error with a
 * suggestion. */
tw_node_set tw_nodes_named(const tw_node_names *names, tw_findings *findings, const char *name,
                           tw_place place);

/* What an atom of this kind, which is about the operator, means by a name: the transitions and
 * gates that it names, or that lead to what it names. */
tw_node_set tw_parts_named(const tw_node_names *names, tw_findings *findings, const char *name,
                           tw_place place, tw_fact_kind kind);
/* The States and gated nodes that the name means, whatever leaves have it too. */
tw_node_set tw_guarded_nodes_named(const tw_node_names *names, tw_findings *findings,
                                   const char *name, tw_place place);
const tw_program *tw_program_of_names(const tw_node_names *names);

/* Gives each atom its facts, and may be done again for another program. False after an error. */
bool tw_bind_formula(tw_formula *formula, const tw_node_names *names, tw_findings *findings);

/* Of a TW_LOGIC_TICK formula. `happened` is indexed by tw_fact, and is not 0 for those of the tick.
 */
bool tw_holds_in_tick(const tw_formula *formula, const uint8_t *happened);

#endif
