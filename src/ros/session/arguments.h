/* What --ros-args say: the node's name, its remaps and its parameters. */
#ifndef TW_ROS_ARGUMENTS_H
#define TW_ROS_ARGUMENTS_H

#include <tickwood/ros.h>

typedef struct tw_parameters tw_parameters;

typedef struct tw_arguments {
    const char *node_name;
    const char *node_namespace;
    const char *enclave;    /* or NULL */
    tw_log_level log_level; /* the least that is shown */
    tw_parameters *parameters;
    struct tw_remaps *remaps;
} tw_arguments;

tw_arguments *tw_read_arguments(const char *node_name, const char *const *words, size_t count,
                                tw_ros_error *error);
/* Takes NULL. */
void tw_free_arguments(tw_arguments *arguments);

enum { TW_MAX_ROS_NAME = 256 };

typedef struct tw_ros_name {
    char text[TW_MAX_ROS_NAME];
} tw_ros_name;

/* Checks, expands and remaps a name. An action's counts as a topic's, and as a service's. */
typedef enum tw_name_kind { TW_TOPIC_NAME = 1, TW_SERVICE_NAME, TW_ACTION_NAME } tw_name_kind;
bool tw_resolve_name(const tw_arguments *arguments, const char *name, tw_name_kind kind,
                     tw_ros_name *resolved, tw_ros_error *error);

/* The node's own, for the parts of the session that stand apart from session.h. */
tw_arguments *tw_ros_arguments(const tw_ros *ros);

#endif
