/* Values to and from rcl_interfaces' ParameterValue. */
#ifndef TW_ROS_PARAMETER_VALUES_H
#define TW_ROS_PARAMETER_VALUES_H

#include <tickwood/message.h>

/* The numbers are rcl_interfaces'. */
typedef enum tw_parameter_type {
    TW_PARAMETER_NOT_SET,
    TW_PARAMETER_BOOL,
    TW_PARAMETER_INTEGER,
    TW_PARAMETER_DOUBLE,
    TW_PARAMETER_STRING,
    TW_PARAMETER_BYTES,
    TW_PARAMETER_BOOLS,
    TW_PARAMETER_INTEGERS,
    TW_PARAMETER_DOUBLES,
    TW_PARAMETER_STRINGS,
    TW_PARAMETER_TYPE_COUNT
} tw_parameter_type;

typedef struct tw_parameter_form {
    const char *name;  /* "double_array" */
    const char *field; /* that holds such a value */
} tw_parameter_form;

extern const tw_parameter_form tw_parameter_forms[TW_PARAMETER_TYPE_COUNT];

/* A list's is by its first item, and an empty one counts as texts. */
tw_parameter_type tw_parameter_type_of(tw_value value);

/* False if the value cannot be made one of that type. */
bool tw_pack_parameter(tw_message to, tw_parameter_type type, tw_value value);
/* The value points into the message, and a list's items into `*memory`, which is to be freed. It is
 * TW_NONE if it is not set, and without memory. */
tw_value tw_unpack_parameter(tw_message from, void **memory);

#endif
