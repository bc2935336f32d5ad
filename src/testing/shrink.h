/* Making a random run that fails as small as it can be. */
#ifndef TW_TESTING_SHRINK_H
#define TW_TESTING_SHRINK_H

#include "testing/random_run.h"

/* Plays the run. Returns the tick at which it fails as the first did, or 0 if it does not. */
typedef uint64_t tw_shrink_test(void *context, const tw_random_run *run);

/* `expectation` is the one that failed at `tick`, or NULL. Only what was drawn is changed, and the
 * run keeps no other expectation. The arena must have an escape. */
void tw_shrink(tw_arena *arena, tw_random_run *run, const tw_yaml *expectation, uint64_t tick,
               tw_shrink_test *test, void *context);

#endif
