/* RosLookupTransform. */
#include "ros/session/frames.h"

#include <string.h>

#include "core/ports.h"
#include "ros/nodes/inquiry.h"
#include "ros/nodes/standard.h"

enum { TARGET, SOURCE, TIME, MAX_AGE, WAIT, TRANSFORM, POSE };

static const tw_row_port ports[] = {
    TW_TEXT_PORT("target_frame", .flags = TW_REQUIRED,
                 .description = "The frame that the answer is in, such as map."),
    TW_TEXT_PORT("source_frame", .flags = TW_REQUIRED,
                 .description = "The frame that is looked for, such as base_link."),
    {.name = "time",
     .type = "builtin_interfaces/msg/Time",
     .description = "A stamp within the last 10 s; by default the latest."},
    TW_DURATION_PORT("max_age_msec", .default_text = "1000",
                     .description =
                         "A link that has been silent for longer is stale; 0 for never."),
    TW_DURATION_PORT("wait_msec", .default_text = TW_DISCOVERY_MSEC,
                     .description = "How long after /tf was opened the node still waits for it."),
    {.name = "transform",
     .direction = TW_OUT,
     .type = "geometry_msgs/msg/TransformStamped",
     .description = "From the target frame to the source frame."},
    {.name = "pose",
     .direction = TW_OUT,
     .type = "geometry_msgs/msg/PoseStamped",
     .description = "Of the source frame, in the target frame."},
    TW_REASON_PORTS,
};

typedef struct question {
    const char *target;
    const char *source;
    int64_t time;
    int64_t max_age;
    int64_t wait;
} question;

static bool read_question(tw_node *node, question *asked) {
    tw_message time = tw_is_bound(node, TIME) ? tw_get_message(node, TIME) : (tw_message){0};
    asked->time = tw_message_time(time, "");
    return (time.data || !tw_is_bound(node, TIME)) && tw_get_text(node, TARGET, &asked->target) &&
           tw_get_text(node, SOURCE, &asked->source) &&
           tw_get_milliseconds(node, MAX_AGE, &asked->max_age) &&
           tw_get_milliseconds(node, WAIT, &asked->wait);
}

static bool is_same_pose(tw_pose a, tw_pose b) {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.qx == b.qx && a.qy == b.qy && a.qz == b.qz &&
           a.qw == b.qw;
}

static bool says_already(tw_message old, uint32_t port, const question *asked,
                         const tw_lookup *found) {
    return old.data && tw_message_time(old, "header.stamp") == found->stamp &&
           is_same_pose(tw_message_pose(old, ports[port].name), found->pose) &&
           !strcmp(tw_message_text(old, "header.frame_id"), tw_frame_name(asked->target)) &&
           (port == POSE ||
            !strcmp(tw_message_text(old, "child_frame_id"), tw_frame_name(asked->source)));
}

/* A tick with no new transform makes no message. */
static bool write_output(tw_node *node, uint32_t port, const question *asked,
                         const tw_lookup *found) {
    if (!tw_is_bound(node, port) ||
        says_already(tw_message_in(*tw_port_value(node, port)), port, asked, found))
        return true;
    tw_message message = tw_message_create(tw_row_port_type(node, port));
    tw_message_set_time(message, "header.stamp", found->stamp);
    tw_message_set(message, "header.frame_id", tw_text(tw_frame_name(asked->target)));
    if (port == TRANSFORM)
        tw_message_set(message, "child_frame_id", tw_text(tw_frame_name(asked->source)));
    tw_message_set_pose(message, ports[port].name, found->pose);
    bool written = tw_set_message(node, port, message);
    tw_message_release(message);
    return written;
}

static tw_status look_up(tw_node *node) {
    tw_ros *ros = tw_row_ros(node);
    tw_ros_error error;
    tw_frames *frames = tw_ros_frames(ros, &error);
    question asked;
    tw_lookup found;
    if (!frames)
        return tw_failf(node, "%s", error.text);
    if (!read_question(node, &asked))
        return TW_ERROR;
    if (!tw_look_up(frames, asked.target, asked.source, asked.time, &found, &error))
        return tw_ros_steady_time(ros) - frames->reading->opened_at < asked.wait
                   ? tw_report_status(node, TW_RUNNING)
                   : tw_report_failure(node, "no_transform", "%s", error.text);
    if (asked.max_age && found.age > asked.max_age)
        return tw_report_failure(node, "stale",
                                 "a transform between '%s' and '%s' has been silent for more than "
                                 "%g s",
                                 asked.target, asked.source, (double)asked.max_age / TW_SECOND);
    bool written =
        write_output(node, TRANSFORM, &asked, &found) && write_output(node, POSE, &asked, &found);
    return written ? tw_report_status(node, TW_SUCCESS) : TW_ERROR;
}

static const char *start_listening(const tw_node *node) {
    static _Thread_local tw_ros_error error;
    return !tw_row_is_live(node) || tw_ros_frames(tw_row_ros(node), &error) ? NULL : error.text;
}

static const tw_row rows[] = {
    {.name = "RosLookupTransform",
     .kind = TW_ROW_CUSTOM,
     .node_kind = TW_CONDITION,
     .behavior = &(const tw_behavior){.tick = look_up},
     .check = start_listening,
     .ports = ports,
     .port_count = TW_COUNT(ports),
     .description = "Finds one frame in another, and fails if a link between them is stale."},
};

const tw_row_table tw_frame_rows = {rows, TW_COUNT(rows)};
