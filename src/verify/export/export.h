/* A complete graph in the languages of other model checkers. */
#ifndef TW_VERIFY_EXPORT_EXPORT_H
#define TW_VERIFY_EXPORT_EXPORT_H

#include <stdio.h>

#include "verify/checker.h"

typedef enum tw_model_format { TW_PROMELA, TW_SMV, TW_UPPAAL } tw_model_format;

typedef struct tw_claim {
    const char *name;
    tw_logic logic;
    const tw_formula *formula;
} tw_claim;

/* The model has a variable for each atom of the claims and the premises or, with no claims, for
 * each leaf's answers and halts. A claim that the format cannot state is left out, with a warning
 * among the findings, whose arena must have an escape. */
void tw_export_model(FILE *stream, tw_model_format format, const tw_graph *graph,
                     const tw_claim *claims, uint32_t claim_count, const tw_premises *premises,
                     tw_findings *findings);

#endif
