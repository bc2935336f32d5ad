/* A line through points. */
#ifndef TW_SIM_PATH_H
#define TW_SIM_PATH_H

#include "compile/arena.h"
#include "sim/geometry.h"

typedef struct tw_path_point {
    tw_point at;
    double along; /* from the first */
} tw_path_point;

/* Start one as {.arena = ...}. Emptying it keeps its memory for the next use. */
typedef struct tw_path {
    tw_arena *arena;
    TW_VECTOR(tw_path_point) points;
    double last_yaw;
    bool out_of_memory; /* so points are missing */
} tw_path;

/* Why something that was asked of the robot failed. */
typedef struct tw_setback {
    const char *code; /* the name of Nav2's error code for it */
    const char *reason;
} tw_setback;

extern const tw_setback tw_out_of_memory;

void tw_path_empty(tw_path *path);
void tw_path_add(tw_path *path, tw_point point);
/* Goes straight on to the point, in steps no longer than `spacing`. */
void tw_path_extend(tw_path *path, tw_point to, double spacing);

/* The rest need a path that has points. */

static inline const tw_path_point *tw_path_end(const tw_path *path) {
    return &path->points.items[path->points.count - 1];
}

/* The last point that is no further along than that. */
uint32_t tw_path_index(const tw_path *path, double along);
tw_point tw_path_at(const tw_path *path, double along);
/* Towards the next point; at the end, `last_yaw`. */
double tw_path_yaw(const tw_path *path, uint32_t index);
/* How far along the path it first comes about as near to the point as it ever does. */
double tw_path_locate(const tw_path *path, tw_point point);

#endif
