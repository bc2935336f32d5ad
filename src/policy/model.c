#include "policy/model.h"

#include <tickwood/host.h>

#include "compile/arena.h"
#include "host/module.h"

enum { WARM_UP_RUNS = 8 };
#define WARM_UP_TIME (50 * TW_MILLISECOND)

static const tw_module onnx_module = {
    .title = "the ONNX Runtime module",
    .file = "libtickwood_onnxruntime.so",
    .symbol = "tw_onnx_runtime",
    .how_to_build =
        "install ONNX Runtime (the package libonnxruntime-dev, or scripts/install-onnxruntime)"};

static tw_policy_lane *add_lane(tw_policy_model *model) {
    tw_runtime_fault fault;
    tw_tensors *tensors = model->runtime->make_tensors(model->network, &fault);
    if (!tensors)
        return NULL;
    tw_policy_lane *lane =
        tw_resize(&model->allocator, NULL, sizeof *lane + tensors->action.count * sizeof(tw_value));
    if (!lane) {
        model->runtime->free_tensors(tensors);
        return NULL;
    }
    *lane = (tw_policy_lane){.model = model, .is_taken = true, .tensors = tensors};
    while (!atomic_compare_exchange_weak(&model->lanes, &lane->next, lane))
        continue;
    return lane;
}

tw_policy_lane *tw_take_policy_lane(tw_policy_model *model) {
    tw_policy_lane *lane = model->lanes;
    while (lane && atomic_exchange(&lane->is_taken, true))
        lane = lane->next;
    lane = lane ? lane : add_lane(model);
    if (lane)
        model->holders++;
    return lane;
}

void tw_give_policy_lane(tw_policy_lane *lane) {
    lane->is_taken = false;
    tw_close_policy_model(lane->model);
}

void tw_close_policy_model(tw_policy_model *model) {
    if (atomic_fetch_sub(&model->holders, 1) > 1)
        return;
    tw_allocator allocator = model->allocator;
    for (tw_policy_lane *lane = model->lanes, *next; lane; lane = next) {
        next = lane->next;
        model->runtime->free_tensors(lane->tensors);
        tw_resize(&allocator, lane, 0);
    }
    model->runtime->close(model->network);
    tw_resize(&allocator, model, 0);
}

static bool warm_up(tw_policy_model *model, tw_runtime_fault *fault) {
    tw_policy_lane *lane = add_lane(model);
    if (!lane)
        return false;
    model->has_confidence = lane->tensors->confidence.count != 0;
    int64_t now = tw_now().steady;
    int64_t end = now + WARM_UP_TIME;
    for (int i = 0; i < WARM_UP_RUNS && now < end; i++) {
        int64_t before = now;
        if (!model->runtime->run(lane->tensors, fault))
            return false;
        now = tw_now().steady;
        if (now - before < model->run_time)
            model->run_time = now - before;
    }
    lane->is_taken = false;
    return true;
}

tw_policy_model *tw_open_policy_model(const tw_network_options *options,
                                      const tw_allocator *allocator, tw_runtime_fault *fault) {
    *fault = (tw_runtime_fault){.text = "out of memory"};
    const tw_runtime *runtime = tw_load_module(&onnx_module, fault->text, sizeof fault->text);
    tw_network *network = runtime ? runtime->open(options, fault) : NULL;
    if (!network)
        return NULL;
    tw_policy_model *model = tw_resize(allocator, NULL, sizeof *model);
    if (!model) {
        runtime->close(network);
        return NULL;
    }
    *model = (tw_policy_model){.runtime = runtime,
                               .network = network,
                               .allocator = *allocator,
                               .holders = 1,
                               .run_time = TW_NEVER};
    if (warm_up(model, fault))
        return model;
    tw_close_policy_model(model);
    return NULL;
}
