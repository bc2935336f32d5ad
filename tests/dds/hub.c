/* The place of PlanSys2's executor, for a test to play. It publishes each line of its input on
 * actions_hub, and prints what it hears there and on performers_status. It ends with its input. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <tickwood/ros.h>

#define EXECUTION "plansys2_msgs/msg/ActionExecution"

static void print_message(void *context, tw_message message) {
    char text[2000];
    (void)context;
    tw_message_format(message, text, sizeof text);
    puts(text);
}

static bool listen_to(tw_ros *ros, const char *name, const char *type, tw_ros_error *error) {
    tw_topic *topic = tw_ros_subscribe(ros, name, type, (tw_qos){.depth = 100}, error);
    return topic && tw_topic_listen(topic, print_message, NULL);
}

static bool relay(tw_ros *ros, tw_publisher *hub, tw_ros_error *error) {
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    char line[2000];
    for (bool is_sent = true; is_sent;) {
        tw_ros_wait(ros, TW_NEVER, STDIN_FILENO);
        if (poll(&input, 1, 0) <= 0)
            continue;
        if (!fgets(line, sizeof line, stdin))
            return true;
        tw_message message = tw_message_create(tw_publisher_type(hub));
        is_sent = tw_message_parse(message, line, error) && tw_publish(hub, message);
        tw_message_release(message);
    }
    return false;
}

int main(void) {
    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    tw_ros_error error = {""};
    tw_ros_options options = {
        .transport = TW_ROS_CYCLONE, .interfaces = tw_interfaces_create(), .node_name = "executor"};
    tw_ros *ros =
        tw_interfaces_add_folder(options.interfaces, SOURCE_DIR "/tests/dds/interfaces", &error)
            ? tw_ros_open(&options, &error)
            : NULL;
    tw_publisher *hub =
        ros ? tw_ros_advertise(ros, "actions_hub", EXECUTION, (tw_qos){.depth = 100}, &error)
            : NULL;
    bool is_done =
        hub && listen_to(ros, "actions_hub", EXECUTION, &error) &&
        listen_to(ros, "performers_status", "plansys2_msgs/msg/ActionPerformerStatus", &error) &&
        relay(ros, hub, &error);
    if (!is_done)
        fprintf(stderr, "%s\n", error.text);
    tw_ros_close(ros);
    tw_interfaces_destroy(options.interfaces);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
