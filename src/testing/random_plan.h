/* A scenario's `random`: what may vary from run to run. Every arena here must have an escape. */
#ifndef TW_TESTING_RANDOM_PLAN_H
#define TW_TESTING_RANDOM_PLAN_H

#include <tickwood/program.h>

#include "scenario/scenario.h"

/* The values of a root entry: those of a list, or else the numbers from `low` to `high`. */
typedef struct tw_random_range {
    const tw_yaml *key;
    const tw_yaml **values;
    uint32_t value_count;
    double low;
    double high;
    bool is_whole;
} tw_random_range;

/* One list of results that each run draws. */
typedef struct tw_random_mock {
    const tw_yaml *key;
    const tw_mock *choices;
    bool refines;       /* it is for one of the leaves that another key covers */
    bool is_only_cover; /* others refine it for each of its leaves */
} tw_random_mock;

typedef struct tw_random_plan {
    const tw_scenario *base;
    uint64_t runs;
    uint64_t seed;
    TW_VECTOR(const tw_mock *) fixed_mocks; /* those of `base` that no random one replaces */
    TW_VECTOR(tw_random_mock) mocks;
    TW_VECTOR(tw_random_range) ranges;
    tw_injections faults;
    tw_scripted_orders orders; /* with no ticks */
} tw_random_plan;

tw_random_plan tw_read_random_plan(tw_findings *findings, const tw_scenario *scenario);

/* Gives each leaf a list of its own, where a key has several. The program was loaded for `loaded`,
 * which is a run of the plan as it was read. */
void tw_separate_leaves(tw_random_plan *plan, tw_arena *arena, const tw_scenario *loaded,
                        const tw_program *program);

#endif
