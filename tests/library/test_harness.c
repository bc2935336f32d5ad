/* The harness for one leaf. */
#include "support/rig.h"

enum { SPEED, STEPS, LABEL, POINT };

typedef struct point {
    int x;
} point;
static const tw_object_type point_type = {.name = "Point", .size = sizeof(point)};

static const tw_port walk_ports[] = {
    [SPEED] = {.name = "speed", .type = TW_INT, .flags = TW_REQUIRED},
    [STEPS] = {.name = "steps", .type = TW_INT, .direction = TW_OUT},
    [LABEL] = {.name = "label", .type = TW_TEXT, .default_text = "{label}"},
    [POINT] = {.name = "point", .type = TW_OBJECT, .object = &point_type}};

static bool has_stopped;
static tw_harness *harness;

static tw_status walk(tw_node *node) {
    int64_t *steps = tw_state(node);
    int64_t speed = 0;
    if (!tw_get_int(node, SPEED, &speed))
        return TW_ERROR;
    const point *offset = tw_get_object(node, POINT, &point_type);
    *steps += speed + (offset ? offset->x : 0);
    tw_set(node, STEPS, tw_int(*steps));
    return *steps < 10 ? TW_RUNNING : TW_SUCCESS;
}

static void walk_halt(tw_node *node) {
    note_call("%s:%d", tw_halt_cause_name(tw_why_halted(node)), tw_how_to_stop(node));
}

static bool walk_stopped(tw_node *node) {
    (void)node;
    return has_stopped;
}

static void start(const char *type, const tw_harness_port *ports, size_t count) {
    tw_harness_destroy(harness);
    harness = tw_harness_create(rig.registry, type, ports, count);
}
#define START(type, ...)                          \
    start(type, (tw_harness_port[]){__VA_ARGS__}, \
          sizeof((tw_harness_port[]){__VA_ARGS__}) / sizeof(tw_harness_port))

static int set_up(void **state) {
    static const tw_behavior behavior = {.tick = walk,
                                         .halt = walk_halt,
                                         .stopped = walk_stopped,
                                         .state_size = sizeof(int64_t),
                                         .stop_deadline_ms = 100};
    int result = rig_set_up(state);
    add_type((tw_node_type){.name = "Walk", .behavior = &behavior, PORTS(walk_ports)});
    has_stopped = true;
    return result;
}

static int tear_down(void **state) {
    tw_harness_destroy(harness);
    harness = NULL;
    return rig_tear_down(state);
}
#define HARNESS_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

DEFINE_TEST(ports_are_texts_or_values) {
    START("Walk", tw_port_text("speed", "4"), tw_port_value("steps", tw_none()));
    assert_int_equal(tw_harness_read(harness, "steps").type, TW_NONE);
    assert_int_equal(tw_harness_tick(harness), TW_RUNNING);
    assert_int_equal(tw_harness_read(harness, "steps").as.integer, 4);

    START("Walk", tw_port_value("speed", tw_text("3")), tw_port_text("steps", "{total}"),
          tw_port_value("point", tw_none()));
    assert_int_equal(tw_harness_tick(harness), TW_RUNNING);
    assert_true(tw_harness_write(harness, "speed", tw_int(2)));
    assert_true(tw_harness_write_object(harness, "point", &point_type, &(point){20}));
    assert_int_equal(tw_harness_tick(harness), TW_SUCCESS);
    assert_int_equal(tw_harness_read(harness, "total").as.integer, 25);
    assert_string_equal(tw_harness_error(harness), "");
}

DEFINE_TEST(text_stays_text) {
    const char *odd = "'\"<a>&amp;\n{b} ";
    START("SetBlackboard", tw_port_text("value", odd), tw_port_text("output_key", "copy"));
    assert_int_equal(tw_harness_tick(harness), TW_SUCCESS);
    assert_string_equal(tw_harness_read(harness, "copy").as.text, odd);

    START("Walk", tw_port_text("speed", "1"));
    assert_true(tw_harness_write(harness, "label", tw_text("{speed}")));
    assert_string_equal(tw_harness_read(harness, "label").as.text, "{speed}");
}

DEFINE_TEST(time_moves_only_when_it_is_told_to) {
    START("Sleep", tw_port_text("msec", "95"));
    assert_int_equal(tw_harness_run(harness, 10 * TW_MILLISECOND, 99 * TW_MILLISECOND), TW_RUNNING);
    assert_int_equal(tw_harness_now(harness), 90 * TW_MILLISECOND);
    assert_int_equal(tw_wake_time(tw_harness_instance(harness)), 95 * TW_MILLISECOND);
    assert_int_equal(tw_harness_tick(harness), TW_RUNNING);
    assert_true(tw_harness_advance(harness, 5 * TW_MILLISECOND));
    assert_int_equal(tw_harness_tick(harness), TW_SUCCESS);
    assert_int_equal(tw_harness_run(harness, 10 * TW_MILLISECOND, TW_SECOND), TW_SUCCESS);
    assert_int_equal(tw_harness_now(harness), 195 * TW_MILLISECOND);
}

