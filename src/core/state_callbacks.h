/* Telling leaves that their machine's run starts and stops. Nothing is stored for this: a run lasts
 * while the machine is running or a node below it is stopping. */
#ifndef TW_CORE_STATE_CALLBACKS_H
#define TW_CORE_STATE_CALLBACKS_H

#include <tickwood/state_callbacks.h>

#include "core/engine.h"

/* For a record with TW_RECORD_TELLS_LEAVES, when it is first ticked and when it has ended. */
void tw_tell_of_start(tw_instance *instance, const tw_record *machine);
void tw_tell_of_stop(tw_instance *instance, const tw_record *machine);
/* After a slow stopper has stopped. */
void tw_tell_of_late_stop(tw_instance *instance, const tw_record *stopper);

/* For a host that moves a run to another instance, between ticks. */

/* Whether the leaf has state callbacks, and is owed a `stop` by its machine. */
bool tw_is_in_run(const tw_instance *instance, const tw_record *leaf);
/* Calls one of the leaf's `start` and `stop`, which may be NULL. */
void tw_tell_leaf(tw_instance *instance, const tw_record *leaf, void (*call)(const tw_node *));
/* Gives `start` to every leaf that is in a run. */
void tw_tell_of_runs(tw_instance *instance);

#endif
