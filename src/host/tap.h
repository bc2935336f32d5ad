/* Standing between one instance and its nodes, for the recorder and the debugger. An instance that
 * has no tap pays nothing. All of this is for the instance's thread, between ticks. */
#ifndef TW_HOST_TAP_H
#define TW_HOST_TAP_H

#include <tickwood/host.h>

#include "compile/outline.h"
#include "core/engine.h"

/* Asked in place of a leaf's `start` or `tick`, while the leaf is not running. TW_IDLE lets the
 * leaf run. Any other answer is the leaf's, and is recorded as forced; the leaf is not called, and
 * so is not halted later either. TW_RUNNING holds it back, which an instant leaf cannot be. */
typedef tw_status tw_override(void *context, tw_node_id leaf);

/* NULL for none. False without memory. */
bool tw_set_override(tw_instance *instance, tw_override *override, void *context);
/* Only for these leaves is the override asked. Call it after tw_set_override. */
void tw_watch_leaf(tw_instance *instance, tw_node_id leaf, bool watched);

/* Halts one running leaf, or with TW_NO_NODE every one that is not pure. The nodes above go on
 * running, and start them afresh at the next tick. False after an error. */
bool tw_halt_leaves(tw_instance *instance, tw_time now, tw_node_id leaf, tw_halt_cause cause);

/* For a tracer: hears what a listener's `acted` does, for the rest of the instance's life. False
 * without memory. */
typedef void tw_act_tracer(void *context, const tw_act *act);
bool tw_hear_acts(tw_instance *instance, tw_act_tracer *tracer, void *context);

/* The rest is for the recorder and the replay. */

/* What the tap hears of one call of an external node or function. Calls within it are not told. */
typedef struct tw_tapped_call {
    uint32_t result;
    const tw_value *value; /* a function's, if it gave one */
    bool failed;           /* it changed the instance's fault, or may have been explained by it */
    bool reversed;         /* it called tw_halt_children_in_reverse */
    bool moved_deadline;
} tw_tapped_call;

/* Each may be NULL. */
typedef struct tw_tap_listener {
    /* Only the outermost of those that run nodes, and its end. */
    void (*acted)(void *context, const tw_act *act);
    void (*wrote)(void *context, tw_entry entry);
    void (*answered)(void *context, tw_node_id node);
    void (*called)(void *context, const tw_tapped_call *call);
    /* The override was asked; `answer` may be TW_IDLE. */
    void (*overrode)(void *context, const tw_record *leaf, tw_status answer);
    bool (*compared)(void *context, const tw_value *object, bool equal);
} tw_tap_listener;

typedef struct tw_writer_of {
    tw_node_id node;
    uint64_t tick;
} tw_writer_of;

typedef struct tw_tap {
    tw_tap_point point;
    tw_program program; /* the instance's, while it is tapped */
    tw_instance *instance;
    tw_arena arena;
    const tw_tap_listener *listener;
    void *context;
    tw_override *override;
    void *override_context;
    tw_act_tracer *tracer;
    void *tracer_context;
    struct tapped_behavior *leaves; /* by node; NULL until there is an override */
    uint32_t acts;                  /* that have begun and are not over */
    const tw_record *caller;        /* of the outermost external call, while there is one */
    bool is_posting;
    bool is_lapsing;
    uint64_t ticks;        /* that have begun since the listener came */
    tw_writer_of *writers; /* by entry */
} tw_tap;

/* NULL without memory, or if the instance has a listener already. The tap ends with the instance.
 */
tw_tap *tw_listen(tw_instance *instance, const tw_tap_listener *listener, void *context);
void tw_stop_listening(tw_tap *tap);
/* For an instance that will not run again: ends its tap, if it has one, and tells only its tracer.
 */
void tw_drop_tap(tw_instance *instance);

/* Whether a replay runs the type's own code. It cannot if that reads a clock. */
static inline bool tw_replays_itself(const tw_node_type *type) {
    return type->behavior_symbol && type->behavior->flags & TW_PURE;
}

/* The same for a record. */
static inline bool tw_is_builtin(const tw_program *program, const tw_record *record) {
    return record->shape == TW_SHAPE_TOP || record->flags & TW_RECORD_CONDITIONS ||
           tw_replays_itself(program->outline->nodes[record->id].type);
}

#endif
