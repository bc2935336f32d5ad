/* Node types of the user's own, and what their callbacks can do. */
#include "support/expect.h"

static void add_leaf(const char *name, tw_behavior behavior) {
    static const tw_port ports[] = {{.name = "n", .type = TW_INT, .direction = TW_INOUT}};
    add_type((tw_node_type){.name = name, .behavior = &behavior, PORTS(ports)});
}

static tw_status give_context(tw_node *node) {
    return *(const tw_status *)tw_context(node);
}

DEFINE_TEST(a_leaf_is_one_function_with_a_context) {
    tw_status action = TW_RUNNING;
    tw_status condition = TW_SUCCESS;
    assert_true(tw_add_action(rig.registry, "Drive", give_context, &action));
    assert_true(tw_add_condition(rig.registry, "Clear", give_context, &condition));
    load("<ReactiveSequence><Clear/><Drive/></ReactiveSequence>");
    expect("-> RUNNING");
    action = TW_SUCCESS;
    expect("-> SUCCESS");
    condition = TW_FAILURE;
    expect("-> FAILURE");
}

#define BAD_ANSWER "it gave an answer that a node of its kind may not give"

DEFINE_TEST(a_leafs_bad_answer_is_an_error) {
    tw_status answer = TW_RUNNING;
    assert_true(tw_add_condition(rig.registry, "Clear", give_context, &answer));
    add_leaf("Plain", (tw_behavior){.tick = give_context, .context = &answer});
    add_leaf("Stateful", (tw_behavior){.tick = give_context, .context = &answer, .state_size = 1});
    load("<Clear/>");
    expect("-> ERROR: in 'Clear': " BAD_ANSWER);
    static const char *const trees[] = {"<Clear name='x'/>", "<Plain name='x'/>",
                                        "<Stateful name='x'/>"};
    for (size_t i = 0; i < TW_COUNT(trees); i++) {
        load(trees[i]);
        answer = TW_IDLE;
        expect("-> ERROR: in 'x': " BAD_ANSWER);
        answer = (tw_status)tw_tick_child(0);
        expect("-> ERROR: in 'x': " BAD_ANSWER);
        answer = TW_ERROR;
        expect("-> ERROR: in 'x': it reported an error");
    }
}

static tw_status count_on(tw_node *node) {
    int *ticks = tw_state(node);
    note_call("tick:%d", ++*ticks);
    return *ticks == 2 ? TW_SUCCESS : TW_RUNNING;
}

static tw_status count_start(tw_node *node) {
    note_call("start:%d,%d", ++*(int *)tw_memory(node), *(int *)tw_state(node));
    return TW_RUNNING;
}

static void count_halt(tw_node *node) {
    note_call("halt:%d", *(int *)tw_state(node));
}

DEFINE_TEST(state_lasts_for_a_run_and_memory_for_the_instance) {
    add_leaf("Count", (tw_behavior){.start = count_start,
                                    .tick = count_on,
                                    .halt = count_halt,
                                    .state_size = sizeof(int),
                                    .memory_size = sizeof(int)});
    load("<Count/>");
    PLAY("start:1,0 -> RUNNING", "tick:1 -> RUNNING", "tick:2 -> SUCCESS", "start:2,0 -> RUNNING",
         "tick:1 -> RUNNING", "halt | halt:1 -> OK", "start:3,0 -> RUNNING");
}

typedef struct greeting {
    tw_coroutine coroutine;
    int waves;
} greeting;

static tw_status greet(tw_node *node) {
    greeting *state = tw_state(node);
    int64_t people = 0;
    TW_BEGIN(&state->coroutine);
    note_call("look");
    TW_AWAIT(tw_get_int(node, 0, &people) && people > 0);
    for (; state->waves < 2; state->waves++) {
        note_call("wave");
        TW_YIELD();
    }
    TW_END(TW_SUCCESS);
}

