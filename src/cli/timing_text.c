/* The report of `tickwood timing`, for people. */
#include <inttypes.h>
#include <math.h>

#include "cli/message.h"
#include "cli/text.h"
#include "cli/timing_report.h"
#include "cli/verify_report.h"

enum { MOST_STEPS = 40 };

typedef struct time_text {
    char text[48];
} time_text;

/* Exactly, since a bound must not be rounded down, nor a period up. */
static time_text in_ms(int64_t time) {
    time_text spelled;
    int64_t fraction = time % TW_MILLISECOND;
    int digits = 6;
    for (; digits && fraction % 10 == 0; digits--)
        fraction /= 10;
    snprintf(spelled.text, sizeof spelled.text, "%" PRId64 "%s%.*" PRId64 " ms",
             time / TW_MILLISECOND, digits ? "." : "", digits, fraction);
    return spelled;
}

static void print_note(const timing_report *report, const char *label, const char *sentence) {
    if (!sentence)
        return;
    fputs(label, report->out);
    put_printable(report->out, sentence);
    fputc('\n', report->out);
}

static void print_doubts(const timing_report *report, tw_doubts doubts, const char *if_inexact) {
    print_note(report, "  this is no bound: ", doubts.why_no_bound);
    print_note(report, "  ", doubts.why_no_bound ? report->limit : NULL);
    print_note(report, if_inexact, doubts.why_not_exact);
}

/* Leaves out what costs nothing. */
static void print_path(const timing_report *report, const tw_tick_path *path) {
    const tw_costs *costs = report->question->costs;
    uint32_t steps = 0;
    for (uint32_t i = 0; i < path->facts.count; i++) {
        tw_fact fact = path->facts.items[i];
        if (!tw_cost_of_fact(costs, fact) || ++steps > MOST_STEPS)
            continue;
        const tw_node_info *node = tw_node_at(costs->program, tw_subject_of(fact));
        fprintf(report->out, "    %12s  ", in_ms(tw_cost_of_fact(costs, fact)).text);
        put_printable(report->out, node->name);
        fprintf(report->out, " (line %u): %s\n", node->line, fact_word(fact));
    }
    if (steps > MOST_STEPS)
        fprintf(report->out, "    and %u more, which --json lists\n", steps - MOST_STEPS);
}

static void print_tick(const timing_report *report) {
    const tw_timing *timing = report->timing;
    fprintf(report->out, "%s: %s, %s period of %s\n",
            timing->tick_doubts.why_no_bound ? "longest tick so far" : "worst tick",
            in_ms(timing->tick.time).text, tw_overruns(timing) ? "which overruns the" : "in a",
            in_ms(timing->period).text);
    print_doubts(report, timing->tick_doubts, "  it may be too high: ");
    print_path(report, &timing->tick.path);
}

static void print_parts(const timing_report *report) {
    FILE *out = report->out;
    const tw_response *response = &report->timing->response;
    const tw_response_time *time = &report->timing->time;
    uint32_t later_ticks = response->ticks - response->ticks_to_alarm;
    fprintf(out, "  detection      %12s  ", in_ms(time->detection).text);
    if (time->latency)
        fprintf(out, "%s of latency, and ", in_ms(time->latency).text);
    fprintf(out, "%u period%s%s\n", response->ticks_to_alarm, plural(response->ticks_to_alarm),
            response->is_alarmed ? "" : "; the action ends before the guard is asked");
    fprintf(out, "  propagation    %12s  ", in_ms(time->propagation).text);
    if (later_ticks)
        fprintf(out, "%u period%s, and ", later_ticks, plural(later_ticks));
    fputs("the last tick, up to the action's end\n", out);
    fprintf(out, "  halt           %12s\n", in_ms(time->halt).text);
    fprintf(out, "  physical stop  %12s\n", in_ms(time->stop).text);
    fputs("  the last tick:\n", out);
    print_path(report, &response->path);
}

static void print_no_response(const timing_report *report) {
    static const char *const causes[] = {
        [TW_NEVER_ALARMED] = "the guard cannot keep up its alarm while the action runs",
        [TW_ALARM_IGNORED] = "the action can go on after the guard's alarm; --alarm says which "
                             "answer that is",
        [TW_NOT_RECHECKED] = "the guard is not checked again while the action runs; put it before "
                             "the action in a ReactiveSequence, or keep it running in a Parallel"};
    const tw_timing *timing = report->timing;
    tw_doubts doubts = timing->response_doubts;
    if (tw_is_unbounded(timing)) {
        print_note(report, "unbounded\n  ", causes[timing->response.kind]);
        print_note(report, "  a real run may not do so: ", doubts.why_not_exact);
        return;
    }
    print_note(report, "not known\n  ",
               doubts.why_no_bound ? doubts.why_no_bound : causes[timing->response.kind]);
    print_note(report, "  ", report->limit);
}

static void print_response(const timing_report *report) {
    FILE *out = report->out;
    const tw_timing *timing = report->timing;
    const tw_node_info *action =
        tw_node_at(report->question->costs->program, timing->response.action);
    fputs("\nresponse from ", out);
    put_printable(out, report->guard);
    fputs(" to ", out);
    put_printable(out, action->name);
    fprintf(out, " (line %u): ", action->line);
    if (timing->response.kind != TW_RESPONDS) {
        print_no_response(report);
    } else if (tw_overruns(timing)) {
        fputs("not known, since ticks may start late\n", out);
    } else {
        fprintf(out, "%s%s\n", in_ms(timing->time.total).text,
                timing->response_doubts.why_no_bound ? " so far" : "");
        print_doubts(report, timing->response_doubts, "  it may be too high: ");
        print_parts(report);
    }
}

static void print_deadline(const timing_report *report) {
    FILE *out = report->out;
    const tw_timing *timing = report->timing;
    fprintf(out, "\ndeadline of %s for %s: %s%s\n", in_ms(report->question->deadline).text,
            report->guard ? "the response" : "a tick", timing_verdict_name(timing->verdict),
            tw_overruns(timing) ? ", since a tick overruns the period" : "");
    if (timing->rate == TW_RATE_NONE)
        fputs("no tick rate meets it\n", out);
    if (timing->rate == TW_RATE_UNKNOWN)
        fputs("the search for the slowest tick rate gave up\n", out);
    if (timing->rate != TW_RATE_FOUND)
        return;
    fprintf(out, "slowest tick rate that meets it: a period of %s (%.2f Hz)\n",
            in_ms(timing->slowest_period).text,
            ceil(100.0 * TW_SECOND / (double)timing->slowest_period) / 100);
    if (timing->has_timers)
        fputs("  timers end on a tick, so a faster rate may miss it; try yours with --period\n",
              out);
}

void print_timing_text(const timing_report *report) {
    const tw_sentences *assumptions = &report->timing->assumptions;
    print_tick(report);
    if (report->guard)
        print_response(report);
    if (report->question->deadline != TW_NO_TIME)
        print_deadline(report);
    fputs("\nassuming:\n", report->out);
    for (uint32_t i = 0; i < assumptions->list.count; i++)
        print_note(report, "  - ", assumptions->list.items[i]);
}
