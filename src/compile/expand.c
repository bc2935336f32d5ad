/* Writing a record for each node, in pre-order, with subtrees in place. */
#include "compile/machines.h"

/* For node types that are only checked, never run. */
static const tw_behavior no_behavior = {0};

typedef struct position {
    uint32_t parent_record;
    tw_node_id parent_node;
    uint32_t depth;
    tw_scope *scope;
    tw_reader_above *reader;
} position;

static tw_shape shape_of(const tw_node_type *type, const tw_behavior *behavior) {
    if (behavior->shape)
        return (tw_shape)behavior->shape;
    if (!tw_is_leaf_kind(type->kind))
        return TW_SHAPE_CUSTOM;
    if (behavior->flags & TW_INSTANT)
        return TW_SHAPE_INSTANT;
    bool plain = !behavior->start && !behavior->stopped && !behavior->state_size;
    return plain ? TW_SHAPE_LEAF : TW_SHAPE_STATEFUL;
}

/* Whether a node that is running has nothing to do or to note when its child is still running. */
static bool runs_on_with_its_child(const tw_record *record) {
    const tw_behavior *behavior = record->behavior;
    if (record->shape != TW_SHAPE_CUSTOM)
        return record->shape != TW_SHAPE_TOP;
    return behavior->flags & TW_FOLLOWS_CHILD && !behavior->wind_down &&
           behavior->proceeds_on != TW_RUNNING;
}

static uint32_t open_record(tw_draft *draft, const tw_node_type *type, uint32_t parent,
                            tw_node_id node) {
    uint32_t index = draft->program->record_count++;
    const tw_behavior *behavior = type->behavior ? type->behavior : &no_behavior;
    draft->records[index] = (tw_record){.behavior = behavior,
                                        .up = (index - parent) * (uint32_t)sizeof(tw_record),
                                        .proceed = TW_NO_PROCEED,
                                        .shape = (uint8_t)shape_of(type, behavior),
                                        .id = node};
    tw_record *record = &draft->records[index];
    const tw_record *above = &draft->records[parent];
    record->steady_up = runs_on_with_its_child(above) ? record->up + above->steady_up : 0;
    draft->first_links[index] = draft->links.count;
    return index;
}

/* Leaves room after the ports' links for those of the children. */
static void reserve_children(tw_draft *draft, uint32_t index, uint32_t count) {
    for (uint32_t i = 0; draft->records[index].shape == TW_SHAPE_CUSTOM && i < count; i++)
        (void)TW_PUSH(draft->scratch, draft->links, 0);
}

static void close_record(tw_draft *draft, uint32_t index) {
    tw_record *record = &draft->records[index];
    const tw_behavior *behavior = record->behavior;
    uint32_t child_links = draft->first_links[index] + record->port_count;
    record->span = (draft->program->record_count - index) * (uint32_t)sizeof(tw_record);
    for (uint32_t distance = sizeof(tw_record); distance < record->span;) {
        tw_record *child = record + distance / sizeof(tw_record);
        child->ordinal = record->child_count++;
        child->flags |= behavior->flags & TW_FOLLOWS_CHILD ? TW_RECORD_FOLLOWED : 0;
        child->flags |= tw_is_chain(record) ? TW_RECORD_IN_CHAIN : 0;
        if (record->shape == TW_SHAPE_CUSTOM)
            draft->links.items[child_links + child->ordinal] = distance;
        distance += child->span;
        if (behavior->proceeds_on && distance < record->span)
            child->proceed = behavior->proceeds_on;
    }
}

/* A transition with no name of its own is called by its two ends, as "Check->Fly". */
static const char *name_of(tw_draft *draft, const tw_element *element, position at,
                           const char *type_name) {
    tw_outline *outline = draft->outline;
    const char *given = draft->compiler->meanings[element->index].name;
    if (given)
        return tw_arena_string(&outline->arena, given);
    bool leads = at.depth && tw_means_part(draft->compiler, element, TW_PART_TRANSITION);
    const char *to = leads ? tw_attribute_value(element, "to") : NULL;
    return to ? tw_arena_format(&outline->arena, "%s->%s", outline->nodes[at.parent_node].name, to)
              : type_name;
}

