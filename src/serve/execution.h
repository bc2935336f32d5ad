/* BehaviorTree.ROS2's ExecuteTree: any tree that the server has, by its ID. */
#ifndef TW_SERVE_EXECUTION_H
#define TW_SERVE_EXECUTION_H

#include "serve/activity.h"
#include "serve/offer.h"
#include "serve/settings.h"

#define TW_EXECUTE_TREE "btcpp_ros2_interfaces/action/ExecuteTree"

typedef struct tw_execution {
    tw_offer offer;
    tw_ros *ros;
    char name[256];

    /* Of the running tree. */
    tw_activity activity;
} tw_execution;

/* At each configuration, before it is served. It uses the settings' arena from then on. */
bool tw_configure_execution(tw_execution *execution, tw_ros *ros, tw_server_settings *settings,
                            tw_ros_error *error);

#endif
