#include "cli/test_results.h"

#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/output.h"
#include "cli/stage.h"
#include "cli/text.h"

void keep_result(test_results *results, test_result result) {
    const char **texts[] = {&result.name, &result.path, &result.summary, &result.report};
    for (size_t i = 0; i < TW_COUNT(texts); i++)
        *texts[i] = need_memory(tw_arena_string(results->arena, *texts[i]));
    if (!TW_PUSH(results->arena, results->list, result))
        need_memory(NULL);
}

void add_result(test_results *results, test_result result) {
    static const char *const labels[] = {[TW_TEST_PASSED] = "PASS",
                                         [TW_TEST_INCONCLUSIVE] = "INCONCLUSIVE",
                                         [TW_TEST_FAILED] = "FAIL",
                                         [TW_TEST_INVALID] = "INVALID",
                                         [TW_TEST_STOPPED] = "STOPPED"};
    FILE *out = output_stream();
    fprintf(out, "%s ", labels[result.result]);
    put_printable(out, result.name);
    fputc('\n', out);
    if (result.result != TW_TEST_INVALID)
        fputs(result.report, out);
    output_send();
    /* A tree's faults are those of each of its tests. */
    uint32_t count = results->list.count;
    if (result.result == TW_TEST_INVALID &&
        (!count || strcmp(results->list.items[count - 1].report, result.report) != 0))
        fputs(result.report, stderr);
    results->counts[result.result]++;
    keep_result(results, result);
}

void print_totals(const test_results *results, uint32_t unrun) {
    static const char *const words[] = {"passed", "inconclusive", "failed", "invalid", "stopped"};
    FILE *out = output_stream();
    fprintf(out, "%u passed", results->counts[TW_TEST_PASSED]);
    for (size_t i = TW_TEST_INCONCLUSIVE; i < TW_COUNT(words); i++)
        if (results->counts[i])
            fprintf(out, ", %u %s", results->counts[i], words[i]);
    if (unrun)
        fprintf(out, ", %u not run", unrun);
    fputc('\n', out);
}

static void put_argument(FILE *out, const char *option, const char *value) {
    fprintf(out, " %s%s", option, *option && *value ? " " : "");
    if (*value)
        put_shell_word(out, value);
}

char *replay_line(const command_line *line, const tw_test_tree *tree, const char *path) {
    static const bool is_shared[OPTION_COUNT] = {STAGE_OPTIONS, [OPTION_AUTONOMY] = true};
    char *text = NULL;
    size_t size = 0;
    FILE *out = need_memory(open_memstream(&text, &size));
    fputs("Replay: tickwood run", out);
    put_argument(out, "", tree->path);
    put_argument(out, "--scenario", path);
    put_argument(out, "--trace", "");
    if (tree->id)
        put_argument(out, "--tree", tree->id);
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const word_list *given = &line->options[id];
        if (id == OPTION_ROS_ARGS && given->count)
            put_argument(out, option_spelling(id), "");
        for (size_t i = 0; is_shared[id] && id != OPTION_TREE && i < given->count; i++)
            put_argument(out, id == OPTION_ROS_ARGS ? "" : option_spelling(id), given->words[i]);
    }
    fputc('\n', out);
    fclose(out);
    return need_memory(text);
}
