/* ROS's rules for the names of nodes, topics and services. */
#ifndef TW_ROS_NAMES_H
#define TW_ROS_NAMES_H

#include "compile/arena.h"
#include "ros/session/arguments.h"

typedef struct tw_remap {
    const char *node; /* the only one that the rule is for, or NULL */
    const char *from;
    const char *to;
    tw_name_kind kinds; /* as bits, so an action's is both */
} tw_remap;

/* The length of the letters, digits and underscores that the text starts with; 0 if a digit leads.
 */
size_t tw_word_length(const char *text);
bool tw_check_node_name(const char *name, tw_ros_error *error);
bool tw_check_namespace(const char *name, tw_ros_error *error);

/* Checks a name and makes it absolute, without remapping it. */
bool tw_expand_name(const tw_arguments *arguments, const char *name, tw_ros_name *expanded,
                    tw_ros_error *error);

/* Both are absolute. In the pattern, a part `*` stands for one part and `**` for any number. */
bool tw_node_matches(const char *pattern, const char *full_name);

/* Rules whose names have been expanded. */
struct tw_remaps {
    TW_VECTOR(tw_remap) rules;
};

#endif
