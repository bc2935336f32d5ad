#include "groot2/hooks.h"

#include <string.h>

enum { BEFORE_NODE };
enum { BREAKPOINT_MODE, REPLACE_MODE };

static const char no_such_node[] = "Node ID not found";
static const char only_leaves[] = "only a leaf's result can be forced";

static const char *complaint(const tw_hooks *hooks) {
    return *hooks->error.text ? hooks->error.text : "the request is malformed";
}

static bool is_result(tw_status status) {
    return status == TW_SUCCESS || status == TW_FAILURE;
}

static bool read_status(const char *name, tw_status *status) {
    for (*status = TW_IDLE; *status <= TW_SKIPPED; ++*status)
        if (!strcmp(name, tw_status_name(*status)))
            return true;
    return false;
}

static const char *read_place(const tw_hooks *hooks, json_int_t uid, json_int_t position,
                              tw_debug_node *at) {
    if (uid < 1 || uid > tw_node_count(hooks->program))
        return no_such_node;
    *at = (tw_debug_node){hooks->fingerprint, (tw_node_id)(uid - 1)};
    return position == BEFORE_NODE ? NULL : "Tickwood has hooks only before a node, at position 0";
}

/* The node's hook; or else the free place after the last, which is all zeros. */
static tw_hook *place_of(tw_hooks *hooks, tw_node_id node) {
    tw_hook *hook = hooks->items;
    while (hook->is_set && (hook->at.node != node || hook->at.fingerprint != hooks->fingerprint))
        hook++;
    return hook;
}

bool tw_has_hook(tw_hooks *hooks, tw_node_id node) {
    return place_of(hooks, node)->is_enabled;
}

/* Gives the debugger the hook's mark, or takes it back. */
static const char *mark(const tw_hooks *hooks, const tw_hook *hook, bool gives) {
    if (hook->is_enabled && !hook->replaces)
        return tw_debug_break_at(hooks->debugger, hook->at, gives);
    if (hook->is_enabled && is_result(hook->desired))
        return tw_debug_force(hooks->debugger, hook->at, gives ? hook->desired : TW_IDLE,
                              hook->once);
    return NULL;
}

static void erase(tw_hooks *hooks, tw_hook *hook) {
    mark(hooks, hook, false);
    *hook = hooks->items[--hooks->count];
    hooks->items[hooks->count] = (tw_hook){0};
}

tw_node_id tw_locked_node(const tw_hooks *hooks, const tw_debug_state *state) {
    if (!state->is_paused || state->is_stopping || state->cause.fingerprint != hooks->fingerprint)
        return TW_NO_NODE;
    return state->cause.node == TW_NO_NODE ? 0 : state->cause.node;
}

/* BehaviorTree.CPP goes on when the breakpoint that it waits at is taken away. Groot2 takes them
 * all away as it disconnects, which must not set a robot moving. */
static void release(tw_hooks *hooks, const tw_hook *was) {
    tw_debug_state state = tw_debug_look(hooks->debugger, NULL, 0);
    if (!state.options.is_live && was->is_enabled && !was->replaces &&
        state.cause.node == was->at.node && state.cause.fingerprint == was->at.fingerprint)
        tw_debug_resume(hooks->debugger);
}

static const char *read_hook(tw_hooks *hooks, json_t *request, tw_hook *hook) {
    json_int_t uid = 0;
    json_int_t mode = 0;
    json_int_t position = 0;
    int is_enabled = 0;
    int once = 0;
    const char *desired = NULL;
    if (json_unpack_ex(request, &hooks->error, 0, "{sI sI sI sb sb ss}", "uid", &uid, "mode", &mode,
                       "position", &position, "enabled", &is_enabled, "once", &once,
                       "desired_status", &desired))
        return complaint(hooks);
    *hook = (tw_hook){
        .is_set = true, .is_enabled = is_enabled, .replaces = mode == REPLACE_MODE, .once = once};
    if (mode != BREAKPOINT_MODE && mode != REPLACE_MODE)
        return "a hook's mode is 0 or 1";
    if (!read_status(desired, &hook->desired))
        return "'desired_status' is not a status";
    const char *fault = read_place(hooks, uid, position, &hook->at);
    if (fault || !hook->replaces)
        return fault;
    const tw_node_info *next = tw_node_at(hooks->program, hook->at.node + 1);
    return next && next->parent == hook->at.node ? only_leaves : NULL;
}

