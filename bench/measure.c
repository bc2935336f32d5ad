#include "measure.h"

#include <err.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <tickwood/recorder.h>

#include "leaves.h"
#include "samples.h"

enum { SAMPLES = 5, INSTANCES_PER_SAMPLE = 100 };
static const double shortest_sample_ns = 40e6;

static double ns_since(tw_time start) {
    return (double)(tw_now().steady - start.steady);
}

static double median(double *samples, size_t count) {
    return percentile(samples, count, 50);
}

/* Instances that are ticked in turn, on virtual time. */
typedef struct fleet {
    tw_instance **instances;
    uint32_t count;
    int64_t period;
    int64_t now;
} fleet;

/* Inlined, so that a profiler can tell the timed ticks from the others by their caller. */
static inline __attribute__((always_inline)) void tick_fleet(fleet *robots, long ticks) {
    tw_instance **first = robots->instances;
    tw_instance **end = first + robots->count;
    int64_t period = robots->period;
    int64_t stop = robots->now + ticks * period;
    for (int64_t now = robots->now; now < stop; now += period) {
        for (tw_instance **next = first; next < end; next++) {
            if (tw_tick(*next, (tw_time){now, now}) == TW_ERROR) {
                tw_print_fault(stderr, *next);
                exit(3);
            }
        }
    }
    robots->now = stop;
}

static __attribute__((noinline)) double timed_ticks(fleet *robots, long ticks) {
    tw_time start = tw_now();
    tick_fleet(robots, ticks);
    return ns_since(start);
}

/* A fleet that has been ticked into its steady state. */
static fleet launch_fleet(const subject *tree, uint32_t count) {
    fleet robots = {.instances = calloc(count, sizeof(tw_instance *)),
                    .count = count,
                    .period = tree->work->period_ms * TW_MILLISECOND};
    if (!robots.instances)
        errx(1, "out of memory");
    for (uint32_t i = 0; i < count; i++)
        robots.instances[i] = prepare_instance(tree);
    tick_fleet(&robots, count == 1 ? CYCLE_TICKS : 1);
    return robots;
}

static void retire_fleet(fleet *robots) {
    for (uint32_t i = 0; i < robots->count; i++)
        tw_instance_destroy(robots->instances[i]);
    free(robots->instances);
}

typedef struct tally {
    const tw_program *program;
    effort total;
} tally;

static void count_event(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    tally *seen = context;
    if (event->kind == TW_EVENT_WROTE) {
        seen->total.writes++;
    } else if (is_user_leaf(tw_node_at(seen->program, event->node)->type)) {
        seen->total.calls += event->kind == TW_EVENT_ANSWERED;
        seen->total.halts += event->kind == TW_EVENT_HALTED;
    }
}

static effort observe_effort(const subject *tree) {
    tally seen = {.program = tree->program};
    tw_observer observer = {.notify = count_event, .context = &seen};
    fleet one = launch_fleet(tree, 1);
    tw_observe(one.instances[0], &observer);
    tick_fleet(&one, CYCLE_TICKS);
    tw_unobserve(one.instances[0], &observer);
    retire_fleet(&one);
    return (effort){seen.total.calls / CYCLE_TICKS, seen.total.halts / CYCLE_TICKS,
                    seen.total.writes / CYCLE_TICKS};
}

static void expect(const workload *work, const char *what, double found, double expected) {
    if (found != expected)
        errx(1, "%s has %g %s, not %g", work->name, found, what, expected);
}

static void verify(const workload *work, const figures *found) {
    expect(work, "nodes", found->nodes, work->nodes);
    expect(work, "leaf calls a tick", found->per_tick.calls, work->per_tick.calls);
    expect(work, "leaf halts a tick", found->per_tick.halts, work->per_tick.halts);
    expect(work, "writes a tick", found->per_tick.writes, work->per_tick.writes);
}

/* Whole cycles, so that every sample does the same work. */
static long ticks_for_a_sample(fleet *robots) {
    long ticks = CYCLE_TICKS;
    while (timed_ticks(robots, ticks) < shortest_sample_ns)
        ticks *= 2;
    return ticks;
}

