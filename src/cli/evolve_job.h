/* One use of `tickwood evolve`, as its files share it. */
#ifndef TW_CLI_EVOLVE_JOB_H
#define TW_CLI_EVOLVE_JOB_H

#include "cli/check_host.h"
#include "evolve/evolution.h"

typedef struct evolve_job {
    const command_line *line;
    /* With the experiment's world, nodes and period, as `run`, `check` and `verify` take them. */
    command_line world_line;
    tw_arena arena;
    tw_findings findings;
    tw_registry *parser; /* for XML that is only read */
    tw_experiment experiment;
    const struct tw_pddl_world *pddl; /* or NULL */
    TW_VECTOR(tw_testbed) testbeds;
    tw_evolution evolution;

    check_host host;
    tw_load_options check_options;
    tw_lint_options lint;
} evolve_job;

/* evolve_input.c: reads and checks everything, and opens the testbeds. False after a message. */
bool read_evolve_job(evolve_job *job);
/* Prints them, and returns whether there was no error. */
bool report_evolve_findings(evolve_job *job);

/* evolve_sim.c: one with no context after a message. */
tw_testbed open_simulated_testbed(evolve_job *job);

/* evolve_choice.c */

/* Gives what `check` finds in it to the `report` of these options. */
void lint_genome(const evolve_job *job, tw_genome genome, const tw_load_options *reports);
/* Whether `check` finds no error and no fault of design in it. The context is the job. */
bool is_sound_design(void *context, tw_genome genome);
/* Whether the files can be written and the properties read, so that no evolution is wasted. */
int rehearse_choice(evolve_job *job);
/* Writes the best tree that is sound and proved. Both return an exit status, after a message. */
int write_best_tree(evolve_job *job);

#endif
