#include "compile/machines.h"
#include "compile/text.h"
#include "edit/patch.h"

void tw_need_meanings(tw_patch *patch) {
    const tw_edit_reading *reading = patch->reading;
    for (uint32_t i = 0; i < reading->sheets.count; i++)
        if (!reading->sheets.items[i].root && !reading->sheets.items[i].file->only_models)
            tw_refuse_edit(patch, "'%s' cannot be read, so not every use can be found",
                           reading->sheets.items[i].file->document.name);
    if (!reading->has_meanings)
        tw_refuse_edit(patch, "the check stops early, so not every use can be found");
}

static tw_written *end_of_all(const tw_patch *patch) {
    return patch->reading->elements + patch->reading->count;
}

static void set_if_same(tw_patch *patch, const tw_written *element, const char *name,
                        const char *from, const char *to) {
    if (*from && !strcmp(tw_written_value(element, name), from))
        tw_set_attribute(patch, element, name, to);
}

void tw_need_free_tree_id(tw_patch *patch, const char *id) {
    if (!*id)
        tw_refuse_edit(patch, "a tree needs an ID");
    for (const tw_written *tree = patch->reading->elements; tree < end_of_all(patch); tree++)
        if (tree->tree == tree && !strcmp(tree->id ? tree->id : tw_written_value(tree, "ID"), id))
            tw_refuse_edit(patch, "there is a tree '%s' already", id);
}

/* Version 3 lets a tree's ID stand as a tag, where no node type has it. */
static void rename_tag(tw_patch *patch, const tw_written *call, const char *to) {
    uint32_t size = (uint32_t)strcspn(call->sheet->text + call->start + 1, " \t\r\n/>");
    tw_splice_in(patch, call->sheet, call->start + 1, call->start + 1 + size,
                 tw_xml_name(patch, call->sheet, to));
    if (call->closer != call->end)
        tw_splice_in(patch, call->sheet, call->closer + 2, call->closer + 2 + size, to);
}

static void rename_tree(tw_patch *patch, const tw_written *tree, const char *to) {
    const char *from = tree->id ? tree->id : tw_written_value(tree, "ID");
    if (!strcmp(from, to))
        return;
    tw_need_free_tree_id(patch, to);
    tw_set_attribute(patch, tree, "ID", to);
    for (const tw_written *other = patch->reading->elements; other < end_of_all(patch); other++) {
        if (other->sheet->file->tree_space != tree->sheet->file->tree_space &&
            other->callee != tree)
            continue;
        bool calls = other->callee && !strcmp(other->type_name, from);
        /* Such a node is a call or not by its name alone. */
        if (other->type_name && !tw_is_subtree_tag(other->element->tag))
            patch->keeps_wiring |= calls || !strcmp(other->type_name, to);
        if (!other->parent)
            set_if_same(patch, other, "main_tree_to_execute", from, to);
        else if (calls && other->type_name == other->element->tag)
            rename_tag(patch, other, to);
        else if (calls || tw_is_subtree_tag(other->element->tag) ||
                 (other->tree == other && other != tree))
            set_if_same(patch, other, "ID", from, to);
    }
}

/* A search for a name in lists such as "a;b" and "A:a;B:b". It replaces the name unless `to` is
 * NULL. */
typedef struct search {
    tw_patch *patch;
    const char *name;
    const char *to;
} search;

static bool find_word(search s, const tw_written *element, const tw_attribute *attribute,
                      const char *word, const char *end) {
    size_t size = tw_trim(&word, (size_t)(end - word));
    bool is_found = tw_is_word(word, size, s.name);
    if (is_found && s.to)
        tw_splice_value(s.patch, element, attribute, (size_t)(word - attribute->value), size, s.to);
    return is_found;
}

typedef enum item_part { WHOLE_ITEM, STATE_PART, OUTCOME_PART } item_part;

/* An OUTCOME_PART counts only after the name of this state. */
static bool find_in_list(search s, const tw_written *element, const char *name, item_part part,
                         const char *state) {
    const tw_attribute *list = tw_written_attribute(element, name);
    bool is_found = false;
    for (const char *item = list ? list->value : NULL; item;) {
        const char *end = strchrnul(item, ';');
        const char *colon = part == WHOLE_ITEM ? NULL : memchr(item, ':', (size_t)(end - item));
        if (part != OUTCOME_PART)
            is_found |= find_word(s, element, list, item, colon ? colon : end);
        else if (colon && find_word((search){s.patch, state, NULL}, element, list, item, colon))
            is_found |= find_word(s, element, list, colon + 1, end);
        item = *end ? end + 1 : NULL;
    }
    return is_found;
}

