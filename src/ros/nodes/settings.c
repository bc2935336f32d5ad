/* The kinds of row, and the ports that each has besides its fields. */
#include <string.h>

#include "ros/nodes/binding.h"

const tw_kind_rule tw_kind_rules[] = {
    [TW_ROW_ACTION] = {"action",
                       TW_ACTION,
                       TW_ACTION_NAME,
                       &tw_action_behavior,
                       {NULL, "goal", "feedback", "result"},
                       {NULL, "_Goal", "_Feedback", "_Result"}},
    [TW_ROW_SERVICE] = {"service",
                        TW_ACTION,
                        TW_SERVICE_NAME,
                        &tw_service_behavior,
                        {NULL, "request", NULL, "response"},
                        {NULL, "_Request", NULL, "_Response"}},
    [TW_ROW_POLL] = {"poll",
                     TW_CONDITION,
                     TW_SERVICE_NAME,
                     &tw_poll_behavior,
                     {NULL, "request", NULL, "response"},
                     {NULL, "_Request", NULL, "_Response"}},
    [TW_ROW_PUBLISH] =
        {"publish", TW_ACTION, TW_TOPIC_NAME, &tw_publish_behavior, {NULL, "message"}, {NULL, ""}},
    [TW_ROW_SUBSCRIBE] = {"subscribe",
                          TW_CONDITION,
                          TW_TOPIC_NAME,
                          &tw_subscribe_behavior,
                          {NULL, NULL, NULL, "message"},
                          {NULL, NULL, NULL, ""}},
    [TW_ROW_CANCEL] = {"cancel", TW_ACTION, TW_ACTION_NAME, &tw_service_behavior, {NULL}, {NULL}},
    [TW_ROW_MAKE] =
        {"make", TW_ACTION, TW_TOPIC_NAME, &tw_make_behavior, {NULL, "message"}, {NULL, ""}},
};

enum {
    ACTION = 1 << TW_ROW_ACTION,
    SERVICE = 1 << TW_ROW_SERVICE,
    POLL = 1 << TW_ROW_POLL,
    PUBLISH = 1 << TW_ROW_PUBLISH,
    SUBSCRIBE = 1 << TW_ROW_SUBSCRIBE,
    CANCEL = 1 << TW_ROW_CANCEL,
    MAKE = 1 << TW_ROW_MAKE,
    CUSTOM = 1 << TW_ROW_CUSTOM, /* it has only those that it names */
    CLIENTS = ACTION | SERVICE | POLL | CANCEL,
    JUDGES = ACTION | SERVICE | POLL | SUBSCRIBE
};

#define TEXT(its_name, ...) \
    { .name = (its_name), .type = TW_TEXT, __VA_ARGS__ }
#define MILLISECONDS(its_name, ...) \
    { .name = (its_name), .type = TW_REAL, .flags = TW_NOT_NEGATIVE, __VA_ARGS__ }

/* The reasons for which a kind of node can fail. */
#define OUTCOMES(reasons)                                                         \
    TEXT("failure_outcome", .direction = TW_PRIVATE, .flags = TW_FAILURE_OUTCOME, \
         .choices = (reasons))
#define UNANSWERED "no_server|no_answer|server_lost|bad_message|"

