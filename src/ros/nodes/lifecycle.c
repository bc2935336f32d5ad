/* IsLifecycleActive, TriggerLifecycleTransition and WaitLifecycleState. */
#include <strings.h>

#include "core/block.h"
#include "ros/nodes/inquiry.h"
#include "ros/nodes/lifecycle_watch.h"
#include "ros/nodes/standard.h"
#include "ros/session/managed_states.h"

#define ASKING_PERIOD (100 * TW_MILLISECOND)

enum { NODE_NAME, SERVER_WAIT, MAX_AGE, TIMEOUT = MAX_AGE, TRANSITION, TARGET_STATE = TRANSITION };

#define TRANSITIONS "configure, cleanup, activate, deactivate or shutdown, or 1 to 7"
#define STATES "unconfigured, inactive, active or finalized, or 1 to 4"
#define NODE_PORTS                                                                       \
    TW_TEXT_PORT("node_name", .flags = TW_REQUIRED, .description = "The managed node."), \
        TW_SERVER_WAIT_PORT
#define TIMEOUT_PORT                                          \
    TW_DURATION_PORT("timeout_msec", .default_text = "60000", \
                     .description = "How long it may take; 0 for ever.")

static const tw_row_port checking_ports[] = {
    NODE_PORTS,
    TW_DURATION_PORT("max_age_msec", .default_text = "1000",
                     .description = "How long an answer is used; 0 to ask anew each time."),
    TW_REASON_PORTS,
};

static const tw_row_port triggering_ports[] = {
    NODE_PORTS,
    TIMEOUT_PORT,
    TW_TEXT_PORT("transition", .flags = TW_REQUIRED, .description = "One of " TRANSITIONS "."),
    TW_REASON_PORTS,
};

static const tw_row_port waiting_ports[] = {
    NODE_PORTS,
    TIMEOUT_PORT,
    TW_TEXT_PORT("target_state", .flags = TW_REQUIRED, .description = "One of " STATES "."),
    TW_REASON_PORTS,
};

static bool names(const char *given, const char *label, int id) {
    return !strcasecmp(given, label) || (given[0] == '0' + id && !given[1]);
}

static tw_lifecycle_state state_named(const char *given) {
    for (tw_lifecycle_state state = TW_UNCONFIGURED; state <= TW_FINALIZED; state++)
        if (names(given, tw_state_label(state), (int)state))
            return state;
    return TW_STATE_UNKNOWN;
}

/* The first of that name, or the one that leaves `from` where there are several. */
static const tw_transition *transition_named(const char *given, tw_lifecycle_state from) {
    const tw_transition *found = NULL;
    for (const tw_transition *next = tw_transitions; next < tw_transitions + TW_TRANSITION_COUNT;
         next++)
        if (tw_is_primary(next->from) && names(given, next->label, next->id) &&
            (!found || next->from == from))
            found = next;
    return found;
}

/* A tree node's state. */
typedef struct inquiry {
    uint64_t question; /* the first whose answer counts; 0 before it is needed */
    int64_t deadline;  /* steady */
    tw_call change;
    uint8_t was_asked; /* the change */
    uint8_t was_made;
} inquiry;

typedef struct context {
    tw_lifecycle_watch *watch;
    inquiry *state;
    tw_patience patience;
    int64_t limit; /* the maximum age, or the timeout */
} context;

static bool read_context(tw_node *node, context *into) {
    const char *name = NULL;
    tw_ros_error error;
    *into = (context){.state = tw_state(node)};
    if (!tw_get_text(node, NODE_NAME, &name) ||
        !tw_get_milliseconds(node, SERVER_WAIT, &into->patience.for_server) ||
        !tw_get_milliseconds(node, TIMEOUT, &into->limit))
        return false;
    into->watch = tw_watch_lifecycle(tw_row_ros(node), name, &error);
    if (!into->watch)
        tw_failf(node, "%s", error.text);
    return into->watch != NULL;
}

/* Whether a question that was asked since the first call has been answered; if not, it asks. */
static bool has_new_answer(const context *c) {
    /* The second case is a node name that has changed meanwhile. */
    if (!c->state->question || c->state->question > c->watch->asked + 1)
        c->state->question = c->watch->asked + 1;
    if (c->watch->answered >= c->state->question)
        return true;
    tw_ask_for_state(c->watch, c->patience);
    return false;
}

