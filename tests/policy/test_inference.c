/* RunInference on the real ONNX Runtime, with the models of models.py. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "support/edits.h"
#include "support/expect.h"

#define INFER(model, ports)                                                          \
    "<RunInference input_tensor='{x}' action_cmd='{a}' reason='{why}' model='" model \
    ".onnx' " ports "/>"
#define TRUSTED(model, ports) INFER(model, "confidence='{c}' " ports)
#define ON_WORKER(model) TRUSTED(model, "runs_on='worker'")
#define NOTHING "a=none c=none"

/* Threads that are the test's own: a task runs when it says so. */
static tw_task *held_task;

static bool hold(void *context, tw_task *task) {
    (void)context;
    assert_null(held_task);
    held_task = task;
    return true;
}

static void run_held_task(void) {
    tw_task *task = held_task;
    held_task = NULL;
    assert_non_null(task);
    task->run(task);
}

static void add_nodes(tw_policy_options options) {
    assert_true(tw_add_policy_nodes(rig.registry, &options));
}

static void load_held(const char *tree) {
    add_nodes((tw_policy_options){.threads = {hold, NULL}});
    load(tree);
}

/* Within the tick. */

static const story stories[] = {
    {"the outputs are the model's",
     ALWAYS,
     TRUSTED("double", ""),
     {"x=0.75;-3 | -> SUCCESS a=[1.5;-6] c=0.75", "x=0.25;4 | -> SUCCESS a=[0.5;8] c=0.25"}},
    {"a bad input leaves no old answer",
     ALWAYS,
     TRUSTED("double", ""),
     {"-> FAILURE why='no_value'", "x=1;1 | -> SUCCESS why=''",
      "x=1;1;1 | -> FAILURE why='wrong_length' " NOTHING, "x=1;1 | -> SUCCESS",
      "x=1;nan | -> FAILURE why='not_finite' " NOTHING, "x=1;1e39 | -> FAILURE why='not_finite'",
      "x=left;right | -> FAILURE why='not_numbers'", "x=1;1 | -> SUCCESS", "+999 | -> SUCCESS",
      "+1 | -> FAILURE why='stale' " NOTHING}},
    {"nor does a bad output",
     ALWAYS,
     TRUSTED("root", ""),
     {"x=4;9 | -> SUCCESS a=[2;3]", "x=4;-9 | -> FAILURE why='bad_output' " NOTHING}},
    {"nor a confidence that is none",
     ALWAYS,
     TRUSTED("double", ""),
     {"x=1;1 | -> SUCCESS", "x=1.5;1 | -> FAILURE why='bad_confidence' " NOTHING}},
    {"nor a run that fails",
     ALWAYS,
     TRUSTED("lookup", ""),
     {"x=1;7 | -> SUCCESS a=[7]", "x=5;7 | -> FAILURE why='inference_failed' " NOTHING,
      "x=0;7 | -> SUCCESS a=[0]"}},
    {"a discrete action", ALWAYS, TRUSTED("choice", ""), {"x=3;8 | -> SUCCESS a=[1]"}},
    {"float64", ALWAYS, INFER("unsure", ""), {"x=0.1;1e300 | -> SUCCESS a=[-0.1;-1e+300]"}},
    {"free dimensions are 1", ALWAYS, TRUSTED("free", ""), {"x=5 | -> SUCCESS a=[-5]"}},
    {"or as given",
     ALWAYS,
     TRUSTED("free", "input_shape='1;3'"),
     {"x=1;2;3 | -> SUCCESS a=[-1;-2;-3]"}},
    {"outputs by name",
     ALWAYS,
     TRUSTED("two_heads", "action_name='value' confidence_name='trust'"),
     {"x=-1;2 | -> SUCCESS a=[1;2] c=0.5"}},
    {"a repeatable run has no worker",
     ALWAYS,
     ON_WORKER("slow"),
     {"x=1;0 | -> SUCCESS a=[5002;5001]"}},
};

static void test_repeatable_story(void **state) {
    const story *told = *state;
    add_nodes((tw_policy_options){.repeatable = true});
    load(told->tree);
    play(told->steps);
}

DEFINE_TEST(a_model_without_confidence_is_not_confident) {
    add_nodes((tw_policy_options){.repeatable = true});
    assert_true(try_load("<Sequence>" TRUSTED(
        "unsure", "") "<CheckConfidenceLevel reason='{doubt}'"
                      " current_confidence='{c}' min_threshold='0'/></Sequence>"));
    assert_contains(text_of(&rig.diagnostics), "warning: the model has no output 'confidence'");
    expect("x=1;1 c=1 | -> FAILURE c=none doubt='no_value'");
}

