/* RosGetParameter and RosSetParameter. */
#include "ros/session/parameters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <tickwood/program.h>

#include "core/ports.h"
#include "ros/nodes/inquiry.h"
#include "ros/nodes/standard.h"
#include "ros/session/parameter_values.h"

enum { NODE_NAME, PARAMETER, VALUE, SERVER_WAIT, ANSWER_WAIT, TYPE };

#define TYPE_NAMES                                                                           \
    "bool, integer, double, string, byte_array, bool_array, integer_array, double_array or " \
    "string_array"
#define PARAMETER_PORT \
    TW_TEXT_PORT("parameter", .flags = TW_REQUIRED, .description = "Its name, with dots.")
#define WAIT_PORTS       \
    TW_SERVER_WAIT_PORT, \
        TW_DURATION_PORT("server_timeout", .description = "Milliseconds to wait for a reply.")

static const tw_row_port getting_ports[] = {
    TW_TEXT_PORT("node_name", .description = "The node that has it; by default this one."),
    PARAMETER_PORT,
    {.name = "value", .direction = TW_OUT, .description = "A failure leaves it as it was."},
    WAIT_PORTS,
    TW_REASON_PORTS,
};

static const tw_row_port setting_ports[] = {
    TW_TEXT_PORT("node_name", .flags = TW_REQUIRED, .description = "The node that has it."),
    PARAMETER_PORT,
    {.name = "value", .flags = TW_REQUIRED, .description = "It is converted to the type."},
    WAIT_PORTS,
    TW_TEXT_PORT("type", .description = "By default the node is asked. Otherwise " TYPE_NAMES "."),
    TW_REASON_PORTS,
};

typedef struct service {
    const char *name;
    const char *type;
} service;

static const service getter = {"get_parameters", "rcl_interfaces/srv/GetParameters"};
static const service setter = {"set_parameters", "rcl_interfaces/srv/SetParameters"};
/* Unlike get_parameter_types, it knows the type of one that is declared but has no value. */
static const service describer = {"describe_parameters", "rcl_interfaces/srv/DescribeParameters"};

typedef struct exchange {
    tw_call call;
    uint8_t is_setting; /* and no longer learning the type */
} exchange;

/* NULL after an error. */
static tw_client *client_of(tw_node *node, const service *asked) {
    const char *name = NULL;
    tw_ros_error error;
    if (!tw_get_text(node, NODE_NAME, &name))
        return NULL;
    tw_client *client = tw_client_of_node(tw_row_ros(node), name, asked->name, asked->type, &error);
    if (!client)
        tw_failf(node, "%s", error.text);
    return client;
}

static tw_status send_request(tw_node *node, tw_client *client, tw_message request) {
    exchange *state = tw_state(node);
    tw_patience patience = {0};
    if (!tw_get_milliseconds(node, SERVER_WAIT, &patience.for_server) ||
        !tw_get_milliseconds(node, ANSWER_WAIT, &patience.for_answer))
        return TW_ERROR;
    state->call = tw_call_start(client, request, patience);
    return state->call ? tw_report_status(node, TW_RUNNING)
                       : tw_fail(node, "there is no memory for a request");
}

static tw_status ask_about(tw_node *node, const service *asked, const char *parameter) {
    tw_client *client = client_of(node, asked);
    if (!client)
        return TW_ERROR;
    tw_value name = tw_text(parameter);
    tw_message request = tw_message_create(tw_request_type(client));
    tw_message_set(request, "names", tw_list(&name, 1));
    tw_status status = send_request(node, client, request);
    tw_message_release(request);
    return status;
}

typedef tw_status reply_reader(tw_node *node, const char *parameter, tw_message reply);

static tw_status await_reply(tw_node *node, const char *parameter, reply_reader *read) {
    /* The reader may start another call. */
    tw_call call = ((const exchange *)tw_state(node))->call;
    tw_answer answer = tw_call_answer(tw_row_ros(node), call);
    if (answer.outcome == TW_PENDING)
        return TW_RUNNING;
    tw_status status = answer.outcome == TW_SUCCEEDED ? read(node, parameter, answer.message)
                                                      : tw_report_outcome(node, &answer);
    tw_call_drop(tw_row_ros(node), call);
    return status;
}

static void halt(tw_node *node) {
    tw_call_drop(tw_row_ros(node), ((const exchange *)tw_state(node))->call);
}

/* Getting. */

static tw_status give_value(tw_node *node, const char *parameter, tw_value value) {
    if (value.type == TW_NONE)
        return tw_report_failure(node, "not_set", "the parameter '%s' is not set", parameter);
    return tw_set(node, VALUE, value) ? tw_report_status(node, TW_SUCCESS) : TW_ERROR;
}

/* For an undeclared parameter, rclcpp gives no values at all. */
static tw_status read_value(tw_node *node, const char *parameter, tw_message reply) {
    void *memory = NULL;
    tw_status status = give_value(node, parameter,
                                  tw_unpack_parameter(tw_message_at(reply, "values[0]"), &memory));
    free(memory);
    return status;
}

static tw_status get_parameter(tw_node *node) {
    const exchange *state = tw_state(node);
    const char *parameter = NULL;
    if (!tw_get_text(node, PARAMETER, &parameter))
        return TW_ERROR;
    if (!tw_is_bound(node, NODE_NAME))
        return give_value(node, parameter, tw_ros_parameter(tw_row_ros(node), parameter));
    return state->call ? await_reply(node, parameter, read_value)
                       : ask_about(node, &getter, parameter);
}

/* Setting. */

