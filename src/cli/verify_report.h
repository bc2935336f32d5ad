/* What `tickwood verify` found, as text or as JSON. */
#ifndef TW_CLI_VERIFY_REPORT_H
#define TW_CLI_VERIFY_REPORT_H

#include <stdio.h>

#include "verify/contracts.h"

typedef struct verify_result {
    const char *name;
    const char *kind;          /* as the JSON has it */
    const char *statement;     /* the formula or the contract's terms; or NULL */
    const tw_formula *formula; /* or NULL */
    tw_node_id top;            /* the root, or a contract's subtree */
    tw_proof proof;
} verify_result;

typedef struct verify_report {
    tw_arena *arena;
    const tw_program *program;
    const tw_probe_list *probes;
    TW_VECTOR(verify_result) results;
    tw_sentences warnings;      /* about no one property */
    const char *counterexample; /* the file that was written, or NULL */
    tw_map told;                /* the assumptions that were printed, each with its number */
} verify_report;

const char *verdict_name(tw_judgement verdict);
/* The worst of all: violated, or else undecided. */
tw_judgement overall_verdict(const verify_report *report);

/* verify_text.c: prints the latest result, so that a long search shows each as it comes. */
void print_latest_result(FILE *out, verify_report *report);
void print_summary(FILE *out, const verify_report *report);

/* verify_ticks.c */
void print_witness(FILE *out, const verify_report *report, const verify_result *result);
/* "succeeded", and so on. */
const char *fact_word(tw_fact fact);

/* verify_json.c */
void print_json_report(FILE *out, const verify_report *report);

#endif
