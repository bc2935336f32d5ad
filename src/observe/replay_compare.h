/* Whether an edited tree would have done what the recorded one did. */
#ifndef TW_OBSERVE_REPLAY_COMPARE_H
#define TW_OBSERVE_REPLAY_COMPARE_H

#include <limits.h>

#include "observe/replay.h"

typedef struct tw_decision {
    char file[PATH_MAX];
    uint32_t line;
    uint32_t column;
    char text[600];
} tw_decision;

typedef struct tw_comparison {
    enum {
        TW_DECIDES_ALIKE,
        TW_DECIDES_OTHERWISE,
        TW_LACKS_START, /* of the tree's run, so the edited one's state is not known */
        TW_MEETS_GAP,
        TW_CANNOT_LOAD /* the edited tree's faults are on standard error */
    } outcome;
    uint64_t tick;      /* the last that was compared */
    bool is_after_tick; /* the difference is in a halt or a poll */
    tw_decision recorded;
    tw_decision edited;
} tw_comparison;

/* Plays the run from its start, beside the tree in these files. They decide alike for as long as
 * they call and halt external nodes of the same names and types, in the same order and with the
 * same inputs, and give the same results. See tw_replay_fault afterwards. */
void tw_compare_tree(tw_replay *replay, const char *const *paths, size_t count,
                     tw_comparison *comparison);

#endif