const tw_setting_rule tw_setting_rules[] = {
    {TW_SETTING_TYPE, CLIENTS | PUBLISH | SUBSCRIBE | MAKE,
     TEXT("type", .flags = TW_REQUIRED, .description = "The ROS type, as a literal.")},
    {TW_SETTING_ENDPOINT, ACTION | CANCEL,
     TEXT("action_name", .alias = "server_name", .flags = TW_REQUIRED,
          .description = "The action.")},
    {TW_SETTING_ENDPOINT, SERVICE | POLL,
     TEXT("service_name", .flags = TW_REQUIRED, .description = "The service.")},
    {TW_SETTING_ENDPOINT, PUBLISH | SUBSCRIBE,
     TEXT("topic_name", .flags = TW_REQUIRED, .description = "The topic.")},
    {TW_SETTING_QOS, PUBLISH | SUBSCRIBE,
     TEXT("qos", .choices = TW_QOS_CHOICES, .default_text = "auto",
          .description =
              "With auto, a subscription suits any publisher, and a publisher is reliable.")},
    {TW_SETTING_DEPTH,
     PUBLISH | SUBSCRIBE,
     {.name = "qos_depth",
      .type = TW_INT,
      .flags = TW_NOT_NEGATIVE,
      .description = "How many messages are queued: 10, or 1 when latched."}},
    {TW_SETTING_MAX_AGE, SUBSCRIBE,
     MILLISECONDS("max_age_msec",
                  .description =
                      "An older message is stale; 0 for never. By default 1000, or for a "
                      "latched one as long as its publisher lives.")},
    {TW_SETTING_MAX_AGE, POLL,
     MILLISECONDS("max_age_msec", .default_text = "1000",
                  .description = "How long an answer is used; 0 to ask anew each time.")},
    {TW_SETTING_WAIT, PUBLISH | SUBSCRIBE,
     MILLISECONDS("wait_msec", .default_text = TW_DISCOVERY_MSEC,
                  .description = "How long after the topic was opened the node still waits, for "
                                 "its subscribers or a first message.")},
    {TW_SETTING_SERVER_WAIT, CLIENTS,
     MILLISECONDS("wait_for_service_timeout", .description = "Milliseconds to wait for a server.")},
    {TW_SETTING_ANSWER_WAIT, CLIENTS,
     MILLISECONDS("server_timeout",
                  .description = "Milliseconds to wait for a reply, or for a goal's acceptance.")},
    {TW_SETTING_STOP_WAIT, ACTION,
     MILLISECONDS("stop_timeout", .description = "Milliseconds for a cancelled goal to end.")},
    {TW_SETTING_ON_CHANGE, ACTION,
     TEXT("on_change", .choices = TW_CHANGE_CHOICES, .default_text = "ignore",
          .description =
              "When the goal's inputs change while it runs: go on, cancel it and send the "
              "new one, or send that at once.")},
    {TW_SETTING_ON_CHANGE, POLL,
     TEXT("on_change", .choices = TW_CHANGE_CHOICES, .default_text = "restart",
          .description = "When the request changes: keep using the last answer, wait for a new "
                         "one, or ask at once and keep only a success meanwhile.")},
    {TW_SETTING_URGENT,
     ACTION,
     {.name = "urgent",
      .type = TW_BOOL,
      .default_text = "false",
      .description = "Send the goal even while the tree's cancelled goals are still stopping."}},
    {TW_SETTING_STOP_TOPIC, ACTION,
     TEXT("stop_topic",
          .description = "Where a halt publishes a stop command, before it cancels.")},
    {TW_SETTING_STOP_TYPE, ACTION,
     TEXT("stop_type", .default_text = "geometry_msgs/msg/Twist",
          .description = "The stop command's type, as a literal.")},
    {TW_SETTING_STOP_MESSAGE,
     ACTION,
     {.name = "stop_message", .description = "The stop command; by default the type's defaults."}},
    {TW_SETTING_OUTPUT,
     MAKE,
     {.name = "output", .direction = TW_OUT, .flags = TW_REQUIRED, .description = "The message."}},
    {TW_SETTING_REASON, CLIENTS | PUBLISH | SUBSCRIBE | CUSTOM,
     TEXT("reason", .direction = TW_OUT, .flags = TW_ALWAYS_KEPT,
          .description = "Why the node failed, in a word; otherwise empty.")},
    {TW_SETTING_DETAILS, CLIENTS | PUBLISH | SUBSCRIBE | CUSTOM,
     TEXT("details", .direction = TW_OUT, .flags = TW_ALWAYS_KEPT,
          .description = "The same in a sentence.")},
    {TW_KEPT_ENDPOINT, ACTION | POLL, TEXT("used_name", .direction = TW_PRIVATE)},
    {TW_KEPT_SENT, ACTION | POLL, {.direction = TW_PRIVATE}},
    {TW_KEPT_RECEIVED, JUDGES, {.direction = TW_PRIVATE}},
    {TW_SETTING_CONDITION,
     JUDGES,
     {.name = "condition",
      .type = TW_SCRIPT,
      .flags = TW_SEES_PORTS,
      .description =
          "What must hold for success. It sees the node's ports, and the result, response "
          "or message by that name."}},
    {TW_KEPT_OUTCOME, ACTION,
     OUTCOMES(UNANSWERED "aborted|canceled|rejected|blocked|condition|bad_input")},
    {TW_KEPT_OUTCOME, SERVICE | POLL, OUTCOMES(UNANSWERED "condition|bad_input")},
    {TW_KEPT_OUTCOME, CANCEL, OUTCOMES(UNANSWERED "rejected")},
    {TW_KEPT_OUTCOME, PUBLISH, OUTCOMES("incompatible|bad_input|bad_message")},
    {TW_KEPT_OUTCOME, SUBSCRIBE, OUTCOMES("no_message|stale|incompatible|condition")},
    {TW_KEPT_OUTCOME, CUSTOM,
     OUTCOMES(UNANSWERED "timeout|rejected|stale|wrong_state|not_set|no_transform")},
    {0},
};

