/* An action's server, over three services and two topics. */
#include <stdlib.h>
#include <string.h>

#include "ros/session/session.h"

/* An ended goal waits this long for its client to ask, and then a little for anyone else. */
#define UNCLAIMED_RESULT_LIFE (900 * TW_SECOND)
#define CLAIMED_RESULT_LIFE (10 * TW_SECOND)
/* Every change sends the whole list of statuses, so few that have ended are in it. */
enum { MOST_ENDED_GOALS = 1000, MOST_LISTED_ENDED_GOALS = 16 };

typedef struct tw_action_server {
    tw_ros *ros;
    tw_action_handlers handlers;
    const tw_message_type *result_type;
    tw_publisher *feedback;
    tw_publisher *status;
    tw_served_goal *goals; /* the newest first */
    struct tw_action_server *next;
} action_server;

typedef struct asker {
    tw_request *request;
    struct asker *next;
} asker;

struct tw_served_goal {
    action_server *server;
    uint8_t id[TW_GOAL_ID_SIZE];
    int64_t accepted_at; /* in ROS time */
    int64_t ended_at;
    int status;
    bool claimed;
    bool listed_as_ended;
    tw_message request;
    tw_message feedback; /* these two with their wrappers */
    tw_message result;
    asker *askers;
    tw_served_goal *next;
};

static bool has_ended(const tw_served_goal *goal) {
    return goal->status >= TW_GOAL_SUCCEEDED;
}

static tw_served_goal *find_goal(const action_server *server, const uint8_t *id) {
    tw_served_goal *goal = id ? server->goals : NULL;
    while (goal && memcmp(goal->id, id, sizeof goal->id) != 0)
        goal = goal->next;
    return goal;
}

static void free_goal(tw_served_goal *goal) {
    tw_message_release(goal->request);
    tw_message_release(goal->feedback);
    tw_message_release(goal->result);
    free(goal);
}

static void forget_old_goals(action_server *server) {
    uint32_t ended = 0;
    for (tw_served_goal **link = &server->goals, *goal = NULL; (goal = *link);) {
        int64_t life = goal->claimed ? CLAIMED_RESULT_LIFE : UNCLAIMED_RESULT_LIFE;
        if (has_ended(goal) &&
            (++ended > MOST_ENDED_GOALS || server->ros->now - goal->ended_at > life)) {
            *link = goal->next;
            free_goal(goal);
        } else {
            link = &goal->next;
        }
    }
}

/* Adds an item to the sequence at `path`. */
static tw_message append(tw_message message, const char *path) {
    size_t count = tw_message_count(tw_message_at(message, path));
    return tw_message_item(tw_message_resize(message, path, count + 1), count);
}

static void describe(tw_message info, const tw_served_goal *goal) {
    tw_set_goal_id(info, "goal_id", goal->id);
    tw_message_set_time(info, "stamp", goal->accepted_at);
}

static void publish_statuses(const action_server *server) {
    tw_message list = tw_message_create(tw_publisher_type(server->status));
    uint32_t ended = 0;
    for (tw_served_goal *goal = server->goals; goal; goal = goal->next) {
        if (has_ended(goal) && ++ended > MOST_LISTED_ENDED_GOALS && goal->listed_as_ended)
            continue;
        tw_message item = append(list, "status_list");
        describe(tw_message_at(item, "goal_info"), goal);
        tw_message_set(item, "status", tw_int(goal->status));
        goal->listed_as_ended = has_ended(goal);
    }
    tw_publish(server->status, list);
    tw_message_release(list);
}

static tw_served_goal *new_goal(action_server *server, tw_message request) {
    const uint8_t *id = tw_goal_id_at(request, "goal_id");
    tw_served_goal *goal = id && !find_goal(server, id) ? malloc(sizeof *goal) : NULL;
    if (!goal)
        return NULL;
    *goal = (tw_served_goal){.server = server,
                             .accepted_at = tw_ros_time(server->ros),
                             .status = TW_GOAL_EXECUTING,
                             .request = tw_message_retain(request),
                             .result = tw_message_create(server->result_type)};
    memcpy(goal->id, id, sizeof goal->id);
    return goal;
}

static void receive_goal(void *context, tw_request *request) {
    action_server *server = context;
    forget_old_goals(server);
    tw_served_goal *goal = new_goal(server, tw_request_message(request));
    bool accepted = goal && server->handlers.accept(server->handlers.context, goal);
    tw_message_set(tw_request_response(request), "accepted", tw_bool(accepted));
    if (accepted) {
        tw_message_set_time(tw_request_response(request), "stamp", goal->accepted_at);
        goal->next = server->goals;
        server->goals = goal;
    } else if (goal) {
        free_goal(goal);
    }
    tw_reply(request);
    if (accepted)
        publish_statuses(server);
}

static void receive_result_request(void *context, tw_request *request) {
    tw_served_goal *goal =
        find_goal(context, tw_goal_id_at(tw_request_message(request), "goal_id"));
    if (!goal) {
        tw_reply(request);
        return;
    }
    goal->claimed = true;
    asker *waiting = has_ended(goal) ? NULL : malloc(sizeof *waiting);
    if (waiting) {
        *waiting = (asker){request, goal->askers};
        goal->askers = waiting;
    } else {
        tw_reply_with(request, goal->result);
    }
}

