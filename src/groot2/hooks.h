/* Groot2's hooks, as the debugger's breakpoints and forced results. Those of these functions that
 * return a text return NULL, or why not. */
#ifndef TW_GROOT2_HOOKS_H
#define TW_GROOT2_HOOKS_H

#include <jansson.h>

#include <tickwood/program.h>

#include "host/debugger.h"

typedef struct tw_hook {
    tw_debug_node at;
    bool is_set;
    bool is_enabled;
    bool replaces; /* it answers for the node, rather than pause before it */
    bool once;
    tw_status desired;
} tw_hook;

/* Start one with its debugger, and keep its tree up to date. */
typedef struct tw_hooks {
    tw_debugger *debugger;
    const tw_program *program;
    uint64_t fingerprint;

    size_t count;
    tw_hook items[TW_MOST_DEBUG_MARKS + 1]; /* those of earlier trees too, and then zeros */
    json_error_t error;
} tw_hooks;

/* The node at which a paused tree waits for an unlock: its breakpoint's, or else the root. While it
 * is not paused and at rest, TW_NO_NODE. */
tw_node_id tw_locked_node(const tw_hooks *hooks, const tw_debug_state *state);

bool tw_has_hook(tw_hooks *hooks, tw_node_id node);

/* A hook, or an array of them. */
const char *tw_insert_hooks(tw_hooks *hooks, json_t *request);
const char *tw_remove_hook(tw_hooks *hooks, json_t *request);
const char *tw_unlock_hook(tw_hooks *hooks, json_t *request);
void tw_disable_hooks(tw_hooks *hooks);
void tw_remove_hooks(tw_hooks *hooks);
/* The same for a client that is lost, which never resumes the tree. */
void tw_drop_hooks(tw_hooks *hooks);
json_t *tw_dump_hooks(const tw_hooks *hooks);

/* The leaf's result was forced. Returns whether a hook did that. */
bool tw_note_forced(tw_hooks *hooks, tw_node_id leaf);

#endif
