/* The one rule that takes a key to an entry. `@key` is the root's. Otherwise a subtree's port of
 * that name decides; then, under `_autoremap`, the parent does; or else it is the subtree's own.
 * A key that may be a field, such as `goal.x`, also stops at a port with the name of its root. */
#include <string.h>

#include "compile/draft.h"
#include "compile/text.h"
#include "core/scalar.h"
#include "nodes/machine.h"

typedef struct binding {
    tw_entry entry;    /* TW_NO_ENTRY until it is followed */
    const char *outer; /* the key in the parent's scope */
    tw_spot spot;      /* of a port */
    bool is_port;
    bool used;
} binding;

static binding *bind_key(tw_draft *draft, const tw_scope *scope, const char *key, binding value) {
    binding *kept = tw_arena_copy(draft->scratch, &value, 1, sizeof value);
    return *tw_map_place(&draft->keys, draft->scratch, scope->space, key) = kept;
}

tw_entry tw_new_entry(tw_draft *draft, const char *name, tw_node_id owner) {
    tw_entry_draft entry = {.info = {.name = tw_kept_name(draft, name), .subtree = owner}};
    (void)TW_PUSH(draft->scratch, draft->entries, entry);
    return draft->entries.count - 1;
}

static bool looks_outward(const tw_draft *draft, const tw_scope *scope, const char *key) {
    return scope->is_lent ||
           (scope->autoremap && (*key != '_' || draft->compiler->dialect == TW_DIALECT_3));
}

tw_entry tw_existing_entry(const tw_draft *draft, uint32_t space, const char *key) {
    const binding *found = tw_map_get(&draft->keys, space, key);
    return found ? found->entry : TW_NO_ENTRY;
}

static bool has_root_as_port(const tw_draft *draft, const tw_scope *scope, const char *key) {
    size_t size = scope->has_ports ? tw_root_size(key) : 0;
    const binding *root =
        size && key[size] ? tw_map_get_text(&draft->keys, scope->space, key, size) : NULL;
    return root && root->is_port;
}

/* A root that is no port is not made here, since the key may turn out to be a plain one. */
static binding *add_key(tw_draft *draft, tw_scope *scope, const char *key, tw_spot spot) {
    tw_entry entry = tw_new_entry(draft, key, scope->subtree);
    if (key[tw_root_size(key)]) {
        tw_field_draft *field = tw_suspect_field(draft, entry, TW_NO_ENTRY, spot);
        field->space = scope->space;
        if (has_root_as_port(draft, scope, key))
            field->whole = tw_entry_of(draft, scope, field->root, spot);
    }
    return bind_key(draft, scope, key, (binding){.entry = entry});
}

/* Remembers the answer in each scope that remaps, so the recursion is made once for each key. */
tw_entry tw_entry_of(tw_draft *draft, tw_scope *scope, const char *key, tw_spot spot) {
    if (*key == '@') {
        scope = &draft->root;
        key++;
    }
    const tw_scope *first = scope;
    binding *found = tw_map_get(&draft->keys, scope->space, key);
    while (!found && looks_outward(draft, scope, key) && !has_root_as_port(draft, scope, key)) {
        scope = scope->outward;
        found = tw_map_get(&draft->keys, scope->space, key);
    }
    if (!found)
        found = add_key(draft, scope, key, spot);
    found->used = true;
    if (found->entry == TW_NO_ENTRY)
        found->entry = tw_entry_of(draft, scope->parent, found->outer, found->spot);
    if (scope != first)
        bind_key(draft, first, key, (binding){.entry = found->entry, .used = true});
    return found->entry;
}

static bool is_set(tw_draft *draft, const tw_element *element, const char *name) {
    const tw_attribute *given = tw_attribute_named(element, name);
    if (!given)
        return false;
    tw_entry_rule boolean = {.type = TW_BOOL};
    tw_operand truth = tw_convert_constant(draft, tw_text_constant(draft, given->value), &boolean);
    if (truth == TW_UNBOUND)
        TW_ERROR_AT(draft->compiler, tw_at_value(element, given),
                    "'%s' must be true or false, not '%s'", name, given->value);
    return tw_constant_at(draft, truth)->as.integer != 0;
}

static void add_port(tw_draft *draft, tw_scope *scope, const char *name, const char *text,
                     tw_spot spot) {
    tw_compiler *compiler = draft->compiler;
    bool bare_is_key = compiler->dialect == TW_DIALECT_3 &&
                       strcmp(spot.element->tag, "SubTreePlus") != 0 &&
                       !tw_is_plan_action(spot.element);
    /* A model's default is not among the element's attributes. */
    if (!spot.attribute)
        tw_add_to_fingerprint(draft, tw_hash(TW_HASH_START, text, strlen(text)));
    binding port = {.entry = TW_NO_ENTRY,
                    .outer = tw_key_in(compiler, name, text),
                    .spot = spot,
                    .is_port = true};
    if (!port.outer && bare_is_key) {
        if (!*text)
            return;
        port.outer = text;
    } else if (!port.outer) {
        port.entry = tw_new_entry(draft, name, scope->subtree);
        tw_entry_draft *entry = &draft->entries.items[port.entry];
        entry->literal = text;
        entry->literal_spot = spot;
    }
    scope->has_ports = true;
    bind_key(draft, scope, name, port);
}

