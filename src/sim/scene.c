#include "sim/scene.h"

/* Between two samples, the smallest robot can be 1.6 mm nearer to something than at both. */
#define SAMPLE_SPACING 0.025
#define TOUCHING 0.001

void tw_scene_put(tw_scene *scene, const tw_figure *shape, bool present) {
    if (present) {
        scene->shapes[scene->count++] = shape;
        return;
    }
    uint32_t index = 0;
    while (scene->shapes[index] != shape)
        index++;
    scene->shapes[index] = scene->shapes[--scene->count];
}

bool tw_scene_fits(const tw_scene *scene, tw_point centre, double radius) {
    for (uint32_t i = 0; i < scene->count; i++)
        if (tw_figure_distance(scene->shapes[i], centre) < radius)
            return false;
    return tw_grid_fits(scene->grid, centre, radius);
}

bool tw_scene_lets_pass(const tw_scene *scene, tw_point from, tw_point to, double radius) {
    if (!tw_scene_fits(scene, to, radius))
        return false;
    int samples = (int)ceil(tw_distance(from, to) / SAMPLE_SPACING);
    for (int i = 1; i < samples; i++)
        if (!tw_scene_fits(scene, tw_between(from, to, (double)i / samples), radius))
            return false;
    return true;
}

/* A ray can always go on by its distance from the shape. */
static double cast_at(const tw_figure *shape, tw_point from, tw_point unit_on, double range) {
    double gone = 0;
    while (gone < range) {
        double left = tw_figure_distance(shape, tw_between(from, unit_on, gone));
        if (left < TOUCHING)
            return gone;
        gone += left;
    }
    return range;
}

double tw_scene_cast(const tw_scene *scene, tw_spot ray, double range) {
    tw_point unit_on = tw_ahead(ray, 1);
    range = tw_grid_cast(scene->grid, ray, range);
    for (uint32_t i = 0; i < scene->count; i++)
        range = cast_at(scene->shapes[i], ray.at, unit_on, range);
    return range;
}
