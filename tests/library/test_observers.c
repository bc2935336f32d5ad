/* The events that observers get, shown among the leaves' calls. */
#include "support/expect.h"

static void note_event(void *context, const tw_instance *instance, const tw_event *event) {
    const char *prefix = context ? context : "";
    const char *node =
        event->node == TW_NO_NODE ? "host" : tw_node_at(rig.program, event->node)->name;
    switch (event->kind) {
    case TW_EVENT_STARTED:
        note_call("%s[%s", prefix, node);
        break;
    case TW_EVENT_ANSWERED:
        note_call("%s%s:%s]", prefix, node, tw_status_name(event->status));
        break;
    case TW_EVENT_HALTED:
        note_call("%s%s:%s]", prefix, node, tw_halt_cause_name(event->cause));
        break;
    case TW_EVENT_STOPPED:
        note_call("%s%s:stopped]", prefix, node);
        break;
    case TW_EVENT_WROTE:
        text_add(&rig.calls, "%s%s:%s<", prefix, node,
                 tw_entry_at(rig.program, event->entry)->name);
        text_add_value(&rig.calls, tw_read(instance, event->entry));
        text_add(&rig.calls, " ");
        break;
    }
}

static const story events[] = {
    {"a run starts once, and answers at each tick",
     V4,
     "<Sequence><Check/><A do='RF'/></Sequence>",
     {"[Sequence [Check Check:S Check:SUCCESS] [A A:R A:RUNNING] Sequence:RUNNING] -> RUNNING",
      "A:F A:FAILURE] Sequence:FAILURE] -> FAILURE"}},
    {"children are halted before their parents",
     V4,
     "<Inverter><B do='R'/></Inverter>",
     {"[Inverter [B B:R B:RUNNING] Inverter:RUNNING] -> RUNNING",
      "halt | B:halt(requested) B:requested] Inverter:requested] -> OK"}},
    {"an error halts each node on its way up",
     V4,
     "<Inverter><A do='E'/></Inverter>",
     {"[Inverter [A A:E A:halt(error) A:error] A:ERROR] Inverter:error] Inverter:ERROR] -> ERROR"}},
    {"a node and its conditions are one",
     V4,
     "<A do='R' _while='w'/>",
     {"w=0 | host:w<0 A:SKIPPED] -> SKIPPED", "w=1 | host:w<1 [A A:R A:RUNNING] -> RUNNING",
      "w=0 | host:w<0 A:halt(condition) A:condition] A:SKIPPED] -> SKIPPED"}},
    {"every write is told, with its writer",
     V4,
     "<Int in='1' out='{a}' _post='a += 1; b := \"x\"'/>",
     {"[Int Int:1 Int:a<1 Int:a<2 Int:b<'x' Int:SUCCESS] -> SUCCESS",
      "[Int Int:1 Int:a<1 Int:a<2 Int:b<'x' Int:SUCCESS] -> SUCCESS"}},
    {"a slow stop is told when it ends",
     V4,
     "<Slow do='R'/>",
     {"[Slow Slow:R Slow:RUNNING] -> RUNNING",
      "halt | Slow:halt(requested) Slow:requested] -> STOPPING",
      "poll | Slow:stopped Slow:stopped] -> OK"}},
};

static void test_events(void **state) {
    static tw_observer observer = {.notify = note_event};
    const story *told = *state;
    load(told->tree);
    tw_observe(rig.instance, &observer);
    play(told->steps);
}

DEFINE_TEST(observers_are_told_once_each_in_order_until_removed) {
    static tw_observer first = {.notify = note_event, .context = "1"};
    static tw_observer second = {.notify = note_event, .context = "2"};
    load("<AlwaysSuccess name='n'/>");
    tw_observe(rig.instance, &first);
    tw_observe(rig.instance, &second);
    tw_observe(rig.instance, &second);
    expect("1[n 2[n 1n:SUCCESS] 2n:SUCCESS] -> SUCCESS");
    tw_unobserve(rig.instance, &first);
    tw_unobserve(rig.instance, &first);
    expect("2[n 2n:SUCCESS] -> SUCCESS");
    tw_unobserve(rig.instance, &second);
    expect("-> SUCCESS");
}

DEFINE_TEST(a_category_reaches_down_through_subtrees_to_the_next) {
    load(TREE("Main", "<Sequence><A/><SubTree ID='Inner' _category='Safety'/></Sequence>")
             TREE("Inner", "<Fallback><A _category='Power'/><A _category=''/></Fallback>"));
    static const char *const expected[] = {"none", "none", "Safety", "Safety", "Power", "Safety"};
    for (tw_node_id node = 0; node < TW_COUNT(expected); node++) {
        const char *category = tw_node_at(rig.program, node)->category;
        assert_string_equal(category ? category : "none", expected[node]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_category_reaches_down_through_subtrees_to_the_next),
                                       TEST(observers_are_told_once_each_in_order_until_removed)};
    return RUN_TABLE(events, test_events) + cmocka_run_group_tests(tests, NULL, NULL);
}
