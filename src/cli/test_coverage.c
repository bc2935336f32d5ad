#include "cli/test_coverage.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/message.h"
#include "cli/output.h"
#include "cli/text.h"

enum { SHORT_LIST = 10, PERCENT = 100 };

/* Rounded down, so that 100% is all. */
static uint64_t percent_of(tw_share_covered share) {
    return share.total ? (uint64_t)share.covered * PERCENT / share.total : PERCENT;
}

/* NULL for none. What is below a node that never started goes without saying. */
static const char *gap_of(const tw_coverage *coverage, const tw_covered_node *node) {
    const bool *seen = node->seen;
    if (node->is_transition)
        return !seen[TW_FACT_SUCCEEDED] && coverage->nodes[node->parent].seen[TW_FACT_STARTED]
                   ? "never taken"
                   : NULL;
    if (!seen[TW_FACT_STARTED])
        return node->parent == TW_NO_NODE || coverage->nodes[node->parent].seen[TW_FACT_STARTED]
                   ? "never started"
                   : NULL;
    if (!node->has_outcomes || (seen[TW_FACT_SUCCEEDED] && seen[TW_FACT_FAILED]))
        return NULL;
    if (seen[TW_FACT_SUCCEEDED])
        return "never failed";
    return seen[TW_FACT_FAILED] ? "never succeeded" : "never succeeded or failed";
}

void put_covered_node(FILE *out, const tw_coverage *coverage, tw_node_id id) {
    const tw_covered_node *node = &coverage->nodes[id];
    fputs("  ", out);
    put_printable(out, node->file);
    fprintf(out, ":%u:%u: ", node->line, node->column);
    put_printable(out, node->name);
    fprintf(out, " (#%u)", id);
}

static void put_gaps(FILE *out, const tw_coverage *coverage, uint32_t most) {
    uint32_t count = 0;
    for (tw_node_id id = 0; id < coverage->node_count; id++) {
        const tw_covered_node *node = &coverage->nodes[id];
        const char *gap = gap_of(coverage, node);
        if (!gap || ++count > most)
            continue;
        put_covered_node(out, coverage, id);
        fprintf(out, " %s\n", gap);
    }
    if (count > most)
        fprintf(out, "  and %u more, which --coverage lists\n", count - most);
}

static void put_share(FILE *out, tw_share_covered share, const char *what) {
    fprintf(out, "%u of %u %s (%" PRIu64 "%%)", share.covered, share.total, what,
            percent_of(share));
}

bool report_coverage(test_results *results, const tw_test_tree *tree, coverage_options options) {
    tw_share_covered nodes = tw_nodes_covered(&tree->coverage);
    tw_share_covered outcomes = tw_outcomes_covered(&tree->coverage);
    tw_share_covered transitions = tw_transitions_covered(&tree->coverage);
    bool is_enough = percent_of(transitions) >= options.minimum &&
                     percent_of(nodes) >= options.minimum &&
                     percent_of(outcomes) >= options.minimum;
    char *name = format_text("Coverage of %s%s%s", tree->id ? tree->id : "", tree->id ? " in " : "",
                             tree->path);
    char *verdict =
        format_text("the coverage is below the minimum of %" PRIu64 "%%", options.minimum);
    char *text = NULL;
    size_t size = 0;
    FILE *out = need_memory(open_memstream(&text, &size));
    put_printable(out, name);
    fputs(": ", out);
    put_share(out, nodes, "nodes");
    fputs(", ", out);
    put_share(out, outcomes, "outcomes");
    if (transitions.total) {
        fputs(", ", out);
        put_share(out, transitions, "transitions");
    }
    fputc('\n', out);
    put_gaps(out, &tree->coverage, options.lists_all || !is_enough ? UINT32_MAX : SHORT_LIST);
    if (!is_enough)
        fprintf(out, "FAIL %s\n", verdict);
    fclose(out);
    fputs(need_memory(text), output_stream());
    if (options.minimum)
        keep_result(results,
                    (test_result){name, tree->path, is_enough ? TW_TEST_PASSED : TW_TEST_FAILED,
                                  verdict, .report = text});
    free(text);
    free(verdict);
    free(name);
    return is_enough;
}
