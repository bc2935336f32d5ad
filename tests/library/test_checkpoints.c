/* The canonical state, and going on from a checkpoint. */
#include <unistd.h>

#include "support/checkpoints.h"
#include "support/expect.h"
#include "support/random_tree.h"
#include "support/stand_ins.h"

static tw_checkpoint_error error;

static void save(void) {
    put_file(CHECKPOINT, "");
    assert_true(tw_save_checkpoint(rig.instance, TW_RUNNING, CHECKPOINT, &error));
}

DEFINE_TEST(it_goes_on_from_the_running_action_which_starts_afresh) {
    const char *tree = "<Repeat num_cycles='2'><Sequence><A _post='laps := 1'/>"
                       "<B do='RSRRS' _onHalted='cut := true'/></Sequence></Repeat>";
    load(tree);
    PLAY("A:S B:R -> RUNNING", "B:S A:S B:R -> RUNNING");
    save();
    resume_in(tree, "B:halt(resumed) ");
    PLAY("B:R -> RUNNING laps=1 cut=true", "B:S -> SUCCESS");
}

DEFINE_TEST(it_waits_for_the_old_goals_to_stop) {
    const char *tree = "<Parallel><Slow do='R' lag='3'/><A/><C do='R'/></Parallel>";
    load(tree);
    PLAY("Slow:R A:S C:R -> RUNNING");
    save();
    resume_in(tree, "Slow:halt(resumed) C:halt(resumed) Slow:stopped ");
    PLAY("Slow:R C:R -> RUNNING");
}

DEFINE_TEST(timers_keep_the_time_that_remained) {
    const char *tree = "<Sequence><Sleep msec='100'/><A/></Sequence>";
    load(tree);
    PLAY("-> RUNNING", "+70 | -> RUNNING");
    save();
    resume_in(tree, "");
    PLAY("+29 | -> RUNNING", "+1 | A:S -> SUCCESS");
}

DEFINE_TEST(a_clean_up_that_was_cut_short_is_completed) {
    const char *tree = "<Finally><A do='R'/><B do='RS'/></Finally>";
    load(tree);
    PLAY("A:R -> RUNNING", "halt | A:halt(requested) B:R -> STOPPING");
    save();
    resume_in(tree, "B:halt(resumed) B:S ");
}

static void note_halt(tw_node *node) {
    note_call("Motor:%s", tw_halt_cause_name(tw_why_halted(node)));
}

DEFINE_TEST(a_leaf_can_ask_to_be_halted_even_if_it_seemed_idle) {
    tw_behavior motor = {.tick = keep_running, .halt = note_halt, .flags = TW_HALTS_ON_RESUME};
    add_type((tw_node_type){.name = "Motor", .behavior = &motor});
    const char *tree = "<Sequence><Sleep msec='5'/><Motor/><A/></Sequence>";
    load(tree);
    PLAY("-> RUNNING");
    save();
    resume_in(tree, "Motor:resumed ");
}

static void post_range(void) {
    tw_inbox *inbox = tw_inbox_create(rig.program, &(tw_inbox_options){.capacity = 1});
    assert_int_equal(tw_post(inbox, entry_named("range"), tw_real(9)), TW_POSTED);
    assert_int_equal(tw_inbox_apply(inbox, rig.instance, rig.now), TW_INBOX_WROTE);
    tw_inbox_destroy(inbox);
}

DEFINE_TEST(posted_values_come_back_stale) {
    const char *tree = "<ScriptCondition code='range > limit'/>";
    load(tree);
    post_range();
    PLAY("limit=1 | -> SUCCESS");
    save();
    resume_in(tree, "");
    assert_true(tw_read_stale(rig.instance, entry_named("range")).as.real == 9);
    assert_int_equal(tw_read_stale(rig.instance, entry_named("limit")).type, TW_NONE);
    PLAY("-> ERROR: in 'code' of 'ScriptCondition': the entry 'range' is stale: nothing has "
         "written it since the checkpoint",
         "range=3 | -> SUCCESS");
    assert_int_equal(tw_read_stale(rig.instance, entry_named("range")).type, TW_NONE);
}

DEFINE_TEST(a_stale_value_in_a_stop_category_does_not_prevent_the_resume) {
    const char *tree =
        "<Sequence _stopCategory='1'><A do='R' _stopCategory='range > 1 ? 2 : 0'/></Sequence>";
    load(tree);
    post_range();
    PLAY("A:R -> RUNNING");
    save();
    resume_in(tree, "A:halt(resumed,1) ");
    PLAY("A:R -> RUNNING");
}

