/* Random trees of every built-in node type and the stand-ins, and a host that drives them at
 * random. They have machines, conditions, subtrees, texts, errors and leaves that stop slowly or
 * too late. */
#ifndef TESTS_SUPPORT_RANDOM_TREE_H
#define TESTS_SUPPORT_RANDOM_TREE_H

#include "support/random.h"
#include "support/rig.h"

/* Appends a whole file, and sets the dialect, the Nav2 release and the entries to load it with. */
void write_random_tree(dice *d, text *xml, tw_load_options *options);

typedef struct host_step {
    tw_time now;
    const char *entry; /* to write first, or NULL */
    tw_value value;
    uint32_t orders; /* the seed of an operator's orders, or 0 for none */
    host_call call;
} host_step;

/* Moves `now` on. */
host_step random_step(dice *d, tw_time *now);

/* On any instance of the rig's program. */
tw_status take_step(tw_instance *instance, host_step step);

#endif