static const char *insert_hook(tw_hooks *hooks, json_t *request) {
    tw_hook hook = {0};
    const char *fault = read_hook(hooks, request, &hook);
    if (fault)
        return fault;
    tw_hook *place = place_of(hooks, hook.at.node);
    if (!place->is_set && hooks->count == TW_MOST_DEBUG_MARKS)
        return "there can be at most 1024 hooks";
    /* The new mark comes first, so that no tick finds neither. */
    if ((fault = mark(hooks, &hook, true)))
        return fault;
    tw_hook was = *place;
    hooks->count += !was.is_set;
    *place = hook;
    bool has_replaced_mark = hook.is_enabled && hook.replaces == was.replaces &&
                             (!hook.replaces || is_result(hook.desired));
    if (!has_replaced_mark) {
        mark(hooks, &was, false);
        release(hooks, &was);
    }
    return NULL;
}

const char *tw_insert_hooks(tw_hooks *hooks, json_t *request) {
    if (!json_is_array(request))
        return insert_hook(hooks, request);
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < json_array_size(request); i++)
        fault = insert_hook(hooks, json_array_get(request, i));
    return fault;
}

static const char *read_address(tw_hooks *hooks, json_t *request, tw_debug_node *at) {
    json_int_t uid = 0;
    json_int_t position = 0;
    return json_unpack_ex(request, &hooks->error, 0, "{sI sI}", "uid", &uid, "position", &position)
               ? complaint(hooks)
               : read_place(hooks, uid, position, at);
}

const char *tw_remove_hook(tw_hooks *hooks, json_t *request) {
    tw_debug_node at = {0};
    const char *fault = read_address(hooks, request, &at);
    tw_hook *hook = place_of(hooks, at.node);
    if (fault || !hook->is_set)
        return fault ? fault : no_such_node;
    tw_hook was = *hook;
    erase(hooks, hook);
    release(hooks, &was);
    return NULL;
}

static const char *force_held_action(tw_hooks *hooks, const tw_debug_state *state,
                                     tw_status result) {
    if (!is_result(result))
        return NULL;
    return state->holds_cause
               ? tw_debug_force(hooks->debugger, state->cause, result, true)
               : "only an action that is held before its start can be given a result";
}

const char *tw_unlock_hook(tw_hooks *hooks, json_t *request) {
    tw_debug_node at = {0};
    const char *name = NULL;
    int removes = 0;
    const char *fault = read_address(hooks, request, &at);
    if (fault)
        return fault;
    if (json_unpack_ex(request, &hooks->error, 0, "{ss sb}", "desired_status", &name,
                       "remove_when_done", &removes))
        return complaint(hooks);
    tw_status desired = TW_IDLE;
    if (!read_status(name, &desired))
        return "'desired_status' is not a status";
    tw_hook *hook = place_of(hooks, at.node);
    tw_debug_state state = tw_debug_look(hooks->debugger, NULL, 0);
    if (tw_locked_node(hooks, &state) != at.node)
        return hook->is_set ? "the tree is not waiting at this node" : no_such_node;
    if ((fault = force_held_action(hooks, &state, desired)))
        return fault;
    if (hook->is_set && !hook->replaces) {
        hook->desired = is_result(desired) ? desired : TW_SKIPPED;
        if (removes || hook->once)
            erase(hooks, hook);
    }
    tw_debug_resume(hooks->debugger);
    return NULL;
}

void tw_disable_hooks(tw_hooks *hooks) {
    for (size_t i = 0; i < hooks->count; i++)
        mark(hooks, &hooks->items[i], false);
    /* Only now, or the tree could stop at one of the others. */
    for (size_t i = 0; i < hooks->count; i++) {
        release(hooks, &hooks->items[i]);
        hooks->items[i].is_enabled = false;
    }
}

void tw_remove_hooks(tw_hooks *hooks) {
    tw_disable_hooks(hooks);
    tw_drop_hooks(hooks);
}

void tw_drop_hooks(tw_hooks *hooks) {
    while (hooks->count)
        erase(hooks, hooks->items);
}

json_t *tw_dump_hooks(const tw_hooks *hooks) {
    json_t *dump = json_array();
    for (size_t i = 0; i < hooks->count; i++) {
        const tw_hook *hook = &hooks->items[i];
        if (hook->at.fingerprint == hooks->fingerprint)
            json_array_append_new(
                dump, json_pack("{si si si sb sb ss}", "uid", (int)hook->at.node + 1, "mode",
                                hook->replaces ? REPLACE_MODE : BREAKPOINT_MODE, "position",
                                BEFORE_NODE, "enabled", hook->is_enabled, "once", hook->once,
                                "desired_status", tw_status_name(hook->desired)));
    }
    return dump;
}

bool tw_note_forced(tw_hooks *hooks, tw_node_id leaf) {
    tw_hook *hook = place_of(hooks, leaf);
    if (!hook->replaces || !hook->is_enabled)
        return false;
    if (hook->once)
        erase(hooks, hook);
    return true;
}
