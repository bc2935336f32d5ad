/* From what came back to the node's answer, with its reason. */
#include <string.h>

#include <tickwood/program.h>

#include "ros/nodes/binding.h"

static const char *text_at(tw_node *node, tw_setting setting) {
    const tw_value *value =
        tw_has_setting(node, setting) ? tw_port_value(node, tw_port_of(node, setting)) : NULL;
    return value && value->type == TW_TEXT ? value->as.text : NULL;
}

static bool say(tw_node *node, tw_setting setting, const char *text) {
    const char *said = text_at(node, setting);
    return !tw_has_setting(node, setting) || (said && !strcmp(said, text)) ||
           tw_set(node, tw_port_of(node, setting), tw_text(text));
}

bool tw_give_reason(tw_node *node, const char *reason, const char *details) {
    return say(node, TW_SETTING_REASON, reason) && say(node, TW_SETTING_DETAILS, details);
}

tw_status tw_fail_for(tw_node *node, const char *reason) {
    if (!tw_has_setting(node, TW_KEPT_OUTCOME))
        return TW_FAILURE;
    return tw_set(node, tw_port_of(node, TW_KEPT_OUTCOME), tw_text(reason)) ? TW_FAILURE : TW_ERROR;
}

static void say_unless_said(tw_node *node, tw_setting setting, const char *text) {
    const char *said = text_at(node, setting);
    if (!said || !*said)
        say(node, setting, text);
}

tw_status tw_explain(tw_node *node, tw_status status, const char *reason, const char *details) {
    if (status == TW_FAILURE) {
        say_unless_said(node, TW_SETTING_REASON, reason);
        say_unless_said(node, TW_SETTING_DETAILS, details);
        return tw_fail_for(node, reason);
    }
    if (status != TW_ERROR)
        tw_give_reason(node, "", "");
    return status;
}

void tw_log_failure(tw_node *node, const char *reason, const char *details) {
    tw_binding *binding = tw_binding_of(node);
    if (reason && reason != binding->logged_reason)
        tw_ros_log(binding->ros, TW_LOG_WARNING, "'%s' fails: %s",
                   tw_node_at(tw_instance_of(node)->program, tw_id(node))->name, details);
    binding->logged_reason = reason;
}

/* The outputs have been written. */
static tw_status judge(tw_node *node, const tw_answer *answer, const char *reason) {
    const tw_row *row = tw_binding_of(node)->row;
    tw_status status = answer->outcome == TW_SUCCEEDED ? TW_SUCCESS : TW_FAILURE;
    const char *details = answer->details;
    reason = reason ? reason : tw_outcome_name(answer->outcome);
    if (status == TW_SUCCESS) {
        reason = "condition";
        details = "what came back does not meet the node's condition";
        if (tw_has_setting(node, TW_SETTING_CONDITION))
            status = tw_test_script(node, tw_port_of(node, TW_SETTING_CONDITION));
    }
    if (status == TW_ERROR)
        return status;
    bool hook_may_speak = row->conclude && answer->outcome == TW_SUCCEEDED;
    if (status == TW_FAILURE && !hook_may_speak)
        tw_give_reason(node, reason, details);
    else
        tw_give_reason(node, "", "");
    if (row->conclude)
        status = tw_explain(node, row->conclude(node, answer, status), reason, details);
    else if (status == TW_FAILURE)
        status = tw_fail_for(node, reason);
    /* A peer's absence is worth a line; a goal that fails is the tree's own business. */
    bool is_notable = status == TW_FAILURE && answer->outcome >= TW_REJECTED;
    tw_log_failure(node, is_notable ? reason : NULL, details);
    return status;
}

static bool keep_received(tw_node *node, tw_message message) {
    return tw_write_outputs(node, TW_RECEIVED_PART, message) &&
           (!tw_has_setting(node, TW_KEPT_RECEIVED) ||
            tw_set_message(node, tw_port_of(node, TW_KEPT_RECEIVED), message));
}

tw_status tw_conclude(tw_node *node, const tw_answer *answer) {
    tw_answer whole = *answer;
    whole.message = answer->message.data ? answer->message : tw_binding_of(node)->defaults;
    return keep_received(node, whole.message) ? judge(node, &whole, NULL) : TW_ERROR;
}

tw_status tw_conclude_again(tw_node *node, const tw_answer *answer, const char *reason,
                            uint32_t *writes) {
    tw_answer whole = *answer;
    whole.message = answer->message.data ? answer->message : tw_binding_of(node)->defaults;
    /* Defaults must not pass for a reading, and an old one is left for those who want it. */
    if (answer->outcome != TW_SUCCEEDED)
        return judge(node, &whole, reason);
    tw_message kept = tw_message_in(*tw_port_value(node, tw_port_of(node, TW_KEPT_RECEIVED)));
    if (kept.data != whole.message.data || *writes != tw_output_writes(node)) {
        if (!keep_received(node, whole.message))
            return TW_ERROR;
        *writes = tw_output_writes(node);
    }
    return judge(node, &whole, reason);
}