DEFINE_TEST(a_coroutine_goes_on_from_its_pause_until_it_is_halted) {
    add_leaf("Greet", (tw_behavior){.tick = greet, .state_size = sizeof(greeting)});
    load("<Greet n='{people}'/>");
    PLAY("look -> RUNNING", "people=0 | -> RUNNING", "people=1 | wave -> RUNNING",
         "people=0 | wave -> RUNNING", "-> SUCCESS", "people=1 | look wave -> RUNNING",
         "halt | -> OK", "look wave -> RUNNING");
}

static tw_status increment(tw_node *node) {
    int64_t n = 0;
    if (!tw_get_int(node, 0, &n))
        return TW_ERROR;
    note_call("n:%d", (int)n);
    return tw_set(node, 0, tw_int(n + 1)) ? TW_SUCCESS : TW_ERROR;
}

DEFINE_TEST(a_port_that_is_read_and_written_starts_from_its_literal) {
    add_leaf("Increment", (tw_behavior){.tick = increment});
    load("<Sequence><Increment n='5'/><Increment n='5'/></Sequence>");
    PLAY("n:5 n:5 -> SUCCESS", "n:6 n:6 -> SUCCESS");
}

static tw_status misuse_port(tw_node *node) {
    int64_t misuse = 0;
    int64_t unread = 0;
    tw_get_int(node, 0, &misuse);
    const uint32_t no_such_port = 1;
    assert_false(misuse == 0   ? tw_get_int(node, no_such_port, &unread)
                 : misuse == 1 ? tw_set(node, no_such_port, tw_int(1))
                               : tw_run_script(node, 0) != TW_ERROR);
    return TW_SUCCESS;
}

DEFINE_TEST(misusing_a_port_is_an_error_whatever_the_node_answers) {
    add_leaf("Careless", (tw_behavior){.tick = misuse_port});
    load("<Careless n='{n}'/>");
    for (int misuse = 0; misuse < 3; misuse++) {
        assert_true(tw_write(rig.instance, entry_named("n"), tw_int(misuse), 0));
        expect(
            "-> ERROR: in 'Careless': it used a port that it does not have, or in the wrong way");
    }
}

static tw_status list_ports(tw_node *node) {
    const tw_node_info *info = tw_node_at(rig.program, tw_id(node));
    const char *values[3];
    assert_int_equal(tw_port_count(node), TW_COUNT(values));
    for (uint32_t port = 0; port < TW_COUNT(values); port++)
        if (!tw_get_text(node, port, &values[port]))
            return TW_ERROR;
    note_call("%s %s:%s %s:%s", values[0], info->open_port_names[0], values[1],
              info->open_port_names[1], values[2]);
    return TW_SUCCESS;
}

DEFINE_TEST(open_ports_follow_the_declared_ones) {
    static const tw_port ports[] = {{.name = "own", .default_text = "{x}"}};
    add_type((tw_node_type){.name = "Open",
                            .behavior = &(tw_behavior){.tick = list_ports},
                            PORTS(ports),
                            .open_ports = true});
    load("<Open z='{y}' a='word'/>");
    PLAY("x=1 | -> ERROR: in 'z' of 'Open': the entry 'y' has no value",
         "y=2.5 | 1 z:2.5 a:word -> SUCCESS");
}

static tw_status fail_with_number(tw_node *node) {
    int64_t n = 0;
    tw_get_int(node, 0, &n);
    tw_failf(node, "motor %d is too hot", (int)n);
    return tw_failf(node, "a later error");
}

DEFINE_TEST(a_formatted_reason_is_kept_and_printed_with_its_place) {
    add_leaf("Motor", (tw_behavior){.tick = fail_with_number});
    load("  <Motor n='{n}'/>");
    PLAY("n=1 | -> ERROR: in 'Motor': motor 1 is too hot",
         "n=2 | -> ERROR: in 'Motor': motor 2 is too hot");
    char printed[100] = "";
    FILE *stream = fmemopen(printed, sizeof printed, "w");
    tw_print_fault(stream, rig.instance);
    fclose(stream);
    assert_string_equal(printed, "<text>:2:3: error: in 'Motor': motor 2 is too hot\n");
}

