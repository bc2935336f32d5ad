/* How long a live edit of a 1,000-node tree holds up the ticking thread. Each version is offered
 * from another thread, and has one leaf more or fewer at its start, so every node and entry moves.
 */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include <tickwood/tickwood.h>

enum { GROUPS = 100, LEAVES = 9, DEFAULT_SWAPS = 500 };

typedef struct workload {
    const char *name;
    const char *control;
    bool records;
} workload;

typedef struct trial {
    workload load;
    tw_registry *registry;
    tw_swapper *swapper;
    size_t swaps;
    int64_t preparing; /* in all, on the offering thread */
    atomic_bool is_over;
} trial;

static size_t starts;

static int64_t thread_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * TW_SECOND + now.tv_nsec;
}

static tw_status work(tw_node *node) {
    int64_t *ticks = tw_state(node);
    starts += !*ticks;
    return tw_set(node, 0, tw_int(++*ticks)) ? TW_RUNNING : TW_ERROR;
}

static void open_tree(tw_source *source, const char *control) {
    tw_source_open(source, "BehaviorTree");
    tw_source_attribute(source, "ID", "Main");
    tw_source_open(source, control);
}

static tw_source *write_version(const trial *t, size_t version) {
    tw_source *source = tw_source_create(t->registry);
    open_tree(source, t->load.control);
    if (version % 2) {
        tw_source_open(source, "Script");
        tw_source_attribute(source, "code", "added := 1");
        tw_source_close(source);
    }
    for (int group = 0; group < GROUPS; group++) {
        tw_source_open(source, t->load.control);
        for (int leaf = 0; leaf < LEAVES; leaf++) {
            char key[32];
            (void)snprintf(key, sizeof key, "{count_%d_%d}", group, leaf);
            tw_source_open(source, "Work");
            tw_source_attribute(source, "count", key);
            tw_source_close(source);
        }
        tw_source_close(source);
    }
    tw_source_close(source);
    tw_source_close(source);
    return source;
}

static void *offer_versions(void *context) {
    trial *t = context;
    for (size_t version = 1; version <= t->swaps; version++) {
        tw_source *source = write_version(t, version);
        int64_t start = thread_time();
        if (!tw_swapper_offer(t->swapper, source, NULL, NULL))
            exit(3);
        t->preparing += thread_time() - start;
        tw_source_destroy(source);
    }
    t->is_over = true;
    return NULL;
}

static int compare_times(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void drop_bytes(void *context, const void *bytes, size_t size) {
    (void)context;
    (void)bytes;
    (void)size;
}

static void tick_through_swaps(trial *t, int64_t *times) {
    pthread_t offerer;
    tw_tick(tw_swapper_instance(t->swapper), tw_now());
    size_t first_starts = starts;
    if (pthread_create(&offerer, NULL, offer_versions, t))
        errx(3, "cannot start a thread");
    while (!t->is_over) {
        tw_time now = tw_now();
        int64_t start = thread_time();
        if (tw_swapper_step(t->swapper, now) == TW_SWAP_DONE)
            *times++ = thread_time() - start;
        if (tw_tick(tw_swapper_instance(t->swapper), now) != TW_RUNNING || starts != first_starts)
            errx(3, "a swap disturbed the tree");
        nanosleep(&(struct timespec){.tv_nsec = TW_MILLISECOND}, NULL);
    }
    pthread_join(offerer, NULL);
}

static void measure(tw_registry *registry, workload load, size_t swaps) {
    trial t = {.load = load, .registry = registry, .swaps = swaps};
    tw_source *source = write_version(&t, 0);
    tw_program *program = tw_compile(source, NULL);
    tw_instance *first = tw_instance_create(program);
    int64_t *times = calloc(swaps, sizeof *times);
    tw_recorder *recorder =
        load.records ? tw_recorder_create(&(tw_recorder_options){.follow = drop_bytes}, NULL)
                     : NULL;
    if (!(t.swapper = tw_swapper_create(first)) || !times ||
        (load.records && (!recorder || !tw_recorder_attach(recorder, first, NULL))))
        errx(3, "cannot set up '%s'", load.name);
    if (recorder)
        tw_swapper_add_follower(t.swapper, tw_recorder_follower(recorder));
    tick_through_swaps(&t, times);
    qsort(times, swaps, sizeof *times, compare_times);
    size_t middle = swaps / 2;
    size_t high = swaps * 99 / 100;
    printf("%-30s %8.1f %8.1f %10.0f\n", load.name, (double)times[middle] / 1e3,
           (double)times[high] / 1e3, (double)t.preparing / (double)swaps / 1e3);
    tw_recorder_destroy(recorder, NULL);
    tw_swapper_destroy(t.swapper);
    tw_instance_destroy(first);
    tw_program_destroy(program);
    tw_source_destroy(source);
    free(times);
}

int main(int count, char **arguments) {
    static const workload loads[] = {{"one action running", "Sequence", false},
                                     {"900 actions running", "Parallel", false},
                                     {"one action running, recorded", "Sequence", true},
                                     {"900 actions running, recorded", "Parallel", true}};
    static const tw_behavior behavior = {.tick = work, .state_size = sizeof(int64_t)};
    static const tw_port port = {.name = "count", .direction = TW_OUT, .type = TW_INT};
    long swaps = count > 1 ? strtol(arguments[1], NULL, 10) : DEFAULT_SWAPS;
    if (swaps < 1 || count > 2)
        errx(2, "usage: tickwood-swap [SWAPS]");
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_type(
        registry,
        &(tw_node_type){.name = "Work", .behavior = &behavior, .ports = &port, .port_count = 1});
    printf("%-31s %8s %8s %10s\n", "CPU time in µs", "median", "99%", "off thread");
    for (size_t i = 0; i < TW_COUNT(loads); i++)
        measure(registry, loads[i], (size_t)swaps);
    tw_registry_destroy(registry);
    return 0;
}
