/* From the command line of `tickwood verify` to a program, its properties and its assumptions. */
#include <tickwood/host.h>

#include "cli/loading.h"
#include "cli/message.h"
#include "cli/operator.h"
#include "cli/output.h"
#include "cli/verify_job.h"
#include "compile/registry.h"
#include "compile/text.h"

/* Prints them, and returns whether there was no error. */
static bool flush_findings(verify_job *job) {
    bool sound = !tw_has_errors(&job->findings);
    if (!job->is_quiet)
        tw_report_findings(&job->findings, NULL);
    job->findings = (tw_findings){.arena = &job->arena};
    return sound;
}

static void add_formulas(verify_job *job, option_id id, tw_property_kind kind, const char *origin) {
    const word_list *formulas = &job->line->options[id];
    for (size_t i = 0; i < formulas->count; i++)
        tw_add_formula(&job->specification, kind, origin, formulas->words[i]);
}

static bool read_specification(verify_job *job) {
    tw_specification *specification = &job->specification;
    const char *path = option_value(job->line, OPTION_PROPERTIES);
    *specification = (tw_specification){.findings = &job->findings,
                                        .once = option_value(job->line, OPTION_ONCE) != NULL};
    if (path)
        tw_read_properties(specification, path);
    add_formulas(job, OPTION_LTL, TW_PROPERTY_LTL, "--ltl");
    add_formulas(job, OPTION_CTL, TW_PROPERTY_CTL, "--ctl");
    if (!specification->properties.count)
        tw_add_basic_properties(specification);
    specification->operator_rule.has_level |= option_value(job->line, OPTION_AUTONOMY) != NULL;
    return flush_findings(job) && read_autonomy(job->line, &specification->operator_rule.level) &&
           read_period(job->line, &specification->world.period);
}

/* The context is a stream, or NULL for silence. */
static void print_only_errors(void *context, const tw_diagnostic *diagnostic) {
    if (diagnostic->is_error && context)
        tw_print_diagnostic(context, diagnostic);
}

static bool compile(verify_job *job) {
    tw_source *source = robot_open_source(&job->robot, job->line, job->line->operands.words[0]);
    source->mocked = &job->mocked;
    if (job->is_quiet)
        job->options.report = print_only_errors;
    job->program = tw_compile_abstract(source, &job->options, &job->specification.probes);
    tw_source_destroy(source);
    /* Another compilation has nothing new to warn of. */
    job->options.report = print_only_errors;
    job->options.report_context = job->is_quiet ? NULL : stderr;
    return job->program != NULL;
}

static void declare_entries_and_mocks(verify_job *job) {
    const tw_scenario *sources[] = {&job->specification.world, job->scenario};
    TW_VECTOR(const char *) keys = {0};
    for (size_t i = 0; i < TW_COUNT(sources); i++)
        for (uint32_t j = 0; sources[i] && j < sources[i]->keys.count; j++)
            (void)TW_PUSH(&job->arena, keys, sources[i]->keys.items[j]);
    for (size_t i = 0; i < TW_COUNT(sources); i++)
        for (uint32_t j = 0; sources[i] && j < sources[i]->mocks.count; j++)
            *tw_map_place(&job->mocked, &job->arena, 0, sources[i]->mocks.items[j].name->text) =
                job;
    for (size_t i = 0; i < job->settings.count; i++)
        (void)TW_PUSH(&job->arena, keys, job->settings.keys[i]);
    job->options.entries = keys.items;
    job->options.entry_count = keys.count;
}

static tw_writes settings_as_writes(verify_job *job) {
    tw_write_of *writes = TW_NEW_ARRAY(&job->arena, tw_write_of, job->settings.count);
    for (size_t i = 0; i < job->settings.count; i++) {
        const char *key = job->settings.keys[i];
        writes[i] =
            (tw_write_of){tw_find_entry(job->program, key), setting_value(key, job->program)};
    }
    return (tw_writes){writes, (uint32_t)job->settings.count};
}

static bool bind_to_tree(verify_job *job) {
    tw_specification *specification = &job->specification;
    job->trial = need_memory(tw_instance_create(job->program));
    if (!write_settings(&job->settings, job->program, job->trial, 0))
        return false;
    const tw_node_names *names = tw_index_names(&job->arena, job->program);
    uint32_t probe_count = specification->probes.list.count;
    job->assumptions = tw_bind_assumptions(specification, job->scenario, settings_as_writes(job),
                                           job->trial, names);
    job->contracts = tw_read_contracts(specification, job->program, names);
    if (!flush_findings(job))
        return false;
    if (specification->probes.list.count == probe_count)
        return true;
    job->draft = job->program;
    return compile(job);
}

bool read_job(verify_job *job) {
    const command_line *line = job->line;
    const char *scenario = option_value(line, OPTION_SCENARIO);
    if (!read_budget(&job->search, line) || !read_load_options(line, &job->options) ||
        !read_settings(&job->settings, &line->options[OPTION_SET]) || !read_specification(job))
        return false;
    job->scenario = scenario ? tw_scenario_read(scenario) : NULL;
    if ((scenario && !job->scenario) || !robot_open(&job->robot, line, TW_ROS_OFFLINE, NULL))
        return false;
    declare_entries_and_mocks(job);
    job->specification.parameters = &job->robot.parameters.all;
    job->specification.sensing = job->robot.registry->evolve_world;
    return robot_use_parameters(&job->robot, job->scenario, &job->options) && compile(job) &&
           bind_to_tree(job);
}

static void close_job(verify_job *job) {
    if (job->verifier)
        tw_close_verifier(job->verifier);
    tw_instance_destroy(job->trial);
    tw_program_destroy(job->program);
    tw_program_destroy(job->draft);
    robot_close(&job->robot);
    tw_scenario_destroy(job->scenario);
    free_settings(&job->settings);
    tw_arena_free(&job->arena);
}

static int work_within_memory(verify_job *job, int (*work)(verify_job *)) {
    jmp_buf escape;
    job->arena.escape = &escape;
    int status = STATUS_UNDECIDED;
    if (setjmp(escape))
        print_error("a lower --max-memory ends a search in time", "out of memory");
    else
        status = work(job);
    job->arena.escape = NULL;
    return status;
}

int with_job(const command_line *line, int (*work)(verify_job *)) {
    verify_job job = {.line = line, .arena.allocator = &tw_libc_allocator};
    job.findings.arena = &job.arena;
    if (option_value(line, OPTION_JSON))
        output_reserve();
    int status = work_within_memory(&job, work);
    discard_job_files(&job);
    close_job(&job);
    return status;
}
