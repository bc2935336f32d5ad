/* The nodes that publish, subscribe, or only make a message. */
#include "ros/nodes/binding.h"

#define DEFAULT_MAX_AGE TW_SECOND
/* Subscribers are found one by one, and one that is found may not have found the publisher yet. */
#define SETTLING_TIME (500 * TW_MILLISECOND)
enum { LONGEST_QUOTED_NAME = 150 }; /* which leaves room in the details for the cause */

/* Whether an endpoint is so new that its peers may not have found it yet. */
static bool is_new(tw_node *node, int64_t opened_at) {
    return tw_ros_steady_time(tw_row_ros(node)) - opened_at <
           tw_duration_setting(node, TW_SETTING_WAIT, 0);
}

void tw_stamp_message(tw_ros *ros, tw_message message) {
    tw_message stamp = tw_message_at(message, "header.stamp");
    if (stamp.data && !tw_message_time(stamp, ""))
        tw_message_set_time(stamp, "", tw_ros_time(ros));
}

static tw_status tick_publish(tw_node *node) {
    tw_ros *ros = tw_row_ros(node);
    tw_publisher *publisher = tw_endpoint_of(node);
    if (!publisher || !tw_give_reason(node, "", ""))
        return TW_ERROR;
    const tw_channel *channel = &publisher->channel;
    bool is_settled = tw_ros_steady_time(ros) >= tw_later(publisher->first_match, SETTLING_TIME);
    if (!is_settled && !tw_is_in_process(ros) && is_new(node, channel->opened_at))
        return TW_RUNNING;
    tw_message message;
    tw_status status = tw_build_message(node, false, &message);
    if (status != TW_RUNNING)
        return tw_explain_refusal(node, status);
    tw_stamp_message(ros, message);
    if (publisher->make_way)
        publisher->make_way(publisher->maker_of_way);
    status = tw_publish(publisher, message) ? TW_SUCCESS : TW_FAILURE;
    tw_message_release(message);
    if (status == TW_SUCCESS && !channel->peers.count && channel->peers.trouble)
        return tw_explain(node, TW_FAILURE, "incompatible", channel->peers.trouble);
    return tw_explain(node, status, "bad_message", "the message could not be published");
}

const tw_behavior tw_publish_behavior = {.tick = tick_publish};

static bool is_fresh(tw_node *node, const tw_reading *reading) {
    int64_t max_age =
        tw_duration_setting(node, TW_SETTING_MAX_AGE, reading->latched ? 0 : DEFAULT_MAX_AGE);
    return !max_age || tw_ros_steady_time(tw_row_ros(node)) - reading->received_at <= max_age;
}

/* Without printf, since a topic may be silent at every tick. */
static void describe_silence(const char *name, const tw_reading *reading,
                             char details[TW_DETAILS_SIZE]) {
    const char *cause = reading->trouble      ? reading->trouble
                        : reading->publishers ? ""
                                              : "it has no publisher of this type";
    const char *stale[] = {"the last message on '", name, "' is too old", NULL};
    const char *unheard[] = {"no message has come on '", name, *cause ? "': " : "'", cause, NULL};
    char *end = details;
    for (const char **part = reading->count ? stale : unheard; *part; part++) {
        size_t room = (size_t)(details + TW_DETAILS_SIZE - 1 - end);
        end = mempcpy(end, *part, strnlen(*part, *part == name ? LONGEST_QUOTED_NAME : room));
    }
    *end = '\0';
}

static tw_status fail_unheard(tw_node *node, const tw_reading *reading) {
    const char *reason = reading->count     ? "stale"
                         : reading->trouble ? "incompatible"
                                            : "no_message";
    char details[TW_DETAILS_SIZE];
    describe_silence(tw_binding_of(node)->last_used->name, reading, details);
    tw_answer answer = {.outcome = TW_NO_ANSWER, .details = details, .message = reading->message};
    return tw_conclude_again(node, &answer, reason, tw_memory(node));
}

static tw_status tick_subscribe(tw_node *node) {
    const tw_topic *topic = tw_endpoint_of(node);
    if (!topic)
        return TW_ERROR;
    const tw_reading *reading = tw_topic_reading(topic);
    if (!reading->count && is_new(node, reading->opened_at))
        return tw_explain(node, TW_RUNNING, "", "");
    if (!reading->count || !is_fresh(node, reading))
        return fail_unheard(node, reading);
    tw_answer answer = {.outcome = TW_SUCCEEDED, .details = "", .message = reading->message};
    return tw_conclude_again(node, &answer, NULL, tw_memory(node));
}

const tw_behavior tw_subscribe_behavior = {.tick = tick_subscribe, .memory_size = sizeof(uint32_t)};

static tw_status tick_make(tw_node *node) {
    tw_message message;
    tw_status status = tw_build_message(node, false, &message);
    if (status != TW_RUNNING)
        return status;
    bool written = tw_set_message(node, tw_port_of(node, TW_SETTING_OUTPUT), message);
    tw_message_release(message);
    return written ? TW_SUCCESS : TW_ERROR;
}

const tw_behavior tw_make_behavior = {.tick = tick_make, .flags = TW_INSTANT};
