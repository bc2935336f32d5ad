/* Makes a scenario's faults happen in one run. */
#ifndef TW_SCENARIO_INJECTOR_H
#define TW_SCENARIO_INJECTOR_H

#include "scenario/mocks.h"

typedef struct tw_injector tw_injector;

/* Checks the faults of the mocks' scenario against the program, and wraps the leaves that they
 * name. That changes the program, which afterwards serves only this instance; attach any recorder
 * or debugger later. The findings' arena must have an escape, and outlast the instance. */
tw_injector *tw_start_injector(tw_mock_set *mocks, tw_findings *findings, const tw_program *program,
                               tw_instance *instance);

/* `next` has been started for the new version, and goes on from where the other is. */
void tw_move_injector(const tw_injector *injector, tw_injector *next, const tw_swap *swap);

/* Before that tick, and before its events. */
void tw_inject_for_tick(tw_injector *injector, uint64_t tick);

/* Whether the scenario's fault of this index has applied to a call, or to a tick's entry. */
bool tw_has_struck(const tw_injector *injector, uint32_t fault);

#endif
