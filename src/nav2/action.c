#include "nav2/action.h"

/* Lyrical's codes for a goal that never ran. No recovery helps with either, in any release. */
enum { GOAL_REJECTED = 1, SEND_GOAL_FAILURE = 2 };

/* The first of these constants that the result's type has. */
static int64_t code_named(tw_message result, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tw_value code = tw_message_constant(result.type, names[i]);
        if (code.type == TW_INT)
            return code.as.integer;
    }
    return SEND_GOAL_FAILURE;
}

static int64_t code_of(const tw_answer *answer) {
    static const char *const late[] = {"CONTROLLER_TIMED_OUT", "TIMEOUT", "UNKNOWN"};
    static const char *const lost[] = {"UNKNOWN"};
    switch (answer->outcome) {
    case TW_SUCCEEDED:
    case TW_CANCELED:
        return 0;
    case TW_ABORTED:
        return tw_message_int(answer->message, "error_code");
    case TW_REJECTED:
        return GOAL_REJECTED;
    case TW_NO_ANSWER:
        return code_named(answer->message, late, TW_COUNT(late));
    case TW_SERVER_LOST:
        return code_named(answer->message, lost, TW_COUNT(lost));
    default:
        return SEND_GOAL_FAILURE;
    }
}

static void write_error(tw_node *node, int64_t code, const char *text) {
    tw_set(node, ERROR_CODE, tw_int(code));
    tw_set(node, ERROR_MESSAGE, tw_text(text));
}

tw_status tw_nav2_conclude(tw_node *node, const tw_answer *answer, tw_status status) {
    bool is_fine = answer->outcome == TW_SUCCEEDED || answer->outcome == TW_CANCELED;
    const char *text = answer->outcome == TW_ABORTED ? tw_message_text(answer->message, "error_msg")
                                                     : answer->details;
    write_error(node, code_of(answer), is_fine ? "" : text);
    return answer->outcome == TW_CANCELED ? TW_SUCCESS : status;
}

void tw_nav2_halted(tw_node *node) {
    write_error(node, 0, "");
}
