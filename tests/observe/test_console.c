/* A page's view of a live recording that is trimmed, has gaps or outruns it. There is no socket. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <tickwood/tickwood.h>

#include "console/visit.h"
#include "support/random.h"
#include "support/waiting.h"

/* With so many nodes, a short way is a few hundred ticks. */
enum { TICKS = 40000, IDLE_NODES = 2000, MOST_PIECES = 10000, NO_CAP = 0 };

/* What the recorder gave to `follow`, call by call. */
static struct {
    void *bytes;
    size_t size;
} pieces[MOST_PIECES];
static size_t piece_count;

static tw_subject subject;
static tw_journal journal;
static tw_reviser reviser;
static tw_visit *visit;
static json_t *last; /* message, by type */

static void keep_piece(void *context, const void *bytes, size_t size) {
    (void)context;
    if (piece_count == MOST_PIECES)
        abort();
    pieces[piece_count].bytes = memcpy(malloc(size), bytes, size);
    pieces[piece_count++].size = size;
}

/* Node 1 succeeds in the first tick alone, and the only entry counts the ticks. */
static tw_program *load_counter(const tw_registry *registry) {
    static char xml[IDLE_NODES * 20];
    char *end = stpcpy(xml, "<root BTCPP_format='4'><BehaviorTree ID='Main'><Sequence>"
                            "<Script code='n := 0'/><KeepRunningUntilFailure>"
                            "<Script code='n += 1'/></KeepRunningUntilFailure>");
    for (int i = 0; i < IDLE_NODES; i++)
        end = stpcpy(end, "<AlwaysSuccess/>");
    stpcpy(end, "</Sequence></BehaviorTree></root>");
    return tw_load_text(registry, xml, NULL);
}

static int record(void **state) {
    (void)state;
    tw_recording_error error;
    tw_registry *registry = tw_registry_create(NULL);
    tw_program *program = load_counter(registry);
    tw_instance *instance = tw_instance_create(program);
    tw_recorder *recorder =
        tw_recorder_create(&(tw_recorder_options){.follow = keep_piece, .waits = true}, &error);
    assert_true(tw_recorder_attach(recorder, instance, &error));
    for (int64_t tick = 0; tick < TICKS; tick++)
        tw_tick(instance, tw_time_at(tick * TW_MILLISECOND));
    tw_instance_destroy(instance);
    assert_true(tw_recorder_destroy(recorder, &error));
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return 0;
}

static int forget_record(void **state) {
    (void)state;
    while (piece_count)
        free(pieces[--piece_count].bytes);
    return 0;
}

static void begin(size_t size_cap) {
    journal = (tw_journal){0};
    subject = (tw_subject){.title = "test",
                           .journal = &journal,
                           .reviser = &reviser,
                           .recording = tw_recording_create(size_cap),
                           .explainer = tw_explainer_start(tw_recording_create(size_cap)),
                           .debugger = tw_debugger_create(&(tw_debugger_options){0}),
                           .is_live = true};
    visit = tw_visit_begin(&subject);
    last = json_object();
}

static int end(void **state) {
    (void)state;
    json_decref(last);
    tw_visit_end(visit);
    tw_journal_close(&journal);
    tw_explainer_stop(subject.explainer);
    tw_debugger_destroy(subject.debugger);
    tw_recording_close(subject.recording);
    return 0;
}

static void deliver(size_t first, size_t past) {
    for (size_t i = first; i < past; i++) {
        tw_explainer_feed(subject.explainer, pieces[i].bytes, pieces[i].size);
        assert_true(tw_recording_append(subject.recording, pieces[i].bytes, pieces[i].size));
    }
}

static const tw_recorded_run *the_run(void) {
    return tw_recording_run_at(subject.recording, 0);
}

static json_t *member(const char *type, const char *name) {
    return json_object_get(json_object_get(last, type), name);
}

static uint64_t number(const char *type, const char *name) {
    return (uint64_t)json_integer_value(member(type, name));
}

/* Every frame's value must be that of its tick. */
static bool take_turn(void) {
    tw_visit_turn turn = tw_visit_take_turn(visit);
    json_t *value = json_array_get(json_object_get(turn.message, "values"), 0);
    if (value)
        assert_int_equal(json_number_value(json_object_get(value, "number")),
                         json_integer_value(json_object_get(turn.message, "tick")));
    if (turn.message)
        json_object_set_new(last, json_string_value(json_object_get(turn.message, "type")),
                            turn.message);
    return turn.message || turn.has_more_to_do;
}