DEFINE_TEST(a_steady_tick_asks_for_no_memory) {
    load_held(TRUSTED("double", "runs_on='tick'"));
    PLAY("x=1;1 | -> SUCCESS", "-> SUCCESS");
    size_t requests = rig.requests;
    for (int i = 0; i < 100; i++)
        expect("-> SUCCESS");
    assert_int_equal(rig.requests, requests);
}

DEFINE_TEST(telemetry_is_forbidden_before_the_runtime_can_load) {
    setenv("ORT_DISABLE_TELEMETRY", "0", 1);
    add_nodes((tw_policy_options){0});
    assert_string_equal(getenv("ORT_DISABLE_TELEMETRY"), "1");
}

/* At load. */

typedef struct refusal {
    const char *name;
    const char *tree;
    const char *message;
} refusal;

static const refusal refusals[] = {
    {"no model", "<RunInference input_tensor='{x}'/>", "needs the port 'model'"},
    {"an entry", "<RunInference input_tensor='{x}' model='{m}'/>", "cannot come from an entry"},
    {"a folder", "<RunInference input_tensor='{x}' model='.'/>", "not a regular file"},
    {"no file", INFER("absent", ""), "cannot read the model 'absent.onnx': No such file"},
    {"truncated", INFER("truncated", ""), "cannot load the model 'truncated.onnx'"},
    {"empty", INFER("empty", ""), "cannot load the model 'empty.onnx'"},
    {"two inputs", INFER("two_inputs", ""), "it has 2 inputs"},
    {"whole numbers in", INFER("whole_input", ""), "'x' is not of float32 or float64"},
    {"which action", INFER("two_heads", ""), "it has 'action', 'value', 'trust'"},
    {"no such action", INFER("double", "action_name='act'"), "action_name must say"},
    {"no such confidence", INFER("double", "confidence_name='p'"), "it has no output 'p'"},
    {"two confidences", INFER("wide_confidence", ""), "'confidence' has 2 elements"},
    {"another shape", INFER("double", "input_shape='3'"), "cannot load the model"},
    {"no shape", INFER("free", "input_shape='1;0'"), "input_shape must be"},
    {"a huge shape", INFER("free", "input_shape='16777216;16777216'"), "from 1 to 16777216 elem"},
    {"no threads", INFER("double", "threads='0'"), "threads must be"},
};

static void test_refusal(void **state) {
    const refusal *expected = *state;
    add_nodes((tw_policy_options){0});
    assert_false(try_load(expected->tree));
    assert_contains(text_of(&rig.diagnostics), expected->message);
}

DEFINE_TEST(only_a_tree_that_runs_needs_its_model) {
    add_nodes((tw_policy_options){0});
    assert_true(try_check(INFER("truncated", "")));
    rig.options.tree = "Main";
    load(TREE("Main", "<AlwaysSuccess/>") TREE("Other", INFER("truncated", "")));
}

/* On a worker. */

DEFINE_TEST(a_slow_model_goes_to_a_worker_by_itself) {
    load_held(TRUSTED("slow", ""));
    PLAY("x=1;0 a=1;1 c=1 | -> RUNNING " NOTHING, "x=2;2 | -> RUNNING");
    run_held_task();
    PLAY("-> SUCCESS a=[5002;5001] c=1", "x=nan;0 | -> FAILURE why='not_finite' " NOTHING);
}

DEFINE_TEST(an_answer_is_as_old_as_its_observation) {
    load_held(ON_WORKER("double"));
    PLAY("x=1;1 | -> RUNNING");
    run_held_task();
    PLAY("-> SUCCESS", "+600 | -> RUNNING wake=1000", "+399 x=1;2 | -> RUNNING wake=1000");
    run_held_task();
    PLAY("+1 x=1;3 | -> FAILURE why='stale' " NOTHING, "-> RUNNING");
    run_held_task();
    expect("-> SUCCESS a=[2;6]");
}

DEFINE_TEST(a_halt_drops_the_answer) {
    load_held(ON_WORKER("double"));
    expect("x=1;1 | -> RUNNING");
    run_held_task();
    PLAY("halt | -> OK " NOTHING, "x=1;5 | -> RUNNING", "-> RUNNING");
    run_held_task();
    expect("-> SUCCESS a=[2;10]");
}

static int64_t processor_time(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * TW_SECOND + now.tv_nsec;
}

static int64_t time_of_other_threads(void) {
    return processor_time(CLOCK_PROCESS_CPUTIME_ID) - processor_time(CLOCK_THREAD_CPUTIME_ID);
}

static void start_endless_run(void) {
    int64_t begun = time_of_other_threads() + 5 * TW_MILLISECOND;
    expect("x=1e15;0 | -> RUNNING");
    while (time_of_other_threads() < begun)
        usleep(1000);
}

