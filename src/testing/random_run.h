/* What one random run adds to its scenario. Every arena here must have an escape. */
#ifndef TW_TESTING_RANDOM_RUN_H
#define TW_TESTING_RANDOM_RUN_H

#include "testing/random_plan.h"

typedef struct tw_drawn_mock {
    const tw_random_mock *of;
    TW_VECTOR(uint32_t) results; /* indexes of its choices; none if the mock is left out */
} tw_drawn_mock;

typedef struct tw_drawn_write {
    uint64_t tick; /* 0 for the `blackboard` */
    const tw_random_range *range;
    double value; /* in a list, its index */
} tw_drawn_write;

typedef struct tw_random_run {
    const tw_random_plan *plan;
    uint64_t ticks;
    const tw_yaml *expect;
    tw_drawn_mock *mocks;             /* one for each of the plan's */
    tw_drawn_write *starts;           /* one for each range */
    TW_VECTOR(tw_drawn_write) writes; /* the later ones */
    tw_injections faults;
    tw_scripted_orders orders;
} tw_random_run;

/* It depends only on the plan and `number`, which counts from 1. The first run has every fault and
 * order, so that their names are checked. */
tw_random_run tw_draw_run(tw_arena *arena, const tw_random_plan *plan, uint64_t number);

/* The plain scenario that plays it. Its mocks are the plan's fixed ones, and then the drawn. */
tw_scenario tw_scenario_of_run(tw_arena *arena, const tw_random_run *run);

/* With so many significant digits, in decimal. */
double tw_round_to_digits(double number, int digits);

#endif
