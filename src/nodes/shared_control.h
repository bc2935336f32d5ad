/* The blend of an operator's velocity with an autonomous one, for the nodes that give it to an
 * entry and to a topic. */
#ifndef TW_NODES_SHARED_CONTROL_H
#define TW_NODES_SHARED_CONTROL_H

#include "nodes/vectors.h"

/* The first ports of such a node. */
enum {
    TW_BLEND_HUMAN,
    TW_BLEND_AUTO,
    TW_BLEND_DISTANCE,
    TW_BLEND_CRITICAL,
    TW_BLEND_SAFE,
    TW_BLEND_COMMAND_AGE,
    TW_BLEND_MAX_AGE,
    TW_BLEND_ALPHA,
    TW_BLEND_PORT_COUNT
};

/* `PORT` takes a name, a direction, ANY, REAL or INT, a default, flags and a description. */
#define TW_BLEND_PORTS(PORT)                                                                     \
    PORT("human_cmd", TW_IN, ANY, NULL, TW_REQUIRED, "The operator's velocity."),                \
        PORT("auto_cmd", TW_IN, ANY, NULL, TW_REQUIRED, "The autonomous velocity."),             \
        PORT("min_obstacle_distance", TW_IN, REAL, NULL, TW_REQUIRED,                            \
             "Metres to the nearest obstacle."),                                                 \
        PORT("critical_distance", TW_IN, REAL, "0.5", 0,                                         \
             "Up to here the operator has no weight."),                                          \
        PORT("safe_distance", TW_IN, REAL, NULL, 0,                                              \
             "From here the operator has all the weight. By default 3 times the critical "       \
             "distance."),                                                                       \
        PORT("max_command_age_msec", TW_IN, INT, "500", TW_NOT_NEGATIVE,                         \
             "A velocity that was written this long ago is stale; 0 for never."),                \
        PORT("max_age_msec", TW_IN, INT, "1000", TW_NOT_NEGATIVE, "The same for the distance."), \
        PORT("alpha", TW_OUT, REAL, NULL, 0, "The operator's weight, from 0 to 1.")

/* For its behavior. */
#define TW_BLEND_WATCHES \
    .watch_count = TW_BLEND_CRITICAL, .memory_size = TW_BLEND_CRITICAL * sizeof(tw_watch)

/* Writes `alpha`. A failure gives a stop. `reason` is also set by a success that lacked an input.
 */
tw_status tw_blend(tw_node *node, tw_twist *blended, tw_reason *reason);
const char *tw_check_blend(const tw_node *node);

#endif
