/* How far a node looks for peers, by the ROS environment. */
#ifndef TW_CYCLONE_REACH_H
#define TW_CYCLONE_REACH_H

#include <netinet/in.h>

#include "ros/transport/transport.h"

typedef enum tw_range {
    TW_NOBODY,
    TW_THIS_MACHINE, /* and the static peers */
    TW_SUBNET,
    TW_AS_CONFIGURED /* whatever Cyclone's own configuration says */
} tw_range;

enum { TW_MAX_STATIC_PEERS = 128 };

typedef struct tw_reach {
    uint32_t domain;
    tw_range range;
    const char *chosen_by; /* for the note at the start; NULL for the default */
    size_t peer_count;
    struct sockaddr_in peers[TW_MAX_STATIC_PEERS]; /* with the port 0 for the usual ones */
} tw_reach;

bool tw_read_reach(tw_reach *reach, const tw_transport_options *options, tw_ros_error *error);
void tw_tell_reach(const tw_reach *reach, const tw_transport_options *options);

#endif
