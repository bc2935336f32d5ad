/* Nodes that watch their inputs or keep deadlines decide alike in a run, in a replay from any of
 * its snapshots, in a copy, and across live edits; and a resumed one trusts nothing old. */
#include "host/record_format.h"
#include "host/state.h"
#include "support/checkpoints.h"
#include "support/edits.h"
#include "support/expect.h"
#include "support/random.h"
#include "support/structures.h"
#include "support/tape.h"

#define ALONE(node) "<ForceSuccess>" node "</ForceSuccess>"
#define BARRIER "<ControlBarrierGuard h='{x}' max_age_msec='60' reason='{barrier}'/>"
#define CUSUM                                                                                  \
    "<ResidualFDI_ConditionNode residual='{x}' drift_mu='1' threshold_tau='9999' sum='{sum}' " \
    "max_age_msec='0'/>"
#define DEBOUNCE "<Debounce rise_msec='30'><AlwaysSuccess/></Debounce>"
#define CONDITIONS                                                                   \
    ALONE(BARRIER)                                                                   \
    ALONE(CUSUM)                                                                     \
    ALONE(DEBOUNCE)                                                                  \
    ALONE("<FreshnessWatchdog entry='x' max_age_msec='50' reason='{watchdog}'/>")    \
    ALONE("<CheckNetworkLatency heartbeat='y' latency_ms='{x}' max_latency_ms='40' " \
          "reason='{link}'/>")
#define WAITING                                                                        \
    "<AdaptiveTimeout min_msec='20' timeout_msec='{rto}'><SecureRemoteLatencyMonitor " \
    "crypto_timeout_sec='0.09'><Sleep msec='{y}'/></SecureRemoteLatencyMonitor></AdaptiveTimeout>"
#define WATCHERS(more) "<ReactiveSequence>" CONDITIONS more WAITING "</ReactiveSequence>"

static const char *const outputs[] = {"barrier", "sum", "watchdog", "link", "rto"};

/* The two clocks go their own ways, and some writes are from a while ago. */
static void disturb(dice *d, tw_instance *instance, tw_time *now) {
    int64_t step = roll(d, 30) * TW_MILLISECOND;
    now->steady += step;
    now->tree += one_in(d, 3) ? 0 : step;
    if (one_in(d, 3))
        assert_true(tw_write(instance, tw_find_entry(instance->program, "x"), tw_real(roll(d, 50)),
                             now->tree - roll(d, 3) * TW_MILLISECOND * 10));
    if (one_in(d, 3))
        assert_true(tw_write(instance, tw_find_entry(instance->program, "y"), tw_int(roll(d, 60)),
                             now->tree));
}

static void add_tick(text *log, dice *d, tw_instance *instance, tw_time *now) {
    disturb(d, instance, now);
    text_add(log, "%s", tw_status_name(tw_tick(instance, *now)));
    for (size_t i = 0; i < TW_COUNT(outputs); i++) {
        text_add(log, " ");
        text_add_value(log, tw_read(instance, tw_find_entry(instance->program, outputs[i])));
    }
}

static void start(const char *tree) {
    load(tree);
    rig.now = (tw_time){3 * TW_SECOND, 500 * TW_SECOND};
    assert_true(tw_write(rig.instance, entry_named("y"), tw_int(1), rig.now.tree));
}

DEFINE_TEST(test_replay_from_any_snapshot_of_a_capped_recording) {
    enum { TICKS = 3000 };
    static text states[TICKS + 1];
    dice d = {31};
    start(WATCHERS(ALONE("<WCETMonitorDecorator max_microsec='1'><Script code='n := 1'/>"
                         "</WCETMonitorDecorator>")));
    tw_recorder *recorder = tape_record((tw_recorder_options){.waits = true, .size_cap = 1 << 17});
    for (int tick = 1; tick <= TICKS; tick++) {
        if (one_in(&d, 10))
            tw_ask_for_checkpoint(recorder);
        disturb(&d, rig.instance, &rig.now);
        assert_int_not_equal(tw_tick(rig.instance, rig.now), TW_ERROR);
        tape_add_state(&states[tick], rig.instance);
    }
    assert_true(tw_recorder_destroy(recorder, NULL));

    tape_player player = tape_open();
    uint64_t first = tw_replay_run(player.replay)->first_tick;
    assert_in_range(first, 2, TICKS - 200);
    for (uint64_t tick = TICKS; tick >= first; tick--) {
        tw_moment moment;
        assert_int_equal(tw_replay_seek(player.replay, tick), tick);
        assert_true(tape_play_tick(player.replay, &moment));
        text_clear(&rig.scratch);
        tape_add_state(&rig.scratch, tw_replay_instance(player.replay));
        assert_string_equal(text_of(&rig.scratch), text_of(&states[tick]));
    }
    tape_close(&player);
    for (int tick = 1; tick <= TICKS; tick++)
        text_free(&states[tick]);
}

static void copy_over(void) {
    tw_instance *copy = tw_instance_create(rig.program);
    static bytes states[2];
    assert_true(tw_instance_copy(copy, rig.instance));
    states[0].size = tw_encode_state(rig.instance, states[0].data, LARGEST_CHECKPOINT);
    assert_int_equal(tw_encode_state(copy, states[1].data, LARGEST_CHECKPOINT), states[0].size);
    assert_memory_equal(states[0].data, states[1].data, states[0].size);
    tw_instance_destroy(rig.instance);
    rig.instance = copy;
}

typedef enum upset { NONE, COPIES, EDITS } upset;

