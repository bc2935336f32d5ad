/* Pausing, stepping, breakpoints and forced results, for the console, Groot2 and the supervisor. It
 * outlives the instances that it is attached to, so it can be told of breakpoints before the first
 * tick. */
#ifndef TW_HOST_DEBUGGER_H
#define TW_HOST_DEBUGGER_H

#include <tickwood/executor.h>

typedef struct tw_debugger tw_debugger;

typedef struct tw_debugger_options {
    /* The tree's guards protect something real, so a pause first halts the actions that have no
     * `pause`. On virtual time the world stands still with it. */
    bool is_live;
    bool allows_forcing;
    bool starts_paused;
} tw_debugger_options;

/* NULL without memory or descriptors. */
tw_debugger *tw_debugger_create(const tw_debugger_options *options);
/* Takes NULL. */
void tw_debugger_destroy(tw_debugger *debugger);

/* For the ticking thread, which never waits for another here. docs/debugging.md has the rules. */

/* Between ticks, one instance at a time. False without memory. */
bool tw_debugger_attach(tw_debugger *debugger, tw_instance *instance);
/* For one that is attached. Unchanged nodes keep their marks. */
tw_swap_follower tw_debugger_follower(tw_debugger *debugger);
/* Once the instance has been destroyed. Takes NULL. */
void tw_debugger_detach(tw_debugger *debugger);
/* For an executor's options, or for a loop that calls it as an executor does. For NULL it is none.
 */
tw_gate tw_debugger_gate(tw_debugger *debugger);
/* While no instance is attached, this takes the place of the gate. */
void tw_debugger_idle(tw_debugger *debugger);

/* From any thread. Nodes are named with their tree's fingerprint, so that a command for one tree
 * can never reach another, and a tree finds its breakpoints again when it next runs. */

typedef struct tw_debug_node {
    uint64_t fingerprint;
    tw_node_id node;
} tw_debug_node;

void tw_debug_pause(tw_debugger *debugger);
void tw_debug_resume(tw_debugger *debugger);
bool tw_debug_is_paused(const tw_debugger *debugger);
/* One tick, and then a pause. */
void tw_debug_step(tw_debugger *debugger);

enum { TW_MOST_DEBUG_MARKS = 1024 };

/* These return NULL, or why not. */
const char *tw_debug_break_at(tw_debugger *debugger, tw_debug_node at, bool breaks);
/* For a leaf: TW_SUCCESS or TW_FAILURE, or TW_IDLE to let it answer for itself again. */
const char *tw_debug_force(tw_debugger *debugger, tw_debug_node at, tw_status result, bool once);

typedef struct tw_debug_mark {
    tw_debug_node at;
    bool breaks;
    tw_status forced;
    bool once;
} tw_debug_mark;

typedef struct tw_debug_state {
    uint64_t version; /* changes with any of this, or of the marks */
    tw_debugger_options options;
    bool is_paused;
    bool is_stopping;    /* it is paused, but a step, a clean-up or a halted action is not over */
    tw_debug_node cause; /* the breakpoint that paused it, or one with TW_NO_NODE */
    bool holds_cause;    /* which is an action that has yet to start */
    uint64_t breaks;     /* how many times a breakpoint has paused it */
    size_t mark_count;   /* which may be more than were copied */
} tw_debug_state;

tw_debug_state tw_debug_look(tw_debugger *debugger, tw_debug_mark *marks, size_t capacity);

#endif
