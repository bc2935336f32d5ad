/* Generalized Büchi automata, which the program lbt makes from LTL formulas. */
#ifndef TW_VERIFY_CHECKER_AUTOMATON_H
#define TW_VERIFY_CHECKER_AUTOMATON_H

#include "verify/checker/workspace.h"

enum { TW_MOST_LETTERS = 64, TW_MOST_MARKS = 32, TW_LONGEST_SHAPE = 2048 };

#define TW_TOO_LARGE_TO_TRANSLATE \
    "the formula is too large for lbt; write it as several, with fewer temporal operators in each"

/* The bits of `needs` and `forbids` are letters: the formula's p0, p1 and so on. */
typedef struct tw_transition {
    uint64_t needs;
    uint64_t forbids;
    uint32_t to;
    uint32_t marks;
} tw_transition;

typedef struct tw_transitions {
    tw_transition *items;
    uint32_t count;
} tw_transitions;

/* It starts in state 0, and accepts a run on which each mark recurs for ever. */
typedef struct tw_automaton {
    tw_transitions *states;
    uint32_t state_count;
    uint32_t mark_count;
    /* By state, a bit for each state whose every move it can match; NULL for large ones. */
    uint64_t *matches;
} tw_automaton;

/* Whether `one` has all the marks of `other`, and leads to acceptance wherever that does. */
static inline bool tw_leads_as_far(const tw_automaton *automaton, tw_transition one,
                                   tw_transition other) {
    return !(other.marks & ~one.marks) &&
           (automaton->matches ? automaton->matches[one.to] >> other.to & 1 : one.to == other.to);
}

static inline uint32_t tw_all_marks(uint32_t count) {
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

/* `shape` is in lbt's prefix notation, with a space after each word and `!` only before letters.
 * Each is translated once. Abandons the check on failure. */
const tw_automaton *tw_automaton_of(tw_workspace *work, const char *shape);

/* What lbt prints for the shape, in borrowed memory; NULL if it fails. Abandons the check if lbt
 * is missing, cannot be trusted with so large a shape, or outlasts the budget. */
const char *tw_run_lbt(tw_workspace *work, const char *shape);

#endif
