#include "nav2/nav2.h"

#include "nav2/family.h"

bool tw_add_nav2_nodes(tw_ros *ros) {
    static const tw_nav2_family *const families[] = {
        &tw_nav2_navigation, &tw_nav2_routes,      &tw_nav2_behaviors, &tw_nav2_services,
        &tw_nav2_topics,     &tw_nav2_paths,       &tw_nav2_goals,     &tw_nav2_places,
        &tw_nav2_changes,    &tw_nav2_error_codes, &tw_nav2_motion,    &tw_nav2_pausing};
    for (size_t i = 0; i < TW_COUNT(families); i++)
        if (!tw_ros_add_rows(ros, families[i]->rows, families[i]->count))
            return false;
    return true;
}
