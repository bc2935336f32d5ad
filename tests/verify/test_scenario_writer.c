/* What the writer writes, the reader reads as the same. */
#include <math.h>

#include "core/scalar.h"
#include "scenario/writer.h"
#include "support/random.h"
#include "support/rig.h"

enum { ROUNDS = 2000, MOST_PIECES = 4, MOST_RESULTS = 12 };

static tw_arena arena = {.allocator = &tw_libc_allocator};

static tw_scenario *written_and_read(const tw_sketch *sketch) {
    const char *file = tw_scenario_text(&arena, sketch);
    assert_non_null(file);
    tw_scenario *scenario =
        tw_scenario_load(&(tw_document){.name = "s", .text = file, .size = strlen(file)}, NULL);
    assert_non_null(scenario);
    return scenario;
}

static const char *awkward_text(dice *d) {
    static const char *const pieces[] = {
        "a",  "true", "Null", "~",  "1",  "0x1F", ".inf", "NaN",  "1e999",    " ",           ": ",
        " #", "\n",   "\r",   "\t", "\"", "'",    "\\",   ",",    "[",        "}",           "<<",
        "-",  "&",    "*",    "!",  "%",  "한",   "😀",    "\x01", "\xC2\x85", "\xE2\x80\xA8"};
    const char *joined = PICK(d, pieces);
    for (uint32_t more = roll(d, MOST_PIECES); more; more--)
        joined = tw_arena_format(&arena, "%s%s", joined, PICK(d, pieces));
    return joined;
}

static tw_value any_value(dice *d) {
    const tw_value others[] = {tw_none(),       tw_bool(true),      tw_bool(false),
                               tw_text(""),     tw_int(INT64_MIN),  tw_int(INT64_MAX),
                               tw_real(0.1),    tw_real(-INFINITY), tw_real(1e300),
                               tw_real(0x1p63), tw_real(5e-324),    tw_text_of_size("a\0b", 3)};
    return one_in(d, 2) ? tw_text(awkward_text(d)) : PICK(d, others);
}

static void keys_values_and_comments_stay_what_they_are(void **state) {
    (void)state;
    dice d = {1};
    for (int round = 0; round < ROUNDS; round++) {
        tw_sketched_write write = {.key = awkward_text(&d), .value = any_value(&d)};
        tw_sketch sketch = {.comment = awkward_text(&d), .blackboard = {&write, 1, 1}};
        tw_scenario *first = written_and_read(&sketch);
        sketch = tw_sketch_of(&arena, first);
        tw_scenario *second = written_and_read(&sketch);
        assert_int_equal(second->changes.count, 1);
        const tw_change *change = second->changes.items;
        assert_string_equal(change->key->text, write.key);
        assert_int_equal(change->value.type, write.value.type);
        assert_true(!write.value.type || tw_values_equal(&change->value, &write.value));
        tw_scenario_destroy(first);
        tw_scenario_destroy(second);
        tw_arena_free(&arena);
    }
}

static tw_status result_at(const tw_mock *mock, uint64_t call) {
    for (uint32_t i = 0;; i = (i + 1) % mock->result_count) {
        uint64_t times = mock->details ? mock->details[i].times : 1;
        if (call < times)
            return mock->results[i];
        call -= times;
    }
}

static void joined_results_play_the_same(void **state) {
    (void)state;
    dice d = {2};
    for (int round = 0; round < ROUNDS; round++) {
        tw_sketched_result results[MOST_RESULTS] = {0};
        uint32_t count = 1 + roll(&d, MOST_RESULTS);
        for (uint32_t i = 0; i < count; i++)
            results[i].status = one_in(&d, 4) ? TW_SUCCESS : TW_RUNNING;
        tw_sketched_mock mock = {"#3", {results, count, count}};
        tw_scenario *scenario = written_and_read(&(tw_sketch){.mocks = {&mock, 1, 1}});
        for (uint32_t call = 0; call < 2 * count; call++)
            assert_int_equal(result_at(scenario->mocks.items, call), results[call % count].status);
        tw_scenario_destroy(scenario);
        tw_arena_free(&arena);
    }
}

static void a_text_that_is_not_utf8_is_refused(void **state) {
    (void)state;
    assert_null(tw_scenario_text(&arena, &(tw_sketch){.name = "\xFF"}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_values_and_comments_stay_what_they_are),
        cmocka_unit_test(joined_results_play_the_same),
        cmocka_unit_test(a_text_that_is_not_utf8_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
