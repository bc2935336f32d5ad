/* What the tests of one tree have made its nodes do. */
#ifndef TW_TESTING_COVERAGE_H
#define TW_TESTING_COVERAGE_H

#include <tickwood/program.h>

#include "compile/arena.h"
#include "logic/facts.h"

/* A node is covered by TW_FACT_STARTED. The outcomes are TW_FACT_SUCCEEDED and TW_FACT_FAILED, of
 * each condition and of each action that is not built in. A transition is counted apart, and is
 * covered by TW_FACT_SUCCEEDED. */
typedef struct tw_covered_node {
    const char *name;
    const char *file;
    uint32_t line;
    uint32_t column;
    tw_node_id parent;
    bool has_outcomes;
    bool is_transition;
    bool seen[TW_FACT_KINDS];
} tw_covered_node;

typedef struct tw_coverage {
    tw_covered_node *nodes; /* by tw_node_id */
    uint32_t node_count;
} tw_coverage;

typedef struct tw_share_covered {
    uint32_t covered;
    uint32_t total;
} tw_share_covered;

/* Adds a run. `seen` is indexed by tw_fact. The arena must have an escape. */
void tw_cover(tw_coverage *coverage, tw_arena *arena, const tw_program *program,
              const uint8_t *seen);

/* Whether coverage asks for this of the node. */
bool tw_is_to_be_covered(const tw_covered_node *node, tw_fact_kind kind);

tw_share_covered tw_transitions_covered(const tw_coverage *coverage);
tw_share_covered tw_nodes_covered(const tw_coverage *coverage);
tw_share_covered tw_outcomes_covered(const tw_coverage *coverage);

#endif
