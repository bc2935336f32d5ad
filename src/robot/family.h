/* The standard nodes that speak ROS. Each file holds one family, in the form of Nav2's. */
#ifndef TW_ROBOT_FAMILY_H
#define TW_ROBOT_FAMILY_H

#include "nav2/family.h"

typedef tw_nav2_family tw_robot_family;

/* Each is listed in families.c. */
extern const tw_robot_family tw_robot_battery;
extern const tw_robot_family tw_robot_profile;
extern const tw_robot_family tw_robot_velocity;
extern const tw_robot_family tw_robot_residuals;

#endif
