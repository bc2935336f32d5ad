/* What RunInference does at run time, and its descriptors. */
#ifndef TW_POLICY_INFERENCE_H
#define TW_POLICY_INFERENCE_H

#include "host/worker_jobs.h"
#include "policy/model.h"

enum tw_inference_port {
    TW_INFER_INPUT,
    TW_INFER_ACTION,
    TW_INFER_CONFIDENCE,
    TW_INFER_MODEL,
    TW_INFER_ACTION_NAME,
    TW_INFER_CONFIDENCE_NAME,
    TW_INFER_INPUT_SHAPE,
    TW_INFER_RUNS_ON,
    TW_INFER_THREADS,
    TW_INFER_MAX_AGE,
    TW_INFER_REASON,
    TW_INFER_ERROR_MSG,
    TW_INFER_REQUIRE_TENSORRT
};

#define TW_RUNS_ON_CHOICES "auto|tick|worker"
enum { TW_RUNS_ON_AUTO = 1, TW_RUNS_ON_TICK, TW_RUNS_ON_WORKER };

enum { TW_INFER_ON_CPU, TW_INFER_ON_TENSORRT, TW_INFERENCE_TYPE_COUNT };
/* They have no behavior. */
extern const tw_node_type tw_inference_types[TW_INFERENCE_TYPE_COUNT];

/* A model, and how an element runs it. */
typedef struct tw_policy {
    tw_policy_model *model;
    bool is_on_worker;
} tw_policy;

enum { TW_MOST_POLICIES = 1024 };

/* A registry's policies share one table of jobs, so that a run is still found after a live edit has
 * given its node a newer model. A behavior's `variant` is its policy's place here. */
typedef struct tw_policies {
    const tw_policy
        *all[TW_MOST_POLICIES + 1]; /* the first is NULL, for a type that will not run */
    tw_behavior worker;             /* of the table */
} tw_policies;

/* Its context is to be the tw_policies, and it has no threads yet. */
extern const tw_worker tw_inference_worker;

tw_behavior tw_inference_behavior(const tw_policies *policies, uint16_t place);

#endif
