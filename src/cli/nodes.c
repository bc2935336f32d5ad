/* `tickwood nodes`: prints the node reference, or a model for Groot. */
#include <stdlib.h>

#include "cli/catalog.h"
#include "cli/loading.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/reference.h"
#include "cli/robot.h"

static void put_nodes(const command_line *line, const robot_link *robot, tw_nav2 release) {
    FILE *out = output_stream();
    bool as_model = option_value(line, OPTION_XML) != NULL;
    bool with_ros =
        release || option_value(line, OPTION_INTERFACES) || option_value(line, OPTION_NODES);
    tw_ros_error error;
    if (release &&
        !tw_find_message_type(robot->interfaces, "nav2_msgs/action/FollowPath_Goal", &error))
        print_warning(error.text, "Nav2's actions and services are left out");
    release = release ? release : tw_nav2_from_name(getenv("ROS_DISTRO"));
    release = release ? release : TW_NAV2_JAZZY;
    if (as_model) {
        put_model(out, robot->registry, release);
        return;
    }
    put_reference(out, robot->registry);
    if (with_ros)
        put_ros_reference(out, robot->registry, release);
}

static int nodes(const command_line *line) {
    tw_load_options options = {0};
    robot_link robot = {0};
    bool is_open =
        read_load_options(line, &options) && robot_open(&robot, line, TW_ROS_OFFLINE, NULL);
    if (is_open)
        put_nodes(line, &robot, options.nav2);
    robot_close(&robot);
    return is_open ? STATUS_SUCCESS : STATUS_BAD_INPUT;
}

const cli_command nodes_command = {
    .name = "nodes",
    .summary = "print the reference of the node types",
    .details = "Prints every node type, with its ports, as Markdown. With --nav2, --interfaces or\n"
               "--nodes it lists the ROS nodes too.",
    .takes = {[OPTION_XML] = true, TYPE_OPTIONS, [OPTION_NAV2] = true},
    .execute = nodes,
};
