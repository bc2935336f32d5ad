/* What a tick costs on top of ONNX Runtime's own time, for the example's model. That time is of the
 * module's `run`, which is one call of the runtime's, on tensors that are already filled. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <tickwood/tickwood.h>

#include "policy/runtime.h"

enum { ROUNDS = 201, RUNS = 200, LIMIT_NS = 5000, WIDTH = 6 };

static const float observation[WIDTH] = {6, 5, 4, 4.5F, 0, 1};

#define INFERENCE                                                                       \
    "<RunInference model='%s' runs_on='tick' input_tensor='{x}' action_cmd='{action}' " \
    "confidence='{sure}'/>"
#define RANGE "<IsInputInRange input_tensor='{x}' min='0;0;0;0;-1;-1' max='16;9;16;9;1;1'/>"
#define CONFIDENCE "<CheckConfidenceLevel current_confidence='{sure}' min_threshold='0.85'/>"
#define FILE_OF(body) "<root BTCPP_format='4'><BehaviorTree ID='M'>" body "</BehaviorTree></root>"

static const tw_runtime *runtime;
static tw_tensors *tensors;

static double thread_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double time_runtime(void) {
    tw_runtime_fault fault;
    double start = thread_time();
    for (int i = 0; i < RUNS; i++)
        if (!runtime->run(tensors, &fault))
            errx(1, "%s", fault.text);
    return (thread_time() - start) / RUNS;
}

/* Each tick has a new observation, a millisecond after the last. Its write is counted too. */
static double time_ticks(tw_instance *instance, tw_entry input) {
    static int64_t now;
    tw_value items[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        items[i] = tw_real(observation[i]);
    double start = thread_time();
    for (int i = 0; i < RUNS; i++) {
        now += TW_MILLISECOND;
        if (!tw_write(instance, input, tw_list(items, WIDTH), now) ||
            tw_tick(instance, (tw_time){now, now}) != TW_SUCCESS)
            errx(1, "the tree did not succeed");
    }
    return (thread_time() - start) / RUNS;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double times[ROUNDS]) {
    qsort(times, ROUNDS, sizeof *times, compare);
    return times[ROUNDS / 2];
}

/* The two take turns, so that a busy machine slows both alike. */
static bool measure(const tw_registry *registry, const char *title, const char *xml) {
    tw_source *source = tw_source_create(registry);
    tw_source_add_text(source, title, xml, strlen(xml));
    tw_program *program = tw_compile(source, &(tw_load_options){0});
    tw_source_destroy(source);
    tw_instance *instance = program ? tw_instance_create(program) : NULL;
    if (!instance)
        errx(1, "the tree did not load");
    double own[ROUNDS];
    double extra[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        own[i] = time_runtime();
        extra[i] = time_ticks(instance, tw_find_entry(program, "x")) - own[i];
    }
    printf("%-24s %12.0f ns %9.0f ns\n", title, median(own), median(extra));
    tw_instance_destroy(instance);
    tw_program_destroy(program);
    return median(extra) < LIMIT_NS;
}

int main(int argc, char **argv) {
    if (argc != 2)
        errx(2, "usage: tickwood-policy examples/library/policy/policy.onnx");
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_policy_nodes(registry, NULL);
    void *module = dlopen(MODULE_PATH, RTLD_LAZY);
    if (!module || !(runtime = dlsym(module, "tw_onnx_runtime")))
        errx(1, "%s", dlerror());
    tw_runtime_fault fault = {.text = "this is not the example's model"};
    tw_network *network =
        runtime->open(&(tw_network_options){argv[1], "", "", .thread_count = 1}, &fault);
    if (!network || !(tensors = runtime->make_tensors(network, &fault)) ||
        tensors->input.count != WIDTH)
        errx(1, "%s", fault.text);
    memcpy(tensors->input.data, observation, sizeof observation);

    char xml[8192];
    printf("%-24s %15s %12s\n", "Tree", "ONNX Runtime", "On top");
    snprintf(xml, sizeof xml, FILE_OF(INFERENCE), argv[1]);
    bool is_quick = measure(registry, "RunInference", xml);
    snprintf(xml, sizeof xml, FILE_OF("<Sequence>" RANGE INFERENCE CONFIDENCE "</Sequence>"),
             argv[1]);
    is_quick &= measure(registry, "between its two guards", xml);
    runtime->free_tensors(tensors);
    runtime->close(network);
    tw_registry_destroy(registry);
    if (!is_quick)
        errx(1, "that is over the limit of %d ns", LIMIT_NS);
    return 0;
}
