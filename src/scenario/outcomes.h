/* The named outcomes of a scenario's mocks. */
#ifndef TW_SCENARIO_OUTCOMES_H
#define TW_SCENARIO_OUTCOMES_H

#include <tickwood/program.h>

#include "scenario/scenario.h"

/* The TW_OUTCOME_PORTS of a type that gives the outcomes of these mocks; NULL if they have none.
 * The arena must have an escape. */
const tw_port *tw_outcome_ports(tw_arena *arena, const tw_mock *const *mocks, uint32_t count);
enum { TW_OUTCOME_PORT_COUNT = 2 };

/* Finds the lone words that no transition names, and outcomes that are a slip for one that it does.
 * False after a finding.
 */
bool tw_check_outcomes(const tw_scenario *scenario, tw_findings *findings,
                       const tw_program *program);

#endif
