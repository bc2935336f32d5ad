/* The files that `tickwood verify` writes: a counterexample, and a model for other checkers. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/message.h"
#include "cli/verify_job.h"

static const report_format formats[] = {[TW_PROMELA] = {"promela", {".pml", ".promela"}},
                                        [TW_SMV] = {"smv", {".smv"}},
                                        [TW_UPPAAL] = {"uppaal", {".xml"}}};

/* One mends a tree and verifies it again, many times over. */
static bool is_empty_or_counterexample(const char *path) {
    static const char heading[] = "# " TW_COUNTEREXAMPLE_HEADING;
    char start[sizeof heading] = "";
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool fits = !status.st_size || (fgets(start, sizeof start, file) && !strcmp(start, heading));
    fclose(file);
    return fits;
}

static int open_counterexample(verify_job *job, const char *path) {
    command_line line = *job->line;
    if (is_empty_or_counterexample(path))
        line.options[OPTION_OVERWRITE] = line.options[OPTION_COUNTEREXAMPLE];
    return destination_open(&job->counterexample, path, &line);
}

static int open_model(verify_job *job, const char *path) {
    command_line line = *job->line;
    line.options[OPTION_OUTPUT] = line.options[OPTION_EXPORT];
    int format = choose_format(&line, formats, TW_COUNT(formats));
    job->format = (tw_model_format)format;
    return format < 0 ? STATUS_BAD_INPUT : destination_open(&job->model, path, &line);
}

int open_job_files(verify_job *job) {
    const char *counterexample = option_value(job->line, OPTION_COUNTEREXAMPLE);
    const char *model = option_value(job->line, OPTION_EXPORT);
    if (!model && option_value(job->line, OPTION_FORMAT)) {
        print_error("for a report in JSON, give --json", "--format goes only with --export");
        return STATUS_BAD_INPUT;
    }
    /* Status 3 would say that a search was undecided. */
    if ((model && open_model(job, model)) ||
        (counterexample && open_counterexample(job, counterexample)))
        return STATUS_BAD_INPUT;
    return STATUS_SUCCESS;
}

static int close_file(report_destination *file, int status) {
    status = destination_close(file, status);
    *file = (report_destination){0};
    return status;
}

void discard_job_files(verify_job *job) {
    close_file(&job->counterexample, STATUS_BAD_INPUT);
    close_file(&job->model, STATUS_BAD_INPUT);
}

#define WARN(job, ...)                                        \
    (void)TW_PUSH(&(job)->arena, (job)->report.warnings.list, \
                  tw_arena_format(&(job)->arena, __VA_ARGS__))

static const verify_result *first_violation_with_a_run(const verify_report *report) {
    for (uint32_t i = 0; i < report->results.count; i++) {
        const verify_result *result = &report->results.items[i];
        if (result->proof.verdict == TW_VIOLATED && result->proof.witness.tick_count &&
            !result->top)
            return result;
    }
    return NULL;
}

/* Its text is NULL where a value cannot be written. */
static tw_document document_of(verify_job *job, const tw_sketch *sketch) {
    tw_document document = {.name = option_value(job->line, OPTION_COUNTEREXAMPLE)};
    char *text = NULL;
    FILE *stream = need_memory(open_memstream(&text, &document.size));
    bool written = tw_write_scenario(stream, sketch);
    fclose(stream);
    document.text = written ? tw_arena_string(&job->arena, need_memory(text)) : NULL;
    free(text);
    return document;
}

int write_counterexample(verify_job *job) {
    const verify_result *result = first_violation_with_a_run(&job->report);
    if (!job->counterexample.stream || overall_verdict(&job->report) != TW_VIOLATED)
        return STATUS_SUCCESS;
    if (!result) {
        WARN(job, "no counterexample was written, since no one run of the whole tree shows this");
        return STATUS_SUCCESS;
    }
    const tw_witness *witness = &result->proof.witness;
    tw_counterexample made = tw_make_counterexample(
        &job->arena, job->program, &job->assumptions.surroundings, witness, result->name);
    const tw_document file = {.name = option_value(job->line, OPTION_COUNTEREXAMPLE)};
    made.sketch.parameters = parameters_from(&job->arena, tw_path_beside(&job->arena, &file, "."),
                                             &job->robot.parameters.all);
    tw_document document = document_of(job, &made.sketch);
    if (!document.text) {
        print_error(NULL, "cannot write '%s': a name or a value is not UTF-8", document.name);
        return STATUS_RUN_TIME_ERROR;
    }
    const char *difference =
        witness->function ? made.obstacle : replay_counterexample(job, &document, witness);
    if (difference) {
        const char *warning = tw_arena_format(&job->arena, "the counterexample does not replay: %s",
                                              made.obstacle ? made.obstacle : difference);
        WARN(job, "%s", warning);
        made.sketch.comment =
            tw_arena_format(&job->arena, "%s\nBut %s.", made.sketch.comment, warning);
    }
    int status = tw_write_scenario(job->counterexample.stream, &made.sketch)
                     ? STATUS_SUCCESS
                     : STATUS_RUN_TIME_ERROR;
    status = close_file(&job->counterexample, status);
    job->report.counterexample = status == STATUS_SUCCESS ? document.name : NULL;
    return status;
}

static void export_graph(verify_job *job, const tw_space *space, const tw_graph *graph) {
    TW_VECTOR(tw_claim) claims = {0};
    for (uint32_t i = 0; i < job->specification.properties.count; i++) {
        const tw_property *property = &job->specification.properties.items[i];
        tw_logic logic = property->kind == TW_PROPERTY_CTL ? TW_LOGIC_CTL : TW_LOGIC_LTL;
        if (property->formula)
            (void)TW_PUSH(&job->arena, claims,
                          (tw_claim){property->name, logic, property->formula});
    }
    tw_export_model(job->model.stream, job->format, graph, claims.items, claims.count,
                    &job->assumptions.premises, &job->findings);
    tw_report_findings(&job->findings, NULL);
    if (tw_why_too_many(space))
        WARN(job, "the exported model may have runs that are not real: %s", tw_why_too_many(space));
    if (tw_why_too_few(space))
        WARN(job, "the exported model may lack real runs: %s", tw_why_too_few(space));
}

int write_model(verify_job *job) {
    if (!job->model.stream)
        return STATUS_SUCCESS;
    uint32_t probe_count = job->specification.probes.list.count;
    uint32_t *probes = TW_NEW_ARRAY(&job->arena, uint32_t, probe_count);
    for (uint32_t i = 0; i < probe_count; i++)
        probes[i] = i;
    renew_budget(&job->search);
    tw_space *space = tw_open_space(&job->arena, job->program, &job->assumptions.surroundings,
                                    probes, probe_count, TW_MORE_RUNS);
    const tw_graph *graph = tw_explore(space, &job->search.budget);
    bool is_complete = tw_is_complete(graph);
    if (is_complete)
        export_graph(job, space, graph);
    else
        print_error(budget_advice(&job->search, graph->vertex_count),
                    "nothing was exported, since the search is not complete after %u states",
                    graph->vertex_count);
    tw_close_space(space);
    return close_file(&job->model, is_complete && !tw_has_errors(&job->findings)
                                       ? STATUS_SUCCESS
                                       : STATUS_UNDECIDED);
}
