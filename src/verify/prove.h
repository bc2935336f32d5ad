/* From a property to a verdict: exploring, checking, and making sure that the verdict is sound. */
#ifndef TW_VERIFY_PROVE_H
#define TW_VERIFY_PROVE_H

#include "verify/checker.h"
#include "verify/space.h"

typedef enum tw_property_kind {
    TW_PROPERTY_LTL,
    TW_PROPERTY_CTL,
    TW_PROPERTY_NO_ERROR,
    TW_PROPERTY_PROGRESS /* no deadlock and no livelock */
} tw_property_kind;

typedef struct tw_proof {
    tw_judgement verdict;
    const tw_formula *culprit; /* the part that is violated or undecided, or NULL */
    const char *reason;        /* as a ruling's, and never NULL where it is undecided */
    tw_witness witness;        /* of a violation; with no ticks where no single run shows it */
    tw_sentences warnings;     /* of a proof */
    tw_sentences assumptions;
    uint64_t states;
} tw_proof;

/* Keeps a graph from one property to the next. It and its proofs are in the arena, which must have
 * an escape. What it is given must outlast it. */
typedef struct tw_prover tw_prover;
tw_prover *tw_open_prover(tw_arena *arena, const tw_program *program,
                          const tw_surroundings *surroundings, const tw_premises *premises,
                          const tw_budget *budget);
void tw_close_prover(tw_prover *prover);

/* `formula` is bound, or NULL for the kinds that have none. */
tw_proof tw_prove(tw_prover *prover, tw_property_kind kind, const tw_formula *formula);

#endif
