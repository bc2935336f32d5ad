/* Edits while running. */
#include <stdatomic.h>

#include "support/edits.h"
#include "support/expect.h"
#include "support/stand_ins.h"
#include "support/waiting.h"

#define SEQUENCE(children) "<Sequence>" children "</Sequence>"
#define PARALLEL(children) "<Parallel>" children "</Parallel>"
#define MACHINE(states) "<StateMachine>" states "</StateMachine>"
#define STATE(name, node, to, extra)                                                  \
    "<State name='" name "'>" node "<Transition on='SUCCESS' to='" to "' " extra "/>" \
    "<Transition on='FAILURE' to='FAILURE'/></State>"
#define BUSY "<B do='R'/>"

typedef struct edit_story {
    const char *name;
    const char *first;
    const char *before[4];
    const char *second;
    const char *halts;
    const char *after[4];
} edit_story;

static const edit_story stories[] = {
    {"a sequence keeps its place among new siblings",
     SEQUENCE("<A/><B do='RS'/>"),
     {"A:S B:R -> RUNNING"},
     SEQUENCE("<C/><A/><B do='RS'/><D/>"),
     "",
     {"B:S D:S -> SUCCESS", "C:S A:S B:R -> RUNNING"}},
    {"a removed action is halted, and the next follows",
     SEQUENCE("<A/>" BUSY "<C/>"),
     {"A:S B:R -> RUNNING"},
     SEQUENCE("<A/><C/>"),
     "B:halt(edited) ",
     {"C:S -> SUCCESS"}},
    {"with nothing after it, the sequence is over",
     SEQUENCE("<A/>" BUSY),
     {"A:S B:R -> RUNNING"},
     SEQUENCE("<A/>"),
     "B:halt(edited) ",
     {"-> SUCCESS", "A:S -> SUCCESS"}},
    {"and a fallback has failed",
     "<AsyncFallback><A do='RF'/>" BUSY "</AsyncFallback>",
     {"A:R -> RUNNING", "A:F B:R -> RUNNING"},
     "<AsyncFallback><A do='RF'/></AsyncFallback>",
     "B:halt(edited) ",
     {"-> FAILURE", "A:R -> RUNNING"}},
    {"a changed action starts again",
     SEQUENCE("<A/>" BUSY),
     {"A:S B:R -> RUNNING"},
     SEQUENCE("<A/><B do='RS'/>"),
     "B:halt(edited) ",
     {"B:R -> RUNNING", "B:S -> SUCCESS"}},
    {"so does one under another parent",
     BUSY,
     {"B:R -> RUNNING"},
     SEQUENCE(BUSY),
     "B:halt(edited) ",
     {"B:R -> RUNNING"}},
    {"layout and notes are no change",
     BUSY,
     {"B:R -> RUNNING"},
     "<!-- new --><Action _description='x' do='R' ID='B'/>",
     "",
     {"B:R -> RUNNING"}},
    {"unnamed controls are known by what they hold",
     SEQUENCE(SEQUENCE("<A/>") SEQUENCE("<C/>" BUSY)),
     {"A:S C:S B:R -> RUNNING"},
     SEQUENCE(SEQUENCE("<D/>") SEQUENCE("<C/>" BUSY "<D/>") SEQUENCE("<A/>")),
     "",
     {"B:R -> RUNNING"}},
    {"a new guard applies at once",
     "<ReactiveSequence>" BUSY "</ReactiveSequence>",
     {"B:R -> RUNNING"},
     "<ReactiveSequence><Check do='F'/>" BUSY "</ReactiveSequence>",
     "",
     {"Check:F B:halt(failed) -> FAILURE"}},
    {"a parallel's results follow their children",
     PARALLEL("<A/><B do='RS'/><D/>"),
     {"A:S B:R D:S -> RUNNING"},
     PARALLEL("<B do='RS'/><C do='RS'/><A/>"),
     "",
     {"B:S C:R -> RUNNING", "C:S -> SUCCESS"}},
    {"a timer runs on",
     "<Timeout msec='100'>" SEQUENCE(BUSY) "</Timeout>",
     {"B:R -> RUNNING", "+60 | B:R -> RUNNING"},
     "<Timeout msec='100'>" SEQUENCE(BUSY "<A/>") "</Timeout>",
     "",
     {"+40 | B:halt(timeout) -> FAILURE"}},
    {"a remembered place moves while its node is idle",
     "<SequenceWithMemory><A do='RS'/><B do='FS'/></SequenceWithMemory>",
     {"A:R -> RUNNING", "A:S B:F -> FAILURE"},
     "<SequenceWithMemory><C/><A do='RS'/><B do='FS'/></SequenceWithMemory>",
     "",
     {"B:S -> SUCCESS"}},
    {"so does one in an entry",
     "<PersistentSequence current_child_idx='{i}'><A/>" BUSY "</PersistentSequence>",
     {"i=0 | A:S B:R -> RUNNING i=1"},
     "<PersistentSequence current_child_idx='{i}'><C/><A/>" BUSY "</PersistentSequence>",
     "",
     {"B:R -> RUNNING i=2"}},
    {"a gate before the place is not skipped",
     SEQUENCE("<A/>" BUSY "<C/>"),
     {"A:S B:R -> RUNNING"},
     SEQUENCE("<A/><D _autonomy='high'/>" BUSY "<C/>"),
     "B:halt(edited) ",
     {"-> RUNNING", "approve | D:S B:R -> RUNNING"}},
    {"nor one that was moved there",
     SEQUENCE(BUSY "<D _autonomy='high'/><C/>"),
     {"B:R -> RUNNING"},
     SEQUENCE("<D _autonomy='high'/>" BUSY "<C/>"),
     "B:halt(edited) ",
     {"-> RUNNING"}},
    {"nor one in a pipeline",
     "<PipelineSequence><A/>" BUSY "</PipelineSequence>",
     {"A:S B:R -> RUNNING"},
     "<PipelineSequence><A _autonomy='high'/>" BUSY "</PipelineSequence>",
     "B:halt(edited) ",
     {"-> RUNNING"}},
    {"nor one above",
     SEQUENCE(BUSY "<C/>"),
     {"B:R -> RUNNING"},
     "<Sequence _autonomy='high'>" BUSY "<C/></Sequence>",
     "B:halt(edited) ",
     {"-> RUNNING"}},
    {"an approval does not pass to another node",
     "<B do='R' _autonomy='high'/>",
     {"-> RUNNING", "approve | B:R -> RUNNING"},
     "<D do='R' _autonomy='high'/>",
     "B:halt(edited) ",
     {"-> RUNNING"}},
    {"the active state is known by its name",
     MACHINE(STATE("One", "<A/>", "Two", "") STATE("Two", "<B do='RS'/>", "SUCCESS", "")),
     {"A:S -> RUNNING", "B:R -> RUNNING"},
     MACHINE(STATE("New", "<C/>", "SUCCESS", "") STATE("One", "<A/>", "Two", "")
                 STATE("Two", "<B do='RS'/>", "New", "")),
     "",
     {"B:S -> RUNNING", "C:S -> SUCCESS"}},
    {"without it, the machine starts again",
     MACHINE(STATE("One", "<A/>", "Two", "") STATE("Two", BUSY, "SUCCESS", "")),
     {"A:S -> RUNNING", "B:R -> RUNNING"},
     MACHINE(STATE("One", "<A/>", "SUCCESS", "")),
     "B:halt(edited) ",
     {"A:S -> SUCCESS"}},
    {"a state that waits does not run its node again",
     MACHINE(STATE("One", "<A/>", "FAILURE", "autonomy='high'")),
     {"A:S -> RUNNING"},
     MACHINE(STATE("One", "<A/>", "SUCCESS", "autonomy='high'")),
     "",
     {"-> RUNNING", "approve | -> SUCCESS"}},
    {"the level is kept",
     SEQUENCE("<B do='RS'/><C _autonomy='high'/>"),
     {"full | B:R -> RUNNING"},
     SEQUENCE("<B do='RS'/><D _autonomy='full'/>"),
     "",
     {"B:S D:S -> SUCCESS"}},
    {"a port that comes to mean another entry is a change",
     TREE("Main", "<SubTree ID='S' x='{a}'/>") TREE("S", "<B do='{x}'/>"),
     {"a=R | B:R -> RUNNING"},
     TREE("Main", "<SubTree ID='S' x='{b}'/>") TREE("S", "<B do='{x}'/>"),
     "B:halt(edited) ",
     {"b=S | B:S -> SUCCESS"}},
    {"and so is another literal",
     TREE("Main", "<SubTree ID='S' x='R'/>") TREE("S", "<B do='{x}'/>"),
     {"B:R -> RUNNING"},
     TREE("Main", "<SubTree ID='S' x='S'/>") TREE("S", "<B do='{x}'/>"),
     "B:halt(edited) ",
     {"B:S -> SUCCESS"}},
    {"a subtree that is moved keeps its entries",
     TREE("Main", "<SubTree ID='S'/>")
         TREE("S", "<Script code='n := exists(n) ? n + 1 : 1; note(n)'/>"),
     {"note:1 -> SUCCESS"},
     TREE("Main", SEQUENCE("<A/><SubTree ID='S'/>"))
         TREE("S", "<Script code='n := exists(n) ? n + 1 : 1; note(n)'/>"),
     "",
     {"A:S note:2 -> SUCCESS"}},
};

