/* Where the time of a recorded tree went. */
#ifndef TW_CLI_REPORTS_PROFILE_H
#define TW_CLI_REPORTS_PROFILE_H

#include <stdio.h>

#include "cli/reports/histogram.h"
#include "cli/reports/walk.h"

typedef struct node_profile {
    time_histogram total; /* of its calls */
    time_histogram own;   /* the same, without its children's */
    time_histogram runs;  /* from a start to its result or halt, in tree time */

    int64_t children_time; /* in the call that is going on */
    int64_t run_start;
    bool began_unseen;
} node_profile;

typedef struct tree_profile {
    const tw_program *program;
    uint32_t run_count;
    uint32_t other_run_count; /* of other trees, which are left out */
    uint64_t tick_count;
    time_histogram duration; /* empty without node times */
    time_histogram period;
    time_histogram jitter; /* how much each period differs from the one before */
    node_profile *nodes;

    tw_replay *playing;
    uint64_t ticks_in_sight; /* since the last gap */
    int64_t last_tick_time;
    int64_t last_period;
} tree_profile;

/* Of the run that the part names, or else of all runs of the last one's tree. Returns an exit
 * status, after a message; the profile is to be finished either way. */
int profile_init(tree_profile *profile, const recording_part *part);
void profile_fini(tree_profile *profile);

void write_profile_text(FILE *out, const tree_profile *profile);
void write_profile_json(FILE *out, const tree_profile *profile);
/* It needs node times. */
void write_flame_graph(FILE *out, const tree_profile *profile);

#endif
