/* The nodes that call a service: once, to cancel an action's goals, or again and again. */
#include <string.h>

#include "ros/nodes/binding.h"

/* An answer that is kept for longer would be forgotten. */
#define LONGEST_REFRESH (30 * TW_SECOND)

/* Takes over the request. */
static tw_status start_call(tw_node *node, tw_client *client, tw_message request, tw_call *call) {
    tw_patience patience = tw_patience_of(node);
    *call = tw_instance_of(node)->callback_failed ? 0 : tw_call_start(client, request, patience);
    tw_message_release(request);
    return *call ? TW_RUNNING : tw_fail(node, "there is no memory for a request");
}

static void drop(tw_node *node, tw_call *call) {
    tw_call_drop(tw_row_ros(node), *call);
    *call = 0;
}

static tw_status start_service(tw_node *node, tw_call *call) {
    tw_client *client = tw_endpoint_of(node);
    if (!client || !tw_give_reason(node, "", ""))
        return TW_ERROR;
    if (tw_binding_of(node)->row->kind == TW_ROW_CANCEL)
        return start_call(node, client, tw_message_create(tw_request_type(client)), call);
    tw_message request;
    tw_status status = tw_build_message(node, false, &request);
    return status == TW_RUNNING ? start_call(node, client, request, call)
                                : tw_explain_refusal(node, status);
}

static tw_status tick_service(tw_node *node) {
    tw_call *call = tw_state(node);
    if (!*call)
        return start_service(node, call);
    tw_answer answer = tw_call_answer(tw_row_ros(node), *call);
    if (answer.outcome == TW_PENDING)
        return TW_RUNNING;
    if (tw_binding_of(node)->row->kind == TW_ROW_CANCEL &&
        tw_message_int(answer.message, "return_code") == TW_CANCEL_REFUSED) {
        answer.outcome = TW_REJECTED;
        answer.details = "the server refuses to cancel its goals";
    }
    tw_status status = tw_conclude(node, &answer);
    drop(node, call);
    return status;
}

static void halt_service(tw_node *node) {
    const tw_row *row = tw_binding_of(node)->row;
    drop(node, tw_state(node));
    if (row->halted)
        row->halted(node);
}

const tw_behavior tw_service_behavior = {.tick = tick_service,
                                         .halt = halt_service,
                                         .state_size = sizeof(tw_call),
                                         .flags = TW_LOCAL_STATE};

/* Polls. */

/* After a resume these calls are not known, so no answer of the saved run is used. */
typedef struct poll_memory {
    tw_call answered;
    tw_call pending;
    uint32_t input_writes;
    uint32_t output_writes;
    uint8_t is_refresh;  /* `pending` was asked while `answered` was still in use */
    uint8_t is_outdated; /* the request has changed since it was last sent */
    uint8_t has_succeeded;
} poll_memory;

/* Forgets what was asked and answered, as far as the new question calls for. */
static void change_question(tw_node *node, poll_memory *memory, const char *name,
                            tw_message request) {
    const tw_value *used = tw_port_value(node, tw_port_of(node, TW_KEPT_ENDPOINT));
    bool same_service = used->type == TW_TEXT && !strcmp(used->as.text, name);
    uint32_t on_change = tw_on_change_of(node);
    if (same_service &&
        (on_change == TW_CHANGE_IGNORED ||
         tw_message_equal(request, tw_get_message(node, tw_port_of(node, TW_KEPT_SENT)))))
        return;
    memory->is_outdated = same_service && on_change == TW_CHANGE_PREEMPTS && memory->has_succeeded;
    if (memory->is_outdated)
        return;
    drop(node, &memory->answered);
    drop(node, &memory->pending);
}

static tw_status follow_inputs(tw_node *node, poll_memory *memory) {
    if (memory->input_writes == tw_input_writes(node) || (!memory->answered && !memory->pending))
        return TW_RUNNING;
    const char *name = tw_endpoint_name_of(node);
    tw_message request;
    tw_status status = name ? tw_build_message(node, true, &request) : TW_ERROR;
    if (status != TW_RUNNING)
        return tw_explain_refusal(node, status);
    memory->input_writes = tw_input_writes(node);
    change_question(node, memory, name, request);
    tw_message_release(request);
    return TW_RUNNING;
}

static tw_status ask(tw_node *node, poll_memory *memory, bool is_refresh) {
    const char *name = tw_endpoint_name_of(node);
    tw_client *client = name ? tw_endpoint_named(node, name) : NULL;
    tw_message request;
    tw_status status = client ? tw_build_message(node, false, &request) : TW_ERROR;
    if (status != TW_RUNNING)
        return tw_explain_refusal(node, status);
    memory->input_writes = tw_input_writes(node);
    memory->is_refresh = is_refresh;
    memory->is_outdated = false;
    tw_set(node, tw_port_of(node, TW_KEPT_ENDPOINT), tw_text(name));
    tw_set_message(node, tw_port_of(node, TW_KEPT_SENT), request);
    return start_call(node, client, request, &memory->pending);
}

static tw_status tick_poll(tw_node *node) {
    tw_ros *ros = tw_row_ros(node);
    poll_memory *memory = tw_memory(node);
    uint8_t *waiting = tw_state(node);
    /* The question stands while the node waits, or inputs that keep changing would starve it. */
    tw_status status = *waiting ? TW_RUNNING : follow_inputs(node, memory);
    if (status != TW_RUNNING)
        return status;
    bool has_arrived =
        memory->pending && tw_call_answer(ros, memory->pending).outcome != TW_PENDING;
    if (has_arrived) {
        drop(node, &memory->answered);
        memory->answered = memory->pending;
        memory->pending = 0;
    }
    int64_t max_age = tw_duration_setting(node, TW_SETTING_MAX_AGE, 0);
    int64_t age = tw_age_of_answer(ros, memory->answered);
    bool is_usable = (max_age && age <= max_age && age != TW_NEVER) || (has_arrived && *waiting);
    bool is_due = !is_usable || memory->is_outdated ||
                  (max_age && (age >= max_age / 2 || age >= LONGEST_REFRESH));
    if (is_due && !memory->pending && (status = ask(node, memory, is_usable)) != TW_RUNNING)
        return status;
    *waiting = !is_usable && !memory->is_refresh;
    if (*waiting)
        return tw_explain(node, TW_RUNNING, "", "");
    tw_answer answer = {.outcome = TW_NO_ANSWER,
                        .details = "the service's last answer is too old, and no new one has come"};
    if (is_usable)
        answer = tw_call_answer(ros, memory->answered);
    status = tw_conclude_again(node, &answer, is_usable ? NULL : "stale", &memory->output_writes);
    memory->has_succeeded = status == TW_SUCCESS;
    return status;
}

/* The answer may still be of use when the node is next ticked. */
static void halt_poll(tw_node *node) {
    const tw_row *row = tw_binding_of(node)->row;
    if (!tw_duration_setting(node, TW_SETTING_MAX_AGE, 0))
        drop(node, &((poll_memory *)tw_memory(node))->pending);
    if (row->halted)
        row->halted(node);
}

const tw_behavior tw_poll_behavior = {.tick = tick_poll,
                                      .halt = halt_poll,
                                      .state_size = sizeof(uint8_t),
                                      .memory_size = sizeof(poll_memory),
                                      .flags = TW_LOCAL_STATE | TW_FORGETS_ON_TREE_HALT};
