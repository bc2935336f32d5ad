/* Standing between one instance and its nodes, for the recorder and the debugger. An instance that
 * has no tap pays nothing. All of this is for the instance's thread, between ticks. */
#ifndef TW_HOST_TAP_H
#define TW_HOST_TAP_H

#include <tickwood/host.h>

/* Asked in place of a leaf's `start` or `tick`, while the leaf is not running. TW_IDLE lets the
 * leaf run. Any other answer is the leaf's, and is recorded as forced; the leaf is not called, and
 * so is not halted later either. TW_RUNNING holds it back, which an instant leaf cannot be. */
typedef tw_status tw_override(void *context, tw_node_id leaf);

/* NULL for none. False without memory. */
bool tw_set_override(tw_instance *instance, tw_override *override, void *context);
/* Only for these leaves is the override asked. */
void tw_watch_leaf(tw_instance *instance, tw_node_id leaf, bool watched);

/* Halts one running leaf, or with TW_NO_NODE every one that is not pure. The nodes above go on
 * running, and start them afresh at the next tick. False after an error. */
bool tw_halt_leaves(tw_instance *instance, tw_time now, tw_node_id leaf, tw_halt_cause cause);

#endif
