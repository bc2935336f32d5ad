#ifndef TW_SERVE_PAYLOAD_H
#define TW_SERVE_PAYLOAD_H

#include <tickwood/ros.h>

#define TW_PAYLOAD "payload"

/* Writes an ExecuteTree goal's text to the entry `payload`. If it is a YAML or JSON mapping, its
 * values go to the root entries of their keys as well. */
bool tw_write_payload(tw_ros *ros, const char *payload, tw_instance *instance, int64_t time,
                      tw_ros_error *error);

#endif
