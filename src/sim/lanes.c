#include "sim/lanes.h"

static tw_point position(const tw_site *site, uint32_t landmark) {
    return site->landmarks.items[landmark].spot.at;
}

uint32_t tw_nearest_junction(const tw_site *site, tw_point point) {
    uint32_t nearest = TW_NO_LANDMARK;
    double least = INFINITY;
    for (uint32_t i = 0; i < 2 * site->lanes.count; i++) {
        uint32_t end = site->lanes.items[i / 2].ends[i % 2];
        if (tw_distance(position(site, end), point) < least) {
            nearest = end;
            least = tw_distance(position(site, end), point);
        }
    }
    return nearest;
}

/* Bellman and Ford's, which is quick enough for as many lanes as a world may have. */
void tw_post_signs(const tw_site *site, const tw_scene *scene, uint32_t goal, tw_signpost *signs) {
    for (uint32_t i = 0; i < site->landmarks.count; i++)
        signs[i] = (tw_signpost){i == goal ? 0 : INFINITY, 0, TW_NO_LANDMARK};
    for (bool improved = true; improved;) {
        improved = false;
        for (uint32_t i = 0; i < 2 * site->lanes.count; i++) {
            uint32_t from = site->lanes.items[i / 2].ends[i % 2];
            uint32_t to = site->lanes.items[i / 2].ends[1 - i % 2];
            double distance =
                signs[to].distance + tw_distance(position(site, from), position(site, to));
            if (distance < signs[from].distance &&
                tw_scene_lets_pass(scene, position(site, from), position(site, to),
                                   site->robot.radius)) {
                signs[from] = (tw_signpost){distance, i / 2, to};
                improved = true;
            }
        }
    }
}
