/* An LTL formula as an automaton, and what its letters stand for.
 *
 * A time bound would be too many X operators for lbt, so it becomes a letter that the automaton is
 * free to choose, and that starts a countdown which holds the run to it. An operand that is itself
 * temporal is required in every tick, unless the automaton chooses a second letter, which waives
 * it. Negations are pushed inwards first, so neither letter is ever forbidden. */
#ifndef TW_VERIFY_CHECKER_SHAPE_H
#define TW_VERIFY_CHECKER_SHAPE_H

#include "verify/checker/automaton.h"
#include "verify/checker/propositions.h"

typedef struct tw_countdown {
    bool is_always;  /* the operand must hold in every tick, and not just in one */
    uint32_t ticks;  /* with the one in which it starts */
    uint64_t start;  /* a letter's bit */
    uint64_t letter; /* a waiver, or else a proposition */
    bool is_negated; /* the operand holds where `letter` does not, as with every waiver */
} tw_countdown;

typedef struct tw_shaped_formula {
    const tw_automaton *automaton;
    uint32_t letter_count;
    uint32_t places[TW_MOST_LETTERS]; /* among a tick's values, of those that are not chosen */
    uint64_t starts;
    uint64_t waivers;
    TW_VECTOR(tw_countdown) countdowns;
} tw_shaped_formula;

/* Follows the formula's largest plain parts. */
tw_shaped_formula tw_shape_formula(tw_propositions *all, const tw_formula *formula, bool negated);

/* The same for just those operands of a junction that are plain. */
tw_shaped_formula tw_shape_plain_part(tw_propositions *all, const tw_formula *junction,
                                      bool negated);

/* How many ticks after the present one a bounded F or G looks at. No search gets as far as the
 * largest. */
static inline uint32_t tw_later_ticks(const tw_formula *formula, const tw_graph *graph) {
    int64_t ticks = formula->within / graph->period;
    return ticks < INT32_MAX ? (uint32_t)ticks : INT32_MAX;
}

static inline bool tw_has_bound(const tw_formula *formula) {
    return (formula->op == TW_EVENTUALLY || formula->op == TW_ALWAYS) &&
           formula->within != TW_NEVER;
}

/* The operator that a temporal one becomes when a negation is pushed through it. */
static inline tw_operator tw_operator_under(const tw_formula *formula, bool negated) {
    static const tw_operator duals[] = {[TW_NEXT] = TW_NEXT,
                                        [TW_EVENTUALLY] = TW_ALWAYS,
                                        [TW_ALWAYS] = TW_EVENTUALLY,
                                        [TW_UNTIL] = TW_RELEASE,
                                        [TW_RELEASE] = TW_UNTIL};
    return negated ? duals[formula->op] : formula->op;
}

#endif
