/* What must hold of the explanations of every tree, and causes that only C can bring about.
 * TICKWOOD_TEST_SEEDS sets how many random trees are tried. */
#include <stdlib.h>

#include "host/tap.h"
#include "observe/explain.h"
#include "support/random_tree.h"
#include "support/stand_ins.h"
#include "support/tape.h"

enum { DEFAULT_SEEDS = 60, STEPS = 24, MOST_NODES = 512, ROOMY = 1 << 24, HALTED = TW_ERROR + 1 };

/* What the live instance did, which the explanations know only through the recording. */
static struct {
    uint64_t tick;
    bool is_ticking;
    tw_status results[STEPS + 1];
    tw_node_id culprits[STEPS + 1];
    uint8_t answers[STEPS + 2][MOST_NODES]; /* a bit for each status, in or just after a tick */
    bool was_reached[STEPS + 2][MOST_NODES];
} live;

static unsigned seed;
static bool property_held;

static void watch_live(void *context, const tw_instance *instance, const tw_event *event) {
    (void)context;
    (void)instance;
    if (event->kind != TW_EVENT_ANSWERED && event->kind != TW_EVENT_HALTED)
        return;
    unsigned bit = event->kind == TW_EVENT_HALTED ? (unsigned)HALTED : event->status;
    live.answers[live.tick][event->node] |= (uint8_t)(1U << bit);
    live.was_reached[live.tick][event->node] |= live.is_ticking;
}

static void follow(void *recording, const void *bytes, size_t size) {
    tw_recording_append(recording, bytes, size);
}

static void take_random_steps(dice *d) {
    tw_observer observer = {.notify = watch_live};
    tw_time now = {0};
    memset(&live, 0, sizeof live);
    tw_observe(rig.instance, &observer);
    for (int i = 0; i < STEPS; i++) {
        host_step step = random_step(d, &now);
        live.is_ticking = step.call == TICK;
        live.tick += live.is_ticking;
        tw_status status = take_step(rig.instance, step);
        if (live.is_ticking) {
            live.results[live.tick] = status;
            live.culprits[live.tick] = tw_last_fault(rig.instance)->node;
        }
    }
    tw_unobserve(rig.instance, &observer);
}

static tw_recording *record_random_tree(void) {
    dice d = {seed};
    text_clear(&rig.scratch);
    write_random_tree(&d, &rig.scratch, &rig.options);
    assert_true(try_load(text_of(&rig.scratch)));
    assert_in_range(tw_node_count(rig.program), 1, MOST_NODES);
    tw_recording_error error;
    tw_recording *recording = tw_recording_create(ROOMY);
    tw_recorder *recorder = tw_recorder_create(
        &(tw_recorder_options){.waits = true, .context = recording, .follow = follow}, &error);
    assert_true(tw_recorder_attach(recorder, rig.instance, &error));
    take_random_steps(&d);
    tw_recorder_detach(recorder);
    assert_true(tw_recorder_destroy(recorder, &error));
    return recording;
}

static uint32_t number_in(const json_t *object, const char *key) {
    return (uint32_t)json_integer_value(json_object_get(object, key));
}

static const char *text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* Returns the path's last node. */
static tw_node_id assert_chain_of_parents(const json_t *answer) {
    const json_t *path = json_object_get(answer, "path");
    tw_node_id above = TW_NO_NODE;
    assert_true(json_array_size(path) > 0);
    for (size_t i = 0; i < json_array_size(path); i++) {
        tw_node_id node = (tw_node_id)json_integer_value(json_array_get(path, i));
        assert_int_equal(tw_node_at(rig.program, node)->parent, above);
        above = node;
    }
    return above;
}

static void assert_records_are_true(const json_t *answer) {
    const json_t *records = json_object_get(answer, "records");
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        unsigned bit = TW_RUNNING;
        while (bit < HALTED &&
               strcmp(tw_status_name((tw_status)bit), text_in(record, "status")) != 0)
            bit++;
        assert_in_range(number_in(record, "tick"), 1, number_in(answer, "tick"));
        if (!(live.answers[number_in(record, "tick")][number_in(record, "node")] >> bit & 1))
            fail_msg("%s\n%s", json_dumps(record, 0), json_dumps(answer, JSON_INDENT(1)));
    }
}

static bool has_record_of(const json_t *answer, tw_node_id node) {
    const json_t *records = json_object_get(answer, "records");
    for (size_t i = 0; i < json_array_size(records); i++)
        if (number_in(json_array_get(records, i), "node") == node)
            return true;
    return false;
}

static void check_tree_at(tw_replay *replay, uint64_t tick) {
    static const char *const openings[] = {[TW_RUNNING] = "The tree was running at",
                                           [TW_SUCCESS] = "The tree succeeded at",
                                           [TW_FAILURE] = "The tree failed at",
                                           [TW_SKIPPED] = "The tree was skipped at",
                                           [TW_ERROR] = "The tree ended at"};
    json_t *answer = tw_answer_question(replay, (tw_question){tick, TW_NO_NODE});
    tw_node_id decider = assert_chain_of_parents(answer);
    assert_contains(text_in(answer, "summary"), openings[live.results[tick]]);
    assert_records_are_true(answer);
    if (live.results[tick] == TW_ERROR)
        assert_int_equal(decider, live.culprits[tick]);
    else
        assert_true(has_record_of(answer, decider));
    json_decref(answer);
}

