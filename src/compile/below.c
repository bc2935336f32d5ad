/* The ports that a node has on its children, or on every leaf below it. */
#include <string.h>

#include "compile/machines.h"

/* Nested readers each have every leaf, so the tree's own limits do not bound this. */
enum { MOST_BELOW = 8000000 };

/* NULL while the dialect is being chosen, when no element has a type yet. */
static const tw_node_type *type_of(const tw_compiler *compiler, const tw_element *element) {
    return element && compiler->meanings ? compiler->meanings[element->index].type : NULL;
}

/* The gate that `_autonomy` stands for has the place of its node. */
static bool is_implied_gate(const tw_element *element) {
    const tw_element *node = element->children;
    return node && node->place.line == element->place.line &&
           node->place.column == element->place.column;
}

static const tw_element *written_parent_of(const tw_element *element) {
    const tw_element *parent = element->parent;
    return parent && is_implied_gate(parent) ? parent->parent : parent;
}

/* A Delay with no child is one too. */
static bool is_leaf(const tw_compiler *compiler, const tw_element *element) {
    return !element->children && type_of(compiler, element)->kind != TW_SUBTREE &&
           !tw_means_part(compiler, element, TW_PART_TRANSITION);
}

static bool has_ports(const tw_node_type *type, unsigned flags) {
    for (size_t i = 0; i < type->port_count; i++)
        if (type->ports[i].flags & flags)
            return true;
    return false;
}

/* What attributes are meant for. */

void tw_note_reader(tw_compiler *compiler, const tw_node_type *type) {
    for (size_t i = 0; !tw_is_leaf_kind(type->kind) && i < type->port_count; i++)
        if (type->ports[i].flags & TW_ON_LEAVES)
            *tw_map_place(&compiler->leaf_readers, &compiler->arena, 0, type->ports[i].name) =
                (void *)type;
}

const tw_port *tw_parents_port(const tw_compiler *compiler, const tw_element *element,
                               const char *name) {
    const tw_element *parent = written_parent_of(element);
    const tw_node_type *type = type_of(compiler, parent);
    const tw_node_type *listed = type ? compiler->meanings[parent->index].listed : NULL;
    return tw_port_below_named(listed ? listed : type, TW_ON_CHILDREN, name);
}

static const tw_node_type *registered_reader(const tw_compiler *compiler, unsigned flags,
                                             const char *name) {
    const tw_node_type *type = NULL;
    for (size_t i = 0; (type = tw_type_at(compiler->registry, i)); i++)
        if (tw_port_below_named(type, flags, name))
            break;
    return type;
}

/* A subtree's leaves keep such a port wherever it is used, and whichever tree is the main one. */
bool tw_is_for_above(const tw_compiler *compiler, const tw_element *element, const char *name) {
    return tw_parents_port(compiler, element, name) ||
           (!element->children && (tw_map_get(&compiler->leaf_readers, 0, name) ||
                                   registered_reader(compiler, TW_ON_LEAVES, name)));
}

void tw_consider_ports_above(tw_nearest *nearest, const tw_compiler *compiler,
                             const tw_element *element) {
    const tw_node_type *parent = type_of(compiler, written_parent_of(element));
    for (size_t i = 0; parent && i < parent->port_count; i++)
        if (parent->ports[i].flags & TW_ON_CHILDREN)
            tw_consider(nearest, parent->ports[i].name);
    if (!element->children)
        tw_consider_keys(nearest, &compiler->leaf_readers, 0);
}

bool tw_suggest_reader(tw_compiler *compiler, const char *name) {
    const tw_node_type *type =
        tw_wants_suggestion(&compiler->findings)
            ? registered_reader(compiler, TW_ON_CHILDREN | TW_ON_LEAVES, name)
            : NULL;
    if (type)
        tw_suggest(&compiler->findings, "'%s' belongs on %s '%s'", name,
                   tw_port_below_named(type, TW_ON_LEAVES, name) ? "the leaves below"
                                                                 : "the children of",
                   type->name);
    return type != NULL;
}

bool tw_report_slip(tw_compiler *compiler, const tw_element *element, const tw_attribute *given) {
    tw_nearest slip = tw_near_miss_of(given->name);
    tw_consider_ports_above(&slip, compiler, element);
    if (!slip.best || tw_attribute_named(element, slip.best))
        return false;
    TW_WARN_OF(compiler, TW_RULE_UNKNOWN_PORT, tw_at_name(element, given),
               "no node above reads '%s'", given->name);
    tw_suggest_nearest(&compiler->findings, &slip);
    return true;
}

