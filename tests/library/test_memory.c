/* Fixed blocks, the pool, and running out of memory. */
#include <stdlib.h>

#include "support/expect.h"
#include "support/stand_ins.h"

static const char texts_and_lists[] =
    "<Sequence>"
    "<Script code='n := exists(n) ? 1 - n : 0; a := \"lap \" .. n'/>"
    "<Text in='{a}' out='{b}'/><Text in='{n}' out='{c}'/><Ints in='{c}' out='{list}'/>"
    "</Sequence>";

/* The memory is exactly that large, so that a sanitizer sees any overrun. */
static void *use_fixed_block(size_t size) {
    void *memory = malloc(size);
    tw_instance_destroy(rig.instance);
    rig.instance = tw_instance_init(rig.program, memory, size);
    assert_non_null(rig.instance);
    return memory;
}

static void end_fixed_block(void *memory) {
    tw_instance_fini(rig.instance);
    rig.instance = NULL;
    free(memory);
}

DEFINE_TEST(a_block_must_be_large_enough_and_aligned) {
    _Alignas(16) static char memory[1024];
    load("<A do='R'/>");
    size_t size = tw_instance_size(rig.program);
    assert_null(tw_instance_init(rig.program, memory, size - 1));
    assert_null(tw_instance_init(rig.program, memory + 4, size));
    assert_null(tw_instance_init(rig.program, NULL, size));
    tw_instance *instance = tw_instance_init(rig.program, memset(memory + 8, 0xFF, size), size);
    assert_int_equal(tw_tick(instance, rig.now), TW_RUNNING);
    tw_instance_fini(instance);
    assert_string_equal(text_of(&rig.calls), "A:R A:halt(shutdown) ");
}

static void tick_without_allocating(void) {
    size_t requests = rig.requests;
    for (int i = 0; i < 100; i++)
        PLAY("Text:'lap 0' Text:'0' Ints:[0] -> SUCCESS",
             "Text:'lap 1' Text:'1' Ints:[1] -> SUCCESS");
    assert_int_equal(rig.requests, requests);
}

DEFINE_TEST(the_pool_that_was_sized_at_load_holds_short_texts) {
    load(texts_and_lists);
    tick_without_allocating();
    void *memory = use_fixed_block(tw_instance_size(rig.program));
    tick_without_allocating();
    end_fixed_block(memory);
}

static const story fixed_blocks[] = {
    {"a node's text in an untyped entry",
     V4,
     "<Any in='word' out='{a}'/>",
     {"Any:'word' -> SUCCESS a='word'"}},
    {"texts that a script adds",
     V4,
     "<Script code='a := \"x\"; a += \"y\"; b := a + a'/>",
     {"-> SUCCESS b='xyxy'"}},
    {"the host's text, for a script",
     V4,
     "<ScriptCondition code='mode == \"idle\"'/>",
     {"mode=idle | -> SUCCESS", "mode=busy | -> FAILURE"}},
    {"the host's text, for a Switch",
     V4,
     "<Switch2 variable='{mode}' case_2='busy'><A/><B/><C/></Switch2>",
     {"mode=busy | B:S -> SUCCESS"}},
};

static void test_in_fixed_block(void **state) {
    const story *told = *state;
    load(told->tree);
    void *memory = use_fixed_block(tw_instance_size(rig.program));
    play(told->steps);
    end_fixed_block(memory);
}

DEFINE_TEST(a_fixed_pool_overflows_with_an_error_and_truncates_nothing) {
    load("<Parallel><A do='R'/><KeepRunningUntilFailure><Script code='a := a .. \"0123456789\"'/>"
         "</KeepRunningUntilFailure></Parallel>");
    void *memory = use_fixed_block(tw_instance_size(rig.program) + 1000);
    size_t requests = rig.requests;
    assert_true(tw_write(rig.instance, entry_named("a"), tw_text(""), 0));
    while (rig.scratch.size < 10000 && tw_tick(rig.instance, rig.now) == TW_RUNNING)
        text_add(&rig.scratch, "0123456789");
    assert_in_range(rig.scratch.size, 100, 2000);
    assert_string_equal(tw_read(rig.instance, entry_named("a")).as.text, text_of(&rig.scratch));
    assert_int_equal(tw_last_fault(rig.instance)->error, TW_ERROR_NO_MEMORY);
    assert_int_equal(running_leaves, 0);
    assert_int_equal(rig.requests, requests);

    text_clear(&rig.calls);
    PLAY("A:R A:halt(error) -> ERROR: in 'code' of 'Script': the entry 'a' has no memory for its "
         "value",
         "a=x | A:R -> RUNNING a='x0123456789'");
    end_fixed_block(memory);
}

DEFINE_TEST(a_hosts_pool_grows_where_a_fixed_one_refuses) {
    load("<Text in='{a}'/>");
    text_repeat(&rig.scratch, "x", 100000);
    tw_value large = tw_text(text_of(&rig.scratch));
    tw_instance *growing = tw_instance_create(rig.program);
    assert_true(tw_write(growing, entry_named("a"), large, 0));
    assert_string_equal(tw_read(growing, entry_named("a")).as.text, large.as.text);

    void *memory = use_fixed_block(tw_instance_size(rig.program));
    expect("a=kept | Text:'kept' -> SUCCESS");
    assert_false(tw_write(rig.instance, entry_named("a"), large, 0));
    expect("Text:'kept' -> SUCCESS");
    assert_false(tw_instance_copy(rig.instance, growing));
    assert_int_equal(tw_last_fault(rig.instance)->error, TW_ERROR_NO_MEMORY);
    expect("poll | -> OK a=none");
    end_fixed_block(memory);
    tw_instance_destroy(growing);
}

