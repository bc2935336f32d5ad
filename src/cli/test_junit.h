/* Results as JUnit XML, for CI systems. */
#ifndef TW_CLI_TEST_JUNIT_H
#define TW_CLI_TEST_JUNIT_H

#include "cli/test_results.h"

/* Empties the file, so that an earlier run's results cannot be taken for this one's. It refuses
 * one that holds anything else. NULL after a message. */
FILE *junit_open(const char *path);

/* Writes and closes it. False after a message. */
bool junit_finish(FILE *file, const char *path, const test_results *results);

#endif
