/* Asking a costmap what some poses cost, for the nodes that use nav2_msgs/srv/GetCosts. */
#ifndef TW_NAV2_COSTS_H
#define TW_NAV2_COSTS_H

#include "nav2/family.h"

/* Their ports start with these. */
enum { COST_THRESHOLD, UNKNOWN_IS_OBSTACLE, USE_FOOTPRINT, FIRST_COST_PORT };
#define COST_PORTS                                                                               \
    INPUT("cost_threshold", "float64", "254.0", "The least cost that is a collision."),          \
        INPUT("consider_unknown_as_obstacle", "bool", "false", "Whether unknown space counts."), \
        FIELD("use_footprint", "request.use_footprint", "true",                                  \
              "Whether the whole footprint is looked at, or a point.")

#define ASKS_FOR_COSTS                                                                       \
    .type = "nav2_msgs/srv/GetCosts", .endpoint = "/global_costmap/get_cost_global_costmap", \
    .releases = TW_LYRICAL

/* Whether the response has a cost for each of that many poses. */
static inline bool tw_nav2_has_costs(tw_message response, size_t count) {
    return tw_message_int(response, "success") &&
           tw_message_count(tw_message_at(response, "costs")) == count;
}

static inline bool tw_nav2_collides(tw_node *node, tw_message response, size_t index) {
    enum { LETHAL = 254, UNKNOWN = 255 };
    double cost = tw_message_real(tw_message_item(tw_message_at(response, "costs"), index), "");
    double threshold = LETHAL;
    tw_get_real(node, COST_THRESHOLD, &threshold);
    return !(cost < threshold) && (cost != UNKNOWN || tw_nav2_flag(node, UNKNOWN_IS_OBSTACLE));
}

#endif