DEFINE_TEST(a_halted_leaf_stops_or_misses_its_deadline) {
    START("Walk", tw_port_text("speed", "1"));
    for (int misses = 0; misses < 2; misses++) {
        has_stopped = false;
        assert_int_equal(tw_harness_tick(harness), TW_RUNNING);
        assert_false(tw_harness_is_stopping(harness));
        assert_true(tw_harness_halt(harness, TW_STOP_CUT_POWER));
        tw_harness_advance(harness, 99 * TW_MILLISECOND);
        assert_true(tw_harness_poll(harness) && tw_harness_is_stopping(harness));
        has_stopped = !misses;
        tw_harness_advance(harness, TW_MILLISECOND);
        assert_int_equal(tw_harness_poll(harness), !misses);
        assert_false(tw_harness_is_stopping(harness));
    }
    assert_string_equal(tw_harness_error(harness),
                        "in 'Walk': it was halted, and did not stop within its deadline");
    assert_string_equal(text_of(&rig.calls), "requested:0 requested:0 ");
}

DEFINE_TEST(a_running_leaf_is_halted_at_the_end) {
    START("Walk", tw_port_text("speed", "1"));
    tw_harness_tick(harness);
    start("AlwaysSuccess", NULL, 0);
    assert_string_equal(text_of(&rig.calls), "shutdown:2 ");
}

DEFINE_TEST(a_run_time_error_lasts_until_the_next_tick) {
    START("Walk", tw_port_value("speed", tw_none()));
    assert_int_equal(tw_harness_tick(harness), TW_ERROR);
    assert_string_equal(tw_harness_error(harness),
                        "in 'speed' of 'Walk': the entry 'speed' has no value");
    assert_true(tw_harness_write(harness, "speed", tw_int(10)));
    assert_int_equal(tw_harness_tick(harness), TW_SUCCESS);
    assert_string_equal(tw_harness_error(harness), "");
}

static void expect_mistake(const char *words) {
    assert_int_equal(tw_harness_tick(harness), TW_ERROR);
    assert_int_equal(tw_harness_run(harness, 1, 1), TW_ERROR);
    assert_false(tw_harness_write(harness, "other", tw_int(1)));
    assert_false(tw_harness_halt(harness, TW_STOP_KEEP_POWER) || tw_harness_poll(harness) ||
                 tw_harness_advance(harness, 1) || tw_harness_is_stopping(harness));
    assert_int_equal(tw_harness_read(harness, "speed").type, TW_NONE);
    assert_contains(tw_harness_error(harness), words);
}

DEFINE_TEST(a_mistake_in_the_test_fails_every_later_call) {
    tw_harness_port speed = tw_port_value("speed", tw_int(1));
    START("Wakl", speed);
    expect_mistake("did you mean 'Walk'?");
    START("Walk", speed, tw_port_text("stesp", "{a}"));
    expect_mistake("did you mean 'steps'?");
    start("Walk", NULL, 0);
    expect_mistake("'speed'");
    start("Sequence", NULL, 0);
    expect_mistake("child");
    START("Walk", tw_port_text("speed", "fast"));
    expect_mistake("an integer");
    START("Walk", tw_port_value("speed", tw_real(0.5)));
    expect_mistake("the entry 'speed' is an integer, and cannot hold this value");
    START("Walk", speed);
    tw_harness_write_object(harness, "speed", &point_type, &(point){1});
    expect_mistake("the entry 'speed' is an integer");
    START("Walk", speed);
    tw_harness_read(harness, "sped");
    expect_mistake("no port is bound to an entry 'sped'; did you mean 'speed'?");
    START("Walk", speed);
    tw_harness_advance(harness, -1);
    expect_mistake("neither back");
    START("Walk", speed);
    tw_harness_run(harness, 0, TW_SECOND);
    expect_mistake("period");
}

DEFINE_TEST(any_request_for_memory_may_fail) {
    for (size_t request = 1;; request++) {
        rig.refused_request = rig.requests + request;
        START("Walk", tw_port_value("speed", tw_int(10)));
        if (rig.requests < rig.refused_request)
            break;
        expect_mistake("memory");
    }
    rig.refused_request = 0;
    assert_int_equal(tw_harness_tick(harness), TW_SUCCESS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(ports_are_texts_or_values),
        HARNESS_TEST(text_stays_text),
        HARNESS_TEST(time_moves_only_when_it_is_told_to),
        HARNESS_TEST(a_halted_leaf_stops_or_misses_its_deadline),
        HARNESS_TEST(a_running_leaf_is_halted_at_the_end),
        HARNESS_TEST(a_run_time_error_lasts_until_the_next_tick),
        HARNESS_TEST(a_mistake_in_the_test_fails_every_later_call),
        HARNESS_TEST(any_request_for_memory_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
