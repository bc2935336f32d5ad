/* Which goal a tree's result is about.
 *
 * A pre-emption only changes an entry. The tree may still be following the old goal's path, and end
 * before it has planned again. So goals are numbered, and the number is passed on from the entries
 * that a node reads to those that it writes. */
#ifndef TW_SERVE_LINEAGE_H
#define TW_SERVE_LINEAGE_H

#include <tickwood/instance.h>

typedef struct tw_lineage {
    tw_observer observer;
    uint32_t goal;     /* the current one's number, from 1 */
    uint32_t *entries; /* the oldest goal that each value comes from, or 0 for none */
    struct traced_node *nodes;
} tw_lineage;

/* False without memory. */
bool tw_lineage_begin(tw_lineage *lineage, tw_instance *instance);
/* Also after a failure to begin. */
void tw_lineage_end(tw_lineage *lineage, tw_instance *instance);

/* Says that the host has written the current goal to the entry. Takes TW_NO_ENTRY. */
void tw_lineage_mark(tw_lineage *lineage, tw_entry entry);

static inline bool tw_is_outdated(const tw_lineage *lineage, uint32_t goal) {
    return goal && goal != lineage->goal;
}

/* True unless some action has finished for the current goal, and none last did so for an older.
 * Where the goal is passed on in ways that cannot be seen, as by scripts, it errs towards true. */
bool tw_result_may_be_outdated(const tw_lineage *lineage, const tw_program *program);

#endif
