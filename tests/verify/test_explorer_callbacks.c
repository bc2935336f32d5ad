/* A proof must not call a leaf's code, which could act on the world. */
#include <string.h>

#include <tickwood/host.h>

#include "compile/probes.h"
#include "support/rig.h"
#include "verify/space.h"

static unsigned calls;

static void count_call(const tw_node *node) {
    (void)node;
    calls++;
}

static tw_status count_tick(tw_node *node) {
    count_call(node);
    return TW_SUCCESS;
}

static void a_machine_tells_no_leaf_below_a_stand_in(void **state) {
    (void)state;
    enum { SEQUENCE = 3 };
    static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='T'><Inverter><StateMachine>"
                              "<State name='S'><Sequence><Arm/></Sequence>"
                              "<Transition on='SUCCESS' to='SUCCESS'/></State>"
                              "</StateMachine></Inverter></BehaviorTree></root>";
    static const tw_state_callbacks callbacks = {.start = count_call, .stop = count_call};
    static const tw_behavior arm = {.tick = count_tick, .state_callbacks = &callbacks};
    tw_registry *registry = tw_registry_create(NULL);
    assert_true(tw_add_type(registry, &(tw_node_type){.name = "Arm", .behavior = &arm}));
    tw_source *source = tw_source_create(registry);
    tw_source_add_text(source, "arm", xml, strlen(xml));
    tw_program *program = tw_compile_abstract(source, &(tw_load_options){0}, NULL);
    assert_non_null(program);

    static jmp_buf out_of_memory;
    static tw_arena arena = {.allocator = &tw_libc_allocator, .escape = &out_of_memory};
    if (setjmp(out_of_memory))
        fail();
    tw_stand_in_rule rule = {SEQUENCE, &(tw_allowed_answer){.status = TW_SUCCESS}, 1};
    tw_surroundings surroundings = {
        .period = TW_MILLISECOND, .stand_ins = &rule, .stand_in_count = 1};
    tw_space *space = tw_open_space(&arena, program, &surroundings, NULL, 0, TW_MORE_RUNS);
    assert_true(tw_is_complete(tw_explore(space, &(tw_budget){.most_states = 100})));
    assert_int_equal(calls, 0);

    tw_close_space(space);
    tw_arena_free(&arena);
    tw_program_destroy(program);
    tw_source_destroy(source);
    tw_registry_destroy(registry);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_machine_tells_no_leaf_below_a_stand_in)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