static void add_default_ports(tw_draft *draft, const tw_element *element, tw_scope *scope) {
    tw_compiler *compiler = draft->compiler;
    const char *id = compiler->meanings[element->index].type_name;
    const tw_node_type *model = tw_map_get(&compiler->subtree_models, 0, id);
    for (size_t i = 0; model && i < model->port_count; i++) {
        const tw_port *port = &model->ports[i];
        if (!tw_is_port_name(port->name) || tw_map_get(&draft->keys, scope->space, port->name))
            continue;
        if (port->default_text && *port->default_text)
            add_port(draft, scope, port->name, port->default_text, tw_at(element));
        else
            tw_complain(
                compiler, !draft->is_trial || tw_checks_all(compiler), tw_at(element),
                "the model of '%s' has a port '%s' with no default, which is not given here", id,
                port->name);
    }
}

/* The words of `args` are the ports arg0, arg1 and so on. */
static void add_arguments(tw_draft *draft, const tw_element *element, tw_scope *scope) {
    static const char spaces[] = " \t\r\n";
    const tw_attribute *given = tw_attribute_named(element, "args");
    if (!given)
        return;
    const char *word = given->value;
    for (unsigned number = 0; *(word += strspn(word, spaces)); number++) {
        size_t size = strcspn(word, spaces);
        add_port(draft, scope, tw_arena_format(draft->scratch, "arg%u", number),
                 tw_arena_text(draft->scratch, word, size),
                 (tw_spot){element, given, (int32_t)(word - given->value)});
        word += size;
    }
}

bool tw_is_remap(const tw_compiler *compiler, const tw_element *subtree, const char *name) {
    if (tw_is_plan_action_port(subtree, name))
        return false;
    if (!tw_parents_port(compiler, subtree, name))
        return tw_is_port_name(name);
    const char *id = compiler->meanings[subtree->index].type_name;
    const tw_node_type *model = tw_map_get(&compiler->subtree_models, 0, id);
    return model && tw_port_named(model, name) < model->port_count;
}

tw_scope *tw_open_scope(tw_draft *draft, const tw_element *element, tw_scope *outer,
                        tw_scope *inner) {
    bool is_action = tw_is_plan_action(element);
    if (!is_action && is_set(draft, element, "__shared_blackboard"))
        return outer;
    *inner = (tw_scope){
        .parent = outer,
        .outward = outer->autoremap && !outer->has_ports ? outer->outward : outer,
        .space = ++draft->scope_count,
        .subtree = draft->outline->node_count - 1,
        .autoremap = is_set(draft, element, "_autoremap") || is_set(draft, element, "__autoremap"),
    };
    if (is_action)
        add_arguments(draft, element, inner);
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        if (tw_is_remap(draft->compiler, element, given->name))
            add_port(draft, inner, given->name, given->value, tw_at_value(element, given));
    if (draft->compiler->dialect == TW_DIALECT_4 && !inner->autoremap)
        add_default_ports(draft, element, inner);
    return inner;
}

tw_scope *tw_lend_entries(tw_draft *draft, const tw_node_type *parent, tw_node_id child,
                          tw_scope *outer, tw_scope *own) {
    tw_scope *scope = outer;
    for (const tw_port *port = parent->ports; port < parent->ports + parent->port_count; port++) {
        const char *key = port->flags & TW_LENT && port->default_text
                              ? tw_key_in(draft->compiler, port->name, port->default_text)
                              : NULL;
        if (!key)
            continue;
        if (scope == outer)
            *own = (tw_scope){.parent = outer,
                              .outward = outer,
                              .space = ++draft->scope_count,
                              .subtree = child,
                              .has_ports = true,
                              .is_lent = true};
        scope = own;
        bind_key(draft, own, key,
                 (binding){.entry = tw_new_entry(draft, key, child), .is_port = true});
    }
    return scope;
}

static bool looks_like_gate(const tw_attribute *given) {
    tw_value text = tw_text(given->value);
    return !strcmp(given->name, "autonomy") && tw_choice_of(&text, TW_AUTONOMY_CHOICES);
}

void tw_report_unused_ports(tw_draft *draft, const tw_element *element, const tw_scope *inner) {
    for (const tw_attribute *given = element->attributes; given; given = given->next) {
        const binding *port = tw_map_get(&draft->keys, inner->space, given->name);
        if (!port || port->used || tw_report_slip(draft->compiler, element, given))
            continue;
        if (looks_like_gate(given)) {
            TW_ERROR_AT(draft->compiler, tw_at_name(element, given),
                        "'autonomy' is a port that the subtree does not use, and gates nothing");
            tw_suggest(&draft->compiler->findings, "did you mean '_autonomy'?");
        } else if (tw_map_get(&draft->compiler->leaf_readers, 0, given->name)) {
            TW_ERROR_AT(draft->compiler, tw_at_name(element, given),
                        "'%s' is a port that the subtree does not use, and counts for nothing",
                        given->name);
            tw_suggest_reader(draft->compiler, given->name);
        } else if (tw_checks_all(draft->compiler)) {
            TW_WARN_OF(draft->compiler, TW_RULE_UNUSED_PORT, tw_at_name(element, given),
                       "nothing in the tree '%s' reads or writes its port '%s'",
                       draft->compiler->meanings[element->index].type_name, given->name);
            tw_suggest_reader(draft->compiler, given->name);
        }
    }
}
