/* What `tickwood test` says about coverage. */
#ifndef TW_CLI_TEST_COVERAGE_H
#define TW_CLI_TEST_COVERAGE_H

#include "cli/test_results.h"

typedef struct coverage_options {
    bool lists_all;
    uint64_t minimum; /* in percent; 0 for none */
} coverage_options;

/* Prints a tree's coverage and its gaps. With a minimum, it also keeps a result, and returns
 * whether that was reached. */
bool report_coverage(test_results *results, const tw_test_tree *tree, coverage_options options);

/* The start of a line about the node: its place, name and number. */
void put_covered_node(FILE *out, const tw_coverage *coverage, tw_node_id id);

#endif
