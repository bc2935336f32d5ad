/* The automata of a negated formula and of what is assumed, stepped together at each tick's end. */
#ifndef TW_VERIFY_CHECKER_MONITOR_H
#define TW_VERIFY_CHECKER_MONITOR_H

#include "verify/checker.h"
#include "verify/checker/shape.h"

typedef struct tw_monitor_move {
    uint32_t to;
    uint32_t marks;
} tw_monitor_move;

typedef TW_VECTOR(tw_monitor_move) tw_monitor_moves;

/* A mode is a list of each automaton's state and then its countdowns, without the zeros at its end.
 * So the first mode is 0. */
typedef struct tw_ltl_monitor {
    tw_propositions *propositions;
    TW_VECTOR(tw_shaped_formula) formulas;
    uint32_t negation_count; /* the first so many make up the negated formula */
    /* The place among a tick's values of all that is assumed of every tick. */
    uint32_t invariant;
    uint32_t mark_count;
    tw_pair_table modes;
    uint32_t mode_size;
    uint32_t *before;
    uint32_t *after;
    bool *values;
} tw_ltl_monitor;

tw_ltl_monitor tw_new_ltl_monitor(tw_propositions *all, const tw_formula *formula,
                                  const tw_premises *premises);

/* Appends the modes that can follow a tick which ends with this residual. */
void tw_step_ltl_monitor(tw_ltl_monitor *monitor, uint32_t mode, tw_term residual,
                         tw_monitor_moves *moves);

/* Whether the formula is violated, whatever follows. */
bool tw_is_past_saving(tw_ltl_monitor *monitor, uint32_t mode);

#endif