/* With one thread, a later run can only end if the endless ones have. */
DEFINE_TEST(a_halt_or_a_stale_observation_terminates_the_run) {
    tw_thread_pool *pool = tw_thread_pool_create(1, NULL);
    add_nodes((tw_policy_options){.threads = tw_threads_of(pool)});
    load(ON_WORKER("counting"));
    start_endless_run();
    expect("halt | -> OK");
    start_endless_run();
    PLAY("+1000 | -> FAILURE why='stale'", "x=3;0 | -> RUNNING");
    while (call_tree(rig.instance, TICK, rig.now) == TW_RUNNING)
        usleep(1000);
    assert_true(tw_read(rig.instance, entry_named("c")).as.real == 1);
    assert_true(tw_read(rig.instance, entry_named("a")).as.items[0].as.real == 6);
    tw_thread_pool_destroy(pool);
}

DEFINE_TEST(a_tree_can_be_destroyed_in_the_middle_of_a_run) {
    add_nodes((tw_policy_options){0});
    load(ON_WORKER("counting"));
    start_endless_run();
}

DEFINE_TEST(an_edit_keeps_the_run_and_then_uses_the_model_as_it_is_now) {
    assert_int_equal(link("double.onnx", "live.onnx"), 0);
    load_held("<Sequence>" ON_WORKER("live") "</Sequence>");
    expect("x=1;1 | -> RUNNING");
    assert_int_equal(unlink("live.onnx") + link("triple.onnx", "live.onnx"), 0);
    edit("<Sequence>" ON_WORKER("live") "<AlwaysSuccess/></Sequence>", "");
    assert_false(prepare_edit(ON_WORKER("truncated")));
    run_held_task();
    PLAY("-> SUCCESS a=[2;2]", "-> RUNNING");
    run_held_task();
    expect("-> SUCCESS a=[3;3]");
}

/* Several instances. */

typedef struct runner {
    pthread_t thread;
    const tw_program *program;
    double own;
    int right_answers;
} runner;

enum { RUNS = 200 };

static void *run_instance(void *context) {
    runner *r = context;
    tw_instance *instance = tw_instance_create(r->program);
    for (int i = 0; i < RUNS; i++) {
        tw_value items[] = {tw_real(1), tw_real(r->own + i)};
        tw_write(instance, tw_find_entry(r->program, "x"), tw_list(items, 2), 0);
        while (tw_tick(instance, (tw_time){0}) == TW_RUNNING)
            usleep(20);
        tw_value action = tw_read(instance, tw_find_entry(r->program, "a"));
        r->right_answers += action.size == 2 && action.as.items[1].as.real == 2 * (r->own + i);
    }
    tw_instance_destroy(instance);
    return NULL;
}

static void run_on_threads(const char *tree) {
    tw_registry *registry = tw_registry_create(NULL);
    assert_true(tw_add_policy_nodes(registry, NULL));
    const char *xml = whole_xml(tree);
    tw_source *source = tw_source_create(registry);
    tw_source_add_text(source, "<text>", xml, strlen(xml));
    tw_program *program = tw_compile(source, &(tw_load_options){0});
    tw_source_destroy(source);
    assert_non_null(program);
    runner runners[4];
    for (int i = 0; i < 4; i++) {
        runners[i] = (runner){.program = program, .own = 1000 * i};
        assert_int_equal(pthread_create(&runners[i].thread, NULL, run_instance, &runners[i]), 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(runners[i].thread, NULL);
        assert_int_equal(runners[i].right_answers, RUNS);
    }
    tw_program_destroy(program);
    tw_registry_destroy(registry);
}

DEFINE_TEST(instances_on_several_threads_get_their_own_answers) {
    run_on_threads(TRUSTED("double", "runs_on='tick'"));
    run_on_threads(ON_WORKER("double"));
}

int main(void) {
    const char *models = getenv("MODELS");
    if (!models || chdir(models))
        return 1;
    const struct CMUnitTest tests[] = {
        TEST(a_model_without_confidence_is_not_confident),
        TEST(a_steady_tick_asks_for_no_memory),
        TEST(telemetry_is_forbidden_before_the_runtime_can_load),
        TEST(only_a_tree_that_runs_needs_its_model),
        TEST(a_slow_model_goes_to_a_worker_by_itself),
        TEST(an_answer_is_as_old_as_its_observation),
        TEST(a_halt_drops_the_answer),
        TEST(a_halt_or_a_stale_observation_terminates_the_run),
        TEST(a_tree_can_be_destroyed_in_the_middle_of_a_run),
        TEST(an_edit_keeps_the_run_and_then_uses_the_model_as_it_is_now),
        TEST(instances_on_several_threads_get_their_own_answers)};
    return RUN_TABLE(stories, test_repeatable_story) + RUN_TABLE(refusals, test_refusal) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
