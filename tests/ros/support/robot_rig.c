#include "ros/support/robot_rig.h"

#include <stdlib.h>
#include <string.h>

static char shown[4000];

static void append(char *text, size_t capacity, const char *first, const char *second) {
    size_t size = strlen(text);
    snprintf(text + size, capacity - size, "%s%s\n", first, second);
}

static void keep_log(void *context, tw_log_level level, const char *text) {
    robot_rig *rig = context;
    append(rig->log, sizeof rig->log, level == TW_LOG_ERROR ? "error: " : "", text);
}

static void keep_complaint(void *context, const tw_diagnostic *diagnostic) {
    robot_rig *rig = context;
    append(rig->complaints, sizeof rig->complaints,
           diagnostic->is_error ? "error: " : "warning: ", diagnostic->message);
    if (diagnostic->suggestion)
        append(rig->complaints, sizeof rig->complaints, "  ", diagnostic->suggestion);
}

robot_rig *robot_rig_open(const char *const *arguments) {
    unsetenv("AMENT_PREFIX_PATH");
    unsetenv("ROS_DISTRO");
    robot_rig *rig = calloc(1, sizeof *rig);
    if (!rig)
        abort();
    rig->interfaces = tw_interfaces_create();
    tw_ros_options options = {.transport = TW_ROS_IN_PROCESS,
                              .interfaces = rig->interfaces,
                              .arguments = arguments,
                              .log = keep_log,
                              .log_context = rig};
    while (arguments && arguments[options.argument_count])
        options.argument_count++;
    tw_ros_error error;
    if (!(rig->ros = tw_ros_open(&options, &error)))
        fail_msg("%s", error.text);
    rig->registry = tw_registry_create(NULL);
    assert_true(tw_add_ros_nodes(rig->registry, rig->ros));
    rig->load_options = (tw_load_options){.report = keep_complaint, .report_context = rig};
    return rig;
}

static void end_tree(robot_rig *rig) {
    tw_instance_destroy(rig->instance);
    tw_program_destroy(rig->program);
    rig->instance = NULL;
    rig->program = NULL;
}

void robot_rig_end(robot_rig *rig) {
    end_tree(rig);
    rig->closed_cleanly = tw_ros_close(rig->ros);
    rig->ros = NULL;
}

void robot_rig_close(robot_rig *rig) {
    robot_rig_end(rig);
    tw_registry_destroy(rig->registry);
    tw_interfaces_destroy(rig->interfaces);
    free(rig);
}

int robot_rig_set_up(void **state) {
    *state = robot_rig_open(NULL);
    return 0;
}

int robot_rig_tear_down(void **state) {
    robot_rig_close(*state);
    return 0;
}

bool robot_rig_try(robot_rig *rig, const char *body) {
    end_tree(rig);
    char *xml = NULL;
    assert_true(
        asprintf(&xml,
                 strncmp(body, "<root", strlen("<root")) == 0
                     ? "%s"
                     : "<root BTCPP_format='4'><BehaviorTree ID='Main'>%s</BehaviorTree></root>",
                 body) > 0);
    *rig->complaints = '\0';
    rig->program = tw_load_text(rig->registry, xml, &rig->load_options);
    rig->instance = tw_instance_create(rig->program);
    free(xml);
    return rig->instance != NULL;
}

void robot_rig_load(robot_rig *rig, const char *body) {
    if (!robot_rig_try(rig, body))
        fail_msg("%s", rig->complaints);
}

static void receive(robot_rig *rig) {
    int64_t node_time = tw_ros_steady_time(rig->ros);
    rig->now = (rig->now > node_time ? rig->now : node_time) + RIG_PERIOD;
    tw_ros_receive(rig->ros, rig->now);
}

tw_status robot_rig_tick(robot_rig *rig) {
    receive(rig);
    tw_status status = tw_tick(rig->instance, tw_time_at(rig->now));
    tw_ros_send(rig->ros);
    return status;
}

tw_status robot_rig_run(robot_rig *rig, int64_t duration) {
    tw_status status = TW_RUNNING;
    for (int64_t end = rig->now + duration; status == TW_RUNNING && rig->now < end;)
        status = robot_rig_tick(rig);
    return status;
}

void robot_rig_idle(robot_rig *rig, int64_t duration) {
    for (int64_t end = rig->now + duration; rig->now < end; tw_ros_send(rig->ros))
        receive(rig);
}

void robot_rig_write(robot_rig *rig, const char *key, tw_value value) {
    if (!tw_write(rig->instance, tw_find_entry(rig->program, key), value, rig->now))
        fail_msg("%s: %s", key, robot_rig_fault(rig));
}

tw_value robot_rig_read(const robot_rig *rig, const char *key) {
    return tw_read(rig->instance, tw_find_entry(rig->program, key));
}

const char *robot_rig_show(const robot_rig *rig, const char *key) {
    tw_value value = robot_rig_read(rig, key);
    tw_format_value(value, shown, sizeof shown);
    return value.type == TW_NONE ? "(none)" : shown;
}

const char *robot_rig_fault(const robot_rig *rig) {
    tw_describe_fault(rig->instance, shown, sizeof shown);
    return shown;
}

tw_message robot_rig_message(robot_rig *rig, const char *type, const char *literal) {
    tw_ros_error error;
    tw_message message = tw_message_create(tw_find_message_type(rig->interfaces, type, &error));
    if (!message.data || !tw_message_parse(message, literal, &error))
        fail_msg("%s", error.text);
    return message;
}

void robot_rig_publish(robot_rig *rig, const char *topic, const char *type, tw_qos qos,
                       const char *literal) {
    tw_ros_error error;
    tw_publisher *publisher = tw_ros_advertise(rig->ros, topic, type, qos, &error);
    if (!publisher)
        fail_msg("%s", error.text);
    tw_message message = robot_rig_message(rig, type, literal);
    assert_true(tw_publish(publisher, message));
    tw_message_release(message);
}

void robot_rig_expect_part(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part))
        return;
    print_error("'%s' is not in:\n%s\n", part, text);
    _fail(file, line);
}
