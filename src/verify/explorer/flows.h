/* Where values go. A place is an entry, a constant or an instruction's result, and places between
 * which values are copied are one class. The order of things in a tick is not looked at. */
#ifndef TW_VERIFY_EXPLORER_FLOWS_H
#define TW_VERIFY_EXPLORER_FLOWS_H

#include "verify/explorer/model.h"

/* The first places are the entries. */
typedef struct tw_flow_place {
    uint32_t leader;
    tw_value constant; /* or TW_NONE */
    tw_value_class values;
} tw_flow_place;

/* An operation on two places: an instruction's, or one that a node does itself. */
typedef struct tw_flow {
    tw_operation operation;
    uint32_t a;
    uint32_t b;
    uint32_t result;
    tw_instruction *at; /* or NULL */
    uint32_t record;    /* 0 for a probe */
    uint32_t port;
    const char *function; /* the name of the host's, where it calls one */
} tw_flow;

typedef struct tw_flows {
    tw_model *model;
    TW_VECTOR(tw_flow_place) places;
    TW_VECTOR(tw_flow) list;
    TW_VECTOR(tw_write_of) examples; /* for places, in place of entries */
    /* While a script is read: its port, and the place that each temporary holds. */
    uint32_t port;
    uint32_t *temporaries;
} tw_flows;

/* Valid until a place is added. */
tw_value_class *tw_class_of(tw_flows *flows, uint32_t place);
void tw_unite(tw_flows *flows, uint32_t a, uint32_t b);

uint32_t tw_constant_place(tw_flows *flows, tw_value constant);
/* Returns the operand's place. `record` is the index of its reader. */
uint32_t tw_read_operand(tw_flows *flows, tw_operand operand, uint32_t record);
/* The record's node tells what is below the limit, at it and above it apart. */
void tw_add_limit(tw_flows *flows, uint32_t index, uint32_t place, uint32_t limit);
/* A value that is worth trying where no samples are exact. */
void tw_add_example(tw_flows *flows, uint32_t place, tw_value example);
/* For a port with TW_HABIT_IS_LIMITED. */
void tw_read_limits(tw_flows *flows, uint32_t index, uint32_t place);

/* Reads the nodes that run and the probes, and gives the model its own copy of their scripts. */
void tw_collect_flows(tw_flows *flows);

static inline bool tw_is_test(tw_operation operation) {
    return (operation >= TW_OP_EQUAL && operation <= TW_OP_GREATER_OR_EQUAL) ||
           operation == TW_OP_NOT || operation == TW_OP_TRUTH || operation == TW_OP_ISNAN;
}

static inline bool tw_is_on_bits(tw_operation operation) {
    return (operation >= TW_OP_BIT_AND && operation <= TW_OP_BIT_XOR) ||
           operation == TW_OP_COMPLEMENT;
}

#endif
