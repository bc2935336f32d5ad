/* What the command needs of PlanAndExecute, beside tickwood/replanning.h. */
#ifndef TW_PLAN_REPLAN_PROVIDER_H
#define TW_PLAN_REPLAN_PROVIDER_H

#include <tickwood/replanning.h>

/* Takes `repeatable` back, before the first load. */
void tw_plan_in_real_time(const tw_registry *registry);
/* From now on the built-in planner stands in for each `planner`, so no tree starts a program. */
void tw_start_no_planners(const tw_registry *registry);

#endif
