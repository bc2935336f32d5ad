/* `tickwood verify`: proves properties of a tree, or shows a run that breaks them. */
#include "cli/message.h"
#include "cli/output.h"
#include "cli/stop.h"
#include "cli/verify_job.h"

static void add_result(verify_job *job, verify_result result) {
    tw_proof *proof = &result.proof;
    const char *limit = budget_advice(&job->search, proof->states);
    if (proof->verdict == TW_UNDECIDED && limit)
        proof->reason = tw_arena_format(&job->arena, "%s (%s)", proof->reason, limit);
    extend_budget(&job->search);
    (void)TW_PUSH(&job->arena, job->report.results, result);
    if (job->is_quiet || option_value(job->line, OPTION_JSON))
        return;
    print_latest_result(output_stream(), &job->report);
    output_send();
}

static void prove_contract(verify_job *job, const tw_contract *contract) {
    verify_result result = {.name = contract->name,
                            .kind = "contract",
                            .statement = contract->terms,
                            .formula = contract->formula,
                            .top = contract->rule.node,
                            .proof = tw_prove_contract(job->verifier, contract)};
    if (result.proof.verdict != TW_PROVED)
        (void)TW_PUSH(&job->arena, result.proof.warnings.list,
                      "this is about the subtree on its own; the properties get the real subtree");
    add_result(job, result);
}

static void prove_property(verify_job *job, const tw_property *property) {
    static const char *const kinds[] = {[TW_PROPERTY_LTL] = "ltl",
                                        [TW_PROPERTY_CTL] = "ctl",
                                        [TW_PROPERTY_NO_ERROR] = "errors",
                                        [TW_PROPERTY_PROGRESS] = "progress"};
    const tw_formula *formula = property->formula;
    const char *text = formula ? tw_formula_text(&job->arena, formula) : NULL;
    add_result(job, (verify_result){.name = property->name,
                                    .kind = kinds[property->kind],
                                    .statement = property->statement ? property->statement : text,
                                    .formula = formula,
                                    .proof = tw_verify(job->verifier, property)});
}

/* Nothing happens after an error, so a formula may hold for a bad reason. */
static void warn_of_errors(verify_job *job) {
    for (uint32_t i = 0; i < job->specification.properties.count; i++)
        if (job->specification.properties.items[i].kind == TW_PROPERTY_NO_ERROR)
            return;
    trim_budget(&job->search);
    tw_proof proof = tw_verify(job->verifier, &(tw_property){.kind = TW_PROPERTY_NO_ERROR});
    const char *warning = NULL;
    if (proof.verdict == TW_UNDECIDED && overall_verdict(&job->report) == TW_PROVED)
        warning = "it is not known whether a run-time error can occur";
    for (uint32_t i = 0; !warning && i < proof.witness.tick_count; i++)
        if (proof.witness.ticks[i].error)
            warning =
                tw_arena_format(&job->arena, "a run-time error can end the tree in tick %u: %s",
                                i + 1, proof.witness.ticks[i].error);
    if (warning)
        (void)TW_PUSH(
            &job->arena, job->report.warnings.list,
            tw_arena_format(&job->arena, "%s (verify with no formula to see more)", warning));
}

static int prove_all(verify_job *job) {
    static const int statuses[] = {[TW_PROVED] = STATUS_SUCCESS,
                                   [TW_VIOLATED] = STATUS_VIOLATED,
                                   [TW_UNDECIDED] = STATUS_UNDECIDED};
    job->report = (verify_report){
        .arena = &job->arena, .program = job->program, .probes = &job->specification.probes};
    job->verifier =
        tw_open_verifier(&job->arena, job->program, &job->assumptions, &job->search.budget);
    for (uint32_t i = 0; i < job->contracts.list.count; i++)
        prove_contract(job, &job->contracts.list.items[i]);
    for (uint32_t i = 0; i < job->specification.properties.count; i++)
        prove_property(job, &job->specification.properties.items[i]);
    return statuses[overall_verdict(&job->report)];
}

int verify_quietly(verify_job *job) {
    job->is_quiet = true;
    return read_job(job) ? prove_all(job) : STATUS_BAD_INPUT;
}

int verify_aloud(verify_job *job) {
    if (!read_job(job))
        return STATUS_BAD_INPUT;
    int status = prove_all(job);
    warn_of_errors(job);
    print_summary(output_stream(), &job->report);
    return status;
}

static int do_job(verify_job *job) {
    if (!read_job(job) || open_job_files(job) != STATUS_SUCCESS)
        return STATUS_BAD_INPUT;
    catch_stop_signals();
    int status = prove_all(job);
    warn_of_errors(job);
    tw_close_verifier(job->verifier);
    job->verifier = NULL;

    bool has_files = write_model(job) == STATUS_SUCCESS;
    has_files = write_counterexample(job) == STATUS_SUCCESS && has_files;
    (option_value(job->line, OPTION_JSON) ? print_json_report : print_summary)(output_stream(),
                                                                               &job->report);
    return status == STATUS_SUCCESS && !has_files ? STATUS_UNDECIDED : status;
}

static int verify(const command_line *line) {
    return with_job(line, do_job);
}

const cli_command verify_command = {
    .name = "verify",
    .summary = "prove properties of a tree, or find a run that breaks them",
    .details = "Tries everything that the leaves and inputs of TREE can do. With no formula, it\n"
               "looks for run-time errors, deadlock and livelock. The exit status is 0 if all is\n"
               "proved, 1 if something is violated, and 3 if something is undecided.",
    .operand = "TREE",
    .takes = {[OPTION_LTL] = true,
              [OPTION_CTL] = true,
              [OPTION_PROPERTIES] = true,
              [OPTION_COUNTEREXAMPLE] = true,
              [OPTION_EXPORT] = true,
              [OPTION_FORMAT] = true,
              [OPTION_OVERWRITE] = true,
              JOB_OPTIONS},
    .execute = verify,
};