const tw_setting_rule *tw_setting_named(tw_row_kind kind, const char *name) {
    for (const tw_setting_rule *rule = tw_setting_rules; rule->kinds; rule++) {
        const tw_port *port = &rule->port;
        if (rule->kinds & 1U << kind && port->direction != TW_PRIVATE &&
            (!strcmp(port->name, name) || (port->alias && !strcmp(port->alias, name))))
            return rule;
    }
    return NULL;
}

tw_message_part tw_part_of(tw_row_kind kind, const char *field, const char **path) {
    size_t size = strcspn(field, ".");
    for (int part = TW_SENT_PART; part < TW_PART_COUNT; part++) {
        const char *root = tw_kind_rules[kind].roots[part];
        if (root && strlen(root) == size && !strncmp(root, field, size)) {
            *path = field + size + (field[size] && field[size + 1]);
            return (tw_message_part)part;
        }
    }
    return TW_NO_PART;
}

bool tw_get_milliseconds(tw_node *node, uint32_t port, int64_t *duration) {
    double milliseconds = 0;
    if (tw_is_bound(node, port) && !tw_get_real(node, port, &milliseconds))
        return false;
    if (milliseconds >= 0) {
        *duration = tw_from_milliseconds(milliseconds);
        return true;
    }
    tw_failf(node, "its port '%s' is not a duration", tw_binding_of(node)->type.ports[port].name);
    return false;
}

int64_t tw_duration_setting(tw_node *node, tw_setting setting, int64_t fallback) {
    if (tw_has_setting(node, setting))
        tw_get_milliseconds(node, tw_port_of(node, setting), &fallback);
    return fallback;
}

tw_patience tw_patience_of(tw_node *node) {
    return (tw_patience){tw_duration_setting(node, TW_SETTING_SERVER_WAIT, 0),
                         tw_duration_setting(node, TW_SETTING_ANSWER_WAIT, 0),
                         tw_duration_setting(node, TW_SETTING_STOP_WAIT, 0)};
}

uint32_t tw_on_change_of(tw_node *node) {
    uint32_t choice = TW_CHANGE_IGNORED;
    if (tw_has_setting(node, TW_SETTING_ON_CHANGE))
        tw_get_choice(node, tw_port_of(node, TW_SETTING_ON_CHANGE), TW_CHANGE_CHOICES, &choice);
    return choice;
}
