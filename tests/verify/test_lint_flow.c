/* What the lint takes the built-in nodes to do, held against the engine on random trees.
 * TICKWOOD_TEST_SEEDS sets how many are tried. */
#include <stdlib.h>

#include "lint/survey.h"
#include "support/random_tree.h"

enum { DEFAULT_SEEDS = 1200, STEPS = 40, MOST_NODES = 1 << 14 };

typedef struct claim {
    bool is_dead;
    uint8_t answers;
} claim;

static claim claims[MOST_NODES];
static unsigned seed;
static size_t dead_nodes;
static size_t narrow_answers; /* given by parents that are said to have only one */

static unsigned traits_of(const void *context, const tw_element *leaf, const char *type_name) {
    (void)context;
    (void)type_name;
    const char *answers = tw_attribute_value(leaf, "do");
    return answers && strchr(answers, 'K') ? TW_MAY_BE_SKIPPED : 0;
}

static void take_claims(const void *options, tw_draft *draft) {
    if (draft->is_trial)
        return;
    tw_survey survey = {.draft = draft, .options = options, .count = draft->program->record_count};
    survey.nodes = TW_NEW_ARRAY(draft->scratch, tw_surveyed, survey.count);
    assert_true(survey.count < MOST_NODES);
    tw_follow_flow(&survey);
    /* Backwards, since observers see a node and its conditions as the upper of the two. */
    for (uint32_t node = survey.count - 1; node; node--) {
        const tw_surveyed *found = &survey.nodes[node];
        claims[draft->records[node].id] = (claim){found->is_dead, found->answers};
        dead_nodes += found->is_dead;
    }
}

static void hold_to_claim(void *context, const tw_instance *instance, const tw_event *event) {
    (void)context;
    (void)instance;
    if (event->kind != TW_EVENT_STARTED && event->kind != TW_EVENT_ANSWERED)
        return;
    claim said = claims[event->node];
    bool finished = event->kind == TW_EVENT_ANSWERED && event->status >= TW_SUCCESS &&
                    event->status <= TW_SKIPPED;
    const tw_node_info *node = tw_node_at(rig.program, event->node);
    if (said.is_dead || (finished && !(said.answers >> event->status & 1)))
        fail_msg("seed %u: '%s' on line %u, said to be %s, gave %s in\n%s", seed, node->name,
                 (unsigned)node->line, said.is_dead ? "unreachable" : "unable to",
                 tw_status_name(event->status), text_of(&rig.xml));
    narrow_answers += finished && node->kind >= TW_CONTROL && said.answers == 1U << event->status;
}

static void try_random_tree(void) {
    static const tw_lint_options options = {.traits_of = traits_of};
    static tw_observer observer = {.notify = hold_to_claim};
    dice d = {seed};
    text_clear(&rig.scratch);
    write_random_tree(&d, &rig.scratch, &rig.options);
    assert_true(try_load(text_of(&rig.scratch)));
    tw_source *source = tw_source_create(rig.registry);
    tw_source_add_text(source, "<text>", text_of(&rig.xml), strlen(text_of(&rig.xml)));
    assert_true(tw_check_with(source, &rig.options, (tw_inspector){take_claims, &options, false}));
    assert_true(tw_lint(source, &rig.options, &options));
    tw_source_destroy(source);
    tw_observe(rig.instance, &observer);
    tw_time now = {0};
    for (size_t i = 0; i < STEPS; i++)
        take_step(rig.instance, random_step(&d, &now));
}

DEFINE_TEST(no_node_is_reached_or_answers_where_the_lint_says_it_cannot) {
    const char *given = getenv("TICKWOOD_TEST_SEEDS");
    unsigned long seeds = given ? strtoul(given, NULL, 10) : DEFAULT_SEEDS;
    for (seed = 0; seed < seeds; seed++)
        try_random_tree();
    assert_true(dead_nodes > seeds / 4);
    assert_true(narrow_answers > seeds);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(no_node_is_reached_or_answers_where_the_lint_says_it_cannot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
