/* The report of `tickwood timing`, for programs. */
#include "cli/reports/spelling.h"
#include "cli/timing_report.h"
#include "cli/verify_report.h"

/* Each of these writes a member that is not its object's first. */

static void put_member(FILE *out, const char *key, tw_value value) {
    fprintf(out, ", \"%s\": ", key);
    if (value.type == TW_NONE)
        fputs("null", out);
    else
        put_json(out, value);
}

static void put_text(FILE *out, const char *key, const char *text) {
    put_member(out, key, text ? tw_text(text) : tw_none());
}

static void put_time(FILE *out, const char *key, bool is_known, int64_t time) {
    put_member(out, key, is_known ? tw_int(time) : tw_none());
}

static void put_doubts(FILE *out, tw_doubts doubts) {
    put_text(out, "why_no_bound", doubts.why_no_bound);
    put_text(out, "why_not_exact", doubts.why_not_exact);
}

static void put_path(FILE *out, const tw_costs *costs, const tw_tick_path *path) {
    const char *separator = "";
    fputs(", \"path\": [", out);
    for (uint32_t i = 0; i < path->facts.count; i++) {
        tw_fact fact = path->facts.items[i];
        if (tw_kind_of_fact(fact) == TW_FACT_STARTED || !tw_is_deed(fact))
            continue;
        fprintf(out, "%s{\"node\": %u", separator, tw_subject_of(fact));
        put_text(out, "name", tw_node_at(costs->program, tw_subject_of(fact))->name);
        put_text(out, "fact", fact_word(fact));
        put_time(out, "time_ns", true, tw_cost_of_fact(costs, fact));
        fputc('}', out);
        separator = ", ";
    }
    fputc(']', out);
}

static void put_response(const timing_report *report) {
    static const char *const kinds[] = {[TW_NEVER_LEFT_RUNNING] = "never_running",
                                        [TW_RESPONDS] = "responds",
                                        [TW_NEVER_ALARMED] = "never_alarmed",
                                        [TW_ALARM_IGNORED] = "alarm_ignored",
                                        [TW_NOT_RECHECKED] = "not_rechecked"};
    FILE *out = report->out;
    const tw_timing *timing = report->timing;
    const tw_costs *costs = report->question->costs;
    bool is_known = timing->response.kind == TW_RESPONDS && !tw_overruns(timing);
    fprintf(out, "{\"kind\": \"%s\"", kinds[timing->response.kind]);
    put_text(out, "guard", report->guard);
    put_text(out, "action", tw_node_at(costs->program, timing->response.action)->name);
    put_member(out, "node", tw_int(timing->response.action));
    put_time(out, "bound_ns", is_known && !timing->response_doubts.why_no_bound,
             timing->time.total);
    put_time(out, "detection_ns", is_known, timing->time.detection);
    put_time(out, "propagation_ns", is_known, timing->time.propagation);
    put_time(out, "halt_ns", is_known, timing->time.halt);
    put_time(out, "stop_ns", is_known, timing->time.stop);
    put_doubts(out, timing->response_doubts);
    put_path(out, costs, &timing->response.path);
    fputc('}', out);
}

void print_timing_json(const timing_report *report) {
    FILE *out = report->out;
    const tw_timing *timing = report->timing;
    int64_t deadline = report->question->deadline;
    fprintf(out, "{\"verdict\": \"%s\"", timing_verdict_name(timing->verdict));
    put_time(out, "period_ns", true, timing->period);
    put_time(out, "deadline_ns", deadline != TW_NO_TIME, deadline);
    put_time(out, "slowest_period_ns", timing->rate == TW_RATE_FOUND, timing->slowest_period);
    put_member(out, "states", tw_int((int64_t)timing->states));
    fprintf(out, ", \"tick\": {\"overruns\": %s", tw_overruns(timing) ? "true" : "false");
    put_time(out, "bound_ns", !timing->tick_doubts.why_no_bound, timing->tick.time);
    put_doubts(out, timing->tick_doubts);
    put_path(out, report->question->costs, &timing->tick.path);
    fputs("}, \"response\": ", out);
    if (report->guard)
        put_response(report);
    else
        fputs("null", out);
    fputs(", \"assumptions\": [", out);
    for (uint32_t i = 0; i < timing->assumptions.list.count; i++) {
        fputs(i ? ", " : "", out);
        put_json(out, tw_text(timing->assumptions.list.items[i]));
    }
    fputs("]}\n", out);
}
