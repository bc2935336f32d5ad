/* Nodes that query and change a knowledge graph; see docs/knowledge.md. In libtickwood_ros. */
#ifndef TICKWOOD_KNOWLEDGE_H
#define TICKWOOD_KNOWLEDGE_H

#include <tickwood/message.h>
#include <tickwood/worker.h>

typedef struct tw_knowledge_options {
    /* For the type of poses. It must outlive the registry. */
    tw_interfaces *interfaces;
    /* Without them, the first tree that has such a node starts four that end with the registry. */
    tw_threads threads;
    /* Runs every query within its tick, however slow, so that a run on virtual time repeats. */
    bool repeatable;
} tw_knowledge_options;

/* Adds SemanticQueryCondition, GetEntityPose, AssertFact and RetractFact. No library is loaded
 * until a tree uses one. The registry's trees share its stores, which keep their facts until it
 * ends. */
TW_API bool tw_add_knowledge_nodes(tw_registry *registry, const tw_knowledge_options *options);

#endif
