/* The report of `tickwood verify`, for people. */
#include <inttypes.h>
#include <string.h>

#include "cli/message.h"
#include "cli/text.h"
#include "cli/verify_report.h"

enum { LONGEST_STATEMENT = 300 };

const char *verdict_name(tw_judgement verdict) {
    static const char *const names[] = {
        [TW_PROVED] = "proved", [TW_VIOLATED] = "violated", [TW_UNDECIDED] = "undecided"};
    return names[verdict];
}

static uint32_t count_verdicts(const verify_report *report, tw_judgement verdict) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < report->results.count; i++)
        count += report->results.items[i].proof.verdict == verdict;
    return count;
}

tw_judgement overall_verdict(const verify_report *report) {
    if (count_verdicts(report, TW_VIOLATED))
        return TW_VIOLATED;
    return count_verdicts(report, TW_UNDECIDED) ? TW_UNDECIDED : TW_PROVED;
}

static void print_line(FILE *out, const char *label, const char *text) {
    fputs(label, out);
    put_printable(out, text);
    fputc('\n', out);
}

/* A generated formula can fill many screens. */
static const char *shortened(tw_arena *arena, const char *text) {
    int size = LONGEST_STATEMENT;
    if (strlen(text) <= (size_t)size)
        return text;
    while (size && tw_continues_character(text[size]))
        size--;
    return tw_arena_format(arena, "%.*s...", size, text);
}

static void print_sentences(FILE *out, const char *label, const tw_sentences *sentences) {
    for (uint32_t i = 0; i < sentences->list.count; i++)
        print_line(out, label, sentences->list.items[i]);
}

static bool are_the_same(const tw_sentences *a, const tw_sentences *b) {
    bool same = a->list.count == b->list.count;
    for (uint32_t i = 0; same && i < a->list.count; i++)
        same = strcmp(a->list.items[i], b->list.items[i]) == 0;
    return same;
}

static void print_assumptions(FILE *out, const verify_report *report, const verify_result *result) {
    const tw_sentences *assumptions = &result->proof.assumptions;
    if (report->results.count > 1 && are_the_same(assumptions, &result[-1].proof.assumptions)) {
        fputs("  assuming the same\n", out);
        return;
    }
    fputs("  assuming:\n", out);
    print_sentences(out, "    - ", assumptions);
}

void print_latest_result(FILE *out, const verify_report *report) {
    tw_arena *arena = report->arena;
    const verify_result *result = &report->results.items[report->results.count - 1];
    const tw_proof *proof = &result->proof;
    fprintf(out, "%s: ", verdict_name(proof->verdict));
    put_printable(out, shortened(arena, result->name));
    fprintf(out, " (%" PRIu64 " state%s)\n", proof->states, plural(proof->states));
    if (result->statement && strcmp(result->statement, result->name) != 0)
        print_line(out, "  ", shortened(arena, result->statement));
    if (proof->culprit && result->formula && proof->culprit->text_size < result->formula->text_size)
        print_line(out,
                   "  in this part: ", shortened(arena, tw_formula_text(arena, proof->culprit)));
    if (proof->reason)
        print_line(out, "  ", proof->reason);
    print_sentences(out, "  warning: ", &proof->warnings);
    if (proof->verdict == TW_VIOLATED && proof->witness.tick_count)
        print_witness(out, report, result);
    print_assumptions(out, report, result);
    fputc('\n', out);
}

void print_summary(FILE *out, const verify_report *report) {
    print_sentences(out, "warning: ", &report->warnings);
    if (report->counterexample)
        print_line(out, "The counterexample is in ", report->counterexample);
    fprintf(out, "%u proved, %u violated, %u undecided\n", count_verdicts(report, TW_PROVED),
            count_verdicts(report, TW_VIOLATED), count_verdicts(report, TW_UNDECIDED));
}
