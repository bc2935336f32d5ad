/* Where each part of a CTL formula holds. Its states are the points of a product that end a tick.
 *
 * Beyond an open point anything may happen. So a label has the states where its part surely holds
 * or, if it hopes, all those where it may. The two are the same once no point is open. */
#ifndef TW_VERIFY_CHECKER_LABELS_H
#define TW_VERIFY_CHECKER_LABELS_H

#include "verify/checker/cycles.h"

typedef struct tw_ctl_label {
    const tw_formula *formula; /* with no negation at its top, unless it is plain */
    bool negated;
    bool *holds; /* by point */
    /* NULL for a plain part, for a plain operand of a junction, and for a part about every run. */
    struct tw_ctl_label **operands;
} tw_ctl_label;

typedef struct tw_labeller {
    tw_propositions propositions;
    tw_product product;
    const tw_premises *premises;
    bool *fair[2]; /* the states from which a fair run goes on, by whether the search hopes */
} tw_labeller;

/* Starts the labeller, and labels the states where the formula surely fails. */
const tw_ctl_label *tw_label_failures(tw_labeller *labeller, const tw_formula *formula);

/* The states in both sets from which a fair run goes on. `other` may be NULL. */
bool *tw_fair_states_in(const tw_labeller *labeller, const bool *one, const bool *other,
                        bool hopes);

/* A search for the states at which every fair run has left the set. */
tw_backward_search tw_search_for_leaving(const tw_labeller *labeller, const bool *set, bool hopes);

#endif
