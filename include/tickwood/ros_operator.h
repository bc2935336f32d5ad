/* A supervisor over ROS 2, in standard types: the topic ~/operator/status, and the service
 * ~/operator/command. docs/operator-ros.md describes both. All of it is for the node's thread. */
#ifndef TICKWOOD_ROS_OPERATOR_H
#define TICKWOOD_ROS_OPERATOR_H

#include <tickwood/ros.h>
#include <tickwood/supervisor.h>

/* Offers both, unless it has already, for the rest of the node's life. Unless it `allows_control`,
 * its commands are limited: see tw_command. */
TW_API bool tw_ros_offer_operator(tw_ros *ros, tw_supervisor *supervisor, bool allows_control,
                                  tw_ros_error *error);
/* Once the last instance has been destroyed: closes the supervisor, answers what is left and
 * publishes a last status. It does nothing if there was no offer. Takes NULL. */
TW_API void tw_ros_end_operator(tw_ros *ros);

/* Whether it has a state machine, a concurrence or a gate. */
TW_API bool tw_needs_operator(const tw_program *program);

#endif
