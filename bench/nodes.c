/* What each plain standard node adds to a tick in which all its inputs are new. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <tickwood/tickwood.h>

enum { DEFAULT_TICKS = 1000000, WARM_TICKS = 16, SAMPLES = 5, POSE_ITEMS = 36, XML_SIZE = 1024 };

#define LEAF "<Work/>"

static const char *const subjects[] = {
    "<HysteresisConditionNode sensor_value='{x}' low_threshold='0.1' high_threshold='0.2'/>",
    "<KeepRunningUntilTime msec='0'>" LEAF "</KeepRunningUntilTime>",
    "<Debounce rise_msec='2' fall_msec='2'>" LEAF "</Debounce>",
    "<ControlBarrierGuard h='{x}' gain='1000'/>",
    "<ResidualFDI_ConditionNode residual='{x}' drift_mu='1' threshold_tau='5'/>",
    "<IsolateFault alarm_1='{flag}' alarm_2='{flag}' faults='a;b' signatures='10;11'/>",
    "<WCETMonitorDecorator max_microsec='60000000'>" LEAF "</WCETMonitorDecorator>",
    "<SecureRemoteLatencyMonitor crypto_timeout_sec='1'>" LEAF "</SecureRemoteLatencyMonitor>",
    "<AdaptiveTimeout>" LEAF "</AdaptiveTimeout>",
    "<FreshnessWatchdog entry='{x}'>" LEAF "</FreshnessWatchdog>",
    "<CheckNetworkLatency latency_ms='{x}' max_latency_ms='500'/>",
    "<IsEnergySufficient current_level='{x}' required_energy='0.1'/>",
    "<EnergyGuard current_level='{x}'><Work energy='0.1'/></EnergyGuard>",
    "<IsObstacleImminent min_distance='{x}' threshold='1'/>",
    "<BlendVelocities human_cmd='{pair}' auto_cmd='{pair}' min_obstacle_distance='{x}' "
    "blended_cmd='{out}'/>",
    "<ProbabilisticFallback><Work success_probability='0.1'/><Work success_probability='{x}'/>"
    "<Work success_probability='0.65'/></ProbabilisticFallback>",
    "<BayesUpdate likelihood='{pair}' prior='1;1'/>",
    "<BeliefStateCondition belief_pose='{pose}' max_uncertainty_entropy='10'/>",
    "<UpdateStateVector part1='{x}' part2='{pair}' output_state='{out}'/>",
    "<CheckConfidenceLevel current_confidence='{x}' min_threshold='0.5'/>",
    "<IsInputInRange input_tensor='{pair}' min='0;0' max='1;1'/>",
};

enum { X, FLAG, PAIR, POSE, INPUTS };
static const char *const inputs[INPUTS] = {"x", "flag", "pair", "pose"};

static size_t allocations;

static void *count_and_resize(void *context, void *memory, size_t size) {
    (void)context;
    allocations += size != 0;
    if (size)
        return realloc(memory, size);
    free(memory);
    return NULL;
}

static int64_t thread_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * TW_SECOND + now.tv_nsec;
}

static tw_status work(tw_node *node) {
    (void)node;
    return TW_SUCCESS;
}

typedef struct trial {
    tw_program *program;
    tw_instance *instance;
    tw_entry entries[INPUTS]; /* TW_NO_ENTRY for those that the subject does not read */
    int64_t now;
    size_t failures;
} trial;

static trial open_trial(const tw_registry *registry, const char *node, const char *subject) {
    char xml[XML_SIZE];
    (void)snprintf(xml, sizeof xml,
                   "<root BTCPP_format='4'><BehaviorTree ID='T'>%s</BehaviorTree></root>", node);
    trial t = {
        tw_load_text(registry, xml, &(tw_load_options){.entries = inputs, .entry_count = INPUTS}),
        .now = 0};
    t.instance = tw_instance_create(t.program);
    if (!t.instance)
        errx(EXIT_FAILURE, "cannot load %s", node);
    for (size_t i = 0; i < INPUTS; i++) {
        (void)snprintf(xml, sizeof xml, "{%s}", inputs[i]);
        t.entries[i] = strstr(subject, xml) ? tw_find_entry(t.program, inputs[i]) : TW_NO_ENTRY;
    }
    return t;
}

static double time_ticks(trial *t, size_t ticks) {
    tw_value pose[POSE_ITEMS];
    for (size_t i = 0; i < POSE_ITEMS; i++)
        pose[i] = tw_real(i == 0 || i == 7 || i == POSE_ITEMS - 1 ? 0.25 : 0);
    t->failures = 0;
    int64_t start = thread_time();
    for (size_t tick = 0; tick < ticks; tick++) {
        tw_value x = pose[0] = tw_real(tick % 2 ? 0.6 : 0.7);
        const tw_value pair[] = {x, tw_real(tick % 2 ? 0.7 : 0.6)};
        const tw_value values[INPUTS] = {x, tw_bool(true), tw_list(pair, 2),
                                         tw_list(pose, POSE_ITEMS)};
        t->now += TW_MILLISECOND;
        for (size_t i = 0; i < INPUTS; i++)
            if (t->entries[i] != TW_NO_ENTRY)
                tw_write(t->instance, t->entries[i], values[i], t->now);
        t->failures += tw_tick(t->instance, tw_time_at(t->now)) != TW_SUCCESS;
    }
    return (double)(thread_time() - start) / (double)ticks;
}

static double measure(const tw_registry *registry, const char *node, const char *subject,
                      size_t ticks) {
    trial t = open_trial(registry, node, subject);
    time_ticks(&t, WARM_TICKS);
    size_t before = allocations;
    double least = time_ticks(&t, ticks);
    for (int i = 1; i < SAMPLES; i++) {
        double sample = time_ticks(&t, ticks);
        least = sample < least ? sample : least;
    }
    if (allocations != before || t.failures)
        errx(EXIT_FAILURE, "%s %s", node, t.failures ? "did not succeed" : "allocated");
    tw_instance_destroy(t.instance);
    tw_program_destroy(t.program);
    return least;
}

int main(int argc, char **argv) {
    size_t ticks = argc > 1 ? strtoul(argv[1], NULL, 10) : DEFAULT_TICKS;
    static const tw_allocator allocator = {count_and_resize, NULL};
    tw_registry *registry = tw_registry_create(&allocator);
    if (!ticks || !tw_add_action(registry, "Work", work, NULL))
        errx(EXIT_FAILURE, "usage: tickwood-nodes [TICKS]");
    printf("%-28s %8s\n", "node", "ns/tick");
    for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++) {
        const char *subject = subjects[i];
        double cost =
            measure(registry, subject, subject, ticks) - measure(registry, LEAF, subject, ticks);
        printf("%-28.*s %8.1f\n", (int)strcspn(subject + 1, " >"), subject + 1, cost);
    }
    tw_registry_destroy(registry);
    return EXIT_SUCCESS;
}
