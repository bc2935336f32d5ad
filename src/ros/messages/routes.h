#ifndef TW_ROS_MESSAGES_ROUTES_H
#define TW_ROS_MESSAGES_ROUTES_H

#include "ros/messages/type.h"

/* To a field of this type at this offset or, without a type, to an array's item. */
typedef struct tw_hop {
    const tw_message_type *type;
    size_t offset;
    int64_t index; /* from the end if it is negative */
} tw_hop;

struct tw_route {
    const tw_message_type *from;
    const tw_message_type *to;
    size_t hop_count;
    tw_hop hops[];
};

#endif
