/* The scenarios that `tickwood test` writes. */
#ifndef TW_CLI_TEST_SAVING_H
#define TW_CLI_TEST_SAVING_H

#include "scenario/writer.h"
#include "testing/runner.h"

typedef struct saved_test {
    const char *path; /* NULL after a message */
    const char *text; /* then perhaps NULL too */
} saved_test;

/* Writes the sketch as a test of the tree, in a folder that is made if need be. It is named after
 * the file `namesake`, with the first number that is free or has this very text, so nothing is ever
 * replaced. The arena must have an escape. */
saved_test save_test(tw_arena *arena, tw_sketch sketch, const tw_test_tree *tree,
                     const tw_tree_parameters *parameters, const char *folder,
                     const char *namesake);

#endif
