#include "cli/test_generate.h"

#include "cli/message.h"
#include "cli/output.h"
#include "cli/test_coverage.h"
#include "cli/test_saving.h"
#include "cli/text.h"
#include "testing/generate.h"

static bool is_implied(const tw_coverage *coverage, const bool *never_starts, tw_fact fact) {
    tw_node_id node = tw_subject_of(fact);
    tw_node_id parent = coverage->nodes[node].parent;
    return tw_kind_of_fact(fact) == TW_FACT_STARTED || coverage->nodes[node].is_transition
               ? parent != TW_NO_NODE && never_starts[parent]
               : never_starts[node];
}

/* The outcomes of a node that does not start go without saying, and so do the nodes below it. */
static void put_facts(FILE *out, tw_arena *arena, const tw_coverage *coverage, tw_facts facts) {
    static const char *const verbs[] = {
        [TW_FACT_STARTED] = "starts", [TW_FACT_SUCCEEDED] = "succeeds", [TW_FACT_FAILED] = "fails"};
    bool *never_starts = TW_NEW_ARRAY(arena, bool, coverage->node_count);
    for (uint32_t i = 0; i < facts.count; i++) {
        tw_fact fact = facts.items[i];
        if (!is_implied(coverage, never_starts, fact)) {
            put_covered_node(out, coverage, tw_subject_of(fact));
            fprintf(out, " %s\n",
                    coverage->nodes[tw_subject_of(fact)].is_transition
                        ? "is taken"
                        : verbs[tw_kind_of_fact(fact)]);
        }
        never_starts[tw_subject_of(fact)] |= tw_kind_of_fact(fact) == TW_FACT_STARTED;
    }
}

static void put_gaps(FILE *out, tw_arena *arena, const tw_generated *made) {
    if (made->unreachable.count) {
        fputs("Proved unreachable:\n", out);
        put_facts(out, arena, &made->coverage,
                  (tw_facts){made->unreachable.items, made->unreachable.count});
        fputs("That assumes:\n", out);
        for (uint32_t i = 0; i < made->assumptions.list.count; i++) {
            fputs("  ", out);
            put_printable(out, made->assumptions.list.items[i]);
            fputc('\n', out);
        }
    }
    if (made->not_found.count) {
        fputs("No test was found for these, since ", out);
        put_printable(out, made->why_not_found);
        fputs(":\n", out);
        put_facts(out, arena, &made->coverage,
                  (tw_facts){made->not_found.items, made->not_found.count});
    }
}

static exit_status save_and_report(tw_arena *arena, const tw_generated *made,
                                   const tw_test_tree *tree, const tw_tree_parameters *parameters,
                                   const char *folder) {
    FILE *out = output_stream();
    for (uint32_t i = 0; i < made->scenarios.count; i++) {
        saved_test saved =
            save_test(arena, made->scenarios.items[i], tree, parameters, folder, tree->path);
        if (!saved.path)
            return STATUS_RUN_TIME_ERROR;
        fputs("Wrote ", out);
        put_printable(out, saved.path);
        fputc('\n', out);
    }
    fprintf(out, "Generated %u test%s of ", made->scenarios.count, plural(made->scenarios.count));
    put_printable(out, tree->path);
    fprintf(out, ", for %u of %u uncovered nodes and outcomes\n", made->covered,
            made->covered + made->unreachable.count + made->not_found.count);
    put_gaps(out, arena, made);
    output_send();
    return STATUS_SUCCESS;
}

exit_status generate_tests(tw_runner *runner, const tw_venue *venue, tw_test_tree *tree,
                           const char *folder) {
    jmp_buf escape;
    tw_arena arena = {.allocator = &tw_libc_allocator, .escape = &escape};
    if (setjmp(escape))
        need_memory(NULL);
    tw_generated made = tw_generate(&arena, runner, venue, tree);
    const tw_tree_parameters *parameters =
        made.coverage.nodes ? venue->parameters(venue->context, NULL, &(tw_load_options){0}) : NULL;
    exit_status status =
        parameters ? save_and_report(&arena, &made, tree, parameters, folder) : STATUS_BAD_INPUT;
    tw_program_destroy(made.program);
    tw_arena_free(&arena);
    return status;
}
