#include <math.h>
#include <string.h>

#include "ros/messages/type.h"
#include "ros/session/frames.h"

tw_pose tw_planar_pose(double x, double y, double yaw) {
    return (tw_pose){.x = x, .y = y, .qz = sin(yaw / 2), .qw = cos(yaw / 2)};
}

/* In this form the quaternion's length does not matter. */
double tw_pose_yaw(tw_pose pose) {
    return atan2(2 * (pose.qw * pose.qz + pose.qx * pose.qy),
                 pose.qw * pose.qw + pose.qx * pose.qx - pose.qy * pose.qy - pose.qz * pose.qz);
}

static double dot(tw_pose a, tw_pose b) {
    return a.qx * b.qx + a.qy * b.qy + a.qz * b.qz + a.qw * b.qw;
}

/* The pose with its position turned by the other's rotation, which people often write with only a
 * few digits, so its length is divided out. */
static tw_pose turn_position(tw_pose by, tw_pose pose) {
    double squared = dot(by, by);
    double scale = squared > 0 ? 2 / squared : 0;
    double x = scale * (by.qy * pose.z - by.qz * pose.y);
    double y = scale * (by.qz * pose.x - by.qx * pose.z);
    double z = scale * (by.qx * pose.y - by.qy * pose.x);
    pose.x += by.qw * x + by.qy * z - by.qz * y;
    pose.y += by.qw * y + by.qz * x - by.qx * z;
    pose.z += by.qw * z + by.qx * y - by.qy * x;
    return pose;
}

tw_pose tw_pose_compose(tw_pose outer, tw_pose inner) {
    tw_pose turned = turn_position(outer, inner);
    return (tw_pose){
        .x = outer.x + turned.x,
        .y = outer.y + turned.y,
        .z = outer.z + turned.z,
        .qx = outer.qw * inner.qx + outer.qx * inner.qw + outer.qy * inner.qz - outer.qz * inner.qy,
        .qy = outer.qw * inner.qy + outer.qy * inner.qw + outer.qz * inner.qx - outer.qx * inner.qz,
        .qz = outer.qw * inner.qz + outer.qz * inner.qw + outer.qx * inner.qy - outer.qy * inner.qx,
        .qw = outer.qw * inner.qw - outer.qx * inner.qx - outer.qy * inner.qy - outer.qz * inner.qz,
    };
}

tw_pose tw_pose_invert(tw_pose pose) {
    tw_pose opposite = {-pose.x, -pose.y, -pose.z, -pose.qx, -pose.qy, -pose.qz, pose.qw};
    return turn_position(opposite, opposite);
}

static void mix_rotations(tw_pose *into, double own, tw_pose other, double others) {
    into->qx = own * into->qx + others * other.qx;
    into->qy = own * into->qy + others * other.qy;
    into->qz = own * into->qz + others * other.qz;
    into->qw = own * into->qw + others * other.qw;
}

bool tw_normalize_pose(tw_pose *pose) {
    const double tolerance = 0.01; /* tf2's */
    double squared = dot(*pose, *pose);
    if (!isfinite(pose->x + pose->y + pose->z + squared) || fabs(squared - 1) >= tolerance)
        return false;
    mix_rotations(pose, 1 / sqrt(squared), *pose, 0);
    return true;
}

tw_pose tw_pose_between(tw_pose from, tw_pose to, double share) {
    const double tiny_angle = 1e-6;
    double cosine = dot(from, to);
    double angle = acos(fmin(fabs(cosine), 1));
    double own = angle < tiny_angle ? 1 - share : sin((1 - share) * angle) / sin(angle);
    double others = angle < tiny_angle ? share : sin(share * angle) / sin(angle);
    /* A quaternion and its negative are one rotation, and the sign picks the shorter way round. */
    mix_rotations(&from, own, to, cosine < 0 ? -others : others);
    from.x += share * (to.x - from.x);
    from.y += share * (to.y - from.y);
    from.z += share * (to.z - from.z);
    return from;
}

/* Both are seven doubles in the order of tw_pose's, so a long path is read at the speed of a copy.
 */
static void *find_pose(tw_message message, const char *path) {
    tw_message part = tw_message_at(message, path);
    if (!part.data || part.type->size != sizeof(tw_pose) || part.type->has_sequences)
        return NULL;
    const char *name = tw_message_type_name(part.type);
    bool is_pose =
        !strcmp(name, "geometry_msgs/msg/Pose") || !strcmp(name, "geometry_msgs/msg/Transform");
    return is_pose ? part.data : NULL;
}

tw_pose tw_message_pose(tw_message message, const char *path) {
    const tw_pose *found = find_pose(message, path);
    return found ? *found : TW_IDENTITY;
}

bool tw_message_set_pose(tw_message message, const char *path, tw_pose pose) {
    tw_pose *found = find_pose(message, path);
    if (found)
        *found = pose;
    return found != NULL;
}
