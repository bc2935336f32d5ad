/* A program as Groot2 knows it. A node's uid is its number plus one. */
#ifndef TW_GROOT2_LAYOUT_H
#define TW_GROOT2_LAYOUT_H

#include <jansson.h>
#include <stdio.h>

#include <tickwood/instance.h>
#include <tickwood/program.h>

#include "compile/map.h"
#include "groot2/wire.h"

typedef struct tw_placed_node {
    tw_node_id end;     /* the node after all those below it */
    const char *path;   /* of a SubTree, which names its blackboard too; otherwise NULL */
    const char *within; /* the path of the SubTree above it, or "" */
} tw_placed_node;

typedef struct tw_layout {
    const tw_program *program;
    tw_arena arena;
    tw_placed_node *nodes;
    tw_map subtrees; /* path to tw_placed_node */
} tw_layout;

/* Of a replay's program. False without memory; it is then still to be freed. */
bool tw_lay_out(tw_layout *layout, const tw_program *program);
void tw_free_layout(tw_layout *layout);

/* A BehaviorTree for the main tree and each use of a subtree, and the models of their nodes. */
void tw_put_layout(FILE *out, const tw_layout *layout);

/* The blackboards with these names, which have ';' between them; NULL if there is none. */
json_t *tw_read_boards(const tw_layout *layout, const tw_instance *instance, tw_part names);

#endif