static tw_status call_own_tree(tw_node *node) {
    int64_t call = 0;
    tw_get_int(node, 0, &call);
    assert_int_equal(call_tree(tw_instance_of(node), (host_call)call, rig.now), TW_ERROR);
    return TW_SUCCESS;
}

DEFINE_TEST(a_node_cannot_tick_halt_or_poll_its_own_tree) {
    add_leaf("Meddler", (tw_behavior){.tick = call_own_tree});
    load("<Parallel><A do='R'/><Meddler n='{n}'/></Parallel>");
    for (host_call call = TICK; call <= POLL; call++) {
        assert_true(tw_write(rig.instance, entry_named("n"), tw_int(call), 0));
        expect("A:R A:halt(error) -> ERROR: in 'Meddler': it ticked or halted its own tree");
    }
}

static tw_status tick_other_tree(tw_node *node) {
    return tw_tick(*(tw_instance **)tw_context(node), tw_tick_time(node));
}

DEFINE_TEST(a_node_can_tick_another_instance) {
    tw_instance *inner = NULL;
    add_leaf("Nested", (tw_behavior){.tick = tick_other_tree, .context = &inner});
    tw_program *program = tw_load_text(rig.registry, whole_xml("<Sleep msec='5'/>"), NULL);
    inner = tw_instance_create(program);
    load("<Sequence><Nested/><A/></Sequence>");
    PLAY("-> RUNNING", "+5 | A:S -> SUCCESS");
    assert_false(tw_instance_copy(rig.instance, inner));
    tw_instance_destroy(inner);
    tw_program_destroy(program);
}

static tw_step backwards_enter(tw_node *node) {
    note_call(tw_is_starting(node) ? "first" : "again");
    return tw_tick_child(tw_child_count(node) - 1);
}

static tw_step backwards_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)node;
    return status == TW_RUNNING && child ? tw_tick_child(child - 1) : status;
}

static void backwards_halt(tw_node *node) {
    note_call("halted:%s", tw_halt_cause_name(tw_why_halted(node)));
}

DEFINE_TEST(the_engine_halts_a_custom_controls_children) {
    tw_behavior behavior = {
        .enter = backwards_enter, .child_done = backwards_child_done, .halt = backwards_halt};
    add_type((tw_node_type){.name = "Backwards", .kind = TW_CONTROL, .behavior = &behavior});
    load("<Backwards><A do='RFR'/><B do='R'/></Backwards>");
    PLAY("first B:R A:R -> RUNNING", "again B:R A:F B:halt(failed) -> FAILURE",
         "first B:R A:R -> RUNNING",
         "halt | A:halt(requested) B:halt(requested) halted:requested -> OK");
}

static tw_step note_answer(tw_node *node, uint32_t child, tw_status status) {
    (void)node;
    note_call("%u:%s", (unsigned)child, tw_status_name(status));
    return status;
}

DEFINE_TEST(a_control_can_leave_the_usual_steps_to_the_engine) {
    tw_behavior chain = {
        .child_done = note_answer, .proceeds_on = TW_SUCCESS, .flags = TW_FOLLOWS_CHILD};
    add_type((tw_node_type){.name = "Chain", .kind = TW_CONTROL, .behavior = &chain});
    add_type((tw_node_type){
        .name = "Last", .kind = TW_CONTROL, .behavior = &(tw_behavior){.enter = backwards_enter}});
    load("<Chain><A do='SF'/><B do='RS'/><C/></Chain>");
    PLAY("A:S B:R -> RUNNING", "B:S C:S 2:SUCCESS -> SUCCESS", "A:F 0:FAILURE -> FAILURE");
    load("<Last><A/><B do='RF'/></Last>");
    PLAY("first B:R -> RUNNING", "again B:F -> FAILURE");
}

static tw_status note_result(tw_node *node) {
    double result = 0;
    if (!tw_evaluate_script(node, 0, &result))
        return TW_ERROR;
    note_call("%g", result);
    return TW_SUCCESS;
}

