/* The heartbeat by which Nav2's lifecycle manager knows that a node is still there. It needs no
 * answer, so the node does not wake for the heartbeats of all the others. */
#ifndef TW_ROS_BOND_H
#define TW_ROS_BOND_H

#include <tickwood/ros.h>

typedef struct tw_bond {
    tw_ros *ros;
    tw_publisher *publisher;
    tw_timer *timer; /* while it is formed */
    double period;
    char instance[sizeof "01234567-0123-0123-0123-0123456789ab"];
} tw_bond;

/* Early, so that the manager is discovered by the time it is formed. */
bool tw_open_bond(tw_bond *bond, tw_ros *ros, tw_ros_error *error);
/* Forms it or breaks it, unless it is so already. */
void tw_keep_bond(tw_bond *bond, bool formed);

#endif