/* Returns the cancel's code for this goal. */
static int cancel(tw_served_goal *goal) {
    const tw_action_handlers *handlers = &goal->server->handlers;
    if (has_ended(goal))
        return TW_CANCEL_ALREADY_ENDED;
    if (goal->status == TW_GOAL_EXECUTING && !handlers->cancel(handlers->context, goal))
        return TW_CANCEL_REFUSED;
    if (!has_ended(goal))
        goal->status = TW_GOAL_CANCELING;
    return TW_CANCEL_ACCEPTED;
}

/* No id and no time mean every goal; a time means also those that were accepted up to then. */
static void receive_cancel(void *context, tw_request *request) {
    static const uint8_t no_id[TW_GOAL_ID_SIZE];
    action_server *server = context;
    tw_message info = tw_message_at(tw_request_message(request), "goal_info");
    tw_message response = tw_request_response(request);
    const uint8_t *id = tw_goal_id_at(info, "goal_id");
    bool names_one = !id || memcmp(id, no_id, sizeof no_id) != 0;
    int64_t until = tw_message_time(info, "stamp");
    const tw_served_goal *named = find_goal(server, id);
    int code = names_one ? TW_CANCEL_UNKNOWN_GOAL : TW_CANCEL_ACCEPTED;
    bool any = false;
    for (tw_served_goal *goal = server->goals; goal; goal = goal->next) {
        bool swept = !has_ended(goal) && (until ? goal->accepted_at <= until : !names_one);
        if (goal != named && !swept)
            continue;
        code = cancel(goal);
        if (code == TW_CANCEL_ACCEPTED)
            describe(append(response, "goals_canceling"), goal);
        any |= code == TW_CANCEL_ACCEPTED;
    }
    tw_message_set(response, "return_code", tw_int(any ? TW_CANCEL_ACCEPTED : code));
    tw_reply(request);
    if (any)
        publish_statuses(server);
}

void tw_finish_goal(tw_served_goal *goal, tw_outcome outcome) {
    goal->status = outcome == TW_SUCCEEDED  ? TW_GOAL_SUCCEEDED
                   : outcome == TW_CANCELED ? TW_GOAL_CANCELED
                                            : TW_GOAL_ABORTED;
    goal->ended_at = goal->server->ros->answered_at = tw_time_of_sending(goal->server->ros);
    tw_message_set(goal->result, "status", tw_int(goal->status));
    for (asker *waiting; (waiting = goal->askers); free(waiting)) {
        goal->askers = waiting->next;
        tw_reply_with(waiting->request, goal->result);
    }
    publish_statuses(goal->server);
}

void tw_abort_served_goals(tw_ros *ros) {
    for (const action_server *server = ros->action_servers; server; server = server->next)
        for (tw_served_goal *goal = server->goals; goal; goal = goal->next)
            if (!has_ended(goal))
                tw_finish_goal(goal, TW_ABORTED);
}

static void end_server(void *context) {
    action_server *server = context;
    for (tw_served_goal *goal; (goal = server->goals); free_goal(goal))
        server->goals = goal->next;
}

static bool serve_results(action_server *server, const tw_address *address, tw_ros_error *error) {
    tw_channel *channel = tw_serve_at(server->ros, address, receive_result_request, server, error);
    if (channel)
        channel->lasts = true;
    return channel != NULL;
}

bool tw_ros_serve_action(tw_ros *ros, const char *name, const char *type,
                         const tw_action_handlers *handlers, tw_ros_error *error) {
    tw_address action;
    action_server *server = tw_ros_take(ros, sizeof *server, error);
    if (!server || !tw_find_address(ros, TW_ACTION_NAME, name, type, &action, error))
        return false;
    tw_address at[TW_GOAL_STATUS + 1];
    for (int part = 0; part <= TW_GOAL_STATUS; part++)
        at[part] = tw_action_address(&action, (tw_action_part)part);
    *server = (action_server){.ros = ros, .handlers = *handlers, .next = ros->action_servers};
    ros->action_servers = server;
    /* Goals are served last, so that none arrives at a server that is not whole. */
    return (server->result_type =
                tw_part_type(ros, action.type.text, "_GetResult_Response", error)) &&
           (server->feedback = tw_advertise_at(ros, &at[TW_FEEDBACK], (tw_qos){0}, error)) &&
           (server->status = tw_advertise_at(ros, &at[TW_GOAL_STATUS], TW_STATUS_QOS, error)) &&
           tw_at_last(ros, end_server, server, error) &&
           tw_serve_at(ros, &at[TW_CANCEL_GOAL], receive_cancel, server, error) &&
           serve_results(server, &at[TW_GET_RESULT], error) &&
           tw_serve_at(ros, &at[TW_SEND_GOAL], receive_goal, server, error);
}

tw_message tw_served_message(const tw_served_goal *goal) {
    return tw_message_at(goal->request, "goal");
}

tw_message tw_served_result(tw_served_goal *goal) {
    return tw_message_at(goal->result, "result");
}

tw_message tw_served_feedback(tw_served_goal *goal) {
    if (!goal->feedback.data) {
        goal->feedback = tw_message_create(tw_publisher_type(goal->server->feedback));
        tw_set_goal_id(goal->feedback, "goal_id", goal->id);
    }
    return tw_message_at(goal->feedback, "feedback");
}

void tw_send_feedback(tw_served_goal *goal) {
    if (tw_served_feedback(goal).data && tw_subscriber_count(goal->server->feedback))
        tw_publish(goal->server->feedback, goal->feedback);
}
