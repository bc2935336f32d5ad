/* A unit test of one leaf, on virtual time. EXPECT stands for your test framework's assertion. */
#include <tickwood/harness.h>

/* The leaf: it lifts a fork at 0.5 m/s, and needs 200 ms to brake. */
enum { HEIGHT, REACHED };
static const tw_port lift_ports[] = {
    [HEIGHT] = {.name = "height", .type = TW_REAL, .flags = TW_REQUIRED},
    [REACHED] = {.name = "reached", .type = TW_REAL, .direction = TW_OUT},
};

static int64_t elapsed(tw_node *node) {
    return tw_tick_time(node).tree - *(int64_t *)tw_state(node);
}

static void restart_clock(tw_node *node) {
    *(int64_t *)tw_state(node) = tw_tick_time(node).tree;
}

static tw_status lift_tick(tw_node *node) {
    double height = 0;
    double reached = 0.5 * (double)elapsed(node) / TW_SECOND;
    if (!tw_get_real(node, HEIGHT, &height) || !tw_set(node, REACHED, tw_real(reached)))
        return TW_ERROR;
    if (height > 3)
        return tw_failf(node, "%g m is above the mast", height);
    return reached < height ? TW_RUNNING : TW_SUCCESS;
}

static tw_status lift_start(tw_node *node) {
    restart_clock(node);
    return lift_tick(node);
}

static bool lift_stopped(tw_node *node) {
    return elapsed(node) >= 200 * TW_MILLISECOND;
}

static const tw_behavior lift_behavior = {.start = lift_start,
                                          .tick = lift_tick,
                                          .halt = restart_clock,
                                          .stopped = lift_stopped,
                                          .state_size = sizeof(int64_t)};

/* Its test. */
static int failures;

static void expect(bool is_true, const char *what) {
    printf("%s: %s\n", is_true ? "ok" : "FAILED", what);
    failures += !is_true;
}
#define EXPECT(condition) expect(condition, #condition)

int main(void) {
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_type(registry, &(tw_node_type){.name = "Lift",
                                          .behavior = &lift_behavior,
                                          .ports = lift_ports,
                                          .port_count = TW_COUNT(lift_ports)});
    tw_harness_port ports[] = {tw_port_value("height", tw_real(1)),
                               tw_port_text("reached", "{fork}")};
    tw_harness *lift = tw_harness_create(registry, "Lift", ports, TW_COUNT(ports));

    EXPECT(tw_harness_run(lift, 10 * TW_MILLISECOND, 5 * TW_SECOND) == TW_SUCCESS);
    EXPECT(tw_harness_now(lift) == 2 * TW_SECOND);
    EXPECT(tw_harness_read(lift, "fork").as.real == 1);

    EXPECT(tw_harness_tick(lift) == TW_RUNNING);
    EXPECT(tw_harness_halt(lift, TW_STOP_KEEP_POWER) && tw_harness_is_stopping(lift));
    tw_harness_advance(lift, 200 * TW_MILLISECOND);
    EXPECT(tw_harness_poll(lift) && !tw_harness_is_stopping(lift));

    tw_harness_write(lift, "height", tw_real(4));
    EXPECT(tw_harness_tick(lift) == TW_ERROR);
    puts(tw_harness_error(lift));

    tw_harness_destroy(lift);
    tw_registry_destroy(registry);
    return failures != 0;
}
