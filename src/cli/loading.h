/* From the command line to a source, in the same way for every command. */
#ifndef TW_CLI_LOADING_H
#define TW_CLI_LOADING_H

#include <tickwood/load.h>

#include "cli/command.h"

/* Fills in --tree, --dialect, --nav2 and --strict. False after a message. */
bool read_load_options(const command_line *line, tw_load_options *options);

/* False after a message. */
bool load_plugins(const command_line *line, tw_registry *registry);

/* The built-in types and those of each --plugin, without ROS. NULL after a message. */
tw_registry *open_registry(const command_line *line);

/* Each --include and each --models. */
void add_other_files(const command_line *line, tw_source *source);

/* The file, and those. */
tw_source *open_source(const command_line *line, const tw_registry *registry, const char *path);

#endif
