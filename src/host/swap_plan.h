/* How one version of a tree becomes the next.
 *
 *     swap_pairs.c     which node of the old version each of the new one stands for
 *     swap_plan.c      the same for entries, and what has changed
 *     swap_nodes.c     between two ticks: halting what cannot go on, and carrying the rest over
 *     swap_values.c    the same for entries
 *     swap_numbers.c   the numbers of nodes and entries that outlast a version
 *     swap.c           the ticking thread's steps
 *     swap_offer.c     offers, and the versions' lives */
#ifndef TW_HOST_SWAP_PLAN_H
#define TW_HOST_SWAP_PLAN_H

#include <tickwood/swap.h>

#include "compile/outline.h"
#include "core/lineage.h"
#include "nodes/keeping.h"
#include "nodes/machine.h"

typedef struct tw_swap_node {
    const tw_keeping *keeping; /* or NULL */
    uint32_t outer;            /* its conditions' record, or else `own` */
    uint32_t own;
    tw_node_id end; /* the node after its subtree */
    tw_node_id parent;
    tw_node_id twin; /* in the other version, changed or not; or TW_NO_NODE */
    uint32_t ordinal;
    bool is_same;   /* as its twin, but for its children */
    bool is_kept;   /* and so are the nodes above it, so that it can go on running */
    bool is_intact; /* it is the same, with all that is below it */
    bool has_gate;  /* it is one, or has one below it */
    bool has_new_gate;
    bool loses_turn; /* found between ticks: its parent has gone back to an earlier child */
} tw_swap_node;

typedef struct tw_swap_side {
    const tw_program *program; /* never a tap's copy */
    tw_swap_node *nodes;
    uint32_t count;
    tw_entry level; /* of autonomy, or TW_NO_ENTRY */
    TW_VECTOR(tw_node_id) with_callbacks;
} tw_swap_side;

typedef enum tw_carriage {
    TW_CARRY_NOTHING,
    TW_CARRY_AS_IT_IS,
    TW_CARRY_CONVERTED,
    TW_CARRY_UNAPPROVED, /* orders, without those that let something pass */
    TW_CARRY_LOCK
} tw_carriage;

typedef struct tw_swap_entry {
    tw_entry twin; /* or TW_NO_ENTRY */
    tw_carriage carriage;
} tw_swap_entry;

typedef struct tw_swap_plan {
    tw_arena arena;
    tw_swap_side old;
    tw_swap_side new;
    tw_swap_entry *entries;            /* by old entry */
    tw_node_id *old_nodes;             /* as in a tw_swap */
    TW_VECTOR(tw_node_id) remembering; /* old nodes that keep something while they are idle */
    TW_VECTOR(tw_node_id) watching;    /* old nodes whose twins have watches */
    TW_VECTOR(tw_entry) wholes;        /* new entries with fields */
    /* Found between ticks: the constants of earlier programs that entries still hold. */
    const void **borrowed;
    uint32_t borrowed_count;
    bool has_ended_some;
    tw_swap_outcome outcome;
} tw_swap_plan;

#define TW_EACH_CHILD(side, node, child)                                   \
    for (tw_node_id child = (node) + 1; (child) < (side)->nodes[node].end; \
         (child) = (side)->nodes[child].end)

static inline const tw_record *tw_own_record(const tw_swap_side *side, tw_node_id node) {
    return side->program->records + side->nodes[node].own;
}

/* A SubTree's attributes show in its entries, and a machine's matter only when it starts or ends.
 */
static inline bool tw_is_known_by_name(const tw_node_type *type) {
    return type->kind == TW_SUBTREE ||
           (type->behavior->flags & TW_SUPERVISED && type->behavior->variant <= TW_PART_STATE);
}

/* These two jump to the plan's arena's escape without memory. */

/* Fills in the nodes' places and twins. */
void tw_pair_nodes(tw_swap_plan *plan);
/* Start with the arena and the two programs. */
void tw_make_plan(tw_swap_plan *plan);
/* What a node must have in common with its twin to be the same, apart from its ports. */
uint64_t tw_swap_key(const tw_program *program, tw_node_id node);

/* Each root entry that there has been keeps its number, for when a later version has it again. */
typedef struct tw_root_numbers {
    tw_arena arena;
    tw_map by_name;
} tw_root_numbers;

/* Both arenas need an escape. */
tw_lineage *tw_continue_lineage(const tw_swap_plan *plan, tw_root_numbers *roots, tw_arena *arena);

/* The rest is for the ticking thread. */

typedef enum tw_clearing {
    TW_CLEARED,
    TW_STILL_STOPPING,
    TW_NEVER_STOPPED /* a node that has to go is past its deadline */
} tw_clearing;

/* Halts the nodes that cannot go on. Those that need time to stop come first, and the others only
 * once they have. `culprit` is set for TW_NEVER_STOPPED. */
tw_clearing tw_clear_the_way(tw_swap_plan *plan, tw_instance *from, tw_node_id *culprit);
/* Lets what it has halted start again. */
void tw_unpark_nodes(tw_instance *instance);
void tw_carry_state(tw_swap_plan *plan, tw_instance *from, tw_instance *to);

/* The first old entry whose value does not fit the new version, or TW_NO_ENTRY. */
tw_entry tw_find_misfit(const tw_swap_plan *plan, tw_instance *from);
/* The pool goes with them. */
void tw_carry_values(tw_swap_plan *plan, tw_instance *from, tw_instance *to);

#endif