static text run_with(upset kind, uint64_t seed) {
    text log = {0};
    dice d = {seed};
    start(WATCHERS(""));
    if (kind == EDITS)
        begin_edits();
    for (int tick = 0; tick < 150; tick++) {
        add_tick(&log, &d, rig.instance, &rig.now);
        if (kind == COPIES)
            copy_over();
        if (kind == EDITS && tick % 7 == 0)
            edit(tick % 2 ? WATCHERS("") : WATCHERS("<Script code='n := 1'/>"), "");
    }
    return log;
}

DEFINE_TEST(test_copies_and_edits_change_nothing) {
    for (uint64_t seed = 1; seed <= 5; seed++) {
        text plain = run_with(NONE, seed);
        assert_contains(text_of(&plain), "'stale'");
        for (upset kind = COPIES; kind <= EDITS; kind++) {
            text upset_run = run_with(kind, seed);
            assert_string_equal(text_of(&upset_run), text_of(&plain));
            text_free(&upset_run);
        }
        text_free(&plain);
    }
}

static void save(void) {
    put_file("folder", "");
    assert_true(tw_save_checkpoint(rig.instance, TW_RUNNING, CHECKPOINT, NULL));
}

DEFINE_TEST(test_resume_trusts_no_old_reading) {
    dice d = {37};
    for (int round = 0; round < 20; round++) {
        start(WATCHERS(""));
        for (uint32_t ticks = 1 + roll(&d, 30); ticks; ticks--)
            add_tick(&rig.scratch, &d, rig.instance, &rig.now);
        /* One that no node has seen yet. */
        assert_true(tw_write(rig.instance, entry_named("x"), tw_real(30), rig.now.tree));
        double sum = tw_read(rig.instance, entry_named("sum")).as.real;
        save();
        resume_in(WATCHERS(""), "");
        tw_tick(rig.instance, rig.now);
        assert_string_equal(tw_read(rig.instance, entry_named("barrier")).as.text, "stale");
        assert_string_equal(tw_read(rig.instance, entry_named("watchdog")).as.text, "stale");
        assert_string_equal(tw_read(rig.instance, entry_named("link")).as.text, "stale");
        assert_true(tw_read(rig.instance, entry_named("sum")).as.real == sum);
        assert_true(tw_write(rig.instance, entry_named("x"), tw_real(30), rig.now.tree));
        tw_tick(rig.instance, rig.now);
        assert_true(tw_read(rig.instance, entry_named("sum")).as.real == sum + 29);
    }
}

DEFINE_TEST(test_resume_ends_remembered_timers) {
    load(BARRIER);
    PLAY("x=1 | -> FAILURE", "+10 x=2 | -> SUCCESS");
    save();
    resume_in(BARRIER, "");
    PLAY("+10 x=3 | -> FAILURE barrier='no_rate'", "+10 x=4 | -> SUCCESS");

    load(DEBOUNCE);
    PLAY("-> FAILURE", "+30 | -> SUCCESS");
    save();
    resume_in(DEBOUNCE, "");
    PLAY("-> FAILURE", "+30 | -> SUCCESS");
}

/* Otherwise the saver would write its file at every tick. */
DEFINE_TEST(test_samples_are_not_progress) {
    tw_saved_state saved[2] = {0};
    load("<ReactiveSequence>" CUSUM "<Sleep msec='9999'/></ReactiveSequence>");
    for (int i = 0; i < 2; i++) {
        expect("+10 x=5 | -> RUNNING");
        assert_true(tw_take_snapshot(rig.instance, TW_RUNNING, &saved[i], NULL));
    }
    assert_int_equal(saved[0].progress_size, saved[1].progress_size);
    assert_memory_equal(saved[0].data, saved[1].data, saved[0].progress_size);
    for (int i = 0; i < 2; i++)
        tw_free_snapshot(rig.program, &saved[i]);
}

DEFINE_TEST(test_a_field_is_as_old_as_its_whole) {
    assert_true(add_structures(rig.registry));
    load("<Sequence><Scan in='id=7' out='{scan}' _skipIf='!go'/>"
         "<FreshnessWatchdog entry='{scan.id}' max_age_msec='50'/></Sequence>");
    rig.now = tw_time_at(TW_SECOND);
    assert_true(tw_write(rig.instance, entry_named("go"), tw_bool(true), 0));
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_SUCCESS);
    text_clear(&rig.calls);
    PLAY("+49 go=false | -> SUCCESS wake=1050", "+1 | -> FAILURE");
}

DEFINE_TEST(test_a_post_is_fresh_when_it_is_applied) {
    load("<FreshnessWatchdog entry='x' max_age_msec='50'/>");
    tw_inbox *inbox = tw_inbox_create(rig.program, &(tw_inbox_options){.capacity = 1});
    assert_int_equal(tw_post(inbox, entry_named("x"), tw_int(1)), TW_POSTED);
    rig.now = (tw_time){TW_SECOND, 9 * TW_SECOND};
    assert_int_equal(tw_inbox_tick(inbox, rig.instance, rig.now), TW_SUCCESS);
    PLAY("+49 | -> SUCCESS", "+1 | -> FAILURE");
    tw_inbox_destroy(inbox);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_replay_from_any_snapshot_of_a_capped_recording),
        TEST(test_copies_and_edits_change_nothing),
        TEST(test_resume_trusts_no_old_reading),
        TEST(test_resume_ends_remembered_timers),
        TEST(test_samples_are_not_progress),
        TEST(test_a_field_is_as_old_as_its_whole),
        TEST(test_a_post_is_fresh_when_it_is_applied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
