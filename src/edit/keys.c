/* Which mentions of a key mean one entry. A renaming is then tried on the real compiler, and stands
 * only if every read and write still has the same partners. */
#include "compile/compiler.h"
#include "compile/text.h"
#include "edit/patch.h"

/* The trees in which a key, or for NULL most keys, mean the same. */
typedef struct reach {
    const tw_edit_reading *reading;
    const char *key;
    bool *has;    /* by element */
    bool *spells; /* by element: the tree has the key itself, and does not only pass it on */
    bool has_root;
} reach;

static bool is_in(const reach *r, const tw_written *tree) {
    return tree && r->has[tree - r->reading->elements];
}

static bool is_parents(const tw_written *call, const tw_attribute *port) {
    for (uint32_t i = 0; i < call->parents_ports.count; i++)
        if (call->parents_ports.items[i] == port)
            return true;
    return false;
}

/* The port of a SubTree that has this name, or NULL. */
static const tw_attribute *remap_of(const tw_written *call, const char *name) {
    const tw_attribute *port = tw_is_port_name(name) ? tw_written_attribute(call, name) : NULL;
    return is_parents(call, port) ? NULL : port;
}

static bool passes_through(const reach *r, const tw_written *call) {
    bool is_private = r->key && (remap_of(call, r->key) ||
                                 (*r->key == '_' && r->reading->dialect != TW_DIALECT_3));
    return call->shares_keys || (call->autoremaps && !is_private);
}

/* A NULL tree is the root's scope, where no tree is the main one. */
static reach find_reach(tw_patch *patch, const tw_written *start, const char *key) {
    const tw_edit_reading *reading = patch->reading;
    reach r = {reading, key, TW_NEW_ARRAY(&patch->arena, bool, reading->count),
               TW_NEW_ARRAY(&patch->arena, bool, reading->count), !start};
    TW_VECTOR(const tw_written *) trees = {0};
    if (start)
        (void)TW_PUSH(&patch->arena, trees, start);
    while (trees.count) {
        const tw_written *tree = trees.items[--trees.count];
        if (is_in(&r, tree))
            continue;
        r.has[tree - reading->elements] = true;
        for (const tw_written *call = tree->first_caller; call; call = call->next_caller)
            if (passes_through(&r, call))
                (void)TW_PUSH(&patch->arena, trees, call->tree);
        for (const tw_written *call = tree; call < tree->after; call++)
            if (call->callee && passes_through(&r, call))
                (void)TW_PUSH(&patch->arena, trees, call->callee);
    }
    r.has_root |= is_in(&r, reading->main);
    return r;
}

static bool is_reached(const reach *r, const tw_mention *mention) {
    return mention->is_global ? r->has_root : is_in(r, mention->node->tree);
}

static bool is_script_name(const char *name) {
    const char *at = name;
    while (tw_is_letter(*at) || (at > name && tw_is_digit(*at)))
        at++;
    return !*at && at > name && strcmp(name, "true") != 0 && strcmp(name, "false") != 0;
}

static void rewrite_mention(tw_patch *patch, const reach *r, const tw_mention *mention,
                            const char *to) {
    const tw_written *node = mention->node;
    bool port_changes = is_in(r, node->callee) && !strcmp(mention->port, r->key) &&
                        (!mention->attribute || remap_of(node, r->key));
    bool key_changes = is_reached(r, mention);
    if (mention->is_implied && port_changes != key_changes) {
        const char *braced = tw_arena_format(&patch->arena, "{%s}", key_changes ? to : r->key);
        tw_set_attribute(patch, node, mention->attribute || !port_changes ? mention->port : to,
                         braced);
    } else if (mention->is_implied || !key_changes) {
        return;
    } else if (mention->attribute) {
        tw_splice_value(patch, node, mention->attribute, mention->offset, strlen(r->key), to);
    } else {
        /* A default cannot be changed, so the port is given. */
        tw_set_attribute(patch, node, port_changes ? to : mention->port,
                         tw_arena_format(&patch->arena, "%.*s%s%s", (int)mention->offset,
                                         mention->text, to,
                                         mention->text + mention->offset + strlen(r->key)));
    }
}

/* A key of a subtree is also the name of a port of its callers. */
static void rename_port(tw_patch *patch, const reach *r, const tw_written *call, const char *to) {
    const char *from = r->key;
    const tw_attribute *port = remap_of(call, from);
    bool matters = port || r->spells[call->callee - r->reading->elements];
    if ((matters && tw_written_attribute(call, to)) || (port && !tw_is_port_name(to)))
        tw_refuse_edit(patch, "the SubTree at line %u cannot have a new port '%s'",
                       call->element->place.line, to);
    if (!port)
        return;
    uint32_t start = port->name_mark.offset;
    tw_splice_in(patch, call->sheet, start,
                 start + (uint32_t)strcspn(call->sheet->text + start, "= \t\r\n"),
                 tw_xml_name(patch, call->sheet, to));
}

