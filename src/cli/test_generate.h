/* `tickwood test --generate`. */
#ifndef TW_CLI_TEST_GENERATE_H
#define TW_CLI_TEST_GENERATE_H

#include "cli/command.h"
#include "testing/runner.h"

/* Writes tests for the gaps in a tree's coverage, and names those that remain. */
exit_status generate_tests(tw_runner *runner, const tw_venue *venue, tw_test_tree *tree,
                           const char *folder);

#endif