static void test_edit_story(void **state) {
    const edit_story *row = *state;
    rig.options.nav2 = TW_NAV2_LYRICAL;
    load(row->first);
    play(row->before);
    edit(row->second, row->halts);
    play(row->after);
    unload();
    assert_int_equal(running_leaves, 0);
}

static void order_first_waiting(tw_order order) {
    tw_part part = {0};
    while (tw_next_part(rig.instance, &part) && !part.is_waiting)
        continue;
    assert_true(tw_give_order(rig.instance, &part, order, 0));
}

DEFINE_TEST(an_approval_is_only_for_what_the_operator_saw) {
    load(MACHINE(STATE("One", "<A/>", "FAILURE", "autonomy='high'")));
    PLAY("A:S -> RUNNING");
    order_first_waiting(TW_APPROVE);
    edit(MACHINE(STATE("One", "<A/>", "SUCCESS", "autonomy='high'")), "");
    PLAY("-> RUNNING");
    order_first_waiting(TW_APPROVE);
    edit(MACHINE(STATE("One", "<C/>", "SUCCESS", "autonomy='high'")), "");
    PLAY("C:S -> RUNNING");
    order_first_waiting(TW_LOCK);
    edit(MACHINE(STATE("One", "<C/>", "SUCCESS", "autonomy='low'")), "");
    PLAY("-> RUNNING", "approve | -> SUCCESS");
}