static void check_node_at(tw_replay *replay, tw_node_id node, uint64_t tick) {
    json_t *answer = tw_answer_question(replay, (tw_question){tick, node});
    const char *summary = text_in(answer, "summary");
    assert_chain_of_parents(answer);
    assert_records_are_true(answer);
    const char *name = tw_node_at(rig.program, node)->name;
    assert_contains(summary, strcmp(name, "AutonomyGate") ? name : " (at its gate)");
    assert_null(strstr(summary, "(null)"));
    if (tick)
        assert_int_equal(!strstr(summary, " did not run at "), live.was_reached[tick][node]);
    json_decref(answer);
}

DEFINE_TEST(explanations_agree_with_what_the_live_tree_did) {
    const char *given = getenv("TICKWOOD_TEST_SEEDS");
    unsigned long seeds = given ? strtoul(given, NULL, 10) : DEFAULT_SEEDS;
    for (seed = 0; seed < seeds; seed++) {
        dice d = {seed};
        tw_recording_error error;
        tw_recording *recording = record_random_tree();
        tw_replay *replay = tw_replay_open(recording, 1, &error);
        assert_non_null(replay);
        for (uint64_t tick = 1; tick <= live.tick; tick++)
            check_tree_at(replay, tick);
        for (tw_node_id node = 0; live.tick && node < tw_node_count(rig.program); node++) {
            check_node_at(replay, node, 0);
            check_node_at(replay, node, 1 + roll(&d, (uint32_t)live.tick));
        }
        assert_null(tw_replay_fault(replay));
        tw_replay_close(replay);
        tw_recording_close(recording);
    }
    property_held = true;
}

/* Ends the recording, and explains its last failure. */
static void assert_story(tw_recorder *recorder, const char *expected) {
    tw_recording_error error;
    tw_recorder_detach(recorder);
    assert_true(tw_recorder_destroy(recorder, &error));
    tape_player player = tape_open();
    json_t *answer = tw_answer_question(player.replay, (tw_question){0, TW_NO_NODE});
    const json_t *sentences = json_object_get(answer, "sentences");
    text_clear(&rig.scratch);
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        const json_t *sentence = json_array_get(sentences, i);
        text_add(&rig.scratch, "%*s%s\n", (int)number_in(sentence, "depth"), "",
                 text_in(sentence, "text"));
    }
    json_decref(answer);
    tape_close(&player);
    assert_string_equal(text_of(&rig.scratch), expected);
}

static tw_status force_failure(void *context, tw_node_id leaf) {
    (void)context;
    (void)leaf;
    return TW_FAILURE;
}

DEFINE_TEST(a_forced_result_is_named) {
    load("<Sequence><A/><B/></Sequence>");
    tw_recorder *recorder = tape_record((tw_recorder_options){.waits = true});
    assert_true(tw_set_override(rig.instance, force_failure, NULL));
    tw_watch_leaf(rig.instance, 2, true);
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_FAILURE);
    assert_story(recorder, "'Sequence' failed.\n"
                           " 'A' succeeded.\n"
                           " 'B' failed (a forced result).\n");
}

static tw_status hold_back(void *context, tw_node_id leaf) {
    (void)context;
    (void)leaf;
    return TW_RUNNING;
}

DEFINE_TEST(an_action_at_a_breakpoint_is_not_said_to_run) {
    load("<Sequence><A/><B do='R'/></Sequence>");
    tw_recorder *recorder = tape_record((tw_recorder_options){.waits = true});
    assert_true(tw_set_override(rig.instance, hold_back, NULL));
    tw_watch_leaf(rig.instance, 2, true);
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_RUNNING);
    assert_story(recorder, "'Sequence' began to run.\n"
                           " 'A' succeeded.\n"
                           " 'B' (do=R) was held back by the debugger.\n");
}

/* Both children run, and the first to finish wins. */
static tw_step race_on(tw_node *node, uint32_t child, tw_status status) {
    (void)node;
    return status == TW_RUNNING && !child ? tw_tick_child(1) : status;
}

DEFINE_TEST(a_plugins_control_is_followed) {
    static const tw_behavior racing = {.child_done = race_on};
    add_type((tw_node_type){.name = "Race", .kind = TW_CONTROL, .behavior = &racing});
    load("<Race><Sequence><A/><B do='R'/></Sequence><C do='RF'/></Race>");
    tw_recorder *recorder = tape_record((tw_recorder_options){.waits = true});
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_RUNNING);
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_FAILURE);
    assert_story(recorder, "'Race' failed.\n"
                           " 'C' (do=RF) failed.\n"
                           " 'Sequence' was halted in 'B' by 'Race', because 'C' failed.\n");
}

static int show_failing_tree(void **state) {
    if (!property_held)
        fprintf(stderr, "seed %u, dialect %d:\n%s", seed, rig.options.dialect, text_of(&rig.xml));
    return rig_tear_down(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_forced_result_is_named), TEST(an_action_at_a_breakpoint_is_not_said_to_run),
        TEST(a_plugins_control_is_followed),
        cmocka_unit_test_setup_teardown(explanations_agree_with_what_the_live_tree_did, rig_set_up,
                                        show_failing_tree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
