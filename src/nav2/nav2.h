/* The tree nodes of Nav2 that speak ROS or handle its messages. */
#ifndef TW_NAV2_NAV2_H
#define TW_NAV2_NAV2_H

#include <tickwood/ros.h>

/* Adds their rows, for every release. It reads no file and opens no endpoint. */
bool tw_add_nav2_nodes(tw_ros *ros);

/* Refuses a bad value of a parameter that the nodes or their clients read, and would take for none.
 */
bool tw_check_node_parameters(const tw_ros *ros, tw_ros_error *error);

#endif
