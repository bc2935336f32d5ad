/* State machines and gates, as a node and as the instance's owner see them. All of it is in
 * firmware too. Other threads go through a supervisor. */
#ifndef TICKWOOD_MACHINE_H
#define TICKWOOD_MACHINE_H

#include <tickwood/registry.h>
#include <tickwood/state_callbacks.h>

/* Named outcomes. */

/* Two ports of a type that can end with a named outcome. Each list is as "timeout|blocked", or NULL
 * for none. Unless the tree binds them, they go to the nearest State above the node. */
#define TW_OUTCOME_PORTS(successes, failures)                                            \
    {.name = "success_outcome",                                                          \
     .direction = TW_OUT,                                                                \
     .description = "The outcome with which it succeeded.",                              \
     .flags = TW_SUCCESS_OUTCOME,                                                        \
     .choices = (successes)},                                                            \
    {                                                                                    \
        .name = "failure_outcome", .direction = TW_OUT,                                  \
        .description = "The outcome with which it failed.", .flags = TW_FAILURE_OUTCOME, \
        .choices = (failures)                                                            \
    }

/* For `return`: gives `status`, which is TW_SUCCESS or TW_FAILURE, with this outcome. `port` is the
 * first of the TW_OUTCOME_PORTS. */
static inline tw_status tw_end_with(tw_node *node, uint32_t port, tw_status status,
                                    const char *outcome) {
    return tw_set(node, port + (status == TW_FAILURE), tw_text(outcome)) ? status : TW_ERROR;
}

/* Autonomy. A transition or a gate passes by itself if the level is at least what it needs, and is
 * not off. */

typedef enum tw_autonomy {
    TW_AUTONOMY_OFF,
    TW_AUTONOMY_LOW, /* an instance's at first */
    TW_AUTONOMY_HIGH,
    TW_AUTONOMY_FULL
} tw_autonomy;

/* "off" and so on. */
TW_API const char *tw_autonomy_name(tw_autonomy level);

/* The rest is for the instance's owner, between ticks. What it changes is in entries that no tree
 * can name, so it is recorded and checkpointed as any write is. */

/* A tree with no transition and no gate keeps no level, and always has the first. */
TW_API tw_autonomy tw_autonomy_of(const tw_instance *instance);
TW_API void tw_set_autonomy(tw_instance *instance, tw_autonomy level, int64_t time);

typedef enum tw_part_kind {
    TW_PART_MACHINE,
    TW_PART_CONCURRENCE,
    TW_PART_STATE,
    TW_PART_TRANSITION,
    TW_PART_GATE
} tw_part_kind;

/* A node that an operator can see or act on, as it was when it was looked at. */
typedef struct tw_part {
    uint32_t place; /* the engine's own */
    tw_node_id node;
    tw_part_kind kind;
    bool is_active; /* it is running; for a transition, its State or Concurrence is */
    /* These are of a transition or a gate. */
    bool is_waiting;
    bool is_locked;
    bool is_refused;
    tw_autonomy needs;
    uint32_t ticket; /* changes with each new request, and each order */
} tw_part;

/* Start with all zeros. Goes on to the next part in the order of the nodes; false after the last.
 */
TW_API bool tw_next_part(const tw_instance *instance, tw_part *part);
/* Brings one up to date. */
TW_API void tw_look_again(const tw_instance *instance, tw_part *part);

typedef enum tw_order {
    /* For a transition or a gate that is waiting, and whose ticket is still the same. */
    TW_APPROVE,
    /* A gate then fails. A transition gives way to the next that fits, and does not ask again until
     * its state is entered anew or its `if` has been false. */
    TW_REFUSE,
    /* A transition or a gate then asks at every level. */
    TW_LOCK,
    TW_UNLOCK,
    /* An active transition is taken whatever its conditions, its lock and the level. */
    TW_FORCE,
    /* An active machine or concurrence halts its states, and fails with no outcome. */
    TW_PREEMPT
} tw_order;

/* It takes effect in the next tick. False, with nothing done, if the order does not apply to the
 * part as that is now. */
TW_API bool tw_give_order(tw_instance *instance, const tw_part *part, tw_order order, int64_t time);

#endif
