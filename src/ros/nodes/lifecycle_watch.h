/* What is known of another node's lifecycle state.
 *
 * All tree nodes that name it share one watch, which does not change during a tick. So a guard sees
 * a state no later than the branch that waits for it: a recovery under
 * `Inverter(IsLifecycleActive)` is always ended by its guard, and cannot pass for the mission's
 * success. */
#ifndef TW_ROS_LIFECYCLE_WATCH_H
#define TW_ROS_LIFECYCLE_WATCH_H

#include "ros/session/managed.h"
#include "ros/session/session.h"

typedef struct tw_lifecycle_watch {
    tw_ros *ros;
    const char *name;
    tw_client *get_state;
    const tw_reading *events;
    bool had_publisher;

    /* Questions are numbered from 1, and one is pending at a time. */
    tw_call pending;
    uint64_t asked;
    uint64_t answered;
    int64_t asked_at; /* steady */

    /* From the last answer or event. The state is unknown unless the outcome is a success. */
    tw_outcome outcome;
    tw_lifecycle_state state;
    int64_t known_at;   /* steady */
    bool is_from_event; /* so the node may only be passing through the state */
    char details[TW_DETAILS_SIZE];
} tw_lifecycle_watch;

/* It lasts as long as the node, and has taken in what has arrived. */
tw_lifecycle_watch *tw_watch_lifecycle(tw_ros *ros, const char *name, tw_ros_error *error);

/* TW_NEVER while nothing is known. */
int64_t tw_age_of_watch(const tw_lifecycle_watch *watch);
/* Unless a question is pending. */
void tw_ask_for_state(tw_lifecycle_watch *watch, tw_patience patience);

#endif
