/* Where trees are tried: a world of one thread's own. */
#ifndef TW_EVOLVE_TESTBED_H
#define TW_EVOLVE_TESTBED_H

#include <stdatomic.h>

#include <tickwood/evolve.h>

#include "evolve/experiment.h"

/* Sums over episodes. There are none for a tree that does not load. */
typedef struct tw_score {
    uint64_t episodes, successes, errors, ticks;
    double progress;
} tw_score;

/* A tree, and the episodes that it is to run. */
typedef struct tw_tryout {
    const tw_experiment *experiment;
    tw_genome genome;
    const char *path; /* NULL, or a file to load in place of the genome */
    uint64_t seed;
    uint32_t episodes;
    const atomic_int *stop;  /* once that is not 0, the score means nothing */
    tw_load_options reports; /* only who gets the loader's findings; by default nobody */
} tw_tryout;

typedef struct tw_testbed {
    void *context;
    tw_score (*score)(void *context, const tw_tryout *tryout);
    void (*close)(void *context);
} tw_testbed;

/* For a registry that has a tw_evolve_world; closing destroys that. With no context without memory.
 */
tw_testbed tw_open_testbed(tw_registry *registry);

/* For testbeds. */

/* With these options' entries. NULL if it does not load. */
tw_program *tw_load_tryout(const tw_tryout *tryout, const tw_registry *registry,
                           tw_load_options options);

static inline bool tw_has_time_left(const tw_tryout *tryout, int64_t time) {
    return time < tryout->experiment->time_limit &&
           !atomic_load_explicit(tryout->stop, memory_order_relaxed);
}

/* An episode is a success if the tree succeeds and the progress is 1. */
void tw_count_episode(tw_score *score, tw_status status, double progress);

#endif
