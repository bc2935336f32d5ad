#include "nav2/poses.h"

#include <math.h>

tw_poses tw_poses_in(tw_message message) {
    static const char *const fields[] = {"poses", "goals", ""};
    for (size_t i = 0; i < TW_COUNT(fields); i++) {
        tw_message items = tw_message_at(message, fields[i]);
        const tw_message_type *item = items.type ? tw_message_item_type(items.type) : NULL;
        if (item)
            return (tw_poses){.whole = message,
                              .field = fields[i],
                              .items = items,
                              .count = tw_message_count(items),
                              .x = tw_find_route(item, "pose.position.x", NULL),
                              .y = tw_find_route(item, "pose.position.y", NULL)};
    }
    return (tw_poses){.field = ""};
}

tw_pose tw_pose_at(const tw_poses *poses, size_t index) {
    return tw_message_pose(tw_message_item(poses->items, index), "pose");
}

tw_message tw_poses_slice(const tw_poses *poses, size_t first, size_t count, size_t spare) {
    tw_message made = tw_message_create(poses->whole.type);
    tw_message_copy(made, "header", tw_message_at(poses->whole, "header"));
    tw_message_resize(made, poses->field, count + spare);
    tw_poses slice = tw_poses_in(made);
    for (size_t i = 0; i < count; i++)
        tw_poses_put(&slice, i, tw_message_item(poses->items, first + i));
    return made;
}

void tw_poses_put(const tw_poses *poses, size_t index, tw_message stamped) {
    tw_message_copy(tw_message_item(poses->items, index), "", stamped);
}

/* Only x and y, for less than tw_pose_at. */
static tw_pose place_at(const tw_poses *poses, size_t index) {
    tw_message item = tw_message_item(poses->items, index);
    return (tw_pose){.x = tw_message_value(tw_message_follow(item, poses->x)).as.real,
                     .y = tw_message_value(tw_message_follow(item, poses->y)).as.real};
}

double tw_planar_distance(tw_pose a, tw_pose b) {
    return hypot(a.x - b.x, a.y - b.y);
}

double tw_distance_to(const tw_poses *poses, size_t index, tw_pose pose) {
    return tw_planar_distance(place_at(poses, index), pose);
}

double tw_path_length(const tw_poses *poses, size_t from) {
    double length = 0;
    for (size_t i = from; i + 1 < poses->count; i++)
        length += tw_distance_to(poses, i, place_at(poses, i + 1));
    return length;
}

size_t tw_walk_path(const tw_poses *poses, size_t from, size_t limit, double distance) {
    double walked = 0;
    size_t at = from;
    while (at != limit) {
        size_t next = at < limit ? at + 1 : at - 1;
        walked += tw_distance_to(poses, at, place_at(poses, next));
        if (walked > distance)
            break;
        at = next;
    }
    return at;
}

static double angle_between(tw_pose a, tw_pose b) {
    double dot = a.qx * b.qx + a.qy * b.qy + a.qz * b.qz + a.qw * b.qw;
    return 2 * acos(fmin(fabs(dot), 1));
}

size_t tw_nearest_pose(const tw_poses *poses, size_t from, size_t end, tw_pose pose,
                       double angle_weight) {
    size_t nearest = from;
    double least = INFINITY;
    for (size_t i = from; i < end; i++) {
        double distance = tw_distance_to(poses, i, pose);
        if (angle_weight != 0)
            distance = hypot(distance, angle_weight * angle_between(tw_pose_at(poses, i), pose));
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}
