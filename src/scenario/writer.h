/* Writing a scenario file from plain data. */
#ifndef TW_SCENARIO_WRITER_H
#define TW_SCENARIO_WRITER_H

#include <stdio.h>

#include "scenario/scenario.h"

typedef struct tw_sketched_write {
    const char *key;
    tw_value value;         /* an object is written as its `format` gives it */
    const tw_yaml *written; /* if not NULL, it is copied in place of `value` */
} tw_sketched_write;

typedef TW_VECTOR(tw_sketched_write) tw_sketched_writes;

/* Equal results in a row are joined, so there is no need to count them. */
typedef struct tw_sketched_result {
    tw_status status;
    tw_sketched_writes set;
    uint64_t times;      /* 0 is once too */
    const char *outcome; /* or NULL */
} tw_sketched_result;

typedef struct tw_sketched_mock {
    const char *key;                       /* a name, a type, or a number such as "#12" */
    TW_VECTOR(tw_sketched_result) results; /* at least one */
} tw_sketched_mock;

typedef struct tw_sketched_event {
    uint64_t tick;
    tw_sketched_writes set;
    bool halt;
} tw_sketched_event;

/* Whatever is 0, NULL or empty is left out, as is an event that does nothing. */
typedef struct tw_sketch {
    const char *comment; /* heads the file; it may have several lines */
    const char *name;
    const char *tree;
    const char *tree_id;       /* only with `tree` */
    const tw_yaml *parameters; /* is copied */
    uint64_t ticks;
    int64_t period;
    tw_sketched_writes blackboard;
    TW_VECTOR(tw_sketched_mock) mocks;
    TW_VECTOR(tw_sketched_event) events;
    tw_scripted_orders orders; /* by tick; each becomes an event, and needs no place or index */
    bool has_autonomy;
    tw_autonomy autonomy;
    tw_injections faults;
    const tw_yaml *expect; /* is copied; its nodes need no places */
} tw_sketch;

/* False if a text is not UTF-8, memory ran out or the stream failed. */
bool tw_write_scenario(FILE *out, const tw_sketch *sketch);

/* The same as a text in the arena, which must have an escape. NULL where that would be false. */
const char *tw_scenario_text(tw_arena *arena, const tw_sketch *sketch);

/* What plays the same as the scenario, and has its `expect`. It points into the scenario. The arena
 * must have an escape. */
tw_sketch tw_sketch_of(tw_arena *arena, const tw_scenario *scenario);

#endif