/* It waits for its writer, so that the time is that of a recording without gaps. */
static tw_recorder *start_recording(const char *path, tw_instance *instance) {
    tw_recording_error error;
    tw_recorder *recorder =
        tw_recorder_create(&(tw_recorder_options){.path = path, .waits = true}, &error);
    if (!recorder || !tw_recorder_attach(recorder, instance, &error))
        errx(2, "%s", error.text);
    return recorder;
}

/* Returns the file's size. */
static double end_recording(tw_recorder *recorder, const char *path) {
    tw_recording_error error;
    struct stat file;
    if (!tw_recorder_destroy(recorder, &error))
        errx(3, "%s", error.text);
    if (stat(path, &file))
        err(3, "%s", path);
    return (double)file.st_size;
}

static void time_ticks(const subject *tree, long ticks, size_t sample_count, const char *recording,
                       figures *found) {
    fleet robots = launch_fleet(tree, tree->work->instances);
    int64_t start = robots.now;
    tw_recorder *recorder = recording ? start_recording(recording, robots.instances[0]) : NULL;
    if (!ticks)
        ticks = ticks_for_a_sample(&robots);
    double all_ticks = (double)ticks * robots.count;
    double samples[SAMPLES];
    uint64_t before = tree->allocations;
    for (size_t i = 0; i < sample_count; i++)
        samples[i] = timed_ticks(&robots, ticks) / all_ticks;
    found->ns_per_tick = median(samples, sample_count);
    found->allocations_per_tick =
        (double)(tree->allocations - before) / (all_ticks * (double)sample_count);
    if (recorder)
        found->recorded_bytes_per_tick = end_recording(recorder, recording) *
                                         (double)robots.period / (double)(robots.now - start);
    retire_fleet(&robots);
}

static double time_one_load(const subject *tree) {
    tw_time start = tw_now();
    tw_program *program = load_program(tree);
    double elapsed = ns_since(start);
    tw_program_destroy(program);
    return elapsed;
}

/* One instance can take less time than reading the clock, so this makes many. */
static double time_one_instance(const subject *tree) {
    tw_instance *instances[INSTANCES_PER_SAMPLE];
    tw_time start = tw_now();
    for (size_t i = 0; i < INSTANCES_PER_SAMPLE; i++)
        if (!(instances[i] = tw_instance_create(tree->program)))
            errx(1, "out of memory");
    double elapsed = ns_since(start);
    for (size_t i = 0; i < INSTANCES_PER_SAMPLE; i++)
        tw_instance_destroy(instances[i]);
    return elapsed / INSTANCES_PER_SAMPLE;
}

/* The same in memory that the process already has, so that the kernel's work is left out. */
static double time_one_renewal(const subject *tree) {
    tw_instance *instance = tw_instance_create(tree->program);
    tw_time start = tw_now();
    for (size_t i = 0; instance && i < INSTANCES_PER_SAMPLE; i++) {
        tw_instance_destroy(instance);
        instance = tw_instance_create(tree->program);
    }
    double elapsed = ns_since(start);
    if (!instance)
        errx(1, "out of memory");
    tw_instance_destroy(instance);
    return elapsed / INSTANCES_PER_SAMPLE;
}

static double median_time(double (*time_one)(const subject *), const subject *tree, size_t count) {
    double samples[SAMPLES];
    for (size_t i = 0; i < count; i++)
        samples[i] = time_one(tree);
    return median(samples, count);
}

figures measure(const subject *tree, long ticks, const char *recording) {
    const tw_program *program = tree->program;
    size_t state_bytes = program->block_size - tw_entry_count(program) * sizeof(tw_slot);
    figures found = {.nodes = tw_node_count(program),
                     .per_tick = observe_effort(tree),
                     .state_bytes_per_node = (double)state_bytes / tw_node_count(program),
                     .instance_bytes = tw_instance_size(program)};
    if (tree->work->write_trees)
        verify(tree->work, &found);
    size_t sample_count = ticks ? 1 : SAMPLES;
    time_ticks(tree, ticks, sample_count, recording, &found);
    found.load_ms = median_time(time_one_load, tree, sample_count) / TW_MILLISECOND;
    found.instance_ns = median_time(time_one_instance, tree, sample_count);
    found.renewal_ns = median_time(time_one_renewal, tree, sample_count);
    return found;
}
