/* Serving services and actions. A server lasts as long as its node. */
#ifndef TICKWOOD_ROS_SERVERS_H
#define TICKWOOD_ROS_SERVERS_H

#include <tickwood/ros_clients.h>

/* `respond` fills in the response, which starts with its defaults. */
TW_API bool tw_ros_serve(tw_ros *ros, const char *name, const char *type,
                         void (*respond)(void *context, tw_message request, tw_message response),
                         void *context, tw_ros_error *error);

/* The same, for an answer that takes time: `receive` gets a request that lasts until tw_reply. */
typedef struct tw_request tw_request;
TW_API bool tw_ros_serve_slowly(tw_ros *ros, const char *name, const char *type,
                                void (*receive)(void *context, tw_request *request), void *context,
                                tw_ros_error *error);
TW_API tw_message tw_request_message(const tw_request *request);
TW_API tw_message tw_request_response(const tw_request *request);
TW_API void tw_reply(tw_request *request);

/* A goal that a client sent. It lasts until it is rejected or finished. */
typedef struct tw_served_goal tw_served_goal;

typedef struct tw_action_handlers {
    /* Whether to take the goal. One that is taken may be finished at once, or at any later time. */
    bool (*accept)(void *context, tw_served_goal *goal);
    /* Whether the goal will be cancelled. If so, finish it, now or once it has stopped. */
    bool (*cancel)(void *context, tw_served_goal *goal);
    void *context;
} tw_action_handlers;

TW_API bool tw_ros_serve_action(tw_ros *ros, const char *name, const char *type,
                                const tw_action_handlers *handlers, tw_ros_error *error);

TW_API tw_message tw_served_message(const tw_served_goal *goal);
/* The goal's own feedback and result, to be filled in. They start with their defaults. */
TW_API tw_message tw_served_feedback(tw_served_goal *goal);
TW_API tw_message tw_served_result(tw_served_goal *goal);
/* Sends the feedback as it is now. */
TW_API void tw_send_feedback(tw_served_goal *goal);
/* With TW_SUCCEEDED, TW_ABORTED or TW_CANCELED. Goals that are left when the node closes are
 * aborted. */
TW_API void tw_finish_goal(tw_served_goal *goal, tw_outcome outcome);

#endif
