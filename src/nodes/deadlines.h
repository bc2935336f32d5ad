/* What the nodes that keep deadlines share. */
#ifndef TW_NODES_DEADLINES_H
#define TW_NODES_DEADLINES_H

#include "nodes/inputs.h"

/* Two ports: the reason, and the same word as a named outcome. */
#define TW_VERDICT_PORTS(words)                                                             \
    TW_REASON_PORT("Why it failed: " words "."), {                                          \
        .name = "failure_outcome", .direction = TW_OUT, .flags = TW_FAILURE_OUTCOME,        \
        .choices = (words), .description = "The same, as the outcome with which it failed." \
    }

/* Writes the TW_VERDICT_PORTS that start at `port`, and gives TW_FAILURE. */
tw_status tw_fail_because(tw_node *node, uint32_t port, tw_reason reason);

/* The same for a decorator, which first halts its child. Its `child_done` then gets TW_IDLE. */
static inline tw_step tw_cut_child_off(tw_node *node, uint32_t port, tw_reason reason) {
    return tw_fail_because(node, port, reason) == TW_ERROR ? TW_ERROR : tw_halt_child(0);
}

TW_INLINE bool tw_tell_duration(tw_node *node, uint32_t port, int64_t duration, int64_t unit) {
    return tw_set_if_bound(node, port, tw_real((double)duration / (double)unit));
}

/* Two clocks that disagree by more could hide any delay, and ping tools give -1 for no answer. */
enum { TW_IMPOSSIBLE_LATENCY_MS = -1 };

#endif