static tw_node_id add_node(tw_draft *draft, const tw_element *element, position at) {
    const tw_meaning *meaning = &draft->compiler->meanings[element->index];
    tw_outline *outline = draft->outline;
    tw_node_id node = outline->node_count++;
    const tw_document *document = element->place.document;
    bool same_file = node && draft->elements[node - 1]->place.document == document;
    const char *type_name = tw_kept_name(draft, meaning->type_name);
    const tw_attribute *tag = tw_attribute_named(element, "_category");
    const char *inherited = at.depth ? outline->nodes[at.parent_node].category : NULL;
    draft->elements[node] = element;
    draft->has_unknown_types |= !meaning->type->behavior && !meaning->only_modelled;
    draft->lacks_subtrees |= meaning->type->kind == TW_SUBTREE && !meaning->subtree;
    tw_add_to_fingerprint(draft, meaning->fingerprint + element->child_count);
    outline->origin.node_keys[node] = tw_key_of(meaning, element);
    outline->nodes[node] = (tw_node_info){
        .name = name_of(draft, element, at, type_name),
        .type_name = type_name,
        .kind = meaning->type->kind,
        .type = meaning->type->behavior ? meaning->type : NULL,
        .file = same_file ? outline->nodes[node - 1].file : tw_kept_name(draft, document->name),
        .line = element->place.line,
        .column = element->place.column,
        .parent = at.parent_node,
        .depth = at.depth,
        .category = tag && *tag->value ? tw_kept_name(draft, tag->value) : inherited,
    };
    return node;
}

static void expand_node(tw_draft *draft, const tw_element *element, position at);

static void expand_all(tw_draft *draft, const tw_element *first, position at) {
    for (const tw_element *element = first; element; element = element->next)
        expand_node(draft, element, at);
}

static void expand_by_rank(tw_draft *draft, const tw_element *first, position at) {
    for (tw_rank rank = 0; rank < TW_RANKS; rank++)
        for (const tw_element *element = first; element; element = element->next)
            if (tw_rank_of(draft->compiler, element) == rank)
                expand_node(draft, element, at);
}

static void expand_subtree(tw_draft *draft, const tw_element *element, position below) {
    const tw_tree *tree = draft->compiler->meanings[element->index].subtree;
    tw_scope inner;
    below.scope = tw_open_scope(draft, element, below.scope, &inner);
    if (!tree || draft->is_trial)
        return;
    expand_all(draft, tree->element->children, below);
    if (below.scope == &inner && !tw_is_placeholder(draft->compiler, tree))
        tw_report_unused_ports(draft, element, &inner);
}

/* The recursion is as deep as the tree, whose depth has been checked. */
static void expand_node(tw_draft *draft, const tw_element *element, position at) {
    const tw_meaning *meaning = &draft->compiler->meanings[element->index];
    const tw_behavior *behavior = meaning->type->behavior;
    tw_record *records = draft->records;
    tw_node_id node = add_node(draft, element, at);
    tw_scope lent;
    if (at.reader && tw_is_readers_child(at.reader, element))
        at.scope = tw_lend_entries(draft, draft->compiler->meanings[at.reader->element->index].type,
                                   node, at.scope, &lent);
    bool lingers = behavior && behavior->flags & TW_LINGERS &&
                   records[at.parent_record].behavior->flags & TW_REVISITS_CHILDREN;
    uint8_t flags = lingers ? TW_RECORD_LINGERS : 0;
    uint32_t conditions = 0;
    if (meaning->has_conditions) {
        conditions = open_record(draft, &tw_conditions_type, at.parent_record, node);
        records[conditions].flags = flags | TW_RECORD_CONDITIONS;
        records[conditions].port_count = tw_bind_conditions(draft, element, at.scope);
        reserve_children(draft, conditions, 1);
        flags |= TW_RECORD_CONDITIONED;
    }
    uint32_t index =
        open_record(draft, meaning->type, conditions ? conditions : at.parent_record, node);
    position below = {index, node, at.depth + 1, at.scope, at.reader};
    tw_reader_above reader;
    records[index].flags = flags;
    if (meaning->type->kind == TW_SUBTREE) {
        tw_bind_for_above(draft, at.reader, element, at.scope, node);
        expand_subtree(draft, element, below);
    } else {
        records[index].port_count = tw_bind_ports(draft, element, at.scope, node);
        reserve_children(draft, index, element->child_count);
        below.reader = tw_reserve_below(draft, element, at.reader, &reader);
        tw_link_part(draft, element);
        tw_bind_for_above(draft, at.reader, element, at.scope, node);
    }
    if (records[index].behavior->flags & TW_SUPERVISED)
        expand_by_rank(draft, element->children, below);
    else
        expand_all(draft, element->children, below);
    close_record(draft, index);
    if (conditions)
        close_record(draft, conditions);
}

void tw_expand(tw_draft *draft, const tw_tree *tree, tw_scope *scope) {
    draft->records[0] =
        (tw_record){.behavior = &no_behavior, .shape = TW_SHAPE_TOP, .id = TW_NO_NODE};
    expand_all(draft, tree->element->children, (position){0, TW_NO_NODE, 0, scope, NULL});
    draft->records[0].child_count = 1;
    draft->records[0].span = draft->program->record_count * (uint32_t)sizeof(tw_record);
}
