/* The ways to name a node that formulas and `explain` share. */
#ifndef TW_LOGIC_NAMES_H
#define TW_LOGIC_NAMES_H

#include <tickwood/program.h>

#include "compile/nearest.h"
#include "compile/registry.h"

static inline bool tw_is_leaf(const tw_program *program, tw_node_id node) {
    return tw_is_leaf_kind(tw_node_at(program, node)->kind);
}

/* The node that a text such as "#12" means, or TW_NO_NODE. */
tw_node_id tw_node_numbered(const tw_program *program, const char *given);

/* Whether the node is at the end of a path such as "Dock/Approach". Each step is a name or a type,
 * and the steps need not be adjacent. */
bool tw_fits_path(const tw_program *program, tw_node_id node, const char *path);

/* Among all nodes' names and types. */
tw_nearest tw_nearest_node(const tw_program *program, const char *given);

#endif
