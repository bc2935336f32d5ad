/* A command's parameters: its scenario's, and then each --parameters. */
#ifndef TW_CLI_PARAMETERS_H
#define TW_CLI_PARAMETERS_H

#include "cli/command.h"
#include "ros/nodes/feeds.h"

/* Start one as {0}. */
typedef struct cli_parameters {
    tw_arena arena;
    tw_tree_parameters given; /* on the command line */
    tw_arena use_arena;
    tw_tree_parameters all;
    tw_feeds feeds;
} cli_parameters;

/* Reads the files, and sets `all` to them. False after a message. */
bool parameters_read(cli_parameters *parameters, const command_line *line);

/* Who writes the entries of `topics`. */
typedef struct feed_source {
    tw_ros *ros;
    bool is_live; /* or else they are only declared */
} feed_source;

/* Sets `all` and `feeds` anew, and adds the topics' entries to the options, which also get the
 * findings. `scenario` may be NULL. */
bool parameters_use(cli_parameters *parameters, const tw_tree_parameters *scenario,
                    feed_source source, tw_load_options *options);

/* Before the ROS node is closed. */
void parameters_close(cli_parameters *parameters);

/* What a scenario in this folder has as its `parameters`; NULL for none. The arena must have an
 * escape. */
const tw_yaml *parameters_from(tw_arena *arena, const char *folder,
                               const tw_tree_parameters *parameters);

/* The path as a file in this folder gives it; as it is, where either does not exist. */
const char *path_from(tw_arena *arena, const char *folder, const char *path);

#endif
