/* One search for a plan, from a copy of the beliefs. It shares nothing with the run that asked for
 * it, so it can be on another thread, and can outlive that run. */
#ifndef TW_PLAN_REPLAN_ATTEMPT_H
#define TW_PLAN_REPLAN_ATTEMPT_H

#include <tickwood/worker.h>

#include "plan/replan/progress.h"

typedef struct tw_attempt {
    tw_mission *mission;
    tw_arena arena;
    /* The caller fills these in. */
    tw_pddl_problem problem;
    const char *goal;    /* NULL for the problem's */
    const char *planner; /* NULL for the built-in one */
    tw_pddl_numbers lane_actions;
    uint64_t most_mebibytes;
    bool (*is_interrupted)(void); /* or NULL */
    int64_t deadline;             /* in steady time */

    const tw_job *job;
    tw_progress *progress; /* NULL where there is a `reason` */
    const char *plan;
    const char *reason;
    const char *details;
} tw_attempt;

/* NULL without memory. */
tw_attempt *tw_open_attempt(tw_mission *mission);
/* Blocks. `job` may be NULL. */
void tw_make_attempt(tw_attempt *attempt, const tw_job *job);
/* The details of too_few_children. */
const char *tw_spell_lack_of_lanes(tw_arena *arena, const tw_progress *progress, uint32_t step);
/* Takes NULL. */
void tw_close_attempt(tw_attempt *attempt);

#endif