DEFINE_TEST(the_new_version_waits_for_removed_actions_to_stop) {
    load(PARALLEL(BUSY "<Slow name='X' do='R' lag='1'/><Slow name='Y' do='R' lag='3'/>"));
    PLAY("B:R X:R Y:R -> RUNNING");
    assert_true(prepare_edit(PARALLEL(BUSY "<C do='R'/>")));
    assert_int_equal(step_edit(), TW_SWAP_WAITING);
    assert_string_equal(text_of(&rig.calls), "X:halt(edited) Y:halt(edited) ");
    text_clear(&rig.calls);
    PLAY("X:stopped B:R -> RUNNING", "B:R -> RUNNING");
    assert_int_equal(step_edit(), TW_SWAP_WAITING);
    PLAY("Y:stopped B:R -> RUNNING");
    assert_int_equal(step_edit(), TW_SWAP_DONE);
    tw_swap_outcome outcome;
    assert_true(finish_edit(&outcome));
    assert_memory_equal(&outcome, (&(tw_swap_outcome){2, 2, 0, 1, 2, 2, outcome.duration}),
                        sizeof outcome);
    PLAY("B:R C:R -> RUNNING");
}

DEFINE_TEST(a_removed_finally_cleans_up_first) {
    load(SEQUENCE("<Finally>" BUSY "<D do='RS'/></Finally><A/>"));
    PLAY("B:R -> RUNNING");
    assert_true(prepare_edit(SEQUENCE("<A/>")));
    assert_int_equal(step_edit(), TW_SWAP_WAITING);
    assert_string_equal(text_of(&rig.calls), "B:halt(edited) D:R ");
    text_clear(&rig.calls);
    PLAY("D:S -> RUNNING");
    assert_int_equal(step_edit(), TW_SWAP_DONE);
    assert_true(finish_edit(NULL));
    PLAY("A:S -> SUCCESS");
}

