/* A leaf written as a state of a machine, with seven callbacks. All of it is in firmware too.
 *
 *     static const tw_state_callbacks calls = {.enter = send_goal, .execute = watch, .exit =
 * cancel}; static const tw_behavior navigate = {TW_AS_STATE(&calls), .state_size = sizeof(goal)};
 *
 * A leaf with its own `start`, `tick` and `halt` can set `state_callbacks` too, for the other four.
 */
#ifndef TICKWOOD_STATE_CALLBACKS_H
#define TICKWOOD_STATE_CALLBACKS_H

#include <tickwood/instance.h>
#include <tickwood/node.h>

/* Only `execute` is needed. Those that get a const node can neither write nor fail, so a replay and
 * a proof hold without them. They have tw_context, tw_state, tw_memory and tw_peek. */
typedef struct tw_state_callbacks {
    /* Once for each run of the outermost StateMachine or Concurrence above the leaf, whether or not
     * the leaf is reached. `stop` comes however the run ends, once all below has stopped. With no
     * machine above it, a TW_AS_STATE leaf gets them before each `enter` and after each `exit`. */
    void (*start)(const tw_node *node);
    void (*stop)(const tw_node *node);

    /* `execute` follows `enter` in the same tick. There is one `exit` for each `enter`; in it,
     * tw_why_halted is TW_HALT_NONE if the leaf has finished. */
    void (*enter)(tw_node *node);
    tw_status (*execute)(tw_node *node);
    void (*exit)(tw_node *node);

    /* While it is running. `pause` must bring the leaf's work to rest. A leaf that is halted while
     * it is paused gets no `resume`. */
    void (*pause)(const tw_node *node);
    void (*resume)(const tw_node *node);
} tw_state_callbacks;

#define TW_AS_STATE(callbacks)                                                \
    .start = tw_enter_state, .tick = tw_execute_state, .halt = tw_exit_state, \
    .state_callbacks = (callbacks)

TW_API tw_status tw_enter_state(tw_node *node);
TW_API tw_status tw_execute_state(tw_node *node);
TW_API void tw_exit_state(tw_node *node);

/* A port's value as it is, which may be TW_NONE. */
static inline tw_value tw_peek(const tw_node *node, uint32_t port) {
    return port < tw_port_count(node) ? *tw_operand_value((const tw_instance *)(const void *)node,
                                                          node->record->links[port])
                                      : tw_none();
}

/* The rest is for the instance's owner, between ticks. */

/* Before the owner stops ticking for a while. Running leaves that have `pause` are told. Others
 * that are not pure are halted, and start afresh at the next tick. False after an error, which also
 * halts the tree. */
TW_API bool tw_pause_leaves(tw_instance *instance, tw_time now);
/* Only tells one. False if it is not running, or has no `pause`. */
TW_API bool tw_pause_leaf(tw_instance *instance, tw_node_id leaf);
/* Until this, a paused TW_AS_STATE leaf answers RUNNING without its `execute`. */
TW_API void tw_resume_leaves(tw_instance *instance);

#endif
