/* CheckConfidenceLevel and IsInputInRange. */
#include <math.h>

#include "support/expect.h"
#include "support/random.h"

#define SURE(ports) "<CheckConfidenceLevel current_confidence='{c}' reason='{why}' " ports "/>"
#define IN_RANGE(ports) \
    "<IsInputInRange input_tensor='{x}' element='{at}' reason='{why}' " ports "/>"

static const story stories[] = {
    {"the threshold itself passes",
     ALWAYS,
     SURE("min_threshold='0.85'"),
     {"c=0.85 | -> SUCCESS", "c=0.8499 | -> FAILURE why='low_confidence'",
      "c=1 | -> SUCCESS why=''"}},
    {"what is no confidence fails even a threshold of zero",
     ALWAYS,
     SURE("min_threshold='0'"),
     {"-> FAILURE why='no_value'", "c=nan | -> FAILURE why='not_finite'",
      "c=inf | -> FAILURE why='not_finite'", "c=85 | -> FAILURE why='bad_confidence'",
      "c=-0.1 | -> FAILURE why='bad_confidence'", "c=0 | -> SUCCESS"}},
    {"a confidence goes stale",
     ALWAYS,
     SURE("min_threshold='0.5'"),
     {"c=0.9 | -> SUCCESS", "+999 | -> SUCCESS", "+1 | -> FAILURE why='stale'",
      "c=0.9 | -> SUCCESS"}},
    {"a threshold from an entry must be sound",
     ALWAYS,
     SURE("min_threshold='{t}'"),
     {"c=1 | -> FAILURE why='bad_limits'", "t=nan | -> FAILURE why='bad_limits'",
      "t=-1 | -> FAILURE why='bad_limits'", "t=1 | -> SUCCESS"}},
    {"the first element outside is named",
     ALWAYS,
     IN_RANGE("min='0;-1;-inf' max='1;1;5'"),
     {"x=0;1;-1e300 | -> SUCCESS at=-1", "x=0;-2;6 | -> FAILURE at=1 why='below_min'",
      "x=1;0;6 | -> FAILURE at=2 why='above_max'", "x=0;0;-inf | -> FAILURE at=2 why='not_finite'",
      "x=nan;9;9 | -> FAILURE at=0 why='not_finite'", "x=1;-1;5 | -> SUCCESS at=-1 why=''"}},
    {"an input that is not the vector that was meant",
     ALWAYS,
     IN_RANGE("min='0' max='1;1'"),
     {"-> FAILURE why='no_value'", "x=a;b | -> FAILURE why='not_numbers'",
      "x=0;0;0 | -> FAILURE why='wrong_length'", "x=0;0 | -> SUCCESS",
      "+1000 | -> FAILURE at=-1 why='stale'", "x=0 | -> FAILURE why='wrong_length'"}},
    {"one bound is for all, but an empty input passes none",
     ALWAYS,
     IN_RANGE("min='0' max='1'"),
     {"x= | -> FAILURE why='wrong_length'", "x=0;1;2 | -> FAILURE at=2", "x=0.5 | -> SUCCESS"}},
    {"bounds from entries must be sound",
     ALWAYS,
     IN_RANGE("min='{low}' max='{high}'"),
     {"x=0;0 | -> FAILURE why='bad_limits'", "low=0;2 high=1;1 | -> FAILURE why='bad_limits'",
      "low=0;nan | -> FAILURE why='bad_limits'", "low=0;0;0 | -> FAILURE why='bad_limits'",
      "low=0;0 | -> SUCCESS"}},
};

DEFINE_TEST(unsound_literals_are_refused) {
    static const char *const trees[] = {
        SURE("min_threshold='85'"),    SURE("min_threshold='nan'"),
        IN_RANGE("min='0;2' max='1'"), IN_RANGE("min='0;0' max='1;1;1'"),
        IN_RANGE("min='nan' max='1'"), IN_RANGE("min='' max='1'")};
    for (size_t i = 0; i < TW_COUNT(trees); i++) {
        assert_false(try_load(trees[i]));
        assert_contains(text_of(&rig.diagnostics), "must");
    }
}

DEFINE_TEST(random_vectors_fail_at_their_first_outlier_and_allocate_nothing) {
    static const double picks[] = {-2, -1, 0, 0.5, 1, 1, 1, 2, 3, NAN};
    static const double highs[] = {1, 2, 1, 3};
    load(IN_RANGE("min='-1' max='1;2;1;3'"));
    dice d = {23};
    for (int round = 0; round < 1000; round++) {
        tw_value items[4];
        int64_t first = -1;
        for (int i = 3; i >= 0; i--) {
            double pick = PICK(&d, picks);
            items[i] = tw_real(pick);
            first = pick >= -1 && pick <= highs[i] ? first : i;
        }
        assert_true(tw_write(rig.instance, entry_named("x"), tw_list(items, 4), 0));
        size_t requests = rig.requests;
        assert_int_equal(call_tree(rig.instance, TICK, rig.now),
                         first < 0 ? TW_SUCCESS : TW_FAILURE);
        assert_int_equal(tw_read(rig.instance, entry_named("at")).as.integer, first);
        assert_int_equal(rig.requests, requests);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(unsound_literals_are_refused),
        TEST(random_vectors_fail_at_their_first_outlier_and_allocate_nothing)};
    return RUN_STORIES(stories) + cmocka_run_group_tests(tests, NULL, NULL);
}
