/* A planner and a controller for a robot on the map's x axis, with timing that tests can set. They
 * pre-empt as Nav2's do. No goal at a negative x can be planned. */
#ifndef TW_TESTS_RAIL_ROBOT_H
#define TW_TESTS_RAIL_ROBOT_H

#include "ros/support/robot_rig.h"

#define RAIL_STEP TW_MILLISECOND
#define RAIL_SPEED 10.0 /* metres a second */

typedef struct rail_robot {
    robot_rig *rig;
    int64_t planning_time;
    int64_t stopping_time;
    bool refuses_cancel;
    bool is_lost;          /* it publishes no transform */
    uint32_t failing_runs; /* the controller aborts this many more goals */

    double x;
    double travelled;
    uint32_t plans;
    uint32_t follows;
    uint32_t overlaps; /* goals that came to the controller while it was stopping another */

    tw_served_goal *planning;
    int64_t planned_at;
    tw_served_goal *following;
    size_t next_pose;
    int64_t stops_at; /* TW_NEVER unless it is being cancelled */
} rail_robot;

/* It needs nav2_msgs, and must outlive the node. */
void rail_robot_open(rail_robot *robot, robot_rig *rig);

#endif