DEFINE_TEST(an_action_that_misses_its_deadline_refuses_the_version) {
    load("<Slow do='R' lag='3'/>");
    PLAY("Slow:R -> RUNNING");
    assert_true(prepare_edit("<A/>"));
    assert_int_equal(step_edit(), TW_SWAP_WAITING);
    text_clear(&rig.calls);
    PLAY("+50 | -> ERROR: in 'Slow': it was halted, and did not stop within its deadline");
    assert_int_equal(step_edit(), TW_SWAP_NOTHING);
    assert_false(finish_edit(NULL));
    assert_contains(text_of(&rig.diagnostics), "'Slow' has not stopped");
    PLAY("-> RUNNING", "Slow:stopped Slow:R -> RUNNING");
}

DEFINE_TEST(a_refused_version_changes_nothing) {
    load(SEQUENCE("<Script code=\"n := '7'; word := 'seven'\"/>" BUSY));
    PLAY("B:R -> RUNNING");
    assert_false(prepare_edit("<Sequence><Nothing/>"));
    assert_true(prepare_edit("<Int in='{word}'/>"));
    assert_int_equal(step_edit(), TW_SWAP_NOTHING);
    assert_false(finish_edit(NULL));
    assert_contains(text_of(&rig.diagnostics), "the entry 'word' holds a value that is not");
    PLAY("B:R -> RUNNING");
    edit("<Int in='{n}'/>", "B:halt(edited) ");
    PLAY("Int:7 -> SUCCESS");
}

DEFINE_TEST(a_version_has_the_same_registry_and_by_default_the_same_options) {
    static const char *const entries[] = {"hosts"};
    rig.options.entries = entries;
    rig.options.entry_count = 1;
    load("<A/>");
    PLAY("hosts=1 | A:S -> SUCCESS");
    tw_swapper *swapper = begin_edits();
    tw_registry *other = tw_registry_create(NULL);
    tw_source *sources[] = {tw_source_create(other), tw_source_create(rig.registry)};
    const char *xml = whole_xml("<AlwaysFailure/>");
    for (size_t i = 0; i < TW_COUNT(sources); i++) {
        tw_source_add_text(sources[i], "<text>", xml, strlen(xml));
        assert_int_equal(tw_swapper_prepare(swapper, sources[i], i ? NULL : &rig.options), i);
        tw_source_destroy(sources[i]);
    }
    tw_registry_destroy(other);
    assert_contains(text_of(&rig.diagnostics), "needs the registry of the one that runs");
    assert_int_equal(step_edit(), TW_SWAP_DONE);
    assert_true(finish_edit(NULL));
    PLAY("-> FAILURE hosts=1");
}

