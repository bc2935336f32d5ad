/* Types and messages that last as long as the rig's registry. */
#ifndef TESTS_ROS_MESSAGES_TYPES_H
#define TESTS_ROS_MESSAGES_TYPES_H

#include <tickwood/message.h>

#include "support/rig.h"

extern tw_ros_error last_error;

tw_interfaces *test_interfaces(void);
void define(const char *name, const char *definition);

/* These fail the test rather than give nothing. */
const tw_message_type *type_named(const char *name);
/* Defines test/msg/T. */
const tw_message_type *type_of_fields(const char *definition);
/* The test need not release it. */
tw_message message_of(const tw_message_type *type, const char *literal);
tw_message released_later(tw_message message);

/* In rig.scratch. */
const char *formatted(tw_message message);
/* The caller frees it. */
unsigned char *encoded(tw_message message, size_t *size);

/* Why the type cannot be found. */
const char *fault_of(const char *name);

#endif
