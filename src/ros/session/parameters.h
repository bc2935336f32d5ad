/* A node's parameters, and the YAML that sets them. */
#ifndef TW_ROS_PARAMETERS_H
#define TW_ROS_PARAMETERS_H

#include "compile/map.h"
#include "ros/session/arguments.h"

typedef struct tw_parameter {
    const char *name;
    tw_value value; /* TW_NONE once it is unset */
    void *content;  /* the value's texts and items */
} tw_parameter;

/* Start one as {.arena.allocator = ...}. */
struct tw_parameters {
    tw_arena arena;
    tw_map by_name;
    TW_VECTOR(tw_parameter *) all; /* in the order in which they were first set */
};

void tw_clear_parameters(tw_parameters *parameters);
tw_value tw_get_parameter(const tw_parameters *parameters, const char *name);
/* Copies the value. False without memory, and for a value that no ROS parameter can hold: an
 * object, or a list whose items differ in type. */
bool tw_put_parameter(tw_parameters *parameters, const char *name, tw_value value);

/* A parameter file's values for the node with that full name. A fault in any node's is an error. */
bool tw_read_parameter_file(tw_parameters *parameters, const char *full_name, const char *path,
                            tw_ros_error *error);
/* The value of `-p name:=yaml`. With no `parameters`, it is only checked. */
bool tw_read_parameter(tw_parameters *parameters, const char *name, const char *yaml,
                       tw_ros_error *error);

#endif