DEFINE_TEST(a_stop_that_was_cut_short_keeps_its_category) {
    const char *tree = "<Finally><A do='R'/><B do='RS'/></Finally>";
    load(tree);
    PLAY("A:R -> RUNNING");
    tw_halt(rig.instance, rig.now, TW_STOP_CUT_POWER);
    save();
    resume_in(tree, "B:halt(resumed,0) B:S ");
    PLAY("A:R -> RUNNING", "halt | A:halt(requested) B:R -> STOPPING", "poll | B:S -> OK");
}

DEFINE_TEST(it_does_not_depend_on_layout_or_on_the_hosts_keys) {
    load("<Sequence><Script code='n := 4'/><Sleep msec='9' name='nap'/></Sequence>");
    PLAY("-> RUNNING");
    save();
    rig.options.entries = (const char *[]){"extra"};
    rig.options.entry_count = 1;
    resume_in("<Sequence> <!-- note --> <Action ID='Script' code='n := 4'/>\n"
              "<Sleep name='nap' _description='short' _category='Rest' msec='9'/></Sequence>",
              "");
    PLAY("+9 | -> SUCCESS n=4");
}

DEFINE_TEST(another_trees_checkpoint_is_refused) {
    load("<Sequence><Sequence><A/></Sequence><B do='R'/></Sequence>");
    save();
    static const char *const others[] = {
        "<Sequence><Sequence><A/></Sequence><B do='S'/></Sequence>",
        "<Sequence><Sequence><A/><B do='R'/></Sequence></Sequence>",
        "<Fallback><Sequence><A/></Sequence><B do='R'/></Fallback>",
    };
    for (size_t i = 0; i < TW_COUNT(others); i++) {
        load(others[i]);
        expect_refusal("from another tree");
    }
}

DEFINE_TEST(any_damage_is_refused_and_changes_nothing) {
    static bytes whole;
    load("<Sequence><Script code=\"s := 'a' .. 1\"/><A do='R'/></Sequence>");
    PLAY("A:R -> RUNNING");
    save();
    read_checkpoint(&whole);
    for (size_t i = 0; i < whole.size; i++) {
        put_bytes(CHECKPOINT, whole.data, i);
        expect_refusal(i ? "cut short" : "not a Tickwood checkpoint");
        whole.data[i] ^= 0x10;
        put_bytes(CHECKPOINT, whole.data, whole.size);
        expect_refusal("cannot resume: it is ");
        whole.data[i] ^= 0x10;
    }
    unlink(CHECKPOINT);
    expect_refusal("No such file");
    PLAY("A:R -> RUNNING s='a1'");
}

static void put_with_checksum(bytes *file) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < file->size - 8; i++)
        hash = (hash ^ file->data[i]) * UINT64_C(0x100000001b3);
    for (size_t i = 0; i < 8; i++)
        file->data[file->size - 8 + i] = (unsigned char)(hash >> 8 * i);
    put_bytes(CHECKPOINT, file->data, file->size);
}

DEFINE_TEST(a_later_format_is_named) {
    static bytes file;
    load("<A/>");
    save();
    read_checkpoint(&file);
    file.data[strlen("Tickwood checkpoint\n")]++;
    put_with_checksum(&file);
    expect_refusal("later release");
}

/* The sanitizers are the judge of those that are taken. */
DEFINE_TEST(nonsense_with_a_good_checksum_is_refused_or_harmless) {
    static bytes file;
    load(
        "<Parallel><LoopString queue='a;b' value='{s}'><Sleep msec='5'/></LoopString>"
        "<Finally><Inverter><Repeat num_cycles='9'><WasEntryUpdated entry='s'/></Repeat></Inverter>"
        "<Sleep msec='1'/></Finally><Sequence><AlwaysSuccess/><Sleep "
        "msec='7'/></Sequence></Parallel>");
    PLAY("-> RUNNING");
    save();
    read_checkpoint(&file);
    size_t refused = 0;
    for (size_t i = 0; i < (file.size - 8) * 3; i++) {
        file.data[i / 3] ^= 1U << i % 3;
        put_with_checksum(&file);
        file.data[i / 3] ^= 1U << i % 3;
        refused += !tw_resume(rig.instance, CHECKPOINT, rig.now, &error);
        tw_tick(rig.instance, rig.now);
    }
    assert_in_range(refused, file.size, 3 * (file.size - 8) - 1);
}

