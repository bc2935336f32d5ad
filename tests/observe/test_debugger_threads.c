/* Commands from other threads, while an executor ticks on its own. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <tickwood/tickwood.h>

#include "compile/outline.h"
#include "host/debugger_shared.h"
#include "support/random.h"
#include "support/waiting.h"

static const char xml[] =
    "<root BTCPP_format='4'><BehaviorTree ID='Main'><KeepRunningUntilFailure><ForceSuccess>"
    "<Parallel><Move/><Sequence><Move/><Move/></Sequence></Parallel>"
    "</ForceSuccess></KeepRunningUntilFailure></BehaviorTree></root>";

static atomic_int moving;
static tw_registry *registry;
static tw_program *program;
static tw_instance *instance;
static tw_debugger *debugger;
static tw_executor *executor;

static tw_status start_moving(tw_node *node) {
    (void)node;
    moving++;
    return TW_RUNNING;
}

static bool has_stopped(tw_node *node) {
    uint32_t *calls = tw_state(node);
    bool stops = ++*calls >= 3;
    moving -= stops;
    return stops;
}

static tw_status keep_moving(tw_node *node) {
    return has_stopped(node) ? TW_SUCCESS : TW_RUNNING;
}

static int set_up(void **state) {
    static const tw_behavior move = {.start = start_moving,
                                     .tick = keep_moving,
                                     .stopped = has_stopped,
                                     .state_size = sizeof(uint32_t),
                                     .stop_deadline_ms = PATIENCE_MS};
    (void)state;
    registry = tw_registry_create(NULL);
    tw_add_type(registry, &(tw_node_type){.name = "Move", .behavior = &move});
    program = tw_load_text(registry, xml, NULL);
    instance = tw_instance_create(program);
    debugger = tw_debugger_create(&(tw_debugger_options){.is_live = true, .allows_forcing = true});
    tw_debugger_attach(debugger, instance);
    executor =
        tw_executor_create(instance, &(tw_executor_options){.period = TW_MILLISECOND / 10,
                                                            .gate = tw_debugger_gate(debugger)});
    return !tw_executor_start(executor, NULL);
}

static int tear_down(void **state) {
    (void)state;
    tw_executor_destroy(executor);
    tw_instance_destroy(instance);
    tw_debugger_destroy(debugger);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return moving;
}

static bool is_at_rest(void) {
    tw_debug_state state = tw_debug_look(debugger, NULL, 0);
    return state.is_paused && !state.is_stopping;
}

static void *change_marks(void *is_done) {
    dice d = {1};
    while (!*(atomic_bool *)is_done) {
        tw_debug_node at = {program->outline->fingerprint, roll(&d, tw_node_count(program))};
        if (one_in(&d, 2))
            tw_debug_break_at(debugger, at, one_in(&d, 8));
        else
            tw_debug_force(debugger, at, one_in(&d, 4) ? TW_SUCCESS : TW_IDLE, one_in(&d, 2));
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
    return NULL;
}

static void nothing_moves_once_a_pause_is_at_rest(void **state) {
    (void)state;
    atomic_bool is_done = false;
    pthread_t marker;
    assert_int_equal(pthread_create(&marker, NULL, change_marks, &is_done), 0);
    dice d = {2};
    int faults = 0;
    for (int round = 0; round < 200; round++) {
        uint64_t before = tw_executor_measure(executor).ticks;
        bool steps = one_in(&d, 2);
        (steps ? tw_debug_step : tw_debug_resume)(debugger);
        WAIT_UNTIL(tw_executor_measure(executor).ticks > before);
        if (!steps)
            tw_debug_pause(debugger);
        WAIT_UNTIL(is_at_rest());
        faults += moving || (steps && round && tw_executor_measure(executor).ticks != before + 1);
    }
    is_done = true;
    pthread_join(marker, NULL);
    assert_int_equal(faults, 0);
}

static void steps_need_no_further_command(void **state) {
    (void)state;
    tw_debug_pause(debugger);
    WAIT_UNTIL(is_at_rest());
    uint64_t before = tw_executor_measure(executor).ticks;
    for (int i = 0; i < 3; i++)
        tw_debug_step(debugger);
    WAIT_UNTIL(is_at_rest());
    assert_int_equal(tw_executor_measure(executor).ticks, before + 3);
}

static void a_command_that_is_stuck_delays_no_tick(void **state) {
    (void)state;
    tw_debug_force(debugger, (tw_debug_node){program->outline->fingerprint, 3}, TW_SUCCESS, true);
    pthread_mutex_lock(&debugger->commanding);
    uint64_t before = tw_executor_measure(executor).ticks;
    WAIT_UNTIL(tw_executor_measure(executor).ticks > before + 20);
    tw_debug_pause(debugger);
    WAIT_UNTIL(debugger->pace == TW_PACE_AT_REST);
    pthread_mutex_unlock(&debugger->commanding);
    assert_int_equal(tw_debug_look(debugger, NULL, 0).mark_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(nothing_moves_once_a_pause_is_at_rest, set_up, tear_down),
        cmocka_unit_test_setup_teardown(steps_need_no_further_command, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_command_that_is_stuck_delays_no_tick, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
