/* A scenario file, read and checked. docs/scenarios.md describes it. */
#ifndef TW_SCENARIO_SCENARIO_H
#define TW_SCENARIO_SCENARIO_H

#include "scenario/yaml_file.h"

#define TW_PERIOD_RANGE "a number of milliseconds from 0.000001 to 86400000"

typedef struct tw_mock {
    const tw_yaml *name;
    const uint8_t *results; /* of tw_status */
    uint32_t result_count;
} tw_mock;

/* A write to a root entry, or a halt. */
typedef struct tw_change {
    uint64_t tick;      /* that it comes before; 0 for the `blackboard` */
    const tw_yaml *key; /* followed by the value as it was written; NULL for a halt */
    tw_value value;     /* of a scalar; what anything else is worth depends on its entry */
    uint32_t order;     /* in the file */
} tw_change;

typedef struct tw_scenario {
    uint64_t ticks; /* 0 to run until the tree finishes */
    int64_t period;
    TW_VECTOR(tw_mock) mocks;
    TW_VECTOR(tw_change) changes; /* in the order in which they happen */
    tw_document document;
    tw_arena arena; /* holds all of this */
} tw_scenario;

/* One with no mocks and no events. NULL without memory. */
tw_scenario *tw_scenario_create(int64_t period);
/* Prints the file's warnings and errors, and returns NULL if there was an error. */
tw_scenario *tw_scenario_read(const char *path);
/* Takes NULL. */
void tw_scenario_destroy(tw_scenario *scenario);

/* False unless the value is within TW_PERIOD_RANGE. */
bool tw_period_from_milliseconds(tw_value milliseconds, int64_t *period);

#endif
