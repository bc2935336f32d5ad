/* A plugin whose leaves are written in full, on the clients of ros_clients.h. */
#include <tickwood/ros_clients.h>
#include <tickwood/ros_nodes.h>
#include <tickwood/tickwood.h>

enum { GOAL, OUTCOME };

/* Not when the plugin is loaded: `check` has no connection. NULL after an error. */
static tw_action_client *mover(tw_node *node) {
    tw_ros_error error;
    tw_action_client *client =
        tw_ros_action_client(tw_context(node), "move", "puppet_msgs/Move", &error);
    if (!client)
        tw_failf(node, "%s", error.text);
    return client;
}

static tw_status start_moving(tw_node *node) {
    tw_action_client *client = mover(node);
    const char *literal = NULL;
    if (!client || !tw_get_text(node, GOAL, &literal))
        return TW_ERROR;
    tw_message goal = tw_message_create(tw_goal_type(client));
    bool started = tw_message_parse(goal, literal, NULL) &&
                   tw_goal_start(node, client, tw_state(node), goal, NULL);
    tw_message_release(goal);
    return started ? TW_RUNNING : tw_fail(node, "the goal cannot be made");
}

static tw_status keep_moving(tw_node *node) {
    tw_outcome outcome = tw_goal_answer(tw_context(node), tw_state(node)).outcome;
    if (outcome == TW_PENDING)
        return TW_RUNNING;
    tw_goal_drop(tw_context(node), tw_state(node));
    tw_set(node, OUTCOME, tw_text(tw_outcome_name(outcome)));
    return outcome == TW_SUCCEEDED ? TW_SUCCESS : TW_FAILURE;
}

static void halt_moving(tw_node *node) {
    tw_action_client *client = mover(node);
    if (client)
        tw_goal_halt(node, client, tw_state(node));
}

static bool has_stopped(tw_node *node) {
    return tw_goal_stopped(node, tw_context(node), tw_state(node));
}

/* The puppet knows no goal of an empty request, and says so. */
static tw_status start_asking(tw_node *node) {
    tw_action_client *action = mover(node);
    tw_client *client = action ? tw_cancel_client(action) : NULL;
    if (!client)
        return TW_ERROR;
    tw_message request = tw_message_create(tw_request_type(client));
    *(tw_call *)tw_state(node) = tw_call_start(client, request, (tw_patience){0});
    tw_message_release(request);
    return TW_RUNNING;
}

static void drop_call(tw_node *node) {
    tw_call_drop(tw_context(node), *(const tw_call *)tw_state(node));
}

static tw_status keep_asking(tw_node *node) {
    tw_answer answer = tw_call_answer(tw_context(node), *(const tw_call *)tw_state(node));
    if (answer.outcome == TW_PENDING)
        return TW_RUNNING;
    bool is_right = tw_message_int(answer.message, "return_code") != 0;
    drop_call(node);
    return is_right ? TW_SUCCESS : TW_FAILURE;
}

static const tw_port moving_ports[] = {
    [GOAL] = {.name = "goal", .type = TW_TEXT, .flags = TW_REQUIRED},
    [OUTCOME] = {.name = "outcome", .direction = TW_OUT, .type = TW_TEXT},
};

static tw_behavior moving = {.start = start_moving,
                             .tick = keep_moving,
                             .halt = halt_moving,
                             .stopped = has_stopped,
                             .state_size = sizeof(tw_goal)};
static tw_behavior asking = {.start = start_asking,
                             .tick = keep_asking,
                             .halt = drop_call,
                             .state_size = sizeof(tw_call),
                             .flags = TW_LOCAL_STATE};

static const tw_node_type types[] = {
    {.name = "Move",
     .behavior = &moving,
     .ports = moving_ports,
     .port_count = TW_COUNT(moving_ports)},
    {.name = "Ask", .behavior = &asking},
};

TW_PLUGIN(registry) {
    moving.context = asking.context = tw_ros_of(registry);
    return moving.context && tw_add_type(registry, &types[0]) && tw_add_type(registry, &types[1]);
}
