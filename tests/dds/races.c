/* Races goals against the puppet in another process: races SEED COUNT */
#include "ros/support/races.h"

#include <stdio.h>
#include <stdlib.h>

#include "ros/support/puppet.h"

static void hear_count(void *context, tw_message message) {
    *(uint64_t *)context = (uint64_t)tw_message_int(message, "data");
}

int main(int argc, char **argv) {
    tw_ros_error error = {"usage: races SEED COUNT"};
    tw_interfaces *interfaces = tw_interfaces_create();
    tw_ros *ros =
        argc == 3 && tw_interfaces_add_folder(interfaces, PUPPET_INTERFACES, &error)
            ? tw_ros_open(&(tw_ros_options){.transport = TW_ROS_BEST, .interfaces = interfaces},
                          &error)
            : NULL;
    tw_topic *goals =
        ros ? tw_ros_subscribe(ros, "goals", "std_msgs/Int64", (tw_qos){0}, &error) : NULL;
    if (!goals) {
        fprintf(stderr, "%s\n", error.text);
        return 2;
    }
    uint64_t seen = 0;
    tw_topic_listen(goals, hear_count, &seen);
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_ros_nodes(registry, ros);
    race_tally tally = {0};
    const char *wrong = run_races(ros, registry, strtoull(argv[1], NULL, 10),
                                  strtoull(argv[2], NULL, 10), &seen, &tally);
    if (!tw_ros_close(ros) && !wrong)
        wrong = "a goal may still be running";
    tw_registry_destroy(registry);
    tw_interfaces_destroy(interfaces);
    printf("successes=%u failures=%u halts=%u preemptions=%u changes=%u\n", tally.successes,
           tally.failures, tally.halts, tally.preemptions, tally.changes);
    if (wrong)
        fprintf(stderr, "%s\n", wrong);
    return wrong != NULL;
}
