/* Plans: finding, reading, checking and ordering them. Arenas must have an escape. */
#ifndef TW_PLAN_PLAN_H
#define TW_PLAN_PLAN_H

#include "plan/ground.h"

/* The least time between two moments that depend on each other. */
#define TW_PLAN_EPSILON 0.001

/* A search that ends at its time limit may have a plan, so checking has this much longer. */
enum { TW_PLAN_CHECKING_SECONDS = 5 };

typedef struct tw_plan_step {
    tw_pddl_call call;
    double time;
    double duration; /* 0 unless the action is durative */
    tw_place place;  /* where it was read, if it was */
} tw_plan_step;

typedef TW_VECTOR(tw_plan_step) tw_plan_steps; /* in order of time */

typedef enum tw_plan_result {
    TW_PLAN_FOUND,
    TW_PLAN_IMPOSSIBLE, /* which is proved */
    TW_PLAN_GAVE_UP
} tw_plan_result;

typedef struct tw_plan_answer {
    tw_plan_result result;
    tw_plan_steps plan;
    const char *reason; /* where there is no plan */
    uint64_t states;
} tw_plan_answer;

/* The built-in planner. The same problem always gives the same plan. */
tw_plan_answer tw_find_plan(tw_arena *arena, const tw_pddl_problem *problem,
                            const tw_budget *budget);
/* The same, with a lower limit on its memory. */
tw_plan_answer tw_find_plan_within(tw_arena *arena, const tw_pddl_problem *problem,
                                   const tw_budget *budget, uint64_t most_mebibytes);
/* Runs another planner, and ends it when the budget runs out. What it wrote is read within
 * `checking`. */
tw_plan_answer tw_ask_planner(tw_findings *findings, const char *command, const char *domain_path,
                              const tw_pddl_problem *problem, const tw_budget *budget,
                              const tw_budget *checking);
/* What POPF, TFD, Fast Downward or an HTN planner printed. False after an error, or with none if
 * the budget ran out. */
bool tw_read_plan(tw_findings *findings, const tw_pddl_problem *problem, const char *path,
                  tw_plan_steps *plan, const tw_budget *budget);

/* A step's start is moment `2 * step`, and its end is the next. */
typedef uint32_t tw_plan_moment;

/* A plan that reaches its goal. Only tw_validate_plan makes one. */
typedef struct tw_valid_plan {
    tw_plan_steps plan;
    const tw_ground_task *task;  /* from tw_ground_calls: action `i` is step `i` */
    const tw_plan_moment *order; /* every moment, as they take place; two for each step */
} tw_valid_plan;

/* NULL after an error that says which step fails, and on what; or with no error if the budget,
 * which may be NULL, ran out. */
const tw_valid_plan *tw_validate_plan(tw_findings *findings, const tw_pddl_problem *problem,
                                      tw_plan_steps plan, const tw_budget *budget);

typedef struct tw_plan_order {
    /* By moment: the moments of other steps that must come first, with none that others imply. */
    const tw_pddl_numbers *waits;
    const int64_t *pauses; /* by step: the milliseconds from its start's last wait to its start */
} tw_plan_order;

/* Any run that keeps to the waits reaches the goal, however long its steps really take: so a step
 * that is not durative is also taken to last, and a step's end may have to wait too. No end has to
 * if the run also keeps to the pauses, and every step takes its stated duration. */
tw_plan_order tw_order_plan(tw_arena *arena, const tw_valid_plan *plan);

#endif
