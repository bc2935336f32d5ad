/* Which of the evolved trees is written: the best that `check` and `verify` take. */
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "cli/evolve_job.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/stop.h"
#include "cli/text.h"
#include "cli/verify_job.h"

/* An entry that nothing writes is the world's, and one that nothing reads does no harm. */
static void note_flaw(void *context, const tw_diagnostic *found) {
    tw_check_rule rule = found->rule ? tw_rule_named(found->rule) : TW_RULE_INVALID;
    *(bool *)context |=
        found->is_error || (rule >= TW_RULE_READ_BEFORE_WRITE && rule != TW_RULE_NEVER_READ);
}

void lint_genome(const evolve_job *job, tw_genome genome, const tw_load_options *reports) {
    tw_load_options options = job->check_options;
    options.tree = TW_EVOLVED_TREE;
    options.report = reports->report;
    options.report_context = reports->report_context;
    tw_source *source =
        need_memory(tw_genome_source(&job->experiment.grammar, genome, job->host.robot.registry));
    tw_lint(source, &options, &job->lint);
    tw_source_destroy(source);
}

bool is_sound_design(void *context, tw_genome genome) {
    bool is_flawed = false;
    lint_genome(context, genome,
                &(tw_load_options){.report = note_flaw, .report_context = &is_flawed});
    return !is_flawed;
}

static bool has_properties(const evolve_job *job) {
    return option_value(job->line, OPTION_PROPERTIES) || option_value(job->line, OPTION_LTL) ||
           option_value(job->line, OPTION_CTL);
}

static int verify_file(const evolve_job *job, const char *path, int (*work)(verify_job *)) {
    command_line line = job->world_line;
    line.operands = (word_list){&path, 1};
    return with_job(&line, work);
}

/* A fault in writing shows when the file is closed. */
static void write_draft(const evolve_job *job, const report_destination *file, tw_genome genome,
                        const char *comment) {
    rewind(file->stream);
    if (!tw_write_genome(&job->experiment.grammar, genome, comment, file->stream))
        need_memory(NULL);
    if (!fflush(file->stream) && ftruncate(fileno(file->stream), ftell(file->stream)))
        request_stop(SIGXFSZ);
}

static int only_read(verify_job *job) {
    return read_job(job) ? STATUS_SUCCESS : STATUS_BAD_INPUT;
}

/* Every piece is in it, so a name that a formula cannot find there is misspelt. */
static tw_genome tree_of_all_pieces(evolve_job *job) {
    const tw_grammar *grammar = &job->experiment.grammar;
    tw_gene *genes = TW_NEW_ARRAY(&job->arena, tw_gene, 2 * (size_t)grammar->pieces.count + 1);
    uint32_t leaf = grammar->by_role[TW_PIECE_LEAF].items[0];
    uint32_t count = 0;
    genes[count++].piece = grammar->by_role[TW_PIECE_CONTROL].items[0];
    for (uint32_t i = 0; i < grammar->pieces.count; i++) {
        genes[count++] = (tw_gene){i, 1, grammar->pieces.items[i].tuning.least};
        if (grammar->pieces.items[i].role != TW_PIECE_LEAF)
            genes[count++] = (tw_gene){leaf, 2, grammar->pieces.items[leaf].tuning.least};
    }
    return (tw_genome){genes, count};
}

int rehearse_choice(evolve_job *job) {
    const char *plot = option_value(job->line, OPTION_PLOT);
    report_destination file = {0};
    int status = destination_open(&file, option_value(job->line, OPTION_OUTPUT), job->line);
    if (status == STATUS_SUCCESS && has_properties(job)) {
        write_draft(job, &file, tree_of_all_pieces(job), NULL);
        status = verify_file(job, file.draft_path, only_read);
    }
    destination_close(&file, STATUS_TREE_FAILED);
    if (status != STATUS_SUCCESS || !plot)
        return status;
    status = destination_open(&file, plot, job->line);
    destination_close(&file, STATUS_TREE_FAILED);
    return status;
}

static tw_score try_afresh(const evolve_job *job, tw_genome genome, const char *path) {
    tw_tryout tryout = tw_fresh_tryout(&job->evolution, genome);
    tryout.path = path;
    return job->testbeds.items->score(job->testbeds.items->context, &tryout);
}