static bool holds_states(const tw_written *element) {
    return element->role == TW_ROLE_MACHINE || element->role == TW_ROLE_CONCURRENCE;
}

static bool has_state(const tw_written *machine, const char *name) {
    for (const tw_written *child = tw_first_child(machine); child; child = child->next)
        if (child->role == TW_ROLE_STATE && !strcmp(tw_written_value(child, "name"), name))
            return true;
    return false;
}

/* In the `to` of a machine's transitions. */
static bool find_target(search s, const tw_written *holder) {
    bool is_found = false;
    for (const tw_written *child = tw_first_child(holder); child; child = child->next) {
        if (child->role == TW_ROLE_STATE) {
            is_found |= find_target(s, child);
        } else if (child->role == TW_ROLE_TRANSITION &&
                   !strcmp(tw_written_value(child, "to"), s.name)) {
            is_found = true;
            if (s.to)
                tw_set_attribute(s.patch, child, "to", s.to);
        }
    }
    return is_found;
}

static bool find_declared(search s, const tw_written *machine) {
    bool succeeds = find_in_list(s, machine, "successes", WHOLE_ITEM, NULL);
    return find_in_list(s, machine, "failures", WHOLE_ITEM, NULL) || succeeds;
}

/* In the `on` of the transitions that hear how this state ends. */
static bool find_heard(search s, const tw_written *state) {
    bool is_concurrent = state->parent->role == TW_ROLE_CONCURRENCE;
    bool is_found = false;
    for (const tw_written *child = tw_first_child(is_concurrent ? state->parent : state); child;
         child = child->next)
        if (child->role == TW_ROLE_TRANSITION)
            is_found |= find_in_list(s, child, "on", is_concurrent ? OUTCOME_PART : WHOLE_ITEM,
                                     tw_written_value(state, "name"));
    return is_found;
}

static void need_plain_name(tw_patch *patch, const char *name) {
    const char *trimmed = name;
    if (tw_result_named(name))
        tw_refuse_edit(patch, "'%s' is a result, and cannot name a state or an outcome", name);
    if (!*name || strpbrk(name, ";:{}") || tw_trim(&trimmed, strlen(name)) != strlen(name))
        tw_refuse_edit(patch, "the name of a state or an outcome cannot be empty, start or end "
                              "with a space, or hold any of ; : { }");
}

/* A `to` that nothing declares is an outcome if some state hears it, and otherwise leads nowhere.
 */
static bool is_heard_anywhere(tw_patch *patch, const char *outcome) {
    for (const tw_written *state = patch->reading->elements; state < end_of_all(patch); state++)
        if (state->role == TW_ROLE_STATE && find_heard((search){patch, outcome, NULL}, state))
            return true;
    return false;
}

static void rename_state(tw_patch *patch, const tw_written *state, const char *to) {
    const tw_written *machine = state->parent;
    search uses = {patch, tw_written_value(state, "name"), to};
    search clashes = {patch, to, NULL};
    if (!strcmp(uses.name, to))
        return;
    need_plain_name(patch, to);
    if (has_state(machine, to) || find_declared(clashes, machine) ||
        (find_target(clashes, machine) && is_heard_anywhere(patch, to)))
        tw_refuse_edit(patch, "this machine has a state or an outcome '%s' already", to);
    tw_set_attribute(patch, state, "name", to);
    /* Of a state and its duplicate, the uses are the first one's. */
    for (const tw_written *twin = state->previous; twin; twin = twin->previous)
        if (twin->role == TW_ROLE_STATE && !strcmp(tw_written_value(twin, "name"), uses.name))
            return;
    if (!*uses.name || tw_result_named(uses.name))
        return;
    set_if_same(patch, machine, "initial", uses.name, to);
    find_target(uses, machine);
    for (const tw_written *child = tw_first_child(machine); child; child = child->next)
        if (child->role == TW_ROLE_TRANSITION)
            find_in_list(uses, child, "on", STATE_PART, NULL);
}

void tw_rename_element(tw_patch *patch, const tw_written *element, const char *to) {
    tw_focus_on(patch, element);
    if (element->tree == element || tw_has_tag(element, "State"))
        tw_need_meanings(patch);
    if (element->tree == element)
        rename_tree(patch, element, to);
    else if (element->role == TW_ROLE_STATE)
        rename_state(patch, element, to);
    else
        tw_set_attribute(patch, element, "name", *to ? to : NULL);
}

/* An outcome rises from the nodes that give it to the nearest State, also through SubTrees. So the
 * elements on those ways form groups, and a renaming takes one group. */
typedef struct groups {
    tw_written *elements;
    uint32_t *leaders; /* by element: another of its group, plus 1; or 0 */
    bool *is_followed;
} groups;

