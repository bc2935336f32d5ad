/* What the parts of a state machine share, with each other and with the compiler.
 *
 *     machine.c       StateMachine, State and Concurrence
 *     transitions.c   Transition, AutonomyGate and EndWith
 *     orders.c        what the host sees of them, and tells them
 *
 * A transition is a leaf: it fails if it does not apply, runs while it waits for the operator, and
 * succeeds when it is taken. The compiler puts the children of a State or a Concurrence in the
 * order in which they are looked at: transitions with only an `if`; the workers, which are its node
 * or its states; transitions on named outcomes; and those on plain results. */
#ifndef TW_NODES_MACHINE_H
#define TW_NODES_MACHINE_H

#include <tickwood/machine.h>

#include "nodes/builtin.h"

#define TW_AUTONOMY_CHOICES "off|low|high|full"

/* Every part but a State has its orders first. */
enum { TW_ORDERS };
enum { TW_MACHINE_INITIAL = TW_ORDERS + 1 };
enum { TW_STATE_SUCCESS, TW_STATE_FAILURE };
enum {
    TW_GATE_LEVEL = TW_ORDERS + 1,
    TW_GATE_NEEDS,
    /* A transition goes on with these. Each term has a worker's place among the children, times
     * TW_TERM_STATUSES, plus its result; or plus 0, and then a name. */
    TW_TRANSITION_TERMS,
    TW_TRANSITION_NAMES,
    /* A state's place times TW_TARGET_STEP; or a result, plus TW_TARGET_STEP if `to` names it. */
    TW_TRANSITION_TARGET,
    TW_TRANSITION_SUCCESS,
    TW_TRANSITION_FAILURE,
    TW_TRANSITION_TO,
    TW_TRANSITION_ON,
    TW_TRANSITION_IF,
    TW_TRANSITION_DO
};
enum { TW_TERM_STATUSES = 8, TW_TARGET_STEP = 4 };
enum { TW_END_WITH_SUCCESS, TW_END_WITH_FAILURE, TW_END_WITH_OUTCOME, TW_END_WITH_RESULT };
enum { TW_CHOSE_SUCCESS = 1, TW_CHOSE_FAILURE };

/* The entry at TW_ORDERS, which the part and the host both write. Its count of writes is the
 * ticket.
 */
enum tw_order_bits {
    TW_IS_LOCKED = 1 << 0, /* the only one that outlasts a visit */
    TW_IS_ASKING = 1 << 1,
    TW_IS_APPROVED = 1 << 2,
    TW_IS_REFUSED = 1 << 3,
    TW_IS_FORCED = 1 << 4 /* of a machine: pre-empted */
};

static inline bool tw_behaves_as(const tw_behavior *behavior, tw_part_kind kind) {
    return behavior->flags & TW_SUPERVISED && behavior->variant == kind;
}

static inline bool tw_is_part(const tw_record *record, tw_part_kind kind) {
    return tw_behaves_as(record->behavior, kind);
}

/* The type may be NULL, or only a model. */
static inline bool tw_is_part_type(const tw_node_type *type, tw_part_kind kind) {
    return type && type->behavior && tw_behaves_as(type->behavior, kind);
}

/* Whether it may have to ask the operator. */
static inline bool tw_asks(const tw_record *record) {
    return tw_is_part(record, TW_PART_TRANSITION) || tw_is_part(record, TW_PART_GATE);
}

static inline const tw_value *tw_linked(const tw_instance *instance, const tw_record *record,
                                        uint32_t port) {
    return tw_operand_value(instance, record->links[port]);
}

static inline uint32_t tw_term_at(const tw_value *terms, uint32_t index) {
    return (uint32_t)terms->as.items[index].as.integer;
}

/* An entry that was never written holds zeros. */
static inline unsigned tw_orders_of(const tw_instance *instance, const tw_record *record) {
    return (unsigned)tw_linked(instance, record, TW_ORDERS)->as.integer;
}

/* Writes nothing where they are the same. */
void tw_put_orders(tw_instance *instance, const tw_record *record, unsigned orders, int64_t time);
/* All but a lock. */
void tw_drop_orders(tw_instance *instance, const tw_record *record);

/* Transitions with a script have a type of their own, so that firmware without one needs no
 * interpreter. */
extern const tw_node_type tw_scripted_transition_type;
extern const tw_behavior tw_end_with_outcome;

#endif
