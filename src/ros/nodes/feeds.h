/* The root entries that topics write between ticks: a parameter file's `topics`. */
#ifndef TW_ROS_FEEDS_H
#define TW_ROS_FEEDS_H

#include <tickwood/ros.h>

#include "scenario/parameters.h"

/* All zeros is none. */
typedef struct tw_feeds {
    tw_ros *ros;
    tw_registry *registry; /* for the scripts; or NULL */
    TW_VECTOR(struct tw_topic_feed *) list;
} tw_feeds;

/* Finds the types and compiles the scripts; if `is_live`, it also subscribes. It allocates in the
 * findings' arena, which must have an escape. Close them also after a finding or a jump. */
void tw_open_feeds(tw_feeds *feeds, tw_ros *ros, const tw_tree_parameters *parameters, bool is_live,
                   tw_findings *findings);
void tw_close_feeds(tw_feeds *feeds);

/* Appends their entries to a copy of the options'. False without memory. */
bool tw_declare_feeds(const tw_feeds *feeds, tw_load_options *options, tw_arena *arena);

/* Before the first write, and for each new version of the tree. A new instance is also given the
 * messages that came before it, with their age. */
void tw_aim_feeds(const tw_feeds *feeds, const tw_program *program, bool is_new_instance);
/* After tw_ros_receive, and before the tick at this tree time. */
void tw_write_feeds(const tw_feeds *feeds, tw_instance *instance, int64_t now);

#endif