DEFINE_TEST(values_outlive_the_version_that_wrote_them) {
    load("<Any in='{word}'/>");
    edit(SEQUENCE("<Script code=\"word := 'constant'; joined := word .. '!'\"/><Label in='#1' "
                  "out='{label}'/>"),
         "");
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_SUCCESS);
    size_t blocks = 0;
    for (int round = 0; round < 20; round++) {
        edit(SEQUENCE("<Label in='{label}'/><Any in='{joined}'/><Any in='{word}'/>"), "");
        blocks = round == 2 ? rig.live_blocks : blocks;
    }
    assert_int_equal(rig.live_blocks, blocks);
    assert_string_equal(tw_read(rig.instance, entry_named("word")).as.text, "constant");
    assert_string_equal(tw_read(rig.instance, entry_named("joined")).as.text, "constant!");
    assert_string_equal(
        ((const label *)tw_read(rig.instance, entry_named("label")).as.object)->text, "#1");
}

DEFINE_TEST(a_post_reaches_its_own_entry_or_none) {
    load("<Script code='a := 0; b := 0'/>");
    tw_inbox *inbox = tw_inbox_create(rig.program, &(tw_inbox_options){.capacity = 8});
    tw_entry a = entry_named("a");
    tw_entry b = entry_named("b");
    tw_post(inbox, a, tw_int(1));
    tw_post(inbox, b, tw_int(2));
    edit("<Script code='note(exists(c)); note(b)'/>", "");
    assert_int_equal(tw_inbox_apply(inbox, rig.instance, rig.now), TW_INBOX_WROTE);
    PLAY("note:false note:2 -> SUCCESS");
    tw_entry c = entry_named("c");
    edit("<Script code='note(b); note(a); note(c)'/>", "");
    tw_post(inbox, a, tw_int(3));
    tw_post(inbox, c, tw_int(4));
    tw_inbox_apply(inbox, rig.instance, rig.now);
    PLAY("note:2 note:3 note:4 -> SUCCESS");
    assert_int_equal(tw_read(rig.instance, tw_lasting_entry(a)).as.integer, 3);
    assert_int_equal(tw_read(rig.instance, c).as.integer, 4);
    tw_inbox_destroy(inbox);
}

DEFINE_TEST(the_step_neither_allocates_nor_frees) {
    load(PARALLEL("<Script code=\"kept := 'a' .. 'b'; gone := kept .. 'c'\"/>" BUSY "<D do='R'/>"));
    PLAY("B:R D:R -> RUNNING");
    assert_true(prepare_edit(PARALLEL(BUSY "<Text in='{kept}'/>")));
    size_t requests = rig.requests;
    size_t blocks = rig.live_blocks;
    assert_int_equal(step_edit(), TW_SWAP_DONE);
    assert_int_equal(rig.requests, requests);
    assert_int_equal(rig.live_blocks, blocks);
    assert_true(finish_edit(NULL));
}

DEFINE_TEST(a_version_without_memory_changes_nothing) {
    load(SEQUENCE(BUSY "<Script code='a := 1'/>"));
    PLAY("B:R -> RUNNING");
    begin_edits();
    for (size_t nth = 1;; nth++) {
        rig.refused_request = rig.requests + nth;
        if (prepare_edit(SEQUENCE("<Script code='b := 1'/>" BUSY)))
            break;
        PLAY("B:R -> RUNNING");
    }
    rig.refused_request = 0;
    assert_int_equal(step_edit(), TW_SWAP_DONE);
    assert_true(finish_edit(NULL));
    PLAY("B:R -> RUNNING");
}

static void note_start(const tw_node *node) {
    note_call("%s:start", tw_peek(node, 0).as.text);
}

static void note_stop(const tw_node *node) {
    note_call("%s:stop", tw_peek(node, 0).as.text);
}

