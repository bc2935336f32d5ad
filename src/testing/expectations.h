/* A scenario's `expect`, read and bound to a program. Every arena here must have an escape. */
#ifndef TW_TESTING_EXPECTATIONS_H
#define TW_TESTING_EXPECTATIONS_H

#include "logic/formula.h"
#include "scenario/yaml_file.h"

typedef enum tw_expectation_kind {
    /* These are about one tick. */
    TW_EXPECT_STATUS,
    TW_EXPECT_ERROR,
    TW_EXPECT_VALUE,
    TW_EXPECT_HOLDS,
    /* These are about the whole run. */
    TW_EXPECT_FINISH,
    TW_EXPECT_ORDER,
    TW_EXPECT_CALLS,
    TW_EXPECT_NEVER,
    TW_EXPECT_ALWAYS,
    TW_EXPECT_EVENTUALLY,
    TW_EXPECT_RESPONSE
} tw_expectation_kind;

/* An item of `order` or `calls`. */
typedef struct tw_expected_step {
    const tw_yaml *written;
    tw_fact_kind kind;
    tw_node_set nodes;
} tw_expected_step;

typedef struct tw_expectation {
    tw_expectation_kind kind;
    const tw_yaml *written; /* of a value, its key */
    uint64_t tick;          /* 0 for the last */
    tw_status status;
    int64_t duration;
    tw_formula *condition;
    tw_formula *trigger;
    /* These are there once it is bound. */
    tw_entry entry;
    tw_value value;
    tw_expected_step *steps; /* as many as `written` has items */
} tw_expectation;

typedef struct tw_expectations {
    TW_VECTOR(tw_expectation) list;
    tw_probe_list probes; /* to compile the tree with */
} tw_expectations;

/* `expect` may be NULL. */
tw_expectations tw_read_expectations(tw_findings *findings, const tw_yaml *expect);

/* `scratch` is an instance that is never ticked, on which values are tried. */
void tw_bind_expectations(tw_expectations *expectations, tw_findings *findings,
                          const tw_program *program, tw_instance *scratch);

#endif
