/* Between the world's values and messages. A field that the loaded layout lacks is not set. */
#include "sim/face.h"

#include <string.h>

#include <tickwood/ros_frames.h>

static const tw_setback no_frame = {"TF_ERROR", "the pose has no header.frame_id"};
static const tw_setback unknown_frame = {"TF_ERROR", "the frame is not map, odom or base_link"};
static const tw_setback not_finite = {"INVALID_PATH", "a pose is not made of finite numbers"};
static const tw_setback empty_path = {"INVALID_PATH", "the path is empty"};
static const tw_setback path_outside = {"INVALID_PATH", "the path leaves the map"};

int64_t tw_sim_stamp(const tw_sim *sim) {
    return sim->keeps_clock ? sim->world->time : tw_ros_time(sim->ros);
}

void tw_sim_set_header(const tw_sim *sim, tw_message stamped, const char *frame) {
    tw_message_set(stamped, "header.frame_id", tw_text(frame));
    tw_message_set_time(stamped, "header.stamp", tw_sim_stamp(sim));
}

static tw_pose pose_of(tw_spot spot) {
    return tw_planar_pose(spot.at.x, spot.at.y, spot.yaw);
}

void tw_sim_set_spot(tw_message message, const char *path, tw_spot spot) {
    tw_message_set_pose(message, path, pose_of(spot));
}

/* Odometry is perfect, so its frame is the map's. */
static const tw_setback *find_frame(const tw_sim *sim, tw_message stamped, tw_pose *frame) {
    const char *name = tw_message_text(stamped, "header.frame_id");
    name += *name == '/';
    bool is_fixed = !strcmp(name, TW_MAP_FRAME) || !strcmp(name, "odom");
    *frame = pose_of(is_fixed ? (tw_spot){0} : sim->world->robot);
    if (is_fixed || !strcmp(name, TW_BASE_FRAME) || !strcmp(name, "base_footprint") ||
        !strcmp(name, "base_scan"))
        return NULL;
    return *name ? &unknown_frame : &no_frame;
}

static const tw_setback *read_in_frame(tw_pose frame, tw_message stamped, tw_spot *spot) {
    tw_pose pose = tw_pose_compose(frame, tw_message_pose(stamped, "pose"));
    *spot = (tw_spot){{pose.x, pose.y}, tw_pose_yaw(pose)};
    return isfinite(pose.x + pose.y + spot->yaw) ? NULL : &not_finite;
}

const tw_setback *tw_sim_read_spot(const tw_sim *sim, tw_message stamped, tw_spot *spot) {
    tw_pose frame;
    const tw_setback *setback = find_frame(sim, stamped, &frame);
    return setback ? setback : read_in_frame(frame, stamped, spot);
}

/* Paths are long, so the fields of their poses are looked up once for all of them. */
enum { X, Y, QZ, QW, HEADER, FIELD_COUNT };

static void find_fields(tw_message poses, const tw_route **fields) {
    static const char *const paths[] = {"pose.position.x", "pose.position.y", "pose.orientation.z",
                                        "pose.orientation.w", "header"};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] =
            poses.type ? tw_find_route(tw_message_item_type(poses.type), paths[i], NULL) : NULL;
}

const tw_setback *tw_sim_read_path(const tw_sim *sim, tw_message message, tw_path *path) {
    tw_message poses = tw_message_at(message, "poses");
    size_t count = tw_message_count(poses);
    tw_pose frame;
    tw_spot end;
    const tw_setback *setback = count ? find_frame(sim, message, &frame) : &empty_path;
    setback = setback ? setback : read_in_frame(frame, tw_message_item(poses, count - 1), &end);
    if (setback)
        return setback;
    const tw_route *fields[FIELD_COUNT];
    find_fields(poses, fields);
    tw_path_empty(path);
    path->last_yaw = end.yaw;
    for (size_t i = 0; i < count; i++) {
        tw_message item = tw_message_item(poses, i);
        tw_pose pose = tw_pose_compose(
            frame, (tw_pose){.x = tw_message_real(tw_message_follow(item, fields[X]), ""),
                             .y = tw_message_real(tw_message_follow(item, fields[Y]), ""),
                             .qw = 1});
        if (tw_grid_cell_at(&sim->site->grid, (tw_point){pose.x, pose.y}) < 0)
            return &path_outside;
        tw_path_add(path, (tw_point){pose.x, pose.y});
    }
    return path->out_of_memory ? &tw_out_of_memory : NULL;
}

void tw_sim_write_path(const tw_sim *sim, const tw_path *path, tw_message message) {
    tw_sim_set_header(sim, message, TW_MAP_FRAME);
    tw_message header = tw_message_at(message, "header");
    tw_message poses = tw_message_resize(message, "poses", path->points.count);
    const tw_route *fields[FIELD_COUNT];
    find_fields(poses, fields);
    for (uint32_t i = 0; i < path->points.count; i++) {
        tw_message item = tw_message_item(poses, i);
        tw_pose pose = pose_of((tw_spot){path->points.items[i].at, tw_path_yaw(path, i)});
        const double numbers[] = {pose.x, pose.y, pose.qz, pose.qw};
        for (size_t field = 0; field < TW_COUNT(numbers); field++)
            tw_message_set(tw_message_follow(item, fields[field]), "", tw_real(numbers[field]));
        tw_message_copy(tw_message_follow(item, fields[HEADER]), "", header);
    }
}

void tw_sim_abort(tw_served_goal *goal, const tw_setback *setback) {
    tw_message result = tw_served_result(goal);
    if (result.type) {
        tw_value code = tw_message_constant(result.type, setback->code);
        tw_message_set(result, "error_code",
                       code.type ? code : tw_message_constant(result.type, "UNKNOWN"));
    }
    tw_message_set(result, "error_msg", tw_text(setback->reason));
    tw_message_set(result, "success", tw_bool(false));
    tw_finish_goal(goal, TW_ABORTED);
}
