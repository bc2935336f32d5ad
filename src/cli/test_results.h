/* The results of `tickwood test`, as they are printed and kept. */
#ifndef TW_CLI_TEST_RESULTS_H
#define TW_CLI_TEST_RESULTS_H

#include "cli/command.h"
#include "testing/runner.h"

typedef struct test_result {
    const char *name;
    const char *path;
    tw_test_result result;
    const char *summary;
    const char *report; /* whole lines */
    int64_t duration;   /* on the real clock */
} test_result;

/* Start one as {.arena = ...}. */
typedef struct test_results {
    tw_arena *arena;
    TW_VECTOR(test_result) list;
    uint32_t counts[TW_TEST_STOPPED + 1];
} test_results;

/* Copies it, for the JUnit file. */
void keep_result(test_results *results, test_result result);
/* The same, and counts and prints it. */
void add_result(test_results *results, test_result result);

/* `unrun` tests were left when the run was cut short. */
void print_totals(const test_results *results, uint32_t unrun);

/* The line that gives the `run` command for a test. The caller frees it. */
char *replay_line(const command_line *line, const tw_test_tree *tree, const char *path);

#endif
