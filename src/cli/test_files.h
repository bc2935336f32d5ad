/* Finds the tests that a command line names. */
#ifndef TW_CLI_TEST_FILES_H
#define TW_CLI_TEST_FILES_H

#include "cli/command.h"
#include "compile/arena.h"

typedef struct test_files {
    TW_VECTOR(const char *) paths;
    const char *tree; /* for all of them, or NULL */
} test_files;

/* An operand is a tree if it ends in .xml. Any other file is a test, and a folder is searched, in
 * the order of the names. False after a message. */
bool find_test_files(test_files *files, tw_arena *arena, const word_list *operands);

#endif
