/* The warnings of `tickwood check` that need the whole tree: docs/checking.md describes them.
 *
 *     flow.c          what each node can answer, and so which nodes are reached
 *     control.c       the rules about guards, restarts and retries
 *     entries.c       the rules about reads and writes
 *     machines.c      where transitions lead, and the rules about them
 *     model_types.c   ports whose models give one entry two types
 *
 * Each makes a fixed number of passes over the records. */
#ifndef TW_LINT_LINT_H
#define TW_LINT_LINT_H

#include "compile/source.h"

/* What is known of a leaf beside its descriptor. */
enum tw_trait {
    TW_TAKES_TIME = 1 << 0,     /* it runs for several ticks, as a ROS action does */
    TW_SENSES = 1 << 1,         /* it asks the world, and fails when no data comes */
    TW_IS_NO_GUARD = 1 << 2,    /* a condition that is meant to be asked once */
    TW_MAY_BE_SKIPPED = 1 << 3, /* other leaves are taken never to answer SKIPPED */
    TW_IS_TIMED = 1 << 4,       /* it is known whether it takes time */
    TW_FAILS_BLIND = 1 << 5 /* a standard guard, which fails when its input is missing or stale */
};

typedef struct tw_lint_options {
    const void *context;
    /* These two may be NULL. The first is asked about each leaf that is not built in. */
    unsigned (*traits_of)(const void *context, const tw_element *leaf, const char *type_name);
    bool (*host_reads)(const void *context, const char *root_entry);
    bool knows_host; /* the load's `entries` are all that the host writes */
} tw_lint_options;

/* tw_check, with these warnings too. */
bool tw_lint(const tw_source *source, const tw_load_options *load, const tw_lint_options *options);
/* What that has inspect each draft, with its tw_lint_options. */
struct tw_draft;
void tw_lint_draft(const void *options, struct tw_draft *draft);

/* As IsClear, HasGoal, CheckDoor and ClearCondition are. */
bool tw_is_named_as_question(const char *name);

#endif
