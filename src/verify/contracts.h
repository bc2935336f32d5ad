/* Proving a tree in parts. A subtree's contract is proved on its own, and then takes the subtree's
 * place, so that the subtree's states do not multiply those of the rest. */
#ifndef TW_VERIFY_CONTRACTS_H
#define TW_VERIFY_CONTRACTS_H

#include "verify/assumptions.h"

/* One for each node that the file's `contracts` name. */
typedef struct tw_contract {
    const char *name;
    const char *terms; /* in words */
    tw_stand_in_rule rule;
    bool finishes;
    tw_formula *formula;           /* all of it, as LTL */
    const char *why_irreplaceable; /* NULL, or what the subtree does that a stand-in does not */
} tw_contract;

typedef struct tw_contracts {
    TW_VECTOR(tw_contract) list;
} tw_contracts;

/* It may add probes, for which the tree must then be compiled again. A bound formula of the
 * specification that looks inside a contract's subtree is an error. */
tw_contracts tw_read_contracts(tw_specification *specification, const tw_program *program,
                               const tw_node_names *names);

/* A prover that uses the contracts which it has proved. It and its proofs are in the arena, which
 * must have an escape. What it is given must outlast it. */
typedef struct tw_verifier tw_verifier;
tw_verifier *tw_open_verifier(tw_arena *arena, const tw_program *program,
                              const tw_assumptions *assumptions, const tw_budget *budget);
void tw_close_verifier(tw_verifier *verifier);

/* Call it before tw_verify. A witness is a run of the subtree alone. */
tw_proof tw_prove_contract(tw_verifier *verifier, const tw_contract *contract);

/* A violation is always one of the whole tree, with no contract in it. The proof's assumptions
 * include the user's. */
tw_proof tw_verify(tw_verifier *verifier, const tw_property *property);

/* A formula as it was written. */
static inline const char *tw_formula_text(tw_arena *arena, const tw_formula *formula) {
    return tw_arena_text(arena, formula->text, formula->text_size);
}

#endif
