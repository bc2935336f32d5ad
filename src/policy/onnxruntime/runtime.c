/* The module that runs models on ONNX Runtime's C API. */
#include "policy/runtime.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <onnxruntime_c_api.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define IGNORING_LEAKS(call) (__lsan_disable(), (call), __lsan_enable())
#else
#define IGNORING_LEAKS(call) (call)
#endif

enum { INPUT, ACTION, CONFIDENCE, TENSOR_COUNT };

typedef struct tensor_form {
    tw_tensor_shape shape;
    size_t count;
    tw_element_type type;
} tensor_form;

struct tw_network {
    OrtSession *session;
    char *names[TENSOR_COUNT];
    tensor_form forms[TENSOR_COUNT];
    size_t output_count;
};

typedef struct bound_tensors {
    tw_tensors tensors;
    const tw_network *network;
    OrtRunOptions *options;
    OrtValue *values[TENSOR_COUNT];
} bound_tensors;

static const ONNXTensorElementDataType onnx_types[] = {
    [TW_FLOAT32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
    [TW_FLOAT64] = ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE,
    [TW_INT32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,
    [TW_INT64] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64};

/* Made once, and kept for the life of the process. */
static const OrtApi *ort;
static OrtEnv *environment;
static OrtAllocator *allocator;
static tw_runtime_fault start_fault;

static bool refuse(tw_runtime_fault *fault, const char *format, ...) TW_PRINTF(2, 3);
static bool refuse(tw_runtime_fault *fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault->text, sizeof fault->text, format, arguments);
    va_end(arguments);
    return false;
}

static bool ok(OrtStatus *status, tw_runtime_fault *fault) {
    if (!status)
        return true;
    const char *message = ort->GetErrorMessage(status);
    refuse(fault, "%.*s", (int)strcspn(message, "\n"), message);
    ort->ReleaseStatus(status);
    return false;
}

/* Whatever matters comes back as a status, and a tick must not wait for a terminal. */
static void drop_log_line(void *context, OrtLoggingLevel severity, const char *category,
                          const char *log, const char *place, const char *message) {
    (void)context, (void)severity, (void)category, (void)log, (void)place, (void)message;
}

static void start_runtime(void) {
    ort = OrtGetApiBase()->GetApi(ORT_API_VERSION);
    if (!ort)
        refuse(&start_fault, "ONNX Runtime %s is older than the one that Tickwood was built with",
               OrtGetApiBase()->GetVersionString());
    else if (ok(ort->CreateEnvWithCustomLogger(drop_log_line, NULL, ORT_LOGGING_LEVEL_FATAL,
                                               "tickwood", &environment),
                &start_fault) &&
             ok(ort->DisableTelemetryEvents(environment), &start_fault))
        ok(ort->GetAllocatorWithDefaultOptions(&allocator), &start_fault);
}

/* The session. */

static bool use_tensorrt(OrtSessionOptions *settings, tw_runtime_fault *fault) {
    OrtTensorRTProviderOptionsV2 *tensorrt = NULL;
    fault->lacks_tensorrt =
        !ok(ort->CreateTensorRTProviderOptions(&tensorrt), fault) ||
        !ok(ort->SessionOptionsAppendExecutionProvider_TensorRT_V2(settings, tensorrt), fault);
    if (tensorrt)
        ort->ReleaseTensorRTProviderOptions(tensorrt);
    return !fault->lacks_tensorrt;
}

static bool open_session(tw_network *network, const tw_network_options *options,
                         tw_runtime_fault *fault) {
    OrtSessionOptions *settings = NULL;
    bool is_open =
        ok(ort->CreateSessionOptions(&settings), fault) &&
        ok(ort->SetIntraOpNumThreads(settings, options->thread_count), fault) &&
        ok(ort->AddSessionConfigEntry(settings, "session.intra_op.allow_spinning", "0"), fault) &&
        (!options->on_tensorrt || use_tensorrt(settings, fault)) &&
        ok(ort->CreateSession(environment, options->path, settings, &network->session), fault);
    ort->ReleaseSessionOptions(settings);
    return is_open;
}

/* Which tensors are meant. */

static void free_name(char *name) {
    if (name)
        allocator->Free(allocator, name);
}

static bool find_input(tw_network *network, tw_runtime_fault *fault) {
    size_t count = 0;
    if (!ok(ort->SessionGetInputCount(network->session, &count), fault))
        return false;
    if (count != 1)
        return refuse(fault, "it has %zu inputs, and must have one", count);
    return ok(ort->SessionGetInputName(network->session, 0, allocator, &network->names[INPUT]),
              fault);
}

static bool find_outputs(tw_network *network, const tw_network_options *options,
                         tw_runtime_fault *fault) {
    const char *confidence = *options->confidence_name ? options->confidence_name : "confidence";
    const char *action = options->action_name;
    char listed[160] = "";
    size_t count = 0;
    size_t candidates = 0;
    if (!ok(ort->SessionGetOutputCount(network->session, &count), fault))
        return false;
    for (size_t i = 0; i < count; i++) {
        char *name = NULL;
        if (!ok(ort->SessionGetOutputName(network->session, i, allocator, &name), fault))
            return false;
        size_t used = strlen(listed);
        (void)snprintf(listed + used, sizeof listed - used, "%s'%s'", i ? ", " : "", name);
        if (!strcmp(name, confidence) && !network->names[CONFIDENCE])
            network->names[CONFIDENCE] = name;
        else if ((!*action || !strcmp(name, action)) && !candidates++)
            network->names[ACTION] = name;
        else
            free_name(name);
    }
    network->output_count = network->names[CONFIDENCE] ? 2 : 1;
    if (*options->confidence_name && !network->names[CONFIDENCE])
        return refuse(fault, "it has no output '%s', but %s", confidence, listed);
    return candidates == 1 ||
           refuse(fault, "action_name must say which output is the action; it has %s", listed);
}

/* Their types and shapes. */

static bool read_form(const OrtTensorTypeAndShapeInfo *info, const char *name, tensor_form *form,
                      tw_runtime_fault *fault) {
    ONNXTensorElementDataType type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
    if (!info)
        return refuse(fault, "'%s' is not a tensor", name);
    if (!ok(ort->GetTensorElementType(info, &type), fault) ||
        !ok(ort->GetDimensionsCount(info, &form->shape.rank), fault))
        return false;
    while (form->type < TW_INT64 && onnx_types[form->type] != type)
        form->type++;
    if (onnx_types[form->type] != type)
        return refuse(fault, "'%s' is not of float32, float64, int32 or int64", name);
    if (form->shape.rank > TW_MOST_DIMENSIONS)
        return refuse(fault, "'%s' has more than %d dimensions", name, TW_MOST_DIMENSIONS);
    return ok(ort->GetDimensions(info, form->shape.sizes, form->shape.rank), fault);
}

/* A dimension that the model leaves free, as a batch's is, becomes 1. */
static bool count_elements(tensor_form *form, const char *name, tw_runtime_fault *fault) {
    form->count = 1;
    for (size_t i = 0; i < form->shape.rank; i++) {
        int64_t *size = &form->shape.sizes[i];
        *size = *size < 0 ? 1 : *size;
        if (!*size || (uint64_t)*size > TW_MOST_ELEMENTS / form->count)
            return refuse(fault, "'%s' must have from 1 to %d elements", name, TW_MOST_ELEMENTS);
        form->count *= (size_t)*size;
    }
    return true;
}

static bool measure_input(tw_network *network, const tw_tensor_shape *given,
                          tw_runtime_fault *fault) {
    tensor_form *form = &network->forms[INPUT];
    const char *name = network->names[INPUT];
    OrtTypeInfo *type = NULL;
    const OrtTensorTypeAndShapeInfo *info = NULL;
    bool is_read = ok(ort->SessionGetInputTypeInfo(network->session, 0, &type), fault) &&
                   ok(ort->CastTypeInfoToTensorInfo(type, &info), fault) &&
                   read_form(info, name, form, fault);
    ort->ReleaseTypeInfo(type);
    if (is_read && form->type > TW_FLOAT64)
        return refuse(fault, "its input '%s' is not of float32 or float64", name);
    if (given->rank)
        form->shape = *given;
    return is_read && count_elements(form, name, fault);
}

static bool measure_output(tw_network *network, int which, const OrtValue *value,
                           tw_runtime_fault *fault) {
    OrtTensorTypeAndShapeInfo *info = NULL;
    bool is_read = ok(ort->GetTensorTypeAndShape(value, &info), fault) &&
                   read_form(info, network->names[which], &network->forms[which], fault);
    ort->ReleaseTensorTypeAndShapeInfo(info);
    return is_read && count_elements(&network->forms[which], network->names[which], fault);
}

/* Running. */

static void free_tensors(tw_tensors *tensors) {
    bound_tensors *bound = (bound_tensors *)tensors;
    for (int i = 0; i < TENSOR_COUNT; i++)
        ort->ReleaseValue(bound->values[i]);
    ort->ReleaseRunOptions(bound->options);
    free(bound);
}

/* An output that has not been measured gets no value, and a run then makes one. */
static bool make_tensor(bound_tensors *bound, int which, tw_tensor *tensor,
                        tw_runtime_fault *fault) {
    const tensor_form *form = &bound->network->forms[which];
    OrtValue **value = &bound->values[which];
    *tensor = (tw_tensor){.count = form->count, .type = form->type};
    if (!form->count)
        return true;
    if (!ok(ort->CreateTensorAsOrtValue(allocator, form->shape.sizes, form->shape.rank,
                                        onnx_types[form->type], value),
            fault) ||
        !ok(ort->GetTensorMutableData(*value, &tensor->data), fault))
        return false;
    bool is_wide = form->type == TW_FLOAT64 || form->type == TW_INT64;
    memset(tensor->data, 0, form->count * (is_wide ? 8 : 4));
    return true;
}

static tw_tensors *make_tensors(const tw_network *network, tw_runtime_fault *fault) {
    bound_tensors *bound = calloc(1, sizeof *bound);
    if (!bound) {
        refuse(fault, "out of memory");
        return NULL;
    }
    tw_tensors *tensors = &bound->tensors;
    bound->network = network;
    if (ok(ort->CreateRunOptions(&bound->options), fault) &&
        make_tensor(bound, INPUT, &tensors->input, fault) &&
        make_tensor(bound, ACTION, &tensors->action, fault) &&
        make_tensor(bound, CONFIDENCE, &tensors->confidence, fault))
        return tensors;
    free_tensors(tensors);
    return NULL;
}

static bool run(tw_tensors *tensors, tw_runtime_fault *fault) {
    bound_tensors *bound = (bound_tensors *)tensors;
    const tw_network *network = bound->network;
    const char *const *names = (const char *const *)network->names;
    return ok(ort->Run(network->session, bound->options, names + INPUT,
                       (const OrtValue *const *)bound->values + INPUT, 1, names + ACTION,
                       network->output_count, bound->values + ACTION),
              fault);
}

static void set_terminated(tw_tensors *tensors, bool terminated) {
    OrtRunOptions *options = ((bound_tensors *)tensors)->options;
    ort->ReleaseStatus(terminated ? ort->RunOptionsSetTerminate(options)
                                  : ort->RunOptionsUnsetTerminate(options));
}

/* A model need not declare the shapes of its outputs, so a run on zeros shows them. */
static bool measure_outputs(tw_network *network, tw_runtime_fault *fault) {
    tw_tensors *tensors = make_tensors(network, fault);
    if (!tensors)
        return false;
    bool is_measured = run(tensors, fault);
    for (int i = ACTION; is_measured && i <= (int)network->output_count; i++)
        is_measured = measure_output(network, i, ((bound_tensors *)tensors)->values[i], fault);
    free_tensors(tensors);
    size_t count = network->forms[CONFIDENCE].count;
    return is_measured && (count <= 1 || refuse(fault, "'%s' has %zu elements, and must have one",
                                                network->names[CONFIDENCE], count));
}

static void close_network(tw_network *network) {
    for (int i = 0; i < TENSOR_COUNT; i++)
        free_name(network->names[i]);
    ort->ReleaseSession(network->session);
    free(network);
}

static tw_network *open_network(const tw_network_options *options, tw_runtime_fault *fault) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    IGNORING_LEAKS(pthread_once(&once, start_runtime)); /* it loses 32 bytes as it starts */
    tw_network *network = allocator ? calloc(1, sizeof *network) : NULL;
    if (!network) {
        refuse(fault, "%s", allocator ? "out of memory" : start_fault.text);
        return NULL;
    }
    if (open_session(network, options, fault) && find_input(network, fault) &&
        find_outputs(network, options, fault) &&
        measure_input(network, &options->input_shape, fault) && measure_outputs(network, fault))
        return network;
    close_network(network);
    return NULL;
}

TW_API const tw_runtime tw_onnx_runtime;
const tw_runtime tw_onnx_runtime = {.open = open_network,
                                    .close = close_network,
                                    .make_tensors = make_tensors,
                                    .free_tensors = free_tensors,
                                    .run = run,
                                    .set_terminated = set_terminated};