static uint32_t group_of(const groups *g, const tw_written *element) {
    uint32_t first = (uint32_t)(element - g->elements);
    uint32_t leader = first;
    while (g->leaders[leader])
        leader = g->leaders[leader] - 1;
    for (uint32_t at = first, next = 0; at != leader; at = next) {
        next = g->leaders[at] - 1;
        g->leaders[at] = leader + 1;
    }
    return leader;
}

static void follow_up(const groups *g, const tw_written *element);

static void join(const groups *g, const tw_written *below, const tw_written *above) {
    if (group_of(g, below) != group_of(g, above))
        g->leaders[group_of(g, below)] = group_of(g, above) + 1;
    follow_up(g, above);
}

/* The check has limited the depth, with subtrees. */
static void follow_up(const groups *g, const tw_written *element) {
    if (element->role == TW_ROLE_STATE || g->is_followed[element - g->elements])
        return;
    g->is_followed[element - g->elements] = true;
    if (element->tree != element)
        join(g, element, element->parent);
    for (const tw_written *call = element->first_caller; call; call = call->next_caller)
        join(g, element, call);
}

static bool declares_in_code(const tw_written *node, const char *outcome) {
    for (const char *at = node->outcomes; at && *at; at = strchrnul(at + 1, '|'))
        if (tw_is_word(at + 1, strcspn(at + 1, "|"), outcome))
            return true;
    return false;
}

static bool find_given(search s, const tw_written *node) {
    if (holds_states(node)) {
        bool is_declared = find_declared(s, node);
        return (!has_state(node, s.name) && find_target(s, node)) || is_declared;
    }
    bool ends =
        node->role == TW_ROLE_END_WITH && !strcmp(tw_written_value(node, "outcome"), s.name);
    if (ends && s.to)
        tw_set_attribute(s.patch, node, "outcome", s.to);
    return ends || declares_in_code(node, s.name);
}

static bool find_outcome(search s, const tw_written *node) {
    return node->role == TW_ROLE_STATE ? find_heard(s, node) : find_given(s, node);
}

/* The groups in which the element itself spells the outcome. */
static bool *choose_groups(const groups *g, search s, const tw_written *element) {
    bool *is_chosen = TW_NEW_ARRAY(&s.patch->arena, bool, s.patch->reading->count);
    if (element->role != TW_ROLE_TRANSITION) {
        is_chosen[group_of(g, element)] = find_outcome(s, element);
        return is_chosen;
    }
    const tw_written *holder = element->parent;
    const tw_written *machine = holds_states(holder) ? holder : holder->parent;
    if (!strcmp(tw_written_value(element, "to"), s.name))
        is_chosen[group_of(g, machine)] = find_given(s, machine);
    if (holder != machine)
        is_chosen[group_of(g, holder)] |= find_in_list(s, element, "on", WHOLE_ITEM, NULL);
    for (const tw_written *state = tw_first_child(holder); state; state = state->next)
        if (state->role == TW_ROLE_STATE)
            is_chosen[group_of(g, state)] |=
                find_in_list(s, element, "on", OUTCOME_PART, tw_written_value(state, "name"));
    return is_chosen;
}

void tw_rename_outcome(tw_patch *patch, const tw_written *element, const char *from,
                       const char *to) {
    const tw_edit_reading *reading = patch->reading;
    search uses = {patch, from, NULL};
    search clashes = {patch, to, NULL};
    tw_need_meanings(patch);
    need_plain_name(patch, from);
    need_plain_name(patch, to);
    tw_focus_on(patch, element);
    if (!strcmp(from, to))
        return;
    groups g = {reading->elements, TW_NEW_ARRAY(&patch->arena, uint32_t, reading->count),
                TW_NEW_ARRAY(&patch->arena, bool, reading->count)};
    for (const tw_written *node = reading->elements; node < end_of_all(patch); node++)
        if (find_given(uses, node) || find_given(clashes, node))
            follow_up(&g, node);
    const bool *is_chosen = choose_groups(&g, uses, element);
    bool is_found = false;
    for (const tw_written *node = reading->elements; node < end_of_all(patch); node++) {
        if (!is_chosen[group_of(&g, node)])
            continue;
        if (declares_in_code(node, from))
            tw_refuse_edit(patch, "the outcome '%s' is given by the code of '%s'", from,
                           node->type_name);
        bool has_it = find_outcome((search){patch, from, to}, node);
        if (find_outcome(clashes, node) || (has_it && holds_states(node) && has_state(node, to)))
            tw_refuse_edit(patch, "'%s' is in use there already, at line %u", to,
                           node->element->place.line);
        is_found |= has_it;
    }
    if (!is_found)
        tw_refuse_edit(patch, "this element has no outcome '%s'", from);
}
