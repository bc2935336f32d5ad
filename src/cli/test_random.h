/* What `tickwood test` does with a test that has a `random` key. */
#ifndef TW_CLI_TEST_RANDOM_H
#define TW_CLI_TEST_RANDOM_H

#include "cli/test_case.h"
#include "cli/test_results.h"
#include "testing/random.h"

/* False after a message. */
bool read_random_options(const command_line *line, tw_random_options *options);

/* The verdict's texts are in the test's arena. Its report ends with the shrunk scenario, where that
 * was saved, and how to replay it. */
tw_verdict run_random_test(const command_line *line, const tw_random_options *options,
                           tw_runner *runner, tw_test_tree *tree, test_case *test);

#endif
