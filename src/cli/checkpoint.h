/* `run --checkpoint FILE` and `--resume`. */
#ifndef TW_CLI_CHECKPOINT_H
#define TW_CLI_CHECKPOINT_H

#include <tickwood/checkpoint.h>

#include "cli/command.h"

typedef struct run_checkpoint {
    const char *path; /* or NULL, and then the functions below do nothing to any file */
    bool resumes;
    tw_status saved_status; /* of the run that is resumed */
    tw_saver *saver;
    bool failing;
} run_checkpoint;

/* Reads the options and the file, and changes nothing. False for bad input. */
bool checkpoint_open(run_checkpoint *checkpoint, const command_line *line,
                     const tw_program *program);
/* False after a run-time error. */
bool checkpoint_resume(const run_checkpoint *checkpoint, tw_instance *instance, tw_time now);
/* False if the file cannot be written. */
bool checkpoint_start(run_checkpoint *checkpoint, tw_instance *instance);
void checkpoint_warn(const run_checkpoint *checkpoint, const tw_checkpoint_error *error);
/* For a run without an executor, which would do this. */
void checkpoint_update(run_checkpoint *checkpoint, tw_status status);
/* Shuts the instance down and saves it. Errors go to `report`. */
void checkpoint_shut_down(run_checkpoint *checkpoint, tw_instance *instance, FILE *report);

#endif