static size_t encode_label(const void *object, void *to, size_t capacity) {
    const char *words = ((const label *)object)->text;
    if (capacity > strlen(words))
        memcpy(to, words, strlen(words) + 1);
    return strlen(words) + 1;
}

static bool decode_label(const void *from, size_t size, void *object) {
    return size && !((const char *)from)[size - 1] && label_type.parse(from, object);
}

DEFINE_TEST(objects_and_lists_come_back_whole) {
    static tw_object_type coded;
    coded = label_type;
    coded.name = "Coded";
    coded.encode = encode_label;
    coded.decode = decode_label;
    const tw_port ports[] = {{.name = "at", .type = TW_OBJECT, .object = &point_type},
                             {.name = "tag", .type = TW_OBJECT, .object = &coded}};
    add_type((tw_node_type){
        .name = "Use", .behavior = &(tw_behavior){.tick = keep_running}, PORTS(ports)});
    const char *tree =
        "<Sequence><Use at='{at}' tag='{tag}'/><Any in='{list}' out='{any}'/></Sequence>";
    load(tree);
    tw_value items[] = {tw_int(INT64_MIN), tw_text("문"), tw_bool(true), tw_real(0.1)};
    assert_true(tw_write_object(rig.instance, entry_named("at"), &point_type, &(point){1, 2}, 0));
    assert_true(tw_write_object(rig.instance, entry_named("any"), &point_type, &(point){3, 4}, 0));
    assert_true(tw_write(rig.instance, entry_named("tag"), tw_text("#dock"), 0));
    assert_true(tw_write(rig.instance, entry_named("list"), tw_list(items, TW_COUNT(items)), 0));
    save();
    resume_in(tree, "");
    assert_memory_equal(tw_read(rig.instance, entry_named("at")).as.object, (&(point){1, 2}),
                        sizeof(point));
    assert_memory_equal(tw_read(rig.instance, entry_named("any")).as.object, (&(point){3, 4}),
                        sizeof(point));
    PLAY("-> RUNNING tag=(#dock) list=[-9223372036854775808;문;true;0.1]");
}

DEFINE_TEST(an_object_that_cannot_be_saved_is_named_and_the_old_file_stays) {
    static bytes before;
    static bytes after;
    load("<Label in='#a' out='{tag}'/>");
    save();
    read_checkpoint(&before);
    tw_tick(rig.instance, rig.now);
    assert_false(tw_save_checkpoint(rig.instance, TW_RUNNING, CHECKPOINT, &error));
    assert_contains(error.text, "cannot save the entry 'tag'");
    assert_int_equal(tw_encode_state(rig.instance, NULL, 0), 0);
    read_checkpoint(&after);
    assert_memory_equal(&before, &after, sizeof before);
}

DEFINE_TEST(each_allocation_may_fail) {
    const char *tree = "<LoopString queue='{names}' value='{name}'><Sleep msec='5'/></LoopString>";
    load(tree);
    put_file(CHECKPOINT, "");
    PLAY("names=a;b | -> RUNNING");
    save();
    size_t failures = 0;
    for (bool done = false; !done; failures += !done) {
        tw_instance *instance = tw_instance_create(rig.program);
        rig.refused_request = rig.requests + failures + 1;
        bool clean = false;
        tw_saver *saver = tw_resume(instance, CHECKPOINT, rig.now, &error)
                              ? tw_saver_create(instance, CHECKPOINT, &error)
                              : NULL;
        bool updated = saver && tw_saver_update(saver, TW_FAILURE, &error);
        done = saver && tw_saver_shut_down(saver, TW_STOP_KEEP_POWER, &clean, &error) && updated;
        assert_true(done == (rig.requests < rig.refused_request));
        if (!done)
            assert_contains(error.text, "memory");
        rig.refused_request = 0;
        tw_instance_destroy(instance);
    }
    assert_true(failures > 5);
}

static void encode(const tw_instance *instance, bytes *into) {
    into->size = tw_encode_state(instance, into->data, LARGEST_CHECKPOINT);
    assert_in_range(into->size, 1, LARGEST_CHECKPOINT);
}

static bool same_state(const tw_instance *a, const tw_instance *b) {
    static bytes both[2];
    encode(a, &both[0]);
    encode(b, &both[1]);
    return both[0].size == both[1].size && !memcmp(both[0].data, both[1].data, both[0].size);
}