static tw_parameter_type type_named(const char *name) {
    for (int type = TW_PARAMETER_BOOL; type < TW_PARAMETER_TYPE_COUNT; type++)
        if (!strcmp(name, tw_parameter_forms[type].name))
            return (tw_parameter_type)type;
    return TW_PARAMETER_NOT_SET;
}

/* Scripts keep whole numbers as reals. */
static bool is_whole(tw_value value) {
    for (uint32_t i = 0; value.type == TW_LIST && i < value.size; i++)
        if (!is_whole(value.as.items[i]))
            return false;
    if (value.type == TW_REAL)
        return fabs(value.as.real) < 0x1p63 && value.as.real == floor(value.as.real);
    return value.type == TW_INT || (value.type == TW_LIST && value.size);
}

/* For a parameter that has no type yet. A text is read as `ros2 param set` would. */
static tw_parameter_type guess_type(tw_value value) {
    if (is_whole(value))
        return value.type == TW_LIST ? TW_PARAMETER_INTEGERS : TW_PARAMETER_INTEGER;
    tw_parameters read = {.arena.allocator = &tw_libc_allocator};
    if (value.type == TW_TEXT && tw_read_parameter(&read, "value", value.as.text, NULL))
        value = tw_get_parameter(&read, "value");
    tw_parameter_type type = tw_parameter_type_of(value);
    tw_clear_parameters(&read);
    return type ? type : TW_PARAMETER_DOUBLES;
}

static tw_status refuse_value(tw_node *node, const char *parameter, tw_parameter_type type,
                              tw_value value) {
    char text[80];
    tw_format_value(value, text, sizeof text);
    return tw_report_failure(node, "bad_input",
                             "the parameter '%s' is of type %s, which '%s' is not", parameter,
                             tw_parameter_forms[type].name, text);
}

static tw_status send_value(tw_node *node, const char *parameter, tw_parameter_type type) {
    tw_client *client = client_of(node, &setter);
    tw_value value = tw_get(node, VALUE);
    if (!client)
        return TW_ERROR;
    if (value.type == TW_NONE)
        return tw_fail(node, "its port 'value' has no value");
    type = type ? type : guess_type(value);
    ((exchange *)tw_state(node))->is_setting = true;
    tw_message request = tw_message_create(tw_request_type(client));
    tw_message item = tw_message_item(tw_message_resize(request, "parameters", 1), 0);
    tw_message_set(item, "name", tw_text(parameter));
    tw_status status = tw_pack_parameter(tw_message_at(item, "value"), type, value)
                           ? send_request(node, client, request)
                           : refuse_value(node, parameter, type, value);
    tw_message_release(request);
    return status;
}

static tw_status read_type(tw_node *node, const char *parameter, tw_message reply) {
    int64_t type = tw_message_int(reply, "descriptors[0].type");
    return send_value(node, parameter,
                      type < TW_PARAMETER_TYPE_COUNT ? (tw_parameter_type)type : 0);
}

static tw_status read_result(tw_node *node, const char *parameter, tw_message reply) {
    const char *reason = tw_message_text(reply, "results[0].reason");
    if (tw_message_int(reply, "results[0].successful"))
        return tw_report_status(node, TW_SUCCESS);
    return tw_report_failure(node, "rejected", "the parameter '%s' was refused%s%s", parameter,
                             *reason ? ": " : "", reason);
}

static tw_status set_parameter(tw_node *node) {
    const exchange *state = tw_state(node);
    const char *parameter = NULL;
    const char *type = NULL;
    if (!tw_get_text(node, PARAMETER, &parameter))
        return TW_ERROR;
    if (state->call)
        return await_reply(node, parameter, state->is_setting ? read_result : read_type);
    if (!tw_is_bound(node, TYPE))
        return ask_about(node, &describer, parameter);
    if (!tw_get_text(node, TYPE, &type))
        return TW_ERROR;
    return type_named(type) ? send_value(node, parameter, type_named(type))
                            : tw_failf(node, "its type '%s' is not " TYPE_NAMES, type);
}

/* At load. */

static bool open_getter(tw_ros *ros, const char *name, tw_ros_error *error) {
    return tw_client_of_node(ros, name, getter.name, getter.type, error) != NULL;
}

static bool open_setter(tw_ros *ros, const char *name, tw_ros_error *error) {
    return tw_client_of_node(ros, name, describer.name, describer.type, error) &&
           tw_client_of_node(ros, name, setter.name, setter.type, error);
}

static const char *check_getting(const tw_node *node) {
    return tw_check_node_port(node, NODE_NAME, open_getter);
}

static const char *check_setting(const tw_node *node) {
    tw_value type = tw_literal(node, TYPE);
    if (type.type == TW_TEXT && !type_named(type.as.text))
        return "its type must be " TYPE_NAMES;
    return tw_check_node_port(node, NODE_NAME, open_setter);
}

#define EXCHANGING(its_tick)                                                                      \
    &(const tw_behavior) {                                                                        \
        .tick = (its_tick), .halt = halt, .state_size = sizeof(exchange), .flags = TW_LOCAL_STATE \
    }

static const tw_row rows[] = {
    {.name = "RosGetParameter",
     .kind = TW_ROW_CUSTOM,
     .behavior = EXCHANGING(get_parameter),
     .check = check_getting,
     .ports = getting_ports,
     .port_count = TW_COUNT(getting_ports),
     .description = "Reads a node's parameter, and fails if it is not set."},
    {.name = "RosSetParameter",
     .kind = TW_ROW_CUSTOM,
     .behavior = EXCHANGING(set_parameter),
     .check = check_setting,
     .ports = setting_ports,
     .port_count = TW_COUNT(setting_ports),
     .description = "Sets a node's parameter, and fails if the node refuses."},
};

const tw_row_table tw_parameter_rows = {rows, TW_COUNT(rows)};
