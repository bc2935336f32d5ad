/* Geometry along a list of poses. Distances are in the plane, as Nav2's are. */
#ifndef TW_NAV2_POSES_H
#define TW_NAV2_POSES_H

#include <tickwood/ros_frames.h>

/* A view, which takes no reference. */
typedef struct tw_poses {
    tw_message whole;
    const char *field; /* the path from `whole` to `items` */
    tw_message items;
    size_t count;
    const tw_route *x, *y;
} tw_poses;

/* Of a nav_msgs Path or Goals, or an array of PoseStamped. No message has no poses. */
tw_poses tw_poses_in(tw_message message);
tw_pose tw_pose_at(const tw_poses *poses, size_t index);

/* A new message of the same type and header, with `count` poses from `first` on, and then room for
 * `spare` more. */
tw_message tw_poses_slice(const tw_poses *poses, size_t first, size_t count, size_t spare);
/* Overwrites a pose of a message that is still being made. */
void tw_poses_put(const tw_poses *poses, size_t index, tw_message stamped);

double tw_planar_distance(tw_pose a, tw_pose b);
double tw_distance_to(const tw_poses *poses, size_t index, tw_pose pose);

/* From that pose to the last. */
double tw_path_length(const tw_poses *poses, size_t from);
/* The furthest pose that is at most `distance` along the path from `from`, towards `limit`. */
size_t tw_walk_path(const tw_poses *poses, size_t from, size_t limit, double distance);
/* The first of the nearest poses from `from` up to, but not including, `end`; `from` if there is
 * none. A radian of difference in orientation counts as `angle_weight` metres. */
size_t tw_nearest_pose(const tw_poses *poses, size_t from, size_t end, tw_pose pose,
                       double angle_weight);

#endif
