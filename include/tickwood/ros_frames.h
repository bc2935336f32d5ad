/* Poses, and the transforms between frames that /tf and /tf_static carry. */
#ifndef TICKWOOD_ROS_FRAMES_H
#define TICKWOOD_ROS_FRAMES_H

#include <tickwood/ros.h>

/* A pose in a frame, or the transform that takes that pose's own frame to it. */
typedef struct tw_pose {
    double x, y, z;
    double qx, qy, qz, qw;
} tw_pose;

TW_API tw_pose tw_planar_pose(double x, double y, double yaw);
TW_API double tw_pose_yaw(tw_pose pose);
/* `inner`, which is relative to `outer`, in the frame that `outer` is in. */
TW_API tw_pose tw_pose_compose(tw_pose outer, tw_pose inner);
TW_API tw_pose tw_pose_invert(tw_pose pose);

/* Of the geometry_msgs Pose or Transform at the path. Reading anything else gives the identity. */
TW_API tw_pose tw_message_pose(tw_message message, const char *path);
TW_API bool tw_message_set_pose(tw_message message, const char *path, tw_pose pose);

typedef struct tw_frames tw_frames;

/* The node's transforms, which it starts to listen for at the first call. */
TW_API tw_frames *tw_ros_frames(tw_ros *ros, tw_ros_error *error);

#define TW_LATEST INT64_C(0)

typedef struct tw_lookup {
    tw_pose pose;  /* of the source frame, in the target frame */
    int64_t stamp; /* in ROS time; 0 where every link is static */
    /* In steady time, since the link that has been silent longest was last heard; 0 likewise. */
    int64_t age;
} tw_lookup;

/* As tf2: interpolated at a ROS time within the last 10 s, or at the latest time that all the links
 * share. It never waits or allocates. */
TW_API bool tw_look_up(tw_frames *frames, const char *target, const char *source, int64_t time,
                       tw_lookup *found, tw_ros_error *error);

#endif
