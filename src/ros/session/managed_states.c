#include "ros/session/managed_states.h"

#include <string.h>

const tw_state_name tw_states[TW_STATE_COUNT] = {
    {"unknown", TW_STATE_UNKNOWN},
    {"unconfigured", TW_UNCONFIGURED},
    {"inactive", TW_INACTIVE},
    {"active", TW_ACTIVE},
    {"finalized", TW_FINALIZED},
    {"configuring", TW_CONFIGURING},
    {"cleaningup", TW_CLEANING_UP},
    {"shuttingdown", TW_SHUTTING_DOWN},
    {"activating", TW_ACTIVATING},
    {"deactivating", TW_DEACTIVATING},
    {"errorprocessing", TW_ERROR_PROCESSING},
};

const tw_transition tw_transitions[TW_TRANSITION_COUNT] = {
    {"configure", 1, TW_UNCONFIGURED, TW_CONFIGURING},
    {"transition_success", 10, TW_CONFIGURING, TW_INACTIVE},
    {"transition_failure", 11, TW_CONFIGURING, TW_UNCONFIGURED},
    {"transition_error", 12, TW_CONFIGURING, TW_ERROR_PROCESSING},
    {"cleanup", 2, TW_INACTIVE, TW_CLEANING_UP},
    {"transition_success", 20, TW_CLEANING_UP, TW_UNCONFIGURED},
    {"transition_failure", 21, TW_CLEANING_UP, TW_INACTIVE},
    {"transition_error", 22, TW_CLEANING_UP, TW_ERROR_PROCESSING},
    {"activate", 3, TW_INACTIVE, TW_ACTIVATING},
    {"transition_success", 30, TW_ACTIVATING, TW_ACTIVE},
    {"transition_failure", 31, TW_ACTIVATING, TW_INACTIVE},
    {"transition_error", 32, TW_ACTIVATING, TW_ERROR_PROCESSING},
    {"deactivate", 4, TW_ACTIVE, TW_DEACTIVATING},
    {"transition_success", 40, TW_DEACTIVATING, TW_INACTIVE},
    {"transition_failure", 41, TW_DEACTIVATING, TW_ACTIVE},
    {"transition_error", 42, TW_DEACTIVATING, TW_ERROR_PROCESSING},
    {"shutdown", 5, TW_UNCONFIGURED, TW_SHUTTING_DOWN},
    {"shutdown", 6, TW_INACTIVE, TW_SHUTTING_DOWN},
    {"shutdown", 7, TW_ACTIVE, TW_SHUTTING_DOWN},
    {"transition_success", 50, TW_SHUTTING_DOWN, TW_FINALIZED},
    {"transition_failure", 51, TW_SHUTTING_DOWN, TW_FINALIZED},
    {"transition_error", 52, TW_SHUTTING_DOWN, TW_ERROR_PROCESSING},
    {"transition_success", 60, TW_ERROR_PROCESSING, TW_UNCONFIGURED},
    {"transition_failure", 61, TW_ERROR_PROCESSING, TW_FINALIZED},
    {"transition_error", 62, TW_ERROR_PROCESSING, TW_FINALIZED},
};

const char *tw_state_label(tw_lifecycle_state state) {
    for (size_t i = 0; i < TW_STATE_COUNT; i++)
        if (tw_states[i].id == state)
            return tw_states[i].label;
    return tw_states[0].label;
}

const tw_transition *tw_find_transition(tw_lifecycle_state from, const char *label, int64_t id) {
    for (size_t i = 0; i < TW_TRANSITION_COUNT; i++) {
        const tw_transition *transition = &tw_transitions[i];
        if (transition->from == from &&
            (*label ? !strcmp(label, transition->label) : id == transition->id))
            return transition;
    }
    return NULL;
}

tw_lifecycle_state tw_transition_goal(const tw_transition *transition) {
    return tw_find_transition(transition->to, "transition_success", 0)->to;
}
