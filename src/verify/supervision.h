/* What a specification says of the operator, and asks of gates. */
#ifndef TW_VERIFY_SUPERVISION_H
#define TW_VERIFY_SUPERVISION_H

#include "verify/assumptions.h"

/* Adds the operator to assumptions that are otherwise whole, and gives the properties about gates
 * their formulas. `scenario` may be NULL. */
void tw_bind_supervision(tw_specification *specification, const tw_scenario *scenario,
                         const tw_node_names *names, tw_assumptions *assumptions);

#endif
