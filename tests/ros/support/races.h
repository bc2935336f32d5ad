/* Goals that start, change, end and are halted at random, a fraction of a millisecond apart. */
#ifndef TW_TESTS_RACES_H
#define TW_TESTS_RACES_H

#include <tickwood/ros_nodes.h>

typedef struct race_tally {
    uint32_t successes;
    uint32_t failures;
    uint32_t halts;
    uint32_t preemptions;
    uint32_t changes;
} race_tally;

/* Runs them until a puppet has seen `count` goals, since one that never left has raced nothing. It
 * ends with the tree halted. Returns NULL, or what went wrong. */
const char *run_races(tw_ros *ros, const tw_registry *registry, uint64_t seed, uint64_t count,
                      const uint64_t *goals_seen, race_tally *tally);

#endif
