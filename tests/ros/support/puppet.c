#include "ros/support/puppet.h"

#include <stdlib.h>

#include "ros/session/session.h"

enum { SUCCEED, ABORT, REJECT, NEVER_END, NEVER_ANSWER };
enum { MICROSECOND = 1000, MOST_ASKERS = 8, REMEMBERED_GOALS = 64 };

typedef struct limb {
    puppet *own;
    tw_publisher *feedback;
    tw_publisher *status;
    tw_address at[TW_GOAL_STATUS + 1];
    tw_channel *services[TW_CANCEL_GOAL + 1];
    struct limb *next;
} limb;

typedef struct puppet_goal {
    const limb *limb;
    tw_message request;
    tw_request *unanswered;
    tw_request *askers[MOST_ASKERS];
    size_t asker_count;
    int status; /* TW_GOAL_UNKNOWN until it is accepted */
    int64_t due;
    int64_t refusals;
    struct puppet_goal *older;
} puppet_goal;

static int64_t wish(const puppet_goal *goal, const char *field) {
    return tw_message_int(tw_message_at(goal->request, "goal"), field);
}

static int64_t after(const puppet_goal *goal, const char *field) {
    return tw_ros_steady_time(goal->limb->own->ros) + wish(goal, field) * MICROSECOND;
}

static void tell(const puppet_goal *goal, const char *event) {
    goal->limb->own->tell(goal->limb->own, event, wish(goal, "tag"));
}

static void add_to_story(puppet *own, const char *event, int64_t tag) {
    size_t size = strlen(own->story);
    snprintf(own->story + size, sizeof own->story - size, "%s:%d ", event, (int)tag);
}

static bool is_running(const puppet_goal *goal) {
    return goal->status == TW_GOAL_EXECUTING || goal->status == TW_GOAL_CANCELING;
}

static void publish_running_goals(const limb *of) {
    tw_message list = tw_message_create(tw_publisher_type(of->status));
    size_t count = 0;
    for (const puppet_goal *goal = of->own->newest; goal; goal = goal->older) {
        if (goal->limb != of || !is_running(goal))
            continue;
        tw_message item = tw_message_item(tw_message_resize(list, "status_list", count + 1), count);
        tw_message_copy(item, "goal_info.goal_id", tw_message_at(goal->request, "goal_id"));
        tw_message_set(item, "status", tw_int(goal->status));
        count++;
    }
    tw_publish(of->status, list);
    tw_message_release(list);
}

static void give_result(const puppet_goal *goal, tw_request *request) {
    tw_message_set(tw_request_response(request), "status", tw_int(goal->status));
    tw_message_set(tw_request_response(request), "result.tag", tw_int(wish(goal, "tag")));
    tw_reply(request);
}

static void end(puppet_goal *goal, int status, const char *event) {
    goal->status = status;
    goal->due = TW_NEVER;
    goal->limb->own->active--;
    tell(goal, event);
    while (goal->asker_count)
        give_result(goal, goal->askers[--goal->asker_count]);
    publish_running_goals(goal->limb);
}

static void answer(puppet_goal *goal) {
    bool accepts = wish(goal, "manner") != REJECT;
    tw_message_set(tw_request_response(goal->unanswered), "accepted", tw_bool(accepts));
    tw_reply(goal->unanswered);
    goal->unanswered = NULL;
    goal->due = TW_NEVER;
    tell(goal, accepts ? "accepted" : "rejected");
    goal->limb->own->active -= !accepts;
    if (!accepts)
        return;
    for (puppet_goal *old = goal->older; old && wish(goal, "preempts"); old = old->older)
        if (old->limb == goal->limb && is_running(old))
            end(old, TW_GOAL_ABORTED, "aborted");
    goal->status = TW_GOAL_EXECUTING;
    goal->due = wish(goal, "manner") == NEVER_END ? TW_NEVER : after(goal, "end_after");
    publish_running_goals(goal->limb);
    tw_message feedback = tw_message_create(tw_publisher_type(goal->limb->feedback));
    tw_message_copy(feedback, "goal_id", tw_message_at(goal->request, "goal_id"));
    tw_message_set(feedback, "feedback.tag", tw_int(wish(goal, "tag")));
    tw_publish(goal->limb->feedback, feedback);
    tw_message_release(feedback);
}

static void advance(void *context) {
    puppet *own = context;
    for (puppet_goal *goal = own->newest; goal; goal = goal->older) {
        if (goal->unanswered && goal->due <= tw_ros_steady_time(own->ros))
            answer(goal);
        if (goal->due > tw_ros_steady_time(own->ros))
            continue;
        if (goal->status == TW_GOAL_CANCELING)
            end(goal, TW_GOAL_CANCELED, "canceled");
        else if (wish(goal, "manner") == ABORT)
            end(goal, TW_GOAL_ABORTED, "aborted");
        else
            end(goal, TW_GOAL_SUCCEEDED, "succeeded");
    }
}

static void forget(puppet_goal **link) {
    puppet_goal *goal = *link;
    *link = goal->older;
    tw_message_release(goal->request);
    free(goal);
}

static void forget_old_goals(puppet *own) {
    size_t count = 0;
    for (puppet_goal **link = &own->newest; *link;) {
        if (++count > REMEMBERED_GOALS && !is_running(*link) && !(*link)->unanswered)
            forget(link);
        else
            link = &(*link)->older;
    }
}