static void rename_ports(tw_patch *patch, const reach *r, const char *to) {
    const tw_edit_reading *reading = r->reading;
    tw_map ids = {0};
    for (tw_written *node = reading->elements; node < reading->elements + reading->count; node++) {
        if (is_in(r, node->callee))
            rename_port(patch, r, node, to);
        if (node->id && is_in(r, node))
            *tw_map_place(&ids, &patch->arena, 0, node->id) = node;
    }
    for (tw_written *port = reading->elements; port < reading->elements + reading->count; port++)
        if (!port->tree && port->parent && tw_is_subtree_tag(port->parent->element->tag) &&
            tw_map_get(&ids, 0, tw_written_value(port->parent, "ID")) &&
            !strcmp(tw_written_value(port, "name"), r->key))
            tw_set_attribute(patch, port, "name", to);
}

static void need_free_key(tw_patch *patch, const reach *old, reach fresh) {
    const tw_edit_reading *reading = patch->reading;
    for (uint32_t i = 0; i < reading->mentions.count; i++) {
        const tw_mention *mention = &reading->mentions.items[i];
        if (!strcmp(mention->key, fresh.key) && is_reached(old, mention) &&
            (is_reached(&fresh, mention) || old->spells[mention->node->tree - reading->elements]))
            tw_refuse_edit(patch, "the key '%s' is in use already, at line %u", fresh.key,
                           mention->node->element->place.line);
    }
}

void tw_rename_key(tw_patch *patch, const tw_written *element, const char *from, const char *to) {
    const tw_edit_reading *reading = patch->reading;
    tw_need_meanings(patch);
    if (reading->faulty_script)
        tw_refuse_edit(patch, "mend the script at line %u first, since it may use the key",
                       reading->faulty_script->element->place.line);
    const tw_written *start = *from == '@' || !element->tree ? reading->main : element->tree;
    to += *from == '@' && *to == '@';
    from += *from == '@';
    if (!is_script_name(to))
        tw_refuse_edit(patch, "a key has letters, digits and '_', and starts with no digit");
    tw_focus_on(patch, element);
    if (!strcmp(from, to))
        return;
    reach r = find_reach(patch, start, from);
    bool is_found = false;
    for (uint32_t i = 0; i < reading->mentions.count; i++) {
        const tw_mention *mention = &reading->mentions.items[i];
        if (strcmp(mention->key, from) != 0)
            continue;
        is_found |= is_reached(&r, mention);
        r.spells[mention->node->tree - reading->elements] |= !mention->is_global;
        rewrite_mention(patch, &r, mention, to);
    }
    need_free_key(patch, &r, find_reach(patch, start, to));
    if (!is_found)
        tw_refuse_edit(patch, "nothing here uses the key '%s'", from);
    rename_ports(patch, &r, to);
    patch->keeps_wiring = true;
}

static void offer_key(json_t *keys, const char *name, const char *type, bool is_written) {
    if (!json_object_get(keys, name))
        json_object_set_new(keys, name,
                            json_pack("{ss ss sb}", "name", name, "type", type, "written", false));
    json_t *key = json_object_get(keys, name);
    if (strcmp(type, "any") != 0)
        json_object_set_new(key, "type", json_string(type));
    if (is_written)
        json_object_set_new(key, "written", json_true());
}

json_t *tw_keys_at(tw_patch *patch, const tw_written *element) {
    const tw_edit_reading *reading = patch->reading;
    reach r = find_reach(patch, element->tree ? element->tree : reading->main, NULL);
    reach root = find_reach(patch, reading->main, NULL);
    json_t *keys = json_object();
    for (uint32_t i = 0; i < reading->mentions.count; i++) {
        const tw_mention *mention = &reading->mentions.items[i];
        bool is_private = *mention->key == '_' && mention->node->tree != element->tree;
        if (is_reached(&r, mention) && !is_private)
            offer_key(keys, mention->key, mention->type, mention->writes);
        else if (is_reached(&root, mention))
            offer_key(keys, tw_arena_format(&patch->arena, "@%s", mention->key), mention->type,
                      mention->writes);
    }
    for (const tw_written *call = element->tree ? element->tree->first_caller : NULL; call;
         call = call->next_caller)
        for (const tw_attribute *port = call->attributes; port; port = port->next)
            if (tw_is_port_name(port->name) && !is_parents(call, port))
                offer_key(keys, port->name, "any", true);
    json_t *list = tw_values_of(keys);
    json_decref(keys);
    return list;
}