DEFINE_TEST(a_node_can_have_a_script_port) {
    static const tw_port ports[] = {{.name = "cost", .type = TW_SCRIPT}};
    add_type((tw_node_type){
        .name = "Bid", .behavior = &(tw_behavior){.tick = note_result}, PORTS(ports)});
    load("<Bid cost='x > 0 ? x / 4 : word'/>");
    PLAY("x=1 | 0.25 -> SUCCESS",
         "x=0 word=far | -> ERROR: in 'cost' of 'Bid': a value is not a number");
}

static tw_step step_from_context(tw_node *node) {
    return *(const tw_step *)tw_context(node);
}

static tw_step step_after_child(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    (void)status;
    return step_from_context(node);
}

static void load_unruly(void *step) {
    tw_behavior behavior = {
        .enter = step_from_context, .child_done = step_after_child, .context = step};
    add_type((tw_node_type){.name = "Unruly", .kind = TW_DECORATOR, .behavior = &behavior});
    load("<Unruly><A do='R'/></Unruly>");
}

DEFINE_TEST(a_controls_bad_step_is_an_error) {
    const tw_step bad_steps[] = {TW_IDLE, TW_ERROR + 1, tw_tick_child(1), tw_halt_child(1),
                                 UINT32_MAX};
    tw_step step = TW_IDLE;
    load_unruly(&step);
    for (size_t i = 0; i < TW_COUNT(bad_steps); i++) {
        step = bad_steps[i];
        expect("-> ERROR: in 'Unruly': " BAD_ANSWER);
    }
}

DEFINE_TEST(a_control_that_never_answers_cannot_hang_a_tick) {
    tw_step step = tw_tick_child(0);
    load_unruly(&step);
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_RUNNING);
    assert_int_equal(rig.calls.size, (1 + TW_LOOPS_PER_TICK) * strlen("A:R "));
}

static tw_step keep_halting(tw_node *node, uint32_t child, tw_status status) {
    (void)node;
    (void)status;
    return tw_halt_child(child);
}

static tw_step keep_ticking(tw_node *node, uint32_t child, tw_status status) {
    return status == TW_RUNNING && tw_why_halted(node) == TW_HALT_NONE ? TW_RUNNING
                                                                       : tw_tick_child(child);
}

static tw_step tick_first_child(tw_node *node) {
    (void)node;
    return tw_tick_child(0);
}

DEFINE_TEST(a_control_cannot_hang_a_tick_by_halting_or_cleaning_up_for_ever) {
    tw_behavior halts = {.child_done = keep_halting};
    tw_behavior cleans = {.child_done = keep_ticking, .wind_down = tick_first_child};
    add_type((tw_node_type){.name = "Halts", .kind = TW_DECORATOR, .behavior = &halts});
    add_type((tw_node_type){.name = "Cleans", .kind = TW_DECORATOR, .behavior = &cleans});
    load("<Halts><A/></Halts>");
    expect("A:S -> ERROR: in 'Halts': it gave an answer that a node of its kind may not give");
    load("<Cleans><Sleep msec='1'/></Cleans>");
    PLAY("-> RUNNING", "halt | -> ERROR", "poll | -> OK");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_leaf_is_one_function_with_a_context),
        TEST(a_leafs_bad_answer_is_an_error),
        TEST(state_lasts_for_a_run_and_memory_for_the_instance),
        TEST(a_coroutine_goes_on_from_its_pause_until_it_is_halted),
        TEST(a_port_that_is_read_and_written_starts_from_its_literal),
        TEST(misusing_a_port_is_an_error_whatever_the_node_answers),
        TEST(open_ports_follow_the_declared_ones),
        TEST(a_formatted_reason_is_kept_and_printed_with_its_place),
        TEST(a_node_cannot_tick_halt_or_poll_its_own_tree),
        TEST(a_node_can_tick_another_instance),
        TEST(the_engine_halts_a_custom_controls_children),
        TEST(a_control_can_leave_the_usual_steps_to_the_engine),
        TEST(a_node_can_have_a_script_port),
        TEST(a_controls_bad_step_is_an_error),
        TEST(a_control_that_never_answers_cannot_hang_a_tick),
        TEST(a_control_cannot_hang_a_tick_by_halting_or_cleaning_up_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
