/* What built-in controls keep about their children, so that a live edit can carry it over to other
 * children. A type that is not declared here keeps its state only while each child that matters is
 * in the same position. Firmware links none of this. */
#ifndef TW_NODES_KEEPING_H
#define TW_NODES_KEEPING_H

#include "nodes/builtin.h"

typedef enum tw_child_order {
    TW_IN_TURN,    /* the children before its place have had their turn */
    TW_ONE_OF,     /* its place is one child, and the others mean nothing */
    TW_ALL_AT_ONCE /* it has no place; with TW_BYTE_PER_CHILD, each byte is a child's result */
} tw_child_order;

#define TW_NO_PLACE UINT32_MAX

typedef struct tw_keeping {
    const tw_behavior *behavior;
    tw_child_order order;
    bool has_place_while_idle;
    uint32_t (*place)(tw_node *node); /* a child's position, or TW_NO_PLACE */
    /* Called with the old state in it, and its results already moved. With TW_IN_TURN, the place
     * may be just past the last child. May be NULL. */
    void (*move_to)(tw_node *node, uint32_t place);
} tw_keeping;

/* Each ends with one that has no behavior. */
extern const tw_keeping tw_sequence_keeping[];
extern const tw_keeping tw_parallel_keeping[];
extern const tw_keeping tw_machine_keeping[];
extern const tw_keeping tw_nav2_keeping[];
extern const tw_keeping tw_ranking_keeping[];

/* For a count of some of the children before the place. */
static inline void tw_limit_count(uint32_t *count, uint32_t place) {
    *count = *count < place ? *count : place;
}

#endif
