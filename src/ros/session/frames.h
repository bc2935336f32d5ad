/* The parts of the transform buffer. */
#ifndef TW_ROS_FRAMES_H
#define TW_ROS_FRAMES_H

#include <tickwood/ros_frames.h>

#include "compile/map.h"

#define TW_IDENTITY ((tw_pose){.qw = 1})
#define TW_FRAME_MEMORY INT64_C(10000000000)

enum { TW_MAX_FRAMES = 10000, TW_MAX_FRAME_NAME = 255, TW_MAX_FRAME_SAMPLES = 4096 };

/* False, as in tf2, for one that is not finite or whose quaternion is far from a unit. */
bool tw_normalize_pose(tw_pose *pose);
/* In a straight line and at a steady turn, with `share` from 0 to 1. */
tw_pose tw_pose_between(tw_pose from, tw_pose to, double share);

typedef struct tw_frame_sample {
    int64_t stamp;
    struct tw_frame *parent;
    tw_pose pose;
} tw_frame_sample;

/* A ring of samples in the order of their stamps. All zeros is empty. */
typedef struct tw_frame_history {
    tw_frame_sample *samples;
    uint32_t capacity; /* a power of two */
    uint32_t first;
    uint32_t count;
} tw_frame_history;

/* From the oldest. */
static inline tw_frame_sample *tw_sighting(const tw_frame_history *history, uint32_t index) {
    return &history->samples[(history->first + index) & (history->capacity - 1)];
}

static inline tw_frame_sample *tw_newest_sample(const tw_frame_history *history) {
    return tw_sighting(history, history->count - 1);
}

/* It replaces a sample with the same stamp. False if it is too old to keep, and without memory. */
bool tw_add_sample(tw_frame_history *history, tw_frame_sample sample);
/* False outside the history, which is not empty. */
bool tw_sample_at(const tw_frame_history *history, int64_t time, tw_frame_sample *found);

typedef struct tw_frame {
    const char *name;
    tw_frame_history history; /* of its link to a parent; empty for a root */
    bool is_static;
    int64_t heard_at; /* steady */
    uint64_t climb;   /* the last one that passed through it */
    tw_lookup way;    /* from where that climb started */
} tw_frame;

struct tw_frames {
    tw_ros *ros;
    tw_arena arena;
    tw_map by_name;
    TW_VECTOR(tw_frame *) all;
    const tw_reading *reading; /* of /tf */
    int64_t clock;             /* the ROS time, when it was last looked at */
    uint64_t climbs;
    bool is_listening;
    bool has_warned;
};

/* tf2 ignores a leading slash, which ROS 1 allowed. */
static inline const char *tw_frame_name(const char *given) {
    return given + (*given == '/');
}

/* Forgets all but the static links if the ROS clock has jumped back, as when a simulator restarts.
 */
void tw_follow_clock(tw_frames *frames);

#endif
