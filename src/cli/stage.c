#include "cli/stage.h"

#include <tickwood/host.h>

tree_stage choose_stage(const command_line *line) {
    bool on_network = option_value(line, OPTION_ROS) != NULL;
    return (tree_stage){.on_network = on_network,
                        .in_process = option_value(line, OPTION_SIM) && !on_network};
}

bool stage_open(tree_stage *stage, const command_line *line, tw_load_options *options) {
    tw_ros_transport without_network = stage->in_process ? TW_ROS_IN_PROCESS : TW_ROS_OFFLINE;
    if (!robot_open(&stage->robot, line, stage->on_network ? TW_ROS_BEST : without_network, NULL) ||
        !robot_check_parameters(&stage->robot))
        return false;
    tw_sim_entries places =
        stage->robot.sim ? tw_sim_offer_entries(stage->robot.sim) : (tw_sim_entries){0};
    options->entries = places.names;
    options->entry_types = places.types;
    options->entry_count = places.count;
    return true;
}

void stage_receive(const tree_stage *stage, const tw_player *player) {
    if (stage_has_robot(stage))
        tw_ros_receive(stage->robot.ros,
                       stage->in_process ? tw_player_time(player) : tw_now().steady);
}

void stage_send(const tree_stage *stage) {
    if (stage_has_robot(stage))
        tw_ros_send(stage->robot.ros);
}

void stage_wind_down(const tree_stage *stage) {
    if (stage->in_process)
        tw_sim_wind_down(stage->robot.sim);
}
