/* The topic `goal_pose`, to which RViz publishes. */
#ifndef TW_SERVE_GOAL_POSE_H
#define TW_SERVE_GOAL_POSE_H

#include "serve/offer.h"

typedef struct tw_goal_relay {
    tw_ros *ros;
    tw_client *client; /* NULL until it listens */
    tw_call last_call;
} tw_goal_relay;

/* From the first call on, each pose is sent to NavigateToPose as a goal, so that other clients see
 * its status and can cancel it. The relay must last as long as the node. */
bool tw_relay_goal_poses(tw_goal_relay *relay, tw_ros *ros, tw_ros_error *error);

#endif
