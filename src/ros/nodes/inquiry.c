#include "ros/nodes/inquiry.h"

#include <string.h>

#include "ros/error.h"
#include "ros/nodes/binding.h"
#include "ros/session/names.h"

/* A write would count as a change to whoever watches the entry. */
static bool write_if_new(tw_node *node, uint32_t port, const char *text) {
    if (!tw_is_bound(node, port))
        return true;
    const tw_value *old = tw_port_value(node, port);
    return (old->type == TW_TEXT && !strcmp(old->as.text, text)) ||
           tw_set(node, port, tw_text(text));
}

static tw_status report(tw_node *node, tw_status status, const char *reason, const char *details) {
    uint32_t count = tw_port_count(node);
    bool written = write_if_new(node, count - 2, reason) && write_if_new(node, count - 1, details);
    return written ? status : TW_ERROR;
}

tw_status tw_report_status(tw_node *node, tw_status status) {
    if (status == TW_SUCCESS)
        tw_binding_of(node)->logged_reason = NULL;
    return report(node, status, "", "");
}

tw_status tw_report_failure(tw_node *node, const char *reason, const char *format, ...) {
    tw_ros_error details = {""};
    va_list arguments;
    va_start(arguments, format);
    if (tw_is_bound(node, tw_port_count(node) - 1))
        (void)vsnprintf(details.text, sizeof details.text, format, arguments);
    va_end(arguments);
    return report(node, TW_FAILURE, reason, details.text);
}

tw_status tw_report_outcome(tw_node *node, const tw_answer *answer) {
    tw_binding *binding = tw_binding_of(node);
    const char *reason = tw_outcome_name(answer->outcome);
    if (reason != binding->logged_reason)
        tw_ros_log(binding->ros, TW_LOG_WARNING, "'%s' fails: %s", binding->row->name,
                   answer->details);
    binding->logged_reason = reason;
    return report(node, TW_FAILURE, reason, answer->details);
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

static bool check_node_name(const tw_ros *ros, const char *name, tw_ros_error *error) {
    tw_ros_name expanded;
    return tw_expand_name(tw_ros_arguments(ros), name, &expanded, error);
}

tw_client *tw_client_of_node(tw_ros *ros, const char *node_name, const char *service,
                             const char *type, tw_ros_error *error) {
    char name[2 * TW_MAX_ROS_NAME];
    if (!check_node_name(ros, node_name, error))
        return NULL;
    (void)snprintf(name, sizeof name, "%s/%s", node_name, service);
    return tw_ros_client(ros, name, type, error);
}

const char *tw_check_node_port(const tw_node *node, uint32_t port,
                               bool (*open)(tw_ros *ros, const char *name, tw_ros_error *error)) {
    static _Thread_local tw_ros_error error;
    tw_value name = tw_literal(node, port);
    tw_ros *ros = tw_row_ros(node);
    if (name.type != TW_TEXT)
        return NULL;
    bool is_sound = check_node_name(ros, name.as.text, &error) &&
                    (!tw_row_is_live(node) || open(ros, name.as.text, &error));
    return is_sound ? NULL : error.text;
}
