#include "cli/test_random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/test_saving.h"

#define FAILURES_FOLDER ".tickwood-failures"

enum { LONGEST_SHOWN_SCENARIO = 4000 };

bool read_random_options(const command_line *line, tw_random_options *options) {
    *options = (tw_random_options){.has_seed = option_value(line, OPTION_SEED) != NULL,
                                   .keeps_failure_whole = option_value(line, OPTION_ROS) != NULL};
    return read_count(line, OPTION_RUNS, 1, UINT32_MAX, &options->runs) &&
           read_count(line, OPTION_SEED, 0, INT64_MAX, &options->seed);
}

/* A CI job may keep nothing but its log. */
static const char *shown(tw_arena *arena, const char *text) {
    const char *lines = "";
    if (!text || strlen(text) > LONGEST_SHOWN_SCENARIO)
        return lines;
    for (size_t size = 0; *text; text += size) {
        size = strcspn(text, "\n") + 1;
        if (*text != '#')
            lines = tw_arena_format(arena, "%s  %.*s", lines, (int)size, text);
    }
    return lines;
}

static const char *describe_failure(const command_line *line, const tw_random_outcome *outcome,
                                    const tw_test_tree *tree, test_case *test) {
    tw_arena *arena = &test->arena;
    const char *folder = option_value(line, OPTION_FAILURES);
    const char *origin =
        tw_arena_format(arena, "run %" PRIu64 " of seed %" PRIu64, outcome->runs, outcome->seed);
    outcome->failure->comment =
        tw_arena_format(arena, "From %s, where %s failed.", basename(test->path), origin);
    saved_test saved = save_test(arena, *outcome->failure, tree, &test->scenario->parameters,
                                 folder ? folder : FAILURES_FOLDER, test->path);
    char *replay = saved.path ? replay_line(line, tree, saved.path) : NULL;
    const char *words =
        tw_arena_format(arena, "Random %s failed. This scenario fails in the same way:\n%s%s",
                        origin, shown(arena, saved.text), replay ? replay : "");
    free(replay);
    return words;
}

tw_verdict run_random_test(const command_line *line, const tw_random_options *options,
                           tw_runner *runner, tw_test_tree *tree, test_case *test) {
    jmp_buf escape;
    tw_arena *arena = &test->arena;
    arena->escape = &escape;
    if (setjmp(escape))
        need_memory(NULL);
    tw_random_outcome outcome = tw_run_random(
        arena, runner, &(tw_trial){.tree = tree, .scenario = test->scenario}, options);
    const char *more = "";
    if (outcome.failure)
        more = describe_failure(line, &outcome, tree, test);
    else if (outcome.verdict.result == TW_TEST_INCONCLUSIVE)
        more = tw_arena_format(arena,
                               "That is the first of %" PRIu64 " random runs, none of which put "
                               "every expectation to the test.\n",
                               outcome.runs);
    outcome.verdict.report = tw_arena_format(arena, "%s%s", outcome.verdict.report, more);
    arena->escape = NULL;
    return outcome.verdict;
}