DEFINE_TEST(leaves_that_join_or_leave_a_machine_hear_of_it) {
    static const tw_state_callbacks calls = {
        .start = note_start, .stop = note_stop, .execute = keep_running};
    static const tw_behavior behavior = {TW_AS_STATE(&calls)};
    static const tw_port ports[] = {{.name = "as", .type = TW_TEXT}};
    add_type((tw_node_type){.name = "Told", .behavior = &behavior, PORTS(ports)});
    load(MACHINE(STATE("One", "<Told as='a'/>", "Two", "")
                     STATE("Two", "<Told as='b'/>", "SUCCESS", "")));
    PLAY("a:start b:start -> RUNNING");
    edit(MACHINE(STATE("One", "<Told as='a'/>", "Two", "")
                     STATE("Two", "<Told as='c'/>", "SUCCESS", "")),
         "b:stop c:start ");
    PLAY("halt | a:stop c:stop -> OK");
}

static atomic_int works;
static atomic_bool may_end;

static tw_status work(tw_job *job) {
    works++;
    while (!may_end && tw_job_sleep(job, TW_MILLISECOND))
        continue;
    return may_end ? TW_SUCCESS : TW_FAILURE;
}

static bool offer(tw_swapper *swapper, const tw_registry *registry, const char *fragment) {
    const char *xml = whole_xml(fragment);
    tw_source *source = tw_source_create(registry);
    tw_source_add_text(source, "<text>", xml, strlen(xml));
    bool is_swapped = tw_swapper_offer(swapper, source, &rig.options, NULL);
    tw_source_destroy(source);
    return is_swapped;
}

/* The period is so long that only the offers and the worker's waker cause steps. */
DEFINE_TEST(a_worker_goes_on_under_an_executor) {
    tw_thread_pool *pool = tw_thread_pool_create(1, NULL);
    tw_registry *registry = tw_registry_create(NULL);
    assert_true(tw_add_worker(
        registry, &(tw_worker){.name = "Work", .work = work, .threads = tw_threads_of(pool)}));
    tw_program *program =
        tw_load_text(registry, whole_xml(SEQUENCE("<Work/><AlwaysFailure/>")), NULL);
    tw_instance *instance = tw_instance_create(program);
    tw_swapper *swapper = tw_swapper_create(instance);
    tw_executor *executor =
        tw_executor_create(instance, &(tw_executor_options){.period = A_DAY, .swapper = swapper});
    assert_true(tw_executor_start(executor, NULL));
    WAIT_UNTIL(works == 1);
    for (int round = 0; round < 10; round++)
        assert_true(offer(swapper, registry,
                          round % 2 ? SEQUENCE("<AlwaysFailure/><Work/>")
                                    : SEQUENCE("<Work/><Sleep msec='1'/>")));
    may_end = true;
    WAIT_UNTIL(tw_executor_status(executor) != TW_RUNNING);
    assert_int_equal(tw_executor_status(executor), TW_SUCCESS);
    assert_int_equal(works, 1);
    tw_executor_destroy(executor);
    assert_false(offer(swapper, registry, "<Work/>"));
    assert_contains(text_of(&rig.diagnostics), "the run is over");
    tw_swapper_destroy(swapper);
    tw_instance_destroy(instance);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    tw_thread_pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_approval_is_only_for_what_the_operator_saw),
        TEST(the_new_version_waits_for_removed_actions_to_stop),
        TEST(a_removed_finally_cleans_up_first),
        TEST(an_action_that_misses_its_deadline_refuses_the_version),
        TEST(a_refused_version_changes_nothing),
        TEST(a_version_has_the_same_registry_and_by_default_the_same_options),
        TEST(values_outlive_the_version_that_wrote_them),
        TEST(a_post_reaches_its_own_entry_or_none),
        TEST(the_step_neither_allocates_nor_frees),
        TEST(a_version_without_memory_changes_nothing),
        TEST(leaves_that_join_or_leave_a_machine_hear_of_it),
        TEST(a_worker_goes_on_under_an_executor),
    };
    return RUN_TABLE(stories, test_edit_story) + cmocka_run_group_tests(tests, NULL, NULL);
}
