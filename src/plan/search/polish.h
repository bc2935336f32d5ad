/* Makes a plan better, with a bounded amount of work. If the budget ends, the plan is still one. */
#ifndef TW_PLAN_POLISH_H
#define TW_PLAN_POLISH_H

#include "plan/search/moves.h"

/* Drops steps that the plan does not need, unless the metric would be worse without them. */
void tw_drop_needless_steps(tw_plan_moves *moves, tw_pddl_numbers *plan);
/* Looks for a plan with a better metric or, if there is no metric, with fewer steps. This changes
 * the relaxation's weights. */
void tw_cheapen_plan(tw_plan_moves *moves, tw_relaxation *relaxation, tw_pddl_numbers *plan);

#endif