DEFINE_TEST(the_canonical_state_ignores_the_past) {
    load("<ReactiveSequence><Script code=\"s := 'a' .. 1\"/><ForceSuccess><WasEntryUpdated "
         "entry='s'/>"
         "</ForceSuccess><Sleep msec='10'/></ReactiveSequence>");
    tw_instance *older = tw_instance_create(rig.program);
    for (int64_t ms = 0; ms <= 20; ms += 10)
        tw_tick(older, tw_time_at(ms * TW_MILLISECOND));
    PLAY("-> RUNNING");
    assert_true(same_state(rig.instance, older));
    PLAY("+1 | -> RUNNING");
    assert_false(same_state(rig.instance, older));
    tw_tick(older, tw_time_at(21 * TW_MILLISECOND));
    assert_true(same_state(rig.instance, older));
    assert_true(tw_write(older, entry_named("s"), tw_text("a1"), 0));
    assert_false(same_state(rig.instance, older));
    tw_instance_destroy(older);
}

static bool remembers_times(const tw_program *program) {
    for (uint32_t i = 1; i < program->record_count; i++) {
        const tw_behavior *behavior = program->records[i].behavior;
        if (behavior->watch_count || behavior->flags & TW_REMEMBERS_TIMER)
            return true;
    }
    return false;
}

/* A resume makes every reading old, so a tree that watches one only has to go on without a fault.
 * At moments when no action runs, since those start afresh. */
DEFINE_TEST(a_resumed_instance_behaves_as_the_one_that_was_saved) {
    unsigned compared = 0;
    put_file(CHECKPOINT, "");
    for (unsigned seed = 0; seed < 600; seed++) {
        dice d = {seed};
        tw_time now = {0};
        text_clear(&rig.scratch);
        write_random_tree(&d, &rig.scratch, &rig.options);
        assert_true(try_load(text_of(&rig.scratch)));
        running_leaves = 0;
        tw_status status = TW_IDLE;
        bool quiet = false;
        for (int i = 0; i < 40 && !(quiet && status == TW_RUNNING); i++) {
            text_clear(&rig.calls);
            host_step step = random_step(&d, &now);
            /* An order that no tick has obeyed yet is not resumed. */
            step.orders = step.call == TICK ? step.orders : 0;
            status = take_step(rig.instance, step);
            quiet = !running_leaves && !rig.instance->stopping_count;
        }
        if (!quiet || !tw_encode_state(rig.instance, NULL, 0))
            continue;
        tw_instance *resumed = tw_instance_create(rig.program);
        assert_true(tw_save_checkpoint(rig.instance, status, CHECKPOINT, &error));
        tw_set_autonomy(resumed, tw_autonomy_of(rig.instance), now.tree);
        assert_true(tw_resume(resumed, CHECKPOINT, now, &error));
        bool may_differ = remembers_times(rig.program);
        for (int i = 0; i < 20 && tw_encode_state(resumed, NULL, 0); i++) {
            assert_true(may_differ || same_state(rig.instance, resumed));
            host_step step = random_step(&d, &now);
            tw_status expected = take_step(rig.instance, step);
            assert_true(take_step(resumed, step) == expected || may_differ);
        }
        tw_instance_destroy(resumed);
        compared += status == TW_RUNNING && !may_differ;
    }
    assert_true(compared > 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(it_goes_on_from_the_running_action_which_starts_afresh),
        TEST(it_waits_for_the_old_goals_to_stop),
        TEST(timers_keep_the_time_that_remained),
        TEST(a_clean_up_that_was_cut_short_is_completed),
        TEST(a_leaf_can_ask_to_be_halted_even_if_it_seemed_idle),
        TEST(posted_values_come_back_stale),
        TEST(a_stale_value_in_a_stop_category_does_not_prevent_the_resume),
        TEST(a_stop_that_was_cut_short_keeps_its_category),
        TEST(it_does_not_depend_on_layout_or_on_the_hosts_keys),
        TEST(another_trees_checkpoint_is_refused),
        TEST(any_damage_is_refused_and_changes_nothing),
        TEST(a_later_format_is_named),
        TEST(nonsense_with_a_good_checksum_is_refused_or_harmless),
        TEST(objects_and_lists_come_back_whole),
        TEST(an_object_that_cannot_be_saved_is_named_and_the_old_file_stays),
        TEST(each_allocation_may_fail),
        TEST(the_canonical_state_ignores_the_past),
        TEST(a_resumed_instance_behaves_as_the_one_that_was_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
