/* The leaves that the benchmark's trees call: opaque callbacks, registered as a user's would be. */
#ifndef BENCH_LEAVES_H
#define BENCH_LEAVES_H

#include <tickwood/tickwood.h>

/* What a leaf answers: one result per call, cycling. */
typedef struct answers {
    uint8_t count;
    tw_status results[7];
} answers;

/* Registers Yes, No, Busy, Work, Flip, Move and Add. */
void add_leaves(tw_registry *registry);

/* Registers a leaf, with any ports, for each type that the XML names and the registry lacks. They
 * succeed at once, except FollowPath, which keeps running. */
void add_stand_ins(tw_registry *registry, const char *xml);

/* Whether the type is one of the above, and not built in. */
bool is_user_leaf(const tw_node_type *type);

/* NULL where a scenario's mock cannot take the type's place. */
const answers *answers_of(const tw_node_type *type);

#endif