static void receive_goal(void *context, tw_request *request) {
    const limb *of = context;
    puppet *own = of->own;
    puppet_goal *goal = calloc(1, sizeof *goal);
    if (!goal)
        abort();
    forget_old_goals(own);
    *goal = (puppet_goal){.limb = of,
                          .request = tw_message_retain(tw_request_message(request)),
                          .unanswered = request,
                          .older = own->newest};
    goal->due = wish(goal, "manner") == NEVER_ANSWER ? TW_NEVER : after(goal, "accept_after");
    for (const puppet_goal *other = goal->older; other; other = other->older)
        own->overlaps += (is_running(other) || other->unanswered) &&
                         !(other->limb == of && wish(goal, "preempts"));
    own->newest = goal;
    own->goals++;
    own->active++;
    tell(goal, "goal");
    advance(own);
}

/* Like a real server, it knows only the goals that it has accepted. */
static puppet_goal *find(const limb *of, tw_message id) {
    puppet_goal *goal = of->own->knows_nothing ? NULL : of->own->newest;
    while (goal && !(goal->status && tw_message_equal(tw_message_at(goal->request, "goal_id"), id)))
        goal = goal->older;
    return goal;
}

static void receive_result_request(void *context, tw_request *request) {
    puppet_goal *goal = find(context, tw_message_at(tw_request_message(request), "goal_id"));
    if (goal && goal->limb->own->tells_asks)
        tell(goal, "asked");
    if (!goal)
        tw_reply(request);
    else if (!is_running(goal))
        give_result(goal, request);
    else if (goal->asker_count < MOST_ASKERS)
        goal->askers[goal->asker_count++] = request;
}

static int cancel(puppet_goal *goal) {
    if (!goal || goal->status != TW_GOAL_EXECUTING)
        return goal ? TW_CANCEL_ALREADY_ENDED : TW_CANCEL_UNKNOWN_GOAL;
    if (goal->refusals++ < wish(goal, "refusals")) {
        tell(goal, "refused");
        return TW_CANCEL_REFUSED;
    }
    tell(goal, "cancel");
    goal->limb->own->cancels++;
    goal->status = TW_GOAL_CANCELING;
    goal->due = after(goal, "stop_after");
    return TW_CANCEL_ACCEPTED;
}

static void receive_cancel(void *context, tw_request *request) {
    const limb *of = context;
    int code = cancel(find(of, tw_message_at(tw_request_message(request), "goal_info.goal_id")));
    tw_message_set(tw_request_response(request), "return_code", tw_int(code));
    tw_message_resize(tw_request_response(request), "goals_canceling", code == TW_CANCEL_ACCEPTED);
    tw_reply(request);
    advance(of->own);
}

static bool serve(limb *of, tw_ros_error *error) {
    static void (*const receivers[])(void *,
                                     tw_request *) = {[TW_SEND_GOAL] = receive_goal,
                                                      [TW_GET_RESULT] = receive_result_request,
                                                      [TW_CANCEL_GOAL] = receive_cancel};
    for (int part = TW_CANCEL_GOAL; part >= TW_SEND_GOAL; part--)
        if (!(of->services[part] =
                  tw_serve_at(of->own->ros, &of->at[part], receivers[part], of, error)))
            return false;
    return true;
}

static bool open_limb(puppet *own, const char *name, tw_ros_error *error) {
    tw_ros *ros = own->ros;
    tw_address action;
    limb *made = tw_ros_take(ros, sizeof *made, error);
    if (!made || !tw_find_address(ros, TW_ACTION_NAME, name, PUPPET_TYPE, &action, error))
        return false;
    *made = (limb){.own = own, .next = own->limbs};
    own->limbs = made;
    for (int part = 0; part <= TW_GOAL_STATUS; part++)
        made->at[part] = tw_action_address(&action, (tw_action_part)part);
    made->feedback = tw_advertise_at(ros, &made->at[TW_FEEDBACK], (tw_qos){0}, error);
    made->status = tw_advertise_at(ros, &made->at[TW_GOAL_STATUS], TW_STATUS_QOS, error);
    return made->feedback && made->status && serve(made, error);
}

static void close_puppet(void *context) {
    puppet *own = context;
    while (own->newest)
        forget(&own->newest);
}

puppet *puppet_open(tw_ros *ros, int64_t period) {
    static const char key;
    tw_ros_error error = {"out of memory"};
    puppet *own = tw_ros_shared(ros, &key, sizeof *own, close_puppet);
    if (own)
        *own = (puppet){.tell = add_to_story, .ros = ros};
    if (!own || !tw_interfaces_add_folder(tw_ros_interfaces(ros), PUPPET_INTERFACES, &error) ||
        !open_limb(own, "move", &error) || !open_limb(own, "turn", &error) ||
        !tw_ros_every(ros, period, advance, own)) {
        fprintf(stderr, "puppet: %s\n", error.text);
        abort();
    }
    return own;
}

static void close_channel(tw_channel *channel) {
    tw_channel **link = &channel->ros->channels;
    while (*link != channel)
        link = &(*link)->next;
    *link = channel->next;
    channel->ros->transport->close(channel->endpoint);
}

void puppet_unplug(puppet *own) {
    for (puppet_goal *goal = own->newest; goal; goal = goal->older)
        goal->asker_count = 0;
    for (const limb *of = own->limbs; of; of = of->next) {
        for (size_t i = 0; i < TW_COUNT(of->services); i++)
            close_channel(of->services[i]);
    }
}

void puppet_plug_in(puppet *own, bool restarts) {
    if (restarts) {
        close_puppet(own);
        own->active = 0;
    }
    for (limb *of = own->limbs; of; of = of->next)
        for (size_t i = TW_COUNT(of->services); i--;)
            if (!tw_channel_open(of->services[i], own->ros, TW_SERVER, &of->at[i], (tw_qos){0},
                                 NULL))
                abort();
}
