/* The live view: the tree, with each node's result, redrawn in place on a terminal. */
#ifndef TW_CLI_VIEW_H
#define TW_CLI_VIEW_H

#include <tickwood/supervisor.h>

typedef struct tree_view tree_view;

/* Whether standard output is a terminal that can move its cursor. */
bool view_is_possible(void);

tree_view *view_open(tw_instance *instance);
/* Goes on with the instance of a new version. */
void view_show(tree_view *view, tw_instance *instance);

/* Its waiting requests and latest commands are then shown above the tree. */
void view_set_supervisor(tree_view *view, tw_supervisor *supervisor);

/* Something that is drawn above the tree, in up to that many rows, with the two functions below. */
typedef void view_panel(void *context, tree_view *view, uint32_t rows, uint32_t columns);
void view_set_panel(tree_view *view, view_panel *panel, void *context);
void view_begin_row(tree_view *view);
/* Writes as much of the text as fits the row, with nothing in it that a terminal would obey.
 * `color` is an escape sequence, or "". */
void view_put(tree_view *view, const char *color, const char *text);

/* Keeps the cursor on a row above the frames, where the user can type, below a few for messages. */
void view_leave_prompt(tree_view *view);

/* Call it after each tick. It draws when a frame is due, and never waits for the terminal. */
void view_update(tree_view *view, uint64_t tick);

/* Draws the last frame, and leaves the cursor below it. Takes NULL. */
void view_close(tree_view *view);

#endif
