#ifndef TW_CYCLONE_DOMAIN_H
#define TW_CYCLONE_DOMAIN_H

#include <dds/dds.h>

#include "ros/transport/transport.h"

/* Starts Cyclone as the environment asks, and returns a participant, or 0. Deleting its parent ends
 * all. */
dds_entity_t tw_join_domain(const tw_transport_options *options, tw_ros_error *error);

#endif
