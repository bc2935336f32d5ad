/* What Nav2's nodes and a navigator know of the robot: where it is, and how fast it moves. */
#ifndef TW_NAV2_ROBOT_H
#define TW_NAV2_ROBOT_H

#include <tickwood/ros_frames.h>

#include "nav2/poses.h"

typedef struct tw_robot tw_robot;

/* The node's robot; NULL without memory. It knows nothing until one of the next two is called. */
tw_robot *tw_robot_of(tw_ros *ros);
/* Reads `global_frame`, `robot_base_frame`, `transform_tolerance` and `goal_reached_tol`, and
 * listens for transforms. */
bool tw_robot_hear_frames(tw_robot *robot, tw_ros_error *error);
/* Reads `filter_duration`, and listens to the `odom_topic` of the first call. */
bool tw_robot_hear_odometry(tw_robot *robot, tw_ros_error *error);

const char *tw_robot_global_frame(const tw_robot *robot);
double tw_robot_goal_tolerance(const tw_robot *robot);

/* The latest pose of `source` in `frame`. NULL or "" is the global frame for `frame`, and the
 * robot's base for `source`. */
bool tw_robot_locate(tw_robot *robot, const char *frame, const char *source, tw_lookup *found,
                     tw_ros_error *error);

/* A PoseStamped in `frame`, by the transform at its stamp, or the latest if it is newer. One that
 * names no frame is taken to be in `frame`. */
bool tw_robot_transform(tw_robot *robot, const char *frame, tw_message stamped, tw_pose *pose,
                        tw_ros_error *error);

/* All zeros where no odometry has come for a second. */
typedef struct tw_motion {
    bool known;
    double forward, sideways, turn; /* the latest velocities */
    double acceleration;            /* forward, between the last two messages */
    double speed;                   /* over the ground, averaged over `filter_duration` */
} tw_motion;
tw_motion tw_robot_motion(const tw_robot *robot);

/* Whether it began to listen so lately that the publishers may not have been discovered yet. */
bool tw_robot_awaits_frames(const tw_robot *robot);
bool tw_robot_awaits_odometry(const tw_robot *robot);

#endif
