/* A scenario file, read and checked. docs/scenarios.md describes it. */
#ifndef TW_SCENARIO_SCENARIO_H
#define TW_SCENARIO_SCENARIO_H

#include <tickwood/supervisor.h>

#include "scenario/faults.h"
#include "scenario/parameters.h"

#define TW_PERIOD_RANGE "a number of milliseconds from 0.000001 to 86400000"

/* What a result that is written as a mapping says beside its status. */
typedef struct tw_result_detail {
    uint64_t times;
    const tw_yaml *effects; /* the first key of its `set`, or NULL */
    const tw_yaml *outcome; /* a word, or NULL */
    bool is_lone_word;      /* the result is only its outcome, which a transition must name */
} tw_result_detail;

typedef struct tw_mock {
    const tw_yaml *name;
    const uint8_t *results;          /* of tw_status */
    const tw_result_detail *details; /* one for each result; NULL if none is a mapping */
    uint32_t result_count;
} tw_mock;

/* A write to a root entry, or a halt. */
typedef struct tw_change {
    uint64_t tick;      /* that it comes before; 0 for the `blackboard` */
    const tw_yaml *key; /* followed by the value as it was written; NULL for a halt */
    tw_value value;     /* of a scalar; what anything else is worth depends on its entry */
    uint32_t order;     /* in the file */
} tw_change;

/* What an event has the operator do. It comes after the writes and halts of its tick. */
typedef struct tw_scripted_order {
    uint64_t tick;
    tw_verb verb;      /* up to TW_VERB_PREEMPT, or TW_VERB_LEVEL */
    const char *name;  /* NULL for a level, and to approve or refuse all that is waiting */
    tw_autonomy level; /* of TW_VERB_LEVEL */
    tw_place place;
    uint32_t index; /* in the file */
} tw_scripted_order;

typedef TW_VECTOR(tw_scripted_order) tw_scripted_orders;

typedef struct tw_scenario {
    uint64_t ticks; /* 0 to run until the tree finishes */
    int64_t period;
    TW_VECTOR(tw_mock) mocks;
    uint32_t stand_in_count;      /* the last so many of `mocks` are its `stand_ins` */
    TW_VECTOR(tw_change) changes; /* in the order in which they happen */
    tw_scripted_orders orders;    /* so too */
    bool has_autonomy;
    tw_autonomy autonomy; /* before the first tick */
    tw_injections faults;
    tw_tree_parameters parameters;
    /* Whatever it may write as a root entry. Give these to the loader as its `entries`. */
    TW_VECTOR(const char *) keys;
    /* The whole file, and the values of a test's keys, which mean nothing to a run. Each may be
     * NULL. */
    const tw_yaml *root;
    const tw_yaml *name;
    const tw_yaml *tree;
    const tw_yaml *expect;
    const tw_yaml *random;
    tw_document document;
    tw_arena arena; /* holds all of this */
} tw_scenario;

/* One with no mocks and no events. NULL without memory. */
tw_scenario *tw_scenario_create(int64_t period);
/* Prints the file's warnings and errors, and returns NULL if there was an error. */
tw_scenario *tw_scenario_read(const char *path);
/* The same, for a document that is copied, or read if it has no text. `options`, which may be NULL,
 * says who gets the findings. */
tw_scenario *tw_scenario_load(const tw_document *document, const tw_load_options *options);
/* Takes NULL. */
void tw_scenario_destroy(tw_scenario *scenario);

/* By tick, and then by `order`. */
void tw_sort_changes(tw_scenario *scenario);

/* For a run that has a robot, real or simulated. */
void tw_drop_stand_ins(tw_scenario *scenario);

/* These read the value of one key, which may be NULL, for any file that has that key. They allocate
 * only in the findings' arena, which must have an escape. */
void tw_read_period(tw_scenario *scenario, tw_findings *findings, const tw_yaml *period_ms);
void tw_read_blackboard(tw_scenario *scenario, tw_findings *findings, const tw_yaml *blackboard);
void tw_read_mocks(tw_scenario *scenario, tw_findings *findings, const tw_yaml *mocks);

/* RUNNING, SUCCESS, FAILURE or SKIPPED; TW_ERROR after a finding. */
tw_status tw_read_result(tw_findings *findings, const tw_yaml *word);

/* False unless the value is within TW_PERIOD_RANGE. */
bool tw_period_from_milliseconds(tw_value milliseconds, int64_t *period);

#endif
