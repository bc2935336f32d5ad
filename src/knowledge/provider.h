/* What the command asks of a registry that has the knowledge nodes. */
#ifndef TW_KNOWLEDGE_PROVIDER_H
#define TW_KNOWLEDGE_PROVIDER_H

#include <tickwood/knowledge.h>

/* Takes back `repeatable`, before any tree is loaded. */
void tw_run_queries_in_real_time(const tw_registry *registry);

/* Whether a tree that was loaded names an endpoint, so that running it again is not harmless. */
bool tw_knowledge_is_remote(const tw_registry *registry);

#endif
