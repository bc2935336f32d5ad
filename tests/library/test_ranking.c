/* ProbabilisticFallback. */
#include <math.h>

#include "support/checkpoints.h"
#include "support/edits.h"
#include "support/expect.h"
#include "support/random.h"

#define RANKED(settings, children) \
    "<ProbabilisticFallback reason='{why}' " settings ">" children "</ProbabilisticFallback>"
#define CHILD(type, answers, p) "<" type " do='" answers "' success_probability='" p "'/>"

static const story stories[] = {
    {"the likeliest goes first, and ties keep the file's order",
     ALWAYS,
     RANKED("", CHILD("A", "F", "0.2") CHILD("B", "F", "0.7") CHILD("C", "F", "0.2")
                    CHILD("D", "FS", "0.9")),
     {"D:F B:F A:F C:F -> FAILURE why=''", "D:S -> SUCCESS"}},
    /* 0.9·10 − 6 = 3, 0.5·10 − 0.5·2 − 0.5 = 3.5, and 0.6·10 − 0.4·20 = −2. */
    {"expected utility",
     ALWAYS,
     RANKED("", "<C do='F' success_probability='0.6' utility='10' penalty='20'/>"
                "<A do='F' success_probability='0.9' utility='10' cost='6'/>"
                "<B do='F' success_probability='0.5' utility='10' penalty='2' cost='0.5'/>"),
     {"B:F A:F C:F -> FAILURE"}},
    {"a running child keeps its turn, and the rest are ranked when it fails",
     ALWAYS,
     RANKED("", CHILD("A", "RRF", "0.5") CHILD("B", "F", "{b}") CHILD("C", "S", "0.3")),
     {"b=0.1 | A:R -> RUNNING", "b=0.9 | A:R -> RUNNING", "A:F B:F C:S -> SUCCESS"}},
    {"a reactive one halts it first, and never goes back to one that failed",
     ALWAYS,
     RANKED("reactive='true'", CHILD("A", "R", "0.5") CHILD("B", "RF", "{b}")),
     {"b=0.1 | A:R -> RUNNING", "b=0.5 | A:R -> RUNNING",
      "b=0.9 | A:halt(preempted) B:R -> RUNNING", "B:F A:R -> RUNNING", "A:R -> RUNNING"}},
    {"what cannot be ranked goes last, even after a loss",
     ALWAYS,
     RANKED("", CHILD("A", "F", "{a}") "<B do='F' success_probability='0' cost='{b}'/>"),
     {"b=9 | B:F A:F -> FAILURE why='no_value'", "a=1.5 | B:F A:F -> FAILURE why='bad_probability'",
      "a=-0.1 | B:F A:F -> FAILURE why='bad_probability'", "a=0 | A:F B:F -> FAILURE why=''"}},
    {"so does a child with no probability, or with a cost that has no value",
     ALWAYS,
     RANKED("", "<A do='F' success_probability='1' cost='{c}'/><B do='F'/>" CHILD("C", "F", "0")),
     {"C:F A:F B:F -> FAILURE why='bad_utility'", "c=0 | A:F C:F B:F -> FAILURE why='no_value'"}},
    {"skipped children are passed over",
     ALWAYS,
     RANKED("", CHILD("A", "KF", "0.1") CHILD("B", "K", "0.2")),
     {"B:K A:K -> SKIPPED", "B:K A:F -> FAILURE"}},
    /* A: 1.5/3 and 1.5/4. B: (0.9 + 1)/3. */
    {"outcomes correct the prior",
     ALWAYS,
     RANKED("learn='true'",
            "<A do='F' success_probability='0.75' learned_probability='{a}' past_failures='{f}'/>"
            "<B do='KS' success_probability='0.45' past_successes='{s}'/>"),
     {"A:F B:K -> FAILURE a=0.5 f=1 s=none", "A:F B:S -> SUCCESS a=0.375 f=2 s=1",
      "B:K A:F -> FAILURE"}},
    {"with no prior, all start level",
     ALWAYS,
     RANKED("learn='true'", "<A do='F'/><B do='S' learned_probability='{b}'/>"),
     {"A:F B:S -> SUCCESS why=''", "B:S -> SUCCESS b=0.75"}},
    {"old outcomes fade, and a halt teaches nothing",
     ALWAYS,
     RANKED("learn='true' forgetting='0.5'",
            "<A do='SSFR' success_probability='1' past_successes='{s}' past_failures='{f}'/>"),
     {"A:S -> SUCCESS s=1 f=0", "A:S -> SUCCESS s=1.5", "A:F -> FAILURE s=0.75 f=1",
      "A:R -> RUNNING", "halt | A:halt(requested) -> OK s=0.75 f=1"}},
    {"a count that makes no sense starts again",
     ALWAYS,
     RANKED("learn='true'",
            "<A do='S' success_probability='1' past_failures='{f}'/>" CHILD("B", "F", "0")),
     {"f=-3 | B:F A:S -> SUCCESS why='bad_history' f=0", "A:S -> SUCCESS why=''"}},
};

