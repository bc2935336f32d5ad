/* Where `run` and `test` put a tree: with no robot, with the simulator, or on the ROS graph. */
#ifndef TW_CLI_STAGE_H
#define TW_CLI_STAGE_H

#include "cli/robot.h"
#include "scenario/player.h"

/* For a command's `takes`. */
#define STAGE_OPTIONS                                                              \
    [OPTION_TREE] = true, [OPTION_INCLUDE] = true, [OPTION_PARAMETERS] = true,     \
    TYPE_OPTIONS, [OPTION_SIM] = true, [OPTION_WORLD] = true, [OPTION_ROS] = true, \
    NETWORK_OPTIONS, [OPTION_DIALECT] = true, [OPTION_NAV2] = true

typedef struct tree_stage {
    bool on_network;
    bool in_process; /* with the simulator, on virtual time */
    robot_link robot;
} tree_stage;

/* The one that the options ask for, not yet open. */
tree_stage choose_stage(const command_line *line);

/* Sets the options' entries to those that the simulator offers. False after a message; its `robot`
 * is then still to be closed. */
bool stage_open(tree_stage *stage, const command_line *line, tw_load_options *options);

static inline bool stage_has_robot(const tree_stage *stage) {
    return stage->on_network || stage->in_process;
}

static inline const tw_feeds *stage_feeds(const tree_stage *stage) {
    return &stage->robot.parameters.feeds;
}

/* Before and after each tick of a scenario. */
void stage_receive(const tree_stage *stage, const tw_player *player);
void stage_send(const tree_stage *stage);

/* After the last, and before the halt. */
void stage_wind_down(const tree_stage *stage);

#endif