static const char *describe_score(evolve_job *job, tw_score score, tw_genome genome) {
    const tw_experiment *experiment = &job->experiment;
    double episodes = fmax((double)score.episodes, 1);
    return tw_arena_format(
        &job->arena,
        "succeeds in %" PRIu64 " of %" PRIu64 " fresh episodes, in %.4g s on average, with %u "
        "evolved node%s; fitness %.6g",
        score.successes, score.episodes,
        (double)score.ticks * (double)experiment->period / TW_SECOND / episodes, genome.count,
        plural(genome.count), tw_fitness_of(experiment, score, genome.count));
}

/* The last generation's distinct trees, and then the ancestor. It has no genes where there is none.
 */
static tw_genome candidate_at(const evolve_job *job, uint32_t rank) {
    if (rank == job->experiment.population)
        return job->experiment.ancestor;
    const tw_individual *one = &job->evolution.ranked[rank];
    return one->standing == TW_IN_RUNNING ? one->genome : (tw_genome){0};
}

/* Leaves it in the draft. If it has no genes, `*failure` is the exit status. */
static tw_genome choose(evolve_job *job, const report_destination *file, int *failure) {
    uint32_t refused[STATUS_UNDECIDED + 1] = {0};
    tw_genome chosen = {0};
    for (uint32_t i = 0; !chosen.count && !stop_signal && i <= job->experiment.population; i++) {
        tw_genome genome = candidate_at(job, i);
        if (!genome.count || !is_sound_design(job, genome))
            continue;
        write_draft(job, file, genome, NULL);
        int verdict = has_properties(job) ? verify_file(job, file->draft_path, verify_quietly) : 0;
        refused[verdict]++;
        chosen = verdict == STATUS_SUCCESS ? genome : chosen;
    }
    *failure = refused[STATUS_UNDECIDED] ? STATUS_UNDECIDED : STATUS_VIOLATED;
    if (stop_signal)
        return (tw_genome){0};
    if (refused[STATUS_VIOLATED] || refused[STATUS_UNDECIDED] || refused[STATUS_BAD_INPUT])
        fprintf(stderr,
                "Passed over: %u violated, %u undecided, %u without a name that a property has\n",
                refused[STATUS_VIOLATED], refused[STATUS_UNDECIDED], refused[STATUS_BAD_INPUT]);
    if (!chosen.count)
        print_error(NULL, "no tree of the last generation %s, so none is written",
                    has_properties(job) ? "is proved" : "passes 'tickwood check'");
    return chosen;
}

int write_best_tree(evolve_job *job) {
    const char *path = option_value(job->line, OPTION_OUTPUT);
    report_destination file = {0};
    int status = destination_open(&file, path, job->line);
    int failure = status;
    tw_genome best = status == STATUS_SUCCESS ? choose(job, &file, &failure) : (tw_genome){0};
    if (!best.count)
        return destination_close(&file, failure);

    /* What is reported is the file's own score. */
    tw_score score = try_afresh(job, best, file.draft_path);
    tw_score bred = try_afresh(job, best, NULL);
    const char *summary = describe_score(job, score, best);
    write_draft(job, &file, best,
                tw_arena_format(&job->arena, "Evolved with seed %" PRIu64 ". It %s.",
                                job->evolution.seed, summary));
    status = destination_close(&file, STATUS_SUCCESS);
    if (status != STATUS_SUCCESS)
        return status;
    if (score.successes != bred.successes || score.ticks != bred.ticks)
        print_warning("keep its state out of statics, and draw all chance from the seed",
                      "the world is not repeatable: the same episodes gave two scores");
    if (score.errors)
        print_warning(NULL, "a run-time error ended %" PRIu64 " of the episodes", score.errors);
    /* A proof's assumptions and warnings are part of the result. */
    if (has_properties(job))
        verify_file(job, path, verify_aloud);
    put_printable(output_stream(), path);
    fprintf(output_stream(), " %s%s\n", summary, has_properties(job) ? "; proved" : "");
    bool is_good = score.successes &&
                   (double)score.successes / (double)score.episodes >= job->experiment.required;
    return is_good ? STATUS_SUCCESS : STATUS_TREE_FAILED;
}
