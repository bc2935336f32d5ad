/* ROS's lifecycle state machine, as tables. */
#ifndef TW_ROS_MANAGED_STATES_H
#define TW_ROS_MANAGED_STATES_H

#include "ros/session/managed.h"

typedef struct tw_state_name {
    const char *label;
    tw_lifecycle_state id;
} tw_state_name;

typedef struct tw_transition {
    const char *label;
    uint8_t id;
    tw_lifecycle_state from;
    tw_lifecycle_state to;
} tw_transition;

enum { TW_STATE_COUNT = 11, TW_TRANSITION_COUNT = 25 };
extern const tw_state_name tw_states[TW_STATE_COUNT];
extern const tw_transition tw_transitions[TW_TRANSITION_COUNT];

static inline bool tw_is_primary(tw_lifecycle_state state) {
    return state < TW_CONFIGURING;
}

/* "unknown" for a number that is no state's. */
const char *tw_state_label(tw_lifecycle_state state);
/* The transition out of a state that has the label, or if that is empty the id; or NULL. */
const tw_transition *tw_find_transition(tw_lifecycle_state from, const char *label, int64_t id);
/* The state in which a transition out of a primary state ends, if it succeeds. */
tw_lifecycle_state tw_transition_goal(const tw_transition *transition);

#endif
