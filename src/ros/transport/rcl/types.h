/* The type supports that a ROS installation has compiled, loaded by name. */
#ifndef TW_RCL_TYPES_H
#define TW_RCL_TYPES_H

#include <rosidl_runtime_c/service_type_support_struct.h>
#include <rosidl_typesupport_introspection_c/message_introspection.h>

#include <tickwood/message.h>

typedef struct tw_rcl_type {
    const rosidl_message_type_support_t *support;
    const rosidl_typesupport_introspection_c__MessageMembers *layout;
} tw_rcl_type;

/* `suffix` is "", "_Request" or "_Response". */
bool tw_rcl_message_type(tw_rcl_type *found, const char *name, const char *suffix,
                         tw_ros_error *error);
const rosidl_service_type_support_t *tw_rcl_service_type(const char *name, tw_ros_error *error);

/* A message as ROS's C struct. NULL without memory. */
void *tw_rcl_struct_make(const tw_rcl_type *type);
/* Takes NULL. */
void tw_rcl_struct_free(const tw_rcl_type *type, void *message);

#endif
