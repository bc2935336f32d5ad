/* The live view: the tree, with each node's result, redrawn in place on a terminal. */
#ifndef TW_CLI_VIEW_H
#define TW_CLI_VIEW_H

#include <tickwood/instance.h>

typedef struct tree_view tree_view;

/* Whether standard output is a terminal that can move its cursor. */
bool view_is_possible(void);

tree_view *view_open(const tw_program *program, tw_instance *instance);

/* Call it after each tick. It draws when a frame is due, and never waits for the terminal. */
void view_update(tree_view *view, uint64_t tick);

/* Draws the last frame, and leaves the cursor below it. Takes NULL. */
void view_close(tree_view *view);

#endif