static const complaint complaints[] = {
    {"a literal out of range",
     REFUSED,
     "`" RANKED("", CHILD("A", "S", "70")),
     {"'ProbabilisticFallback': each child's success_probability must be from 0 to 1"}},
    {"no weight",
     REFUSED,
     "`" RANKED("prior_weight='0'", "<A/>"),
     {"'ProbabilisticFallback': its prior_weight must be finite and above 0"}},
    {"too much forgetting",
     REFUSED,
     "`" RANKED("forgetting='2'", "<A/>"),
     {"'ProbabilisticFallback': its forgetting must be from 0 to 1"}},
};

#define LEARNERS CHILD("A", "F", "0.6") CHILD("B", "S", "0.5")

DEFINE_TEST(what_was_learned_survives_a_checkpoint) {
    load(RANKED("learn='true'", LEARNERS));
    expect("A:F B:S -> SUCCESS");
    assert_true(tw_save_checkpoint(rig.instance, TW_RUNNING, CHECKPOINT, NULL));
    resume_in(RANKED("learn='true'", LEARNERS), "");
    expect("B:S -> SUCCESS");
}

DEFINE_TEST(what_was_learned_follows_its_child_through_an_edit) {
    load(RANKED("learn='true'", LEARNERS));
    begin_edits();
    expect("A:F B:S -> SUCCESS");
    edit(RANKED("learn='true'",
                CHILD("C", "F", "0.55") CHILD("B", "S", "0.5") CHILD("A", "F", "0.6")),
         "");
    expect("B:S -> SUCCESS");
}

DEFINE_TEST(an_edit_keeps_the_turn_and_the_failures) {
    load(RANKED("", CHILD("A", "F", "0.6") CHILD("B", "RRF", "0.5")));
    begin_edits();
    expect("A:F B:R -> RUNNING");
    edit(RANKED("", CHILD("B", "RRF", "0.5") CHILD("C", "R", "0.9") CHILD("A", "F", "0.6")), "");
    PLAY("B:R -> RUNNING", "B:F C:R -> RUNNING");
    edit(RANKED("", CHILD("D", "S", "0.1") CHILD("A", "F", "0.6")), "C:halt(edited) ");
    expect("D:S -> SUCCESS");
}

enum { MOST_CHILDREN = 3000 };
static uint32_t tried[MOST_CHILDREN];
static uint32_t tried_count;

static tw_status fail_in_turn(tw_node *node) {
    assert_in_range(tried_count, 0, MOST_CHILDREN - 1);
    tried[tried_count++] = tw_id(node) - 1;
    return TW_FAILURE;
}

/* The largest goes back to an earlier child more often than one tick may. */
DEFINE_TEST(any_number_of_children_are_each_tried_once_in_order) {
    static int worths[MOST_CHILDREN]; /* -1 for NaN */
    assert_true(tw_add_action(rig.registry, "Try", fail_in_turn, NULL));
    for (uint64_t seed = 0; seed < 40; seed++) {
        dice d = {seed};
        uint32_t count = seed ? 1 + roll(&d, 40) : MOST_CHILDREN;
        text_clear(&rig.scratch);
        text_add(&rig.scratch, "<ProbabilisticFallback><Try success_probability='{nan}'/>");
        worths[0] = -1;
        for (uint32_t i = 1; i < count; i++) {
            worths[i] = seed ? (int)roll(&d, 9) : (int)i;
            text_add(&rig.scratch, "<Try success_probability='1' utility='%d'/>", worths[i]);
        }
        text_add(&rig.scratch, "</ProbabilisticFallback>");
        load(text_of(&rig.scratch));
        assert_true(tw_write(rig.instance, entry_named("nan"), tw_real(NAN), 0));
        tried_count = 0;
        while (call_tree(rig.instance, TICK, rig.now) == TW_RUNNING)
            continue;
        assert_int_equal(tried_count, count);
        for (uint32_t i = 1; i < count; i++)
            assert_true(worths[tried[i - 1]] > worths[tried[i]] ||
                        (worths[tried[i - 1]] == worths[tried[i]] && tried[i - 1] < tried[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(what_was_learned_survives_a_checkpoint),
                                       TEST(what_was_learned_follows_its_child_through_an_edit),
                                       TEST(an_edit_keeps_the_turn_and_the_failures),
                                       TEST(any_number_of_children_are_each_tried_once_in_order)};
    return RUN_STORIES(stories) + RUN_COMPLAINTS(complaints) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
