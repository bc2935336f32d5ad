#include "nav2/family.h"

#include "core/engine.h"

#define LOOK_AGAIN (20 * TW_MILLISECOND)
#define WARNING_PERIOD (5 * TW_SECOND)

bool tw_nav2_flag(tw_node *node, uint32_t port) {
    bool truth = false;
    return tw_get_bool(node, port, &truth) && truth;
}

const char *tw_nav2_text(tw_node *node, uint32_t port) {
    const char *text = "";
    return tw_get_text(node, port, &text) ? text : "";
}

tw_poses tw_nav2_poses(tw_node *node, uint32_t port) {
    return tw_poses_in(tw_get_message(node, port));
}

tw_status tw_nav2_require(tw_node *node, uint32_t port) {
    return tw_get(node, port).type == TW_NONE ? TW_ERROR : TW_RUNNING;
}

bool tw_nav2_is_used(const tw_node *node, uint32_t port) {
    return tw_row_port_type(node, port) && tw_port_entry(node, port) != TW_NO_ENTRY;
}

tw_status tw_nav2_give(tw_node *node, uint32_t port, tw_message made) {
    bool written = tw_set_message(node, port, made);
    tw_message_release(made);
    return written ? TW_SUCCESS : TW_ERROR;
}

void tw_nav2_clear(tw_node *node, uint32_t port) {
    if (tw_nav2_is_used(node, port))
        tw_nav2_give(node, port, tw_message_create(tw_row_port_type(node, port)));
}

bool tw_nav2_update(tw_node *node, uint32_t port, tw_message message) {
    return message.type && !tw_message_equal(message, tw_message_in(tw_get(node, port))) &&
           tw_set_message(node, port, message);
}

void tw_nav2_count_recovery(tw_node *node, uint32_t port) {
    int64_t count = 0;
    tw_get_int(node, port, &count);
    tw_set(node, port, tw_int(count + (count < INT32_MAX)));
}

tw_ros_error *tw_nav2_fault(void) {
    static _Thread_local tw_ros_error fault;
    return &fault;
}

static const char *hear(const tw_node *node, bool (*listen)(tw_robot *, tw_ros_error *)) {
    if (!tw_row_is_live(node))
        return NULL;
    tw_robot *robot = tw_nav2_robot(node);
    if (!robot)
        return "out of memory";
    return listen(robot, tw_nav2_fault()) ? NULL : tw_nav2_fault()->text;
}

const char *tw_nav2_hear_frames(const tw_node *node) {
    return hear(node, tw_robot_hear_frames);
}

const char *tw_nav2_hear_odometry(const tw_node *node) {
    return hear(node, tw_robot_hear_odometry);
}

/* A condition may be asked a hundred times a second. */
void tw_nav2_warn(tw_node *node, const char *text) {
    static const char key = 0;
    tw_ros *ros = tw_row_ros(node);
    struct {
        bool warned;
        int64_t at;
    } *last = tw_ros_shared(ros, &key, sizeof *last, NULL);
    int64_t now = tw_ros_steady_time(ros);
    if (!last || (last->warned && now - last->at < WARNING_PERIOD))
        return;
    last->warned = true;
    last->at = now;
    tw_ros_log(ros, TW_LOG_WARNING, "%s", text);
}

tw_status tw_nav2_go_without(tw_node *node, bool awaited, const char *reason) {
    if (!awaited) {
        tw_nav2_warn(node, reason);
        return TW_FAILURE;
    }
    tw_wake_at(node, tw_tick_time(node).tree + LOOK_AGAIN);
    return TW_RUNNING;
}

tw_status tw_nav2_locate(tw_node *node, const char *frame, uint32_t base_frame_port,
                         tw_lookup *found) {
    tw_robot *robot = tw_nav2_robot(node);
    tw_ros_error error;
    return tw_robot_locate(robot, frame, tw_nav2_text(node, base_frame_port), found, &error)
               ? TW_SUCCESS
               : tw_nav2_go_without(node, tw_robot_awaits_frames(robot), error.text);
}

tw_status tw_nav2_transform(tw_node *node, const char *frame, tw_message stamped, tw_pose *pose) {
    tw_robot *robot = tw_nav2_robot(node);
    tw_ros_error error;
    return tw_robot_transform(robot, frame, stamped, pose, &error)
               ? TW_SUCCESS
               : tw_nav2_go_without(node, tw_robot_awaits_frames(robot), error.text);
}

const char *tw_nav2_frame_of(tw_node *node, tw_message stamped, uint32_t port) {
    const char *frame = tw_message_text(stamped, "header.frame_id");
    return *frame ? frame : tw_nav2_text(node, port);
}

bool tw_nav2_parent_is_starting(tw_node *node) {
    const tw_record *at = node->record;
    do {
        at = tw_parent_of(at);
        if (at->shape == TW_SHAPE_TOP)
            return true;
        if (tw_cell_of(tw_instance_of(node), at)->phase == TW_PHASE_RUNNING)
            return false;
    } while (at->child_count == 1);
    return true;
}

int64_t tw_nav2_due_in(tw_node *node, double seconds) {
    double duration = seconds * (double)TW_SECOND;
    if (!(duration < 0x1p62))
        return TW_NEVER;
    return tw_later(tw_tick_time(node).tree, duration > 0 ? (int64_t)duration : 0);
}
