/* What the ONNX Runtime module offers. It knows nothing of trees. */
#ifndef TW_POLICY_RUNTIME_H
#define TW_POLICY_RUNTIME_H

#include <tickwood/base.h>

enum { TW_MOST_DIMENSIONS = 8, TW_MOST_ELEMENTS = 1 << 24 };

typedef struct tw_tensor_shape {
    int64_t sizes[TW_MOST_DIMENSIONS];
    size_t rank;
} tw_tensor_shape;

typedef enum tw_element_type { TW_FLOAT32, TW_FLOAT64, TW_INT32, TW_INT64 } tw_element_type;

typedef struct tw_tensor {
    void *data;
    size_t count; /* 0 for the confidence of a model that has none */
    tw_element_type type;
} tw_tensor;

/* A loaded model, which any number of threads may run at once. */
typedef struct tw_network tw_network;

/* All that one run of a network needs, allocated beforehand. It starts with zeros. */
typedef struct tw_tensors {
    tw_tensor input;
    tw_tensor action;
    tw_tensor confidence;
} tw_tensors;

/* A name is empty where the model is to decide, and so is a shape. */
typedef struct tw_network_options {
    const char *path;
    const char *action_name;
    const char *confidence_name;
    tw_tensor_shape input_shape;
    int thread_count;
    bool on_tensorrt;
} tw_network_options;

typedef struct tw_runtime_fault {
    char text[300];
    bool lacks_tensorrt;
} tw_runtime_fault;

/* What returns NULL or false has filled in the fault. */
typedef struct tw_runtime {
    tw_network *(*open)(const tw_network_options *options, tw_runtime_fault *fault);
    void (*close)(tw_network *network);
    tw_tensors *(*make_tensors)(const tw_network *network, tw_runtime_fault *fault);
    void (*free_tensors)(tw_tensors *tensors);
    bool (*run)(tw_tensors *tensors, tw_runtime_fault *fault);
    /* From any thread: ends the run that is going on, and each later one until it is taken back. */
    void (*set_terminated)(tw_tensors *tensors, bool terminated);
} tw_runtime;

#endif
