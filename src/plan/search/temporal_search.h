/* One search over a task's snaps. */
#ifndef TW_PLAN_TEMPORAL_SEARCH_H
#define TW_PLAN_TEMPORAL_SEARCH_H

#include "plan/plan.h"
#include "plan/search/temporal_snaps.h"

/* Keeps each `over all` and each duration. "Impossible" means only that these snaps, in the orders
 * that were tried, make no plan. */
tw_plan_answer tw_search_snaps(tw_arena *arena, const tw_snap_task *snaps, const tw_budget *budget);
/* Keeps each `over all`, but knows no time, and so gives no steps. */
tw_plan_answer tw_search_timeless(tw_arena *arena, const tw_snap_task *snaps,
                                  const tw_budget *budget);

#endif
