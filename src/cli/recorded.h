/* Opening the recording that a command line names, and choosing a run in it. */
#ifndef TW_CLI_RECORDED_H
#define TW_CLI_RECORDED_H

#include "cli/command.h"
#include "observe/replay.h"

typedef struct recorded_run {
    const char *path;
    tw_recording *recording;
    uint32_t number;   /* that --run gives, or 0 */
    tw_replay *replay; /* of that run, or else of the last */
} recorded_run;

/* Opens the operand, warns of damage, and reads --run. False after a message; it is then still to
 * be closed. */
bool recorded_open(recorded_run *run, const command_line *line);
void recorded_close(recorded_run *run);

/* False, after a message, if the replay could not follow the recording. */
bool recorded_is_sound(const recorded_run *run);

#endif
