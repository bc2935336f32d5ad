/* The tree nodes of Nav2 that speak ROS or handle its messages. */
#ifndef TW_NAV2_NAV2_H
#define TW_NAV2_NAV2_H

#include <tickwood/ros.h>

/* Adds their rows, for every release. It reads no file and opens no endpoint. */
bool tw_add_nav2_nodes(tw_ros *ros);

#endif
