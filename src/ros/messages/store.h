/* The memory of a message, and the changes that may need more of it. */
#ifndef TW_ROS_MESSAGES_STORE_H
#define TW_ROS_MESSAGES_STORE_H

#include <stdalign.h>

#include "compile/arena.h"
#include "ros/messages/type.h"

/* A message's fixed part follows its store, in the same allocation. */
typedef struct tw_message_store {
    alignas(max_align_t) tw_arena arena; /* for the strings and sequences that changes add */
    size_t references;
    bool spoilt;
} tw_message_store;

/* A message that is not yet filled in, with `room` more bytes after it. */
tw_message tw_allocate_message(const tw_message_type *type, size_t room);

/* Copies without a check: `from` must be of a like type, and within the bounds of `to`. */
bool tw_assign_message(tw_message to, tw_message from);
/* False if the text passes the string's bound, or is not UTF-8 and the string is wide. */
bool tw_put_string(tw_message string, const char *text, size_t size);

/* Whether the two differ in nothing but bounds, and such names as byte for uint8. */
bool tw_are_like_types(const tw_message_type *a, const tw_message_type *b);

#endif
