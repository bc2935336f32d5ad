/* A managed node, as ROS's lifecycle tools and Nav2's lifecycle manager see one. */
#ifndef TW_ROS_MANAGED_H
#define TW_ROS_MANAGED_H

#include <tickwood/ros.h>

/* The numbers are lifecycle_msgs'. */
typedef enum tw_lifecycle_state {
    TW_STATE_UNKNOWN,
    TW_UNCONFIGURED,
    TW_INACTIVE,
    TW_ACTIVE,
    TW_FINALIZED,
    TW_CONFIGURING = 10,
    TW_CLEANING_UP,
    TW_SHUTTING_DOWN,
    TW_ACTIVATING,
    TW_DEACTIVATING,
    TW_ERROR_PROCESSING
} tw_lifecycle_state;

typedef struct tw_managed tw_managed;

/* Each does a transition's work, and calls tw_finish_transition, at once or at any later time.
 * Meanwhile the node answers get_state, and further requests wait their turn. One that is NULL
 * succeeds. `shut_down` may come in any primary state, so also while the node is active. */
typedef struct tw_transition_handlers {
    void (*configure)(void *context, tw_managed *managed);
    void (*activate)(void *context, tw_managed *managed);
    void (*deactivate)(void *context, tw_managed *managed);
    void (*clean_up)(void *context, tw_managed *managed);
    void (*shut_down)(void *context, tw_managed *managed);
    void *context;
} tw_transition_handlers;

/* Offers the lifecycle services and ~/transition_event, once for a node. It starts unconfigured,
 * and lasts as long as the node. While it is active it keeps up a bond on `bond`, with a heartbeat
 * every `bond_heartbeat_period` seconds; the manager takes 4 s without one for a crash. */
tw_managed *tw_ros_manage(tw_ros *ros, const tw_transition_handlers *handlers, tw_ros_error *error);

tw_lifecycle_state tw_managed_state(const tw_managed *managed);
/* A failure goes back to the state before, except that a shutdown always ends finalized. */
void tw_finish_transition(tw_managed *managed, bool succeeded);

/* Makes the transitions that lead to a primary state, after the one under way: TW_ACTIVE to start
 * unasked, or TW_FINALIZED to deactivate, clean up and shut down. It gives up at a failure, but on
 * the way to TW_FINALIZED it then shuts down directly. Handlers may run before it returns. */
void tw_head_for_state(tw_managed *managed, tw_lifecycle_state goal);

/* Offers the six parameter services, for `ros2 param`. It needs no tw_ros_manage. They show the
 * parameters that are set, so set a default with tw_ros_set_parameter for it to be listed. */
bool tw_serve_parameters(tw_ros *ros, tw_ros_error *error);

#endif
