/* One use of `tickwood verify` or `timing`, as its files share it. */
#ifndef TW_CLI_VERIFY_JOB_H
#define TW_CLI_VERIFY_JOB_H

#include "cli/reports/destination.h"
#include "cli/robot.h"
#include "cli/settings.h"
#include "cli/verify_budget.h"
#include "cli/verify_report.h"
#include "verify/counterexample.h"
#include "verify/export/export.h"

enum { STATUS_VIOLATED = STATUS_TREE_FAILED, STATUS_UNDECIDED = STATUS_RUN_TIME_ERROR };

/* For the `takes` of a command that reads a job. */
#define JOB_OPTIONS                                                                              \
    [OPTION_SCENARIO] = true, [OPTION_PERIOD] = true, [OPTION_ONCE] = true, [OPTION_SET] = true, \
    [OPTION_JSON] = true, [OPTION_MAX_STATES] = true, [OPTION_MAX_SECONDS] = true,               \
    [OPTION_MAX_MEMORY] = true, [OPTION_MODELS] = true, [OPTION_STRICT] = true,                  \
    [OPTION_TREE] = true, [OPTION_INCLUDE] = true, [OPTION_PARAMETERS] = true,                   \
    [OPTION_AUTONOMY] = true, TYPE_OPTIONS, [OPTION_DIALECT] = true, [OPTION_NAV2] = true

typedef struct verify_job {
    const command_line *line;
    bool is_quiet; /* it prints neither findings nor results */
    tw_arena arena;
    tw_findings findings;
    search_budget search;

    tw_specification specification;
    tw_scenario *scenario; /* or NULL */
    tw_map mocked;
    setting_list settings;
    robot_link robot;
    tw_load_options options;
    tw_program *program;
    tw_program *draft; /* NULL, or the program before the contracts added their probes */
    tw_instance *trial;
    tw_assumptions assumptions;
    tw_contracts contracts;

    tw_verifier *verifier;
    verify_report report;
    report_destination counterexample;
    report_destination model;
    tw_model_format format;
} verify_job;

/* verify.c: for with_job, where no file is to be written. The first prints nothing. */
int verify_quietly(verify_job *job);
int verify_aloud(verify_job *job);

/* verify_input.c: reads and checks everything. False after a message. */
bool read_job(verify_job *job);
/* Makes a job for `work`, and returns its exit status. */
int with_job(const command_line *line, int (*work)(verify_job *));

/* verify_files.c: these return an exit status, after a message. Files are opened before the search,
 * so that a bad name does not waste it. */
int open_job_files(verify_job *job);
int write_counterexample(verify_job *job);
int write_model(verify_job *job);
void discard_job_files(verify_job *job);

/* verify_replay.c: runs a scenario as `tickwood run` would. NULL, or how that differs from the
 * witness. */
const char *replay_counterexample(verify_job *job, const tw_document *document,
                                  const tw_witness *witness);

#endif