void tw_report_unread(tw_draft *draft, const tw_element *element, const tw_attribute *given) {
    tw_compiler *compiler = draft->compiler;
    if (draft->is_trial || tw_parents_port(compiler, element, given->name) ||
        tw_map_get(&compiler->leaf_readers, 0, given->name))
        return;
    TW_WARN_OF(compiler, TW_RULE_UNKNOWN_PORT, tw_at_name(element, given),
               "no node above reads '%s'", given->name);
    tw_suggest_reader(compiler, given->name);
}

/* The links. */

static uint32_t count_leaves(const tw_draft *draft, const tw_element *first) {
    uint32_t count = 0;
    for (const tw_element *element = first; element; element = element->next) {
        const tw_tree *tree = draft->compiler->meanings[element->index].subtree;
        count += is_leaf(draft->compiler, element) + count_leaves(draft, element->children);
        if (tree && !draft->is_trial)
            count += count_leaves(draft, tree->element->children);
    }
    return count;
}

tw_reader_above *tw_reserve_below(tw_draft *draft, const tw_element *element,
                                  tw_reader_above *outer, tw_reader_above *reader) {
    const tw_node_type *type = type_of(draft->compiler, element);
    if (tw_is_leaf_kind(type->kind) || !has_ports(type, TW_ON_CHILDREN | TW_ON_LEAVES))
        return outer;
    tw_record *record = &draft->records[draft->program->record_count - 1];
    uint32_t leaves = has_ports(type, TW_ON_LEAVES) ? count_leaves(draft, element->children) : 0;
    while (outer && !has_ports(type_of(draft->compiler, outer->element), TW_ON_LEAVES))
        outer = outer->outer;
    *reader = (tw_reader_above){outer, element, draft->links.count, record->port_count, 0, 0};
    record->flags |= TW_RECORD_READS_BELOW;
    uint32_t count = 0;
    for (uint32_t port = 0; port <= record->port_count; port++) {
        unsigned flags = port < type->port_count ? type->ports[port].flags : 0;
        (void)TW_PUSH(draft->scratch, draft->links, count);
        count += flags & TW_ON_LEAVES ? leaves : flags & TW_ON_CHILDREN ? element->child_count : 0;
    }
    draft->count_below += count;
    if (draft->count_below > MOST_BELOW) {
        TW_ERROR_AT(draft->compiler, tw_at(element),
                    "the ports that nodes have on their children and leaves pass the limit of %d",
                    MOST_BELOW);
        tw_abandon(draft->compiler);
    }
    for (uint32_t i = 0; i < 2 * count; i++)
        (void)TW_PUSH(draft->scratch, draft->links, TW_UNBOUND);
    return reader;
}

typedef struct bearer {
    const tw_element *element;
    tw_scope *scope;
    tw_node_id node;
} bearer;

static void bind_all(tw_draft *draft, const tw_reader_above *reader, unsigned flag, uint32_t index,
                     bearer on) {
    const tw_node_type *type = type_of(draft->compiler, reader->element);
    for (uint32_t port = 0; port < type->port_count; port++) {
        if (!(type->ports[port].flags & flag))
            continue;
        tw_operand operand =
            tw_bind_port_below(draft, &type->ports[port], on.element, on.scope, on.node);
        uint32_t *starts = draft->links.items + reader->starts;
        uint32_t *place = starts + reader->port_count + 1 + starts[port] + index;
        *place = operand;
        place[starts[reader->port_count]] = on.node;
    }
}

bool tw_is_readers_child(const tw_reader_above *reader, const tw_element *element) {
    return reader && written_parent_of(element) == reader->element && !is_implied_gate(element);
}

void tw_bind_for_above(tw_draft *draft, tw_reader_above *reader, const tw_element *element,
                       tw_scope *scope, tw_node_id node) {
    bearer on = {element, scope, node};
    if (tw_is_readers_child(reader, element))
        bind_all(draft, reader, TW_ON_CHILDREN, reader->children_seen++, on);
    for (; reader && is_leaf(draft->compiler, element); reader = reader->outer)
        bind_all(draft, reader, TW_ON_LEAVES, reader->leaves_seen++, on);
}
