/* Telling that a tree waits for an operator who will never come. */
#ifndef TW_SCENARIO_STALL_H
#define TW_SCENARIO_STALL_H

#include "host/supervisor_chart.h"
#include "scenario/scenario.h"

typedef struct tw_stall_watch tw_stall_watch;

/* NULL where the scenario has `ticks`, or nothing in the tree can wait. The arena must have an
 * escape now, and is used later too. */
tw_stall_watch *tw_watch_for_stall(tw_arena *arena, const tw_scenario *scenario,
                                   const tw_chart *chart, const tw_program *program);

/* After each tick that leaves the tree running. NULL, or a sentence on what it waits for in vain.
 */
const char *tw_find_stall(tw_stall_watch *watch, const tw_instance *instance, uint64_t tick);

#endif
