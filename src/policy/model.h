/* A model that is ready to run. Instances on any threads share it, and each run takes a lane. */
#ifndef TW_POLICY_MODEL_H
#define TW_POLICY_MODEL_H

#include <stdatomic.h>

#include <tickwood/value.h>

#include "policy/runtime.h"

typedef struct tw_policy_model tw_policy_model;

typedef struct tw_policy_lane {
    tw_policy_model *model;
    struct tw_policy_lane *next;
    atomic_bool is_taken;
    tw_tensors *tensors;
    tw_runtime_fault fault; /* of the last run, if that failed */
    tw_value action[];      /* room for the action as a list */
} tw_policy_lane;

struct tw_policy_model {
    const tw_runtime *runtime;
    tw_network *network;
    tw_allocator allocator;
    _Atomic(tw_policy_lane *) lanes;
    atomic_size_t holders; /* whoever opened it, and each lane that is taken */
    int64_t run_time;      /* of the quickest run on zeros */
    bool has_confidence;
};

/* NULL after a fault. Otherwise it has been run a few times, so that no tick is the first. */
tw_policy_model *tw_open_policy_model(const tw_network_options *options,
                                      const tw_allocator *allocator, tw_runtime_fault *fault);
/* The model lasts until its lanes have been given back too. */
void tw_close_policy_model(tw_policy_model *model);

/* Takes no lock, and allocates only if more lanes are taken than ever. NULL without memory. */
tw_policy_lane *tw_take_policy_lane(tw_policy_model *model);
void tw_give_policy_lane(tw_policy_lane *lane);

static inline bool tw_run_policy_lane(tw_policy_lane *lane) {
    return lane->model->runtime->run(lane->tensors, &lane->fault);
}

#endif
