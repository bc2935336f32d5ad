/* The plane: metres and radians, with x to the right and y up. */
#ifndef TW_SIM_GEOMETRY_H
#define TW_SIM_GEOMETRY_H

#include <math.h>

typedef struct tw_point {
    double x, y;
} tw_point;

typedef struct tw_spot {
    tw_point at;
    double yaw;
} tw_spot;

/* A box along the axes, grown by a radius. A circle's box has no size. */
typedef struct tw_figure {
    tw_point centre;
    tw_point half;
    double radius;
} tw_figure;

static inline double tw_clamp(double value, double least, double most) {
    double raised = value > least ? value : least;
    return raised < most ? raised : most;
}

static inline double tw_distance(tw_point a, tw_point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static inline double tw_bearing(tw_point from, tw_point to) {
    return atan2(to.y - from.y, to.x - from.x);
}

/* The shorter turn from one heading to another. */
static inline double tw_turn(double from, double to) {
    return remainder(to - from, 2 * M_PI);
}

static inline tw_point tw_between(tw_point a, tw_point b, double share) {
    return (tw_point){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share};
}

static inline tw_point tw_ahead(tw_spot spot, double distance) {
    return (tw_point){spot.at.x + cos(spot.yaw) * distance, spot.at.y + sin(spot.yaw) * distance};
}

/* The point of the shape's box that is nearest. */
static inline tw_point tw_figure_nearest(const tw_figure *shape, tw_point to) {
    tw_point centre = shape->centre;
    return (tw_point){tw_clamp(to.x, centre.x - shape->half.x, centre.x + shape->half.x),
                      tw_clamp(to.y, centre.y - shape->half.y, centre.y + shape->half.y)};
}

/* Zero or less within it. */
static inline double tw_figure_distance(const tw_figure *shape, tw_point to) {
    return tw_distance(tw_figure_nearest(shape, to), to) - shape->radius;
}

#endif
