/* Expectations, written as text. */
#ifndef TESTS_SUPPORT_EXPECT_H
#define TESTS_SUPPORT_EXPECT_H

#include "support/rig.h"

/* Takes one step on the rig's tree, and compares what happens: "COMMANDS | CALLS -> RESULT CHECKS".
 *
 *     "+20 speed=3 | A:S B:R -> RUNNING laps=1 wake=50"
 *
 * The commands may be left out. `+20` moves both clocks on by milliseconds, `key=value` writes an
 * entry, and `halt` or `poll` takes the place of the tick. The result of those two is STOPPING
 * while a node is, and otherwise OK. The checks are of root entries, and `wake` of tw_wake_time. In
 * their place, "ERROR: ..." checks the description of the fault.
 *
 * An operator's commands are a level, `pause`, `resume`, and an order such as `approve` or
 * `force:NAME`, which notes "ignored" if it applies to no part. `asks` checks the names of those
 * that are waiting. */
void expect(const char *step);

#define PLAY(...) play((const char *const[]){__VA_ARGS__, NULL})
void play(const char *const *steps);

/* Where a story holds. Naming no dialect means both, and naming no release all three. */
enum {
    ALWAYS = 0,
    V3 = 1 << 0,
    V4 = 1 << 1,
    HUMBLE = 1 << 2,
    JAZZY = 1 << 3,
    LYRICAL = 1 << 4,
};

typedef struct story {
    const char *name;
    unsigned holds_in;
    const char *tree; /* for whole_xml */
    const char *steps[12];
} story;

#define RUN_STORIES(stories) RUN_TABLE(stories, test_story)
void test_story(void **state);

typedef enum verdict { REFUSED, LOADS, FAILS_CHECK, PASSES_CHECK, FAILS_STRICT_CHECK } verdict;

/* A backquote in the tree marks the place of each message in turn, and is taken out. */
typedef struct complaint {
    const char *name;
    verdict verdict;
    const char *tree;
    const char *messages[8];
} complaint;

#define RUN_COMPLAINTS(complaints) RUN_TABLE(complaints, test_complaint)
void test_complaint(void **state);
void expect_complaint(const complaint *expected);

#endif
