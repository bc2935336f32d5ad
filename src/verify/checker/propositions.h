/* The parts of formulas that speak of one tick, followed from edge to edge through it.
 *
 * A residual is what is left of them all once the atoms that the tick has shown are true, and those
 * that it can no longer show are false. Paths with the same residual merge, whichever atoms they
 * showed. When the tick ends, only constants are left. */
#ifndef TW_VERIFY_CHECKER_PROPOSITIONS_H
#define TW_VERIFY_CHECKER_PROPOSITIONS_H

#include "logic/formula.h"
#include "verify/checker/pairs.h"
#include "verify/graph.h"

/* Equal terms have the same number. */
typedef uint32_t tw_term;
enum { TW_FALSE_TERM, TW_TRUE_TERM };

typedef struct tw_propositions {
    tw_workspace *work;
    const tw_graph *graph;
    tw_pair_table terms;
    tw_pair_table fact_lists;
    TW_VECTOR(tw_facts) atoms;
    tw_id_list followed; /* terms */

    tw_pair_table sets; /* of atoms, as lists of words */
    uint32_t *shown;    /* a set for each label */
    uint32_t *ahead;    /* NULL, or for each vertex the set that the rest of its tick may show */
    tw_pair_table effects;
    uint32_t *true_words;
    uint32_t *open_words;
} tw_propositions;

tw_propositions tw_new_propositions(tw_workspace *work, const tw_graph *graph);

/* Whether it has no temporal operator. */
bool tw_is_plain(const tw_formula *formula);

static inline bool tw_is_junction(const tw_formula *formula) {
    return formula->op == TW_AND || formula->op == TW_OR || formula->op == TW_IMPLIES;
}

/* Whether the operator takes this operand negated. */
static inline bool tw_negates(const tw_formula *formula, uint32_t operand) {
    return formula->op == TW_NOT || (formula->op == TW_IMPLIES && operand == 0);
}

/* Of a plain formula; or of a junction, without its operands that are not plain. */
tw_term tw_term_of(tw_propositions *all, const tw_formula *formula);
tw_term tw_both_terms(tw_propositions *all, tw_term left, tw_term right);
/* The term without a negation at its top, which flips `*negated`. */
tw_term tw_strip_negation(const tw_propositions *all, tw_term term, bool *negated);

/* The term's place among a tick's values. */
uint32_t tw_follow_term(tw_propositions *all, tw_term term);

/* Once every term is followed: the residual with which each tick starts. */
tw_term tw_start_following(tw_propositions *all);

/* A number for what an edge does to residuals, or 0 if it does nothing. */
static inline uint32_t tw_effect_of_edge(tw_propositions *all, tw_edge edge) {
    bool ends_tick = tw_ends_tick(all->graph, edge);
    uint32_t shown = all->shown[edge.label];
    if (ends_tick || !all->ahead)
        return shown * 2 + ends_tick;
    return tw_number_pair(&all->effects, shown, all->ahead[edge.to]) * 2;
}

tw_term tw_residual_after(tw_propositions *all, tw_term residual, tw_edge edge);

/* The value of each followed term, from the residual at a tick's end. */
void tw_read_tick_values(const tw_propositions *all, tw_term residual, bool *values);

#endif
