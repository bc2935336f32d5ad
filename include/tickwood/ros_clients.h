/* Calling services and actions. Calls and goals are known by plain ids, which fit a node's state.
 * They leave at tw_ros_send, as soon as there is a server. */
#ifndef TICKWOOD_ROS_CLIENTS_H
#define TICKWOOD_ROS_CLIENTS_H

#include <tickwood/node.h>
#include <tickwood/ros.h>

typedef enum tw_outcome {
    TW_PENDING,
    TW_SUCCEEDED,   /* also of a call that was answered */
    TW_ABORTED,     /* by the server */
    TW_CANCELED,    /* by the server, or by another client */
    TW_REJECTED,    /* the server did not take the goal */
    TW_NO_SERVER,   /* none appeared in time */
    TW_NO_ANSWER,   /* the reply, or the goal's acceptance, did not come in time */
    TW_SERVER_LOST, /* it went away, or restarted and forgot the goal */
    TW_BLOCKED,     /* an earlier goal of the tree would not stop, so this one was never sent */
    TW_BAD_MESSAGE  /* the request could not be sent, or the reply could not be read */
} tw_outcome;

/* "no_server" and so on. */
TW_API const char *tw_outcome_name(tw_outcome outcome);

/* In steady time. A zero asks for the node's parameter, in milliseconds, and else for the default.
 */
typedef struct tw_patience {
    int64_t for_server; /* `wait_for_service_timeout`, 5 s */
    int64_t for_answer; /* `default_server_timeout`, 5 s */
    int64_t for_cancel; /* `stop_timeout`, 5 s */
} tw_patience;

/* It is valid until the call or the goal is dropped, or the next tw_ros_receive. */
typedef struct tw_answer {
    tw_outcome outcome;
    const char *details; /* a sentence that names the server; "" while pending and after success */
    tw_message message;  /* the response or the result, if the server gave one */
    tw_message feedback; /* a goal's latest, if any */
    uint32_t feedback_count;
} tw_answer;

/* Services. Asking for the same name and type again gives the same client. */

typedef struct tw_client tw_client;
TW_API tw_client *tw_ros_client(tw_ros *ros, const char *name, const char *type,
                                tw_ros_error *error);
TW_API const tw_message_type *tw_request_type(const tw_client *client);

/* Never 0, except without memory. */
typedef uint64_t tw_call;
TW_API tw_call tw_call_start(tw_client *client, tw_message request, tw_patience patience);
/* A call that is not known, such as another process's, has TW_NO_ANSWER. */
TW_API tw_answer tw_call_answer(tw_ros *ros, tw_call call);
/* One that has not left yet never will. An answer that nobody drops is kept for a minute. */
TW_API void tw_call_drop(tw_ros *ros, tw_call call);

/* Actions. */

typedef struct tw_action_client tw_action_client;
TW_API tw_action_client *tw_ros_action_client(tw_ros *ros, const char *name, const char *type,
                                              tw_ros_error *error);
TW_API const tw_message_type *tw_goal_type(const tw_action_client *client);
/* A client hears no feedback until this is called, which spares the traffic. */
TW_API bool tw_hear_feedback(tw_action_client *client, tw_ros_error *error);

/* A goal, and those that replace it. Their ids on the wire start with these bytes, so a process
 * that resumes from a checkpoint can find them. All zeros is no goal. */
typedef struct tw_goal {
    uint8_t stem[12];
    tw_patience patience; /* as it was given, for that process */
} tw_goal;

typedef struct tw_goal_options {
    tw_patience patience;
    bool urgent; /* it does not wait until the goals that its tree is cancelling have ended */
} tw_goal_options;

/* These are for a leaf's callbacks, which keep the goal in their state. tw_goal_start also takes
 * a NULL `node`, for a goal that no tree owns. The first two return false without memory. */

TW_API bool tw_goal_start(tw_node *node, tw_action_client *client, tw_goal *goal,
                          tw_message message, const tw_goal_options *options);
/* From now on the answer is the new message's. With `preempts` it is sent while the old one runs,
 * as Nav2's servers expect; otherwise that is cancelled first. */
TW_API bool tw_goal_replace(tw_ros *ros, const tw_goal *goal, tw_message message, bool preempts);
TW_API tw_answer tw_goal_answer(tw_ros *ros, const tw_goal *goal);
/* When the node finishes. Whatever may still run is cancelled, and holds the tree's next goal back.
 */
TW_API void tw_goal_drop(tw_ros *ros, const tw_goal *goal);

/* For `halt`: the cancel leaves at once, and is repeated until the goal has ended. */
TW_API void tw_goal_halt(tw_node *node, tw_action_client *client, const tw_goal *goal);
/* For `stopped`; it drops the goal when it says true. Past the deadline it raises an error. */
TW_API bool tw_goal_stopped(tw_node *node, tw_ros *ros, const tw_goal *goal);

/* The client of the action's cancel service. An empty request cancels every client's goals. */
TW_API tw_client *tw_cancel_client(tw_action_client *client);

#endif
