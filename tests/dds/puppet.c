/* The puppet action server in a process of its own, until its input ends: puppet [--quiet|--asks]
 *
 * It prints each event, and last a count of them. It publishes the number of goals that it has seen
 * on /goals. */
#include "ros/support/puppet.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PERIOD (TW_MILLISECOND / 5)

static void print_event(puppet *own, const char *event, int64_t tag) {
    (void)own;
    printf("%s:%d\n", event, (int)tag);
}

static void ignore_event(puppet *own, const char *event, int64_t tag) {
    (void)own;
    (void)event;
    (void)tag;
}

static void hear_brake(void *context, tw_message message) {
    print_event(context, "brake", tw_message_int(message, "data"));
}

static void publish_count(void *context) {
    const puppet *own = context;
    tw_publisher *goals = tw_ros_advertise(own->ros, "goals", "std_msgs/Int64", (tw_qos){0}, NULL);
    tw_message count = tw_message_create(tw_publisher_type(goals));
    tw_message_set(count, "data", tw_int((int64_t)own->goals));
    tw_publish(goals, count);
    tw_message_release(count);
}

int main(int argc, char **argv) {
    const char *option = argc > 1 ? argv[1] : "";
    setlinebuf(stdout);
    tw_ros_error error;
    tw_interfaces *interfaces = tw_interfaces_create();
    tw_ros *ros = tw_ros_open(&(tw_ros_options){.transport = TW_ROS_BEST,
                                                .interfaces = interfaces,
                                                .node_name = "puppet"},
                              &error);
    tw_topic *brake =
        ros ? tw_ros_subscribe(ros, "brake", "std_msgs/Int32", (tw_qos){0}, &error) : NULL;
    if (!brake) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    puppet *own = puppet_open(ros, PERIOD);
    own->tell = strcmp(option, "--quiet") == 0 ? ignore_event : print_event;
    own->tells_asks = strcmp(option, "--asks") == 0;
    tw_topic_listen(brake, hear_brake, own);
    tw_ros_every(ros, 50 * TW_MILLISECOND, publish_count, own);
    puts("ready");
    while (!poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0))
        tw_ros_wait(ros, TW_NEVER, STDIN_FILENO);
    printf("goals=%d cancels=%d active=%d overlaps=%d\n", (int)own->goals, (int)own->cancels,
           (int)own->active, (int)own->overlaps);
    tw_ros_close(ros);
    tw_interfaces_destroy(interfaces);
    return 0;
}