static bool has_heard(const char *type, const char *name, uint64_t wanted) {
    while (number(type, name) != wanted && take_turn())
        continue;
    return number(type, name) == wanted;
}

static void command(json_t *json) {
    char *line = json_dumps(json, 0);
    tw_visit_obey(visit, line, strlen(line));
    free(line);
    json_decref(json);
}

static void expect_seek(uint64_t tick, uint64_t shown) {
    json_object_del(last, "frame");
    command(json_pack("{ss si sI}", "type", "seek", "run", 1, "tick", (json_int_t)tick));
    WAIT_UNTIL(has_heard("frame", "tick", shown));
}

static bool knows_the_first_tick(void) {
    while (take_turn())
        continue;
    return json_string_value(member("frame", "statuses"))[1] == 's';
}

static void a_view_that_has_skipped_ahead_is_mended(void **state) {
    (void)state;
    begin(NO_CAP);
    deliver(0, piece_count);
    WAIT_UNTIL(has_heard("frame", "tick", TICKS));
    WAIT_UNTIL(knows_the_first_tick());
    dice d = {1};
    for (int i = 0; i < 8; i++) {
        uint64_t tick = 2 + roll(&d, TICKS - 2);
        expect_seek(tick, tick);
        assert_memory_equal(json_string_value(member("frame", "statuses")), "RsRSi", 5);
    }
}

static bool has_plotted_all(void) {
    while (take_turn())
        continue;
    json_t *most = member("series", "max");
    return json_number_value(json_array_get(most, json_array_size(most) - 1)) == TICKS;
}

static void the_oldest_ticks_are_forgotten_under_a_view(void **state) {
    (void)state;
    begin(20000);
    size_t given = 0;
    for (; !the_run() || !the_run()->last_tick; given++)
        deliver(given, given + 1);
    expect_seek(1, 1);
    command(json_pack("{ss si s[i]}", "type", "plot", "run", 1, "entries", 0));
    take_turn();
    deliver(given, piece_count);
    uint64_t first = the_run()->first_tick;
    assert_in_range(first, TICKS / 2, TICKS);
    WAIT_UNTIL(has_heard("frame", "tick", first));
    WAIT_UNTIL(has_plotted_all());
    WAIT_UNTIL(has_heard("timeline", "lastTick", TICKS));
    assert_in_range(first - number("timeline", "firstTick"), 0,
                    number("timeline", "ticksPerBucket") - 1);
    assert_int_equal(json_number_value(json_array_get(member("series", "min"), 0)), first);
}

static void a_tick_in_a_gap_means_the_nearest(void **state) {
    (void)state;
    begin(NO_CAP);
    deliver(0, piece_count / 2);
    deliver(piece_count / 2 + 2, piece_count);
    assert_int_equal(the_run()->gap_count, 1);
    tw_gap gap = the_run()->gaps[0];
    expect_seek(gap.first_tick, gap.first_tick - 1);
    expect_seek(gap.last_tick, gap.last_tick + 1);
    expect_seek(TICKS + 5, TICKS);
    WAIT_UNTIL(has_heard("timeline", "lastTick", TICKS));
    json_t *told = json_array_get(member("timeline", "gaps"), 0);
    assert_int_equal(json_integer_value(json_array_get(told, 1)), gap.last_tick);
}

static void only_the_latest_question_is_answered(void **state) {
    (void)state;
    begin(NO_CAP);
    deliver(0, piece_count);
    for (int id = 1; id <= 5; id++) {
        command(json_pack("{ss si si si sn}", "type", "explain", "id", id, "run", 1, "tick",
                          id == 5 ? 7 : 0, "node"));
        take_turn();
    }
    WAIT_UNTIL(has_heard("explanation", "id", 5));
    assert_int_equal(number("explanation", "tick"), 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_view_that_has_skipped_ahead_is_mended, end),
        cmocka_unit_test_teardown(the_oldest_ticks_are_forgotten_under_a_view, end),
        cmocka_unit_test_teardown(a_tick_in_a_gap_means_the_nearest, end),
        cmocka_unit_test_teardown(only_the_latest_question_is_answered, end),
    };
    return cmocka_run_group_tests(tests, record, forget_record);
}
