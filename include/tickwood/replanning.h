/* The node that plans, runs its plan and plans again; see docs/replanning.md. In libtickwood_ros.
 */
#ifndef TICKWOOD_REPLANNING_H
#define TICKWOOD_REPLANNING_H

#include <tickwood/worker.h>

typedef struct tw_replanning_options {
    /* Without them, the first tree that has such a node starts two that end with the registry. */
    tw_threads threads;
    /* Plans within the tick, however slow that is, so that a run on virtual time repeats. */
    bool repeatable;
    /* NULL, or asked during such a search. True ends it, and the node answers RUNNING. */
    bool (*is_interrupted)(void);
} tw_replanning_options;

/* Adds PlanAndExecute. `options` may be NULL. */
TW_API bool tw_add_replanning_node(tw_registry *registry, const tw_replanning_options *options);

#endif
