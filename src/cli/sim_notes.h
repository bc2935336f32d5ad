/* The simulator's world, kept in a recording so that the console can draw it at any tick. */
#ifndef TW_CLI_SIM_NOTES_H
#define TW_CLI_SIM_NOTES_H

#include <tickwood/recorder.h>

#include "sim/sim.h"

typedef struct sim_notes sim_notes;

/* Notes the world now, and whenever it has changed. NULL if there is no simulator or no recorder.
 */
sim_notes *sim_notes_start(tw_ros *ros, const tw_sim *sim, tw_recorder *recorder);
/* Before the node or the recorder goes. Takes NULL. */
void sim_notes_stop(sim_notes *notes);

#endif
