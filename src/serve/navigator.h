/* NavigateToPose and NavigateThroughPoses. What a release's action lacks is left out. */
#ifndef TW_SERVE_NAVIGATOR_H
#define TW_SERVE_NAVIGATOR_H

#include "serve/lineage.h"
#include "serve/offer.h"
#include "serve/progress.h"
#include "serve/settings.h"

#define TW_NAVIGATOR_RESULT "nav2_msgs/action/NavigateToPose_Result"

typedef struct tw_navigator {
    tw_offer offer;
    tw_ros *ros;
    tw_navigator_kind kind;
    const tw_server_settings *server_settings;
    const tw_navigator_settings *settings;
    const tw_message_type *path_type;
    const tw_message_type *waypoints_type; /* or NULL */
    tw_progress_gauge gauge;

    /* Of the running tree. */
    tw_navigation_entries entries;
    tw_lineage lineage;
} tw_navigator;

/* At each configuration, before it is served. It uses the settings and their arena from then on. */
bool tw_configure_navigator(tw_navigator *navigator, tw_navigator_kind kind, tw_ros *ros,
                            tw_server_settings *settings, tw_ros_error *error);

/* What a parameter's or a goal's text stands for. */
tw_tree_choice tw_tree_named(const char *name);

/* The release that the installed nav2_msgs are from, or TW_NAV2_AUTO where there are none. */
tw_nav2 tw_release_of_interfaces(tw_interfaces *interfaces);

#endif
