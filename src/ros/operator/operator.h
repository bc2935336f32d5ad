/* The operator over ROS 2.
 *
 *     operator.c    the offer, and the calls that wait for their answers
 *     commands.c    from a call's words to a command
 *     status.c      from a snapshot to a message */
#ifndef TW_ROS_OPERATOR_H
#define TW_ROS_OPERATOR_H

#include <tickwood/ros_operator.h>

#define TW_HEARTBEAT_PERIOD TW_SECOND

/* `words` is cut up, and the command points into it. `now` is ROS's time. Returns NULL, or what is
 * wrong with them. */
const char *tw_read_command(char *words, int64_t now, tw_command *command);

typedef struct tw_operator_facts {
    uint64_t heartbeat; /* how many were published before */
    bool allows_control;
    bool has_ended;
} tw_operator_facts;

/* Fills in a new DiagnosticArray. */
void tw_write_status(tw_message array, tw_ros *ros, const tw_snapshot *snapshot,
                     tw_operator_facts facts);

#endif
