/* Scenarios for what the tests of a tree leave uncovered. */
#ifndef TW_TESTING_GENERATE_H
#define TW_TESTING_GENERATE_H

#include "scenario/writer.h"
#include "testing/runner.h"
#include "verify/space.h"

/* The facts are those that coverage counts, in the order of the tree's nodes. */
typedef struct tw_generated {
    tw_program *program;  /* or NULL; the scenarios have its names, so destroy it after them */
    tw_coverage coverage; /* before these scenarios; empty if the tree does not load */
    TW_VECTOR(tw_sketch) scenarios; /* each has been run, and has passed */
    uint32_t covered;               /* by those */
    TW_VECTOR(tw_fact) unreachable; /* proved so */
    tw_sentences assumptions;       /* of that proof */
    TW_VECTOR(tw_fact) not_found;
    const char *why_not_found; /* a sentence, where there are any */
} tw_generated;

/* The tree's coverage is left as it is. Where no test has loaded the tree, its faults are printed.
 * The result is in the arena, which must have an escape. */
tw_generated tw_generate(tw_arena *arena, tw_runner *runner, const tw_venue *venue,
                         tw_test_tree *tree);

#endif
