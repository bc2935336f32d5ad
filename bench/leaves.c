#include "leaves.h"

#include <ctype.h>
#include <string.h>

#include "add.h"

static answers yes = {1, {TW_SUCCESS}};
static answers no = {1, {TW_FAILURE}};
static answers busy = {1, {TW_RUNNING}};
static answers flip = {2, {TW_SUCCESS, TW_FAILURE}};
static answers work = {
    7, {TW_RUNNING, TW_SUCCESS, TW_SUCCESS, TW_RUNNING, TW_SUCCESS, TW_SUCCESS, TW_SUCCESS}};

static tw_status answer_the_same(tw_node *node) {
    const answers *own = tw_context(node);
    return own->results[0];
}

/* The place is in the node's memory, so that neither finishing nor a halt rewinds it. */
static tw_status answer_in_turn(tw_node *node) {
    const answers *own = tw_context(node);
    uint8_t *place = tw_memory(node);
    tw_status result = own->results[*place];
    if (++*place == own->count)
        *place = 0;
    return result;
}

static void stop_at_once(tw_node *node) {
    (void)node;
}

static void add_leaf(tw_registry *registry, const char *name, tw_behavior behavior) {
    tw_add_type(registry, &(tw_node_type){.name = name, .behavior = &behavior, .open_ports = true});
}

void add_leaves(tw_registry *registry) {
    tw_add_condition(registry, "Yes", answer_the_same, &yes);
    tw_add_condition(registry, "No", answer_the_same, &no);
    tw_add_action(registry, "Busy", answer_the_same, &busy);
    add_leaf(registry, "Work",
             (tw_behavior){.tick = answer_in_turn, .context = &work, .memory_size = 1});
    add_leaf(registry, "Flip",
             (tw_behavior){.tick = answer_in_turn, .context = &flip, .memory_size = 1});
    add_leaf(registry, "Move",
             (tw_behavior){.tick = answer_the_same, .halt = stop_at_once, .context = &busy});
    tw_add_type(registry, &add_type);
}

static bool is_taken(const tw_registry *registry, const char *name) {
    static const char *const structure[] = {"root",           "include",  "BehaviorTree",
                                            "TreeNodesModel", "SubTree",  "SubTreePlus",
                                            "Control",        "Decorator"};
    for (size_t i = 0; i < TW_COUNT(structure); i++)
        if (strcmp(name, structure[i]) == 0)
            return true;
    for (size_t i = 0; tw_type_at(registry, i); i++) {
        const tw_node_type *type = tw_type_at(registry, i);
        if (strcmp(name, type->name) == 0 || (type->alias && strcmp(name, type->alias) == 0))
            return true;
    }
    return false;
}

enum { NAME_SIZE = 128 };

/* The node type that an opening tag names, in the compact or the explicit form. */
static bool read_type_name(const char *tag, char name[NAME_SIZE]) {
    if (!isalpha((unsigned char)*tag))
        return false;
    size_t size = strcspn(tag, " \t\r\n/>");
    snprintf(name, NAME_SIZE, "%.*s", (int)size, tag);
    if (strcmp(name, "Action") != 0 && strcmp(name, "Condition") != 0)
        return true;
    for (const char *id = strstr(tag, "ID"); id; id = strstr(id + 1, "ID"))
        if (sscanf(id, "ID = %*1[\"']%127[^\"']", name) == 1)
            return true;
    return false;
}

void add_stand_ins(tw_registry *registry, const char *xml) {
    for (const char *at = strchr(xml, '<'); at; at = strchr(at + 1, '<')) {
        char name[NAME_SIZE];
        if (!read_type_name(at + 1, name) || is_taken(registry, name))
            continue;
        answers *own = strcmp(name, "FollowPath") == 0 ? &busy : &yes;
        add_leaf(registry, name, (tw_behavior){.tick = answer_the_same, .context = own});
    }
}

bool is_user_leaf(const tw_node_type *type) {
    return (type->kind == TW_ACTION || type->kind == TW_CONDITION) &&
           !(type->behavior->flags & TW_PURE);
}

const answers *answers_of(const tw_node_type *type) {
    return is_user_leaf(type) ? type->behavior->context : NULL;
}
