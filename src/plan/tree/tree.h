/* A valid plan as a behavior tree or a state machine. */
#ifndef TW_PLAN_TREE_TREE_H
#define TW_PLAN_TREE_TREE_H

#include "plan/plan.h"
#include "plan/tree/mapping.h"

typedef struct tw_plan_tree_options {
    const tw_plan_mapping *mapping; /* never NULL */
    bool as_machine;
    const char *path; /* that the file will have; what it includes is written relative to that */
} tw_plan_tree_options;

/* Writes a whole XML file. False after an error in the findings, whose arena must have an escape.
 * The caller asks the stream for its errors. */
bool tw_write_plan_tree(tw_findings *findings, const tw_valid_plan *plan,
                        const tw_plan_tree_options *options, FILE *out);

#endif