static tw_status report_state(tw_node *node, const tw_lifecycle_watch *watch) {
    if (watch->outcome != TW_SUCCEEDED)
        return tw_report_outcome(
            node, &(tw_answer){.outcome = watch->outcome, .details = watch->details});
    return tw_report_failure(node, "wrong_state", "'%s' is %s", watch->name,
                             tw_state_label(watch->state));
}

static tw_status check_active(tw_node *node) {
    context c;
    if (!read_context(node, &c))
        return TW_ERROR;
    tw_lifecycle_watch *watch = c.watch;
    int64_t age = tw_age_of_watch(watch);
    if (c.limit && age != TW_NEVER && age <= c.limit) {
        if (age >= c.limit / 2)
            tw_ask_for_state(watch, c.patience);
    } else if (c.limit && watch->outcome && watch->pending &&
               watch->asked_at - watch->known_at <= c.limit) {
        /* A node does not answer during a slow transition, and RUNNING would halt the siblings. */
        return tw_report_failure(node, "stale", "'%s' has stopped answering", watch->name);
    } else if (!has_new_answer(&c)) {
        return tw_report_status(node, TW_RUNNING);
    }
    return watch->state == TW_ACTIVE ? tw_report_status(node, TW_SUCCESS)
                                     : report_state(node, watch);
}

static tw_status go_on(tw_node *node, const context *c) {
    const tw_lifecycle_watch *watch = c->watch;
    int64_t now = tw_ros_steady_time(watch->ros);
    if (!c->state->deadline)
        c->state->deadline = c->limit ? tw_later(now, c->limit) : TW_NEVER;
    if (now < c->state->deadline)
        return tw_report_status(node, TW_RUNNING);
    tw_call_drop(watch->ros, c->state->change);
    return tw_report_failure(node, "timeout", "after %g s, '%s' is %s%s%s", tw_in_seconds(c->limit),
                             watch->name, watch->state ? tw_state_label(watch->state) : "silent",
                             *watch->details ? ": " : "", watch->details);
}

static tw_status keep_asking(tw_node *node, const context *c) {
    if (c->watch->is_from_event || tw_age_of_watch(c->watch) >= ASKING_PERIOD)
        tw_ask_for_state(c->watch, c->patience);
    return go_on(node, c);
}

static tw_status wait_for_state(tw_node *node) {
    context c;
    const char *given = NULL;
    if (!read_context(node, &c) || !tw_get_text(node, TARGET_STATE, &given))
        return TW_ERROR;
    tw_lifecycle_state target = state_named(given);
    if (!target)
        return tw_failf(node, "its target_state '%s' is not " STATES, given);
    return has_new_answer(&c) && c.watch->state == target ? tw_report_status(node, TW_SUCCESS)
                                                          : keep_asking(node, &c);
}

static tw_client *changer_of(tw_ros *ros, const char *name, tw_ros_error *error) {
    return tw_client_of_node(ros, name, "change_state", "lifecycle_msgs/srv/ChangeState", error);
}

static tw_status request_change(tw_node *node, const context *c, const tw_transition *transition) {
    tw_ros_error error;
    tw_client *client = changer_of(c->watch->ros, c->watch->name, &error);
    if (!client)
        return tw_failf(node, "%s", error.text);
    tw_message request = tw_message_create(tw_request_type(client));
    tw_message_set(request, "transition.id", tw_int(transition->id));
    /* The node's own timeout bounds the wait. */
    tw_patience patience = {.for_server = c->patience.for_server, .for_answer = TW_NEVER};
    c->state->change = tw_call_start(client, request, patience);
    tw_message_release(request);
    return c->state->change ? go_on(node, c) : tw_fail(node, "there is no memory for a request");
}

static tw_status await_change(tw_node *node, const context *c) {
    tw_answer answer = tw_call_answer(c->watch->ros, c->state->change);
    if (answer.outcome == TW_PENDING)
        return go_on(node, c);
    tw_status status =
        answer.outcome == TW_SUCCEEDED ? TW_RUNNING : tw_report_outcome(node, &answer);
    bool was_made = tw_message_int(answer.message, "success");
    tw_call_drop(c->watch->ros, c->state->change);
    *c->state = (inquiry){.deadline = c->state->deadline, .was_asked = true, .was_made = was_made};
    return status;
}

