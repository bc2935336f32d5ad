/* RunInference and RunInferenceTensorRT, which run learned policies on ONNX Runtime. */
#ifndef TICKWOOD_POLICY_H
#define TICKWOOD_POLICY_H

#include <tickwood/worker.h>

typedef struct tw_policy_options {
    /* For slow models. Without them, the first such model starts two that end with the registry. */
    tw_threads threads;
    /* Runs every model within its tick, however slow, so that a run on virtual time repeats. */
    bool repeatable;
} tw_policy_options;

/* `options` may be NULL. ONNX Runtime is loaded with the first tree that needs it to run, and a
 * model stays loaded as long as the registry. This sets ORT_DISABLE_TELEMETRY=1 in the environment,
 * unless it is so already: call it, or set that, before the program starts other threads. */
TW_API bool tw_add_policy_nodes(tw_registry *registry, const tw_policy_options *options);

#endif