static tw_status fail_with_number(tw_node *node) {
    return tw_failf(node, "motor %d is too hot", 1);
}

DEFINE_TEST(a_reason_with_no_room_is_left_unformatted) {
    assert_true(tw_add_action(rig.registry, "Motor", fail_with_number, NULL));
    load("<Motor/>");
    rig.refused_request = rig.requests + 1;
    expect("-> ERROR: in 'Motor': motor %d is too hot");
}

/* Arenas ask for memory in chunks. Padding of other sizes moves the requests to other places. */
static void put_mission(size_t padding) {
    text_clear(&rig.scratch);
    text_add(&rig.scratch, "<root BTCPP_format='4'><!-- a -- b --><include path='parts/sub.xml'/>"
                           "<BehaviorTree ID='Main'><Sequence><Text in='");
    text_repeat(&rig.scratch, "x", padding);
    text_add(&rig.scratch,
             "' out='{t}'/><Label in='#a' out='{a}'/><Ints in='1;2;3' out='{list}'/>"
             "<Script code='n := 2; big := n .. t .. t .. t' _skipIf='1 < 0 && exists(n)'/>"
             "<SubTree ID='Sub' b='#b' _autoremap='true'/></Sequence></BehaviorTree></root>");
    put_file("main.xml", text_of(&rig.scratch));
    put_file("parts/sub.xml",
             "<root><BehaviorTree ID='Sub'><Sequence><Label in='{b}' out='{c}'/><Text in='{a}'/>"
             "<LoopString queue='{list}' value='{item}'><A do='R'/></LoopString></Sequence>"
             "</BehaviorTree><BehaviorTree ID='Unused'><Label in='#unused'/></BehaviorTree>"
             "<TreeNodesModel><Action ID='Other'><input_port name='p'/></Action>"
             "</TreeNodesModel></root>");
}

/* A type's `parse` cannot say why it failed, so a Label that lacks memory reads as a bad one. */
static bool was_reported(bool succeeded) {
    const char *diagnostics = text_of(&rig.diagnostics);
    if (succeeded == (*diagnostics != '\0') ||
        (!succeeded && !strstr(diagnostics, "memory") && !strstr(diagnostics, "Label")))
        fail_msg("request %zu gave \"%s\"", rig.refused_request, diagnostics);
    return succeeded;
}

static bool run_mission(const tw_program *program) {
    tw_instance *first = tw_instance_create(program);
    tw_instance *copy = tw_instance_create(program);
    bool whole = first && copy;
    if (whole) {
        whole = tw_tick(first, rig.now) == TW_RUNNING && tw_instance_copy(copy, first);
        assert_int_equal(whole, !tw_last_fault(first)->error && !tw_last_fault(copy)->error);
    }
    if (whole) {
        assert_string_equal(tw_read(copy, tw_find_entry(program, "item")).as.text, "1");
        assert_int_equal(tw_read(copy, tw_find_entry(program, "c")).type, TW_OBJECT);
    }
    tw_instance_destroy(copy);
    tw_instance_destroy(first);
    return whole;
}

static bool check_load_and_run(void) {
    tw_registry *registry = tw_registry_create(&rig.allocator);
    bool registered = add_stand_ins(registry);
    assert_int_equal(registered, tw_registry_error(registry) == NULL);
    tw_source *source = tw_source_create(registry);
    tw_source_add_file(source, "main.xml");
    tw_source_open(source, "BehaviorTree");
    tw_source_attribute(source, "ID", "Built");
    tw_source_open(source, "A");
    tw_source_close(source);
    tw_source_close(source);
    tw_program *program = NULL;
    bool whole = was_reported(tw_check(source, &rig.options)) &&
                 was_reported((program = tw_compile(source, &rig.options)) != NULL);
    tw_source_destroy(source);
    whole = whole && run_mission(program);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return whole;
}

DEFINE_TEST(failing_each_allocation_gives_an_error_and_no_leak) {
    size_t live_blocks = rig.live_blocks;
    for (size_t padding = 100; padding < 4200; padding += 340) {
        put_mission(padding);
        bool finished = false;
        for (rig.refused_request = 1; !finished; rig.refused_request++) {
            rig.requests = 0;
            text_clear(&rig.diagnostics);
            finished = check_load_and_run();
            assert_int_equal(finished, rig.requests < rig.refused_request);
            assert_int_equal(rig.live_blocks, live_blocks);
        }
        assert_true(rig.requests > 30);
    }
}

DEFINE_TEST(failing_each_allocation_while_reporting_faults_leaks_nothing) {
    size_t live_blocks = rig.live_blocks;
    text_add(&rig.scratch, "<root><include path='missing.xml'/><BehaviorTree><Sequence>");
    text_repeat(&rig.scratch, "<Label in='#a' ot='1' _skipif='1'/><Script code='1 +'/>", 100);
    text_add(&rig.scratch, "</Sequence></BehaviorTree></root>");
    for (bool finished = false; !finished;) {
        rig.requests = 0;
        rig.refused_request++;
        assert_false(try_load(text_of(&rig.scratch)));
        assert_int_not_equal(rig.diagnostics.size, 0);
        assert_int_equal(rig.live_blocks, live_blocks);
        finished = rig.requests < rig.refused_request;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_block_must_be_large_enough_and_aligned),
        TEST(the_pool_that_was_sized_at_load_holds_short_texts),
        TEST(a_fixed_pool_overflows_with_an_error_and_truncates_nothing),
        TEST(a_hosts_pool_grows_where_a_fixed_one_refuses),
        TEST(a_reason_with_no_room_is_left_unformatted),
        TEST(failing_each_allocation_gives_an_error_and_no_leak),
        TEST(failing_each_allocation_while_reporting_faults_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + RUN_TABLE(fixed_blocks, test_in_fixed_block);
}