/* The state is read before the request and after it, and decides the answer. So a node that is
 * there already, or that its manager has moved meanwhile, counts as a success. */
static tw_status trigger(tw_node *node) {
    context c;
    const char *given = NULL;
    if (!read_context(node, &c) || !tw_get_text(node, TRANSITION, &given))
        return TW_ERROR;
    const tw_lifecycle_watch *watch = c.watch;
    const tw_transition *transition = transition_named(given, watch->state);
    if (!transition)
        return tw_failf(node, "its transition '%s' is not " TRANSITIONS, given);
    tw_status status = c.state->change ? await_change(node, &c) : TW_RUNNING;
    if (status != TW_RUNNING || c.state->change)
        return status;
    if (!has_new_answer(&c) || watch->is_from_event || watch->outcome == TW_NO_ANSWER ||
        !tw_is_primary(watch->state))
        return keep_asking(node, &c);
    /* A node may exit as soon as it has shut down. */
    bool has_gone = c.state->was_made && watch->outcome != TW_SUCCEEDED;
    if ((has_gone ? TW_FINALIZED : watch->state) == tw_transition_goal(transition))
        return tw_report_status(node, TW_SUCCESS);
    if (c.state->was_asked && watch->state)
        return tw_report_failure(node, "rejected", "'%s' did not %s, and is %s", watch->name,
                                 transition->label, tw_state_label(watch->state));
    return watch->state == transition->from ? request_change(node, &c, transition)
                                            : report_state(node, watch);
}

/* A transition that has begun cannot be called back. */
static void halt_trigger(tw_node *node) {
    tw_call_drop(tw_row_ros(node), ((const inquiry *)tw_state(node))->change);
}

/* At load. */

static bool open_watch(tw_ros *ros, const char *name, tw_ros_error *error) {
    return tw_watch_lifecycle(ros, name, error) != NULL;
}

static bool open_changer(tw_ros *ros, const char *name, tw_ros_error *error) {
    return open_watch(ros, name, error) && changer_of(ros, name, error);
}

static const char *check_name(const tw_node *node) {
    return tw_check_node_port(node, NODE_NAME, open_watch);
}

static const char *check_transition(const tw_node *node) {
    tw_value given = tw_literal(node, TRANSITION);
    if (given.type == TW_TEXT && !transition_named(given.as.text, TW_STATE_UNKNOWN))
        return "its transition must be " TRANSITIONS;
    return tw_check_node_port(node, NODE_NAME, open_changer);
}

static const char *check_target(const tw_node *node) {
    tw_value given = tw_literal(node, TARGET_STATE);
    if (given.type == TW_TEXT && !state_named(given.as.text))
        return "its target_state must be " STATES;
    return check_name(node);
}

#define INQUIRING(...)                                                      \
    &(const tw_behavior) {                                                  \
        .state_size = sizeof(inquiry), .flags = TW_LOCAL_STATE, __VA_ARGS__ \
    }

static const tw_row rows[] = {
    {.name = "IsLifecycleActive",
     .kind = TW_ROW_CUSTOM,
     .node_kind = TW_CONDITION,
     .behavior = INQUIRING(.tick = check_active),
     .check = check_name,
     .ports = checking_ports,
     .port_count = TW_COUNT(checking_ports),
     .description = "Whether a managed node is active, from its last answer or event."},
    {.name = "TriggerLifecycleTransition",
     .kind = TW_ROW_CUSTOM,
     .behavior = INQUIRING(.tick = trigger, .halt = halt_trigger),
     .check = check_transition,
     .ports = triggering_ports,
     .port_count = TW_COUNT(triggering_ports),
     .description = "Takes a managed node through a transition, unless it is at its end already."},
    {.name = "WaitLifecycleState",
     .kind = TW_ROW_CUSTOM,
     .behavior = INQUIRING(.tick = wait_for_state),
     .check = check_target,
     .ports = waiting_ports,
     .port_count = TW_COUNT(waiting_ports),
     .description = "Waits until a managed node is in a state."},
};

const tw_row_table tw_lifecycle_rows = {rows, TW_COUNT(rows)};
