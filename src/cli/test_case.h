/* One file of `tickwood test`, read as far as its name and its tree. */
#ifndef TW_CLI_TEST_CASE_H
#define TW_CLI_TEST_CASE_H

#include "scenario/scenario.h"

/* Its texts are in its arena. */
typedef struct test_case {
    const char *path;
    const char *name;
    tw_scenario *scenario; /* or NULL */
    const char *tree_path;
    const char *tree_id; /* or NULL */
    const char *error;   /* the first; with one, it cannot run */
    char *report;
    size_t report_size;
    tw_arena arena;
} test_case;

/* The command line's tree and its ID may each be NULL. The first replaces the test's file, and the
 * second is for a test that has no `id`. */
void read_test_case(test_case *test, const char *path, const char *tree_path, const char *tree_id);
void free_test_case(test_case *test);

#endif
