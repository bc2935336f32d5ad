/* A user's assumptions, bound to a program. */
#ifndef TW_VERIFY_ASSUMPTIONS_H
#define TW_VERIFY_ASSUMPTIONS_H

#include "verify/properties.h"

typedef struct tw_assumptions {
    tw_surroundings surroundings;
    tw_premises premises;
    tw_sentences words; /* all but the assumed formulas, which not every property takes */
} tw_assumptions;

/* Where they speak of the same leaf or entry, `settings` win over the specification, and that over
 * the scenario, which may be NULL. It binds the specification's formulas too. Faults are the
 * specification's findings. `trial` is an instance that is never ticked. */
tw_assumptions tw_bind_assumptions(tw_specification *specification, const tw_scenario *scenario,
                                   tw_writes settings, tw_instance *trial,
                                   const tw_node_names *names);

/* A root entry that the tree names; TW_NO_ENTRY after an error with a suggestion. */
tw_entry tw_entry_named(tw_findings *findings, const tw_program *program, const tw_yaml *key);

/* The node does not run for ever. */
tw_fairness tw_finishing(tw_arena *arena, tw_node_id node);

#endif
