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

/* "1-3, 5", of the numbers that are marked. */
static void print_numbers(FILE *out, const bool *marked, uint32_t count) {
    const char *joint = " ";
    for (uint32_t first = 1; first <= count; first++) {
        if (!marked[first] || marked[first - 1])
            continue;
        uint32_t last = first;
        while (last < count && marked[last + 1])
            last++;
        fprintf(out, "%s%u", joint, first);
        if (last > first)
            fprintf(out, "-%u", last);
        joint = ", ";
    }
}

/* Properties share most assumptions, so each is spelled out once, and then goes by its number. */
static void print_assumptions(FILE *out, verify_report *report, const tw_sentences *assumptions) {
    uint32_t earlier = (uint32_t)report->told.count;
    bool *is_repeated = TW_NEW_ARRAY(report->arena, bool, earlier + 1);
    uint32_t repeats = 0;
    for (uint32_t i = 0; i < assumptions->list.count; i++) {
        const uint32_t *number = tw_map_get(&report->told, 0, assumptions->list.items[i]);
        is_repeated[number ? *number : 0] = number != NULL;
        repeats += number != NULL;
    }
    fputs("  assuming", out);
    print_numbers(out, is_repeated, earlier);
    if (repeats < assumptions->list.count)
        fputs(repeats ? ", and:" : ":", out);
    fputc('\n', out);
    for (uint32_t i = 0; i < assumptions->list.count; i++) {
        void **told = tw_map_place(&report->told, report->arena, 0, assumptions->list.items[i]);
        uint32_t number = (uint32_t)report->told.count;
        if (*told)
            continue;
        *told = tw_arena_copy(report->arena, &number, 1, sizeof number);
        fprintf(out, "%5u. ", number);
        print_line(out, "", assumptions->list.items[i]);
    }
}

void print_latest_result(FILE *out, verify_report *report) {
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
    print_assumptions(out, report, &proof->assumptions);
    fputc('\n', out);
}

void print_summary(FILE *out, const verify_report *report) {
    print_sentences(out, "warning: ", &report->warnings);
    if (report->counterexample)
        print_line(out, "The counterexample is in ", report->counterexample);
    fprintf(out, "%u proved, %u violated, %u undecided\n", count_verdicts(report, TW_PROVED),
            count_verdicts(report, TW_VIOLATED), count_verdicts(report, TW_UNDECIDED));
}
