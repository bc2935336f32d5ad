/* `tickwood timing`: a tree's worst tick, and how soon a guard stops an action. */
#include <string.h>
#include <strings.h>

#include "cli/message.h"
#include "cli/output.h"
#include "cli/reports/profile.h"
#include "cli/stop.h"
#include "cli/timing_report.h"
#include "cli/verify_job.h"
#include "logic/duration.h"
#include "logic/names.h"

static bool read_deadline(verify_job *job, int64_t *deadline) {
    const char *given = option_value(job->line, OPTION_DEADLINE);
    *deadline = TW_NO_TIME;
    if (!given)
        return true;
    /* A bare number is milliseconds, as for --period. */
    bool is_bare = !given[strspn(given, "0123456789.")];
    const char *end = tw_read_duration(
        tw_arena_format(&job->arena, "%s%s", given, is_bare ? "ms" : ""), deadline);
    return (end && !*end) ||
           print_error(NULL, "--deadline must be a time such as 100ms or 1.5s, not '%s'", given);
}

static bool read_question(verify_job *job, tw_timing_question *question) {
    const command_line *line = job->line;
    const char *alarm = option_value(line, OPTION_ALARM);
    bool has_guard = option_value(line, OPTION_GUARD) != NULL;
    if (!option_value(line, OPTION_BUDGETS) && !option_value(line, OPTION_RECORDING))
        return print_error("give --budgets FILE, --recording FILE, or both",
                           "'timing' needs to know how long the leaves take");
    if (has_guard != (option_value(line, OPTION_ACTION) != NULL) || (alarm && !has_guard))
        return print_error(NULL, "a response time needs both --guard and --action");
    bool is_success = alarm && !strcasecmp(alarm, "SUCCESS");
    if (alarm && !is_success && strcasecmp(alarm, "FAILURE") != 0)
        return print_error(NULL, "--alarm must be FAILURE or SUCCESS, not '%s'", alarm);
    question->guard.alarm = is_success ? TW_FACT_SUCCEEDED : TW_FACT_FAILED;
    return read_deadline(job, &question->deadline);
}

static tw_node_set leaves_named(verify_job *job, const tw_node_names *names, option_id id) {
    const char *name = option_value(job->line, id);
    if (!name)
        return (tw_node_set){0};
    tw_node_set set = tw_nodes_named(names, &job->findings, name, (tw_place){0});
    if (set.count && !tw_is_leaf(job->program, set.items[0]))
        tw_find(&job->findings, true, (tw_place){0}, "the %s must be a leaf, and '%s' is not",
                id == OPTION_GUARD ? "guard" : "action", name);
    return set;
}

static bool has_same_nodes(const tw_program *a, const tw_program *b) {
    bool same = tw_node_count(a) == tw_node_count(b);
    for (tw_node_id node = 0; same && node < tw_node_count(a); node++) {
        const tw_node_info *first = tw_node_at(a, node);
        const tw_node_info *second = tw_node_at(b, node);
        same = first->parent == second->parent && !strcmp(first->name, second->name) &&
               !strcmp(first->type_name, second->type_name);
    }
    return same;
}

/* A mock's time says nothing of the leaf that it stood in for. */
static bool take_times(const recording_part *part, int64_t *times) {
    tree_profile profile;
    bool is_sound = profile_init(&profile, part) == STATUS_SUCCESS;
    for (tw_node_id node = 0; is_sound && node < tw_node_count(profile.program); node++) {
        const time_histogram *own = &profile.nodes[node].own;
        bool is_real = own->count && !tw_replay_is_mock(part->chosen.replay, node);
        times[node] = is_real ? own->worst : TW_NO_TIME;
    }
    profile_fini(&profile);
    return is_sound;
}

/* Each node's longest call. False after a message. */
static bool read_recording(const verify_job *job, int64_t *times) {
    command_line line = {.operands = job->line->options[OPTION_RECORDING]};
    const char *path = line.operands.words[0];
    recording_part part;
    if (!open_recording_part(&part, &line))
        return false;
    bool is_sound = false;
    if (!chosen_run(&part)->has_node_times)
        print_error("record with --node-times", "'%s' has no node times", path);
    else if (!has_same_nodes(job->program, tw_replay_program(part.chosen.replay)))
        print_error(NULL, "'%s' is a recording of a tree with other nodes", path);
    else
        is_sound = take_times(&part, times);
    recorded_close(&part.chosen);
    return is_sound;
}

static int answer(verify_job *job, const tw_timing_question *question) {
    static const int statuses[] = {[TW_TIMING_HOLDS] = STATUS_SUCCESS,
                                   [TW_TIMING_MISSED] = STATUS_VIOLATED,
                                   [TW_TIMING_UNDECIDED] = STATUS_UNDECIDED};
    tw_timing timing;
    catch_stop_signals();
    bool is_done =
        !tw_has_errors(&job->findings) && tw_analyse_timing(question, &job->findings, &timing);
    tw_report_findings(&job->findings, NULL);
    if (!is_done)
        return job->findings.out_of_memory ? STATUS_UNDECIDED : STATUS_BAD_INPUT;
    const tw_sentences *given = &job->assumptions.words;
    for (uint32_t i = 0; i < given->list.count; i++)
        (void)TW_PUSH(&job->arena, timing.assumptions.list, given->list.items[i]);
    timing_report report = {output_stream(), question, &timing,
                            option_value(job->line, OPTION_GUARD),
                            budget_advice(&job->search, timing.states)};
    (option_value(job->line, OPTION_JSON) ? print_timing_json : print_timing_text)(&report);
    return statuses[timing.verdict];
}

static int analyse(verify_job *job) {
    tw_costs costs;
    tw_timing_question question = {&costs, &job->assumptions.surroundings,
                                   .budget = &job->search.budget};
    if (!read_question(job, &question) || !read_job(job))
        return STATUS_BAD_INPUT;
    int64_t *times = NULL;
    if (option_value(job->line, OPTION_RECORDING)) {
        times = TW_NEW_ARRAY(&job->arena, int64_t, tw_node_count(job->program));
        if (!read_recording(job, times))
            return STATUS_BAD_INPUT;
    }
    const tw_node_names *names = tw_index_names(&job->arena, job->program);
    costs = tw_read_costs(&job->findings, job->program, names,
                          option_value(job->line, OPTION_BUDGETS), times);
    question.guard.leaves = leaves_named(job, names, OPTION_GUARD);
    question.actions = leaves_named(job, names, OPTION_ACTION);
    return answer(job, &question);
}

static int time_tree(const command_line *line) {
    return with_job(line, analyse);
}

const cli_command timing_command = {
    .name = "timing",
    .summary = "bound a tree's worst tick, and how soon a guard stops an action",
    .details = "Finds the longest tick that TREE can take, from its leaves' budgets. With --guard\n"
               "and --action it bounds the time from a hazard until the machine stands, and with\n"
               "--deadline it finds the slowest tick rate. The exit status is 1 if a deadline or\n"
               "the period is missed, and 3 if that is undecided.",
    .operand = "TREE",
    .takes = {[OPTION_BUDGETS] = true,
              [OPTION_RECORDING] = true,
              [OPTION_GUARD] = true,
              [OPTION_ALARM] = true,
              [OPTION_ACTION] = true,
              [OPTION_DEADLINE] = true,
              JOB_OPTIONS},
    .execute = time_tree,
};
