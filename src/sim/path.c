#include "sim/path.h"

#define ABOUT_AS_NEAR 0.1

const tw_setback tw_out_of_memory = {"UNKNOWN", "out of memory"};

void tw_path_empty(tw_path *path) {
    path->points.count = 0;
    path->out_of_memory = false;
}

void tw_path_add(tw_path *path, tw_point point) {
    tw_path_point next = {point, 0};
    if (path->points.count)
        next.along = tw_path_end(path)->along + tw_distance(tw_path_end(path)->at, point);
    path->out_of_memory |= !TW_PUSH(path->arena, path->points, next);
}

void tw_path_extend(tw_path *path, tw_point to, double spacing) {
    if (path->points.count) {
        tw_point from = tw_path_end(path)->at;
        int steps = (int)ceil(tw_distance(from, to) / spacing);
        if (!steps)
            return;
        for (int i = 1; i < steps; i++)
            tw_path_add(path, tw_between(from, to, (double)i / steps));
    }
    tw_path_add(path, to);
}

uint32_t tw_path_index(const tw_path *path, double along) {
    uint32_t low = 0;
    for (uint32_t high = path->points.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(path->points.items[middle].along <= along ? &low : &high) = middle;
    }
    return low;
}

tw_point tw_path_at(const tw_path *path, double along) {
    const tw_path_point *from = &path->points.items[tw_path_index(path, along)];
    if (from == tw_path_end(path) || along <= from->along)
        return from->at;
    return tw_between(from->at, from[1].at, (along - from->along) / (from[1].along - from->along));
}

double tw_path_yaw(const tw_path *path, uint32_t index) {
    const tw_path_point *from = &path->points.items[index];
    return from == tw_path_end(path) ? path->last_yaw : tw_bearing(from->at, from[1].at);
}

/* The nearest point of the stretch that starts at `from`. */
static tw_path_point project(const tw_path_point *from, tw_point point) {
    tw_point a = from->at;
    tw_point b = from[1].at;
    double length = from[1].along - from->along;
    double product = (point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y);
    double share = length > 0 ? tw_clamp(product / (length * length), 0, 1) : 0;
    return (tw_path_point){tw_between(a, b, share), from->along + share * length};
}

double tw_path_locate(const tw_path *path, tw_point point) {
    const tw_path_point *end = tw_path_end(path);
    double least = INFINITY;
    for (const tw_path_point *from = path->points.items; from < end; from++)
        least = tw_clamp(tw_distance(project(from, point).at, point), 0, least);
    for (const tw_path_point *from = path->points.items; from < end; from++) {
        tw_path_point nearest = project(from, point);
        if (tw_distance(nearest.at, point) <= least + ABOUT_AS_NEAR)
            return nearest.along;
    }
    return 0;
}
