/* Messages from text: YAML (literal.c), and values between semicolons (semicolons.c). */
#ifndef TW_ROS_MESSAGES_LITERAL_H
#define TW_ROS_MESSAGES_LITERAL_H

#include "ros/messages/type.h"

/* The way to the part that is being read, for errors. All zeros is the whole. */
typedef struct tw_trail {
    const struct tw_trail *outer;
    const char *field; /* NULL for an item */
    size_t index;
} tw_trail;

/* Puts the part's path before the error's "must be ...", and returns false. */
bool tw_blame_part(const tw_trail *trail, tw_ros_error *error);

/* These say what is wrong, and where. */
bool tw_read_spelled(tw_message primitive, const char *text, size_t size, const tw_trail *trail,
                     tw_ros_error *error);
bool tw_resize_for_literal(tw_message array, size_t count, const tw_trail *trail,
                           tw_ros_error *error);

bool tw_takes_semicolons(const tw_message_type *type);
bool tw_read_semicolons(tw_message message, const char *text, size_t size, const tw_trail *trail,
                        tw_ros_error *error);

#endif
