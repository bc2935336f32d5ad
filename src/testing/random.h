/* Tests that have a `random` key. docs/random-tests.md has the rules. */
#ifndef TW_TESTING_RANDOM_H
#define TW_TESTING_RANDOM_H

#include "scenario/writer.h"
#include "testing/runner.h"

typedef struct tw_random_options {
    uint64_t runs; /* 0 for the file's */
    bool has_seed;
    uint64_t seed;
    bool keeps_failure_whole; /* for a real robot, which must not be made to fail again and again */
} tw_random_options;

typedef struct tw_random_outcome {
    /* Of the failure once it is shrunk; or else of a run that passed, if any did. Its texts last
     * until the runner's next run. */
    tw_verdict verdict;
    uint64_t seed;
    uint64_t runs;      /* that were drawn; a failure is in the last */
    tw_sketch *failure; /* a plain scenario that fails in the same way, or NULL */
} tw_random_outcome;

/* The outcome is in the arena, which must have an escape, and points into the scenario. */
tw_random_outcome tw_run_random(tw_arena *arena, tw_runner *runner, const tw_trial *trial,
                                const tw_random_options *options);

#endif
