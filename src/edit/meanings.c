/* What the editor keeps of the compiler's work, whose own memory ends with the check. */
#include "compile/machines.h"
#include "compile/script_lexer.h"
#include "compile/text.h"
#include "edit/palette.h"
#include "nodes/builtin.h"

typedef struct taker {
    tw_edit_reading *reading;
    tw_draft *draft;
    tw_compiler *compiler;
} taker;

static const char *keep(const taker *t, const char *text) {
    return tw_arena_string(&t->reading->arena, text);
}

static void add_mention(const taker *t, tw_mention mention, const char *key, size_t size) {
    mention.is_global = *key == '@';
    mention.offset += mention.is_global;
    char *kept =
        tw_arena_text(&t->reading->arena, key + mention.is_global, size - mention.is_global);
    kept[tw_root_size(kept)] = '\0';
    mention.key = kept;
    (void)TW_PUSH(&t->reading->arena, t->reading->mentions, mention);
}

/* `earlier` are the ports that the script sees before any entry. */
static bool is_key(const taker *t, const char *name, const tw_node_type *type, size_t earlier) {
    size_t size = tw_root_size(name);
    for (size_t i = 0; i < earlier; i++)
        if (type->ports[i].type != TW_SCRIPT && tw_is_word(name, size, type->ports[i].name))
            return false;
    return strcmp(name, "true") != 0 && strcmp(name, "false") != 0 &&
           !tw_map_get(&t->compiler->registry->enums, 0, name);
}

static void read_script(const taker *t, tw_mention mention, const tw_node_type *type,
                        size_t earlier) {
    if (!tw_read_tokens(t->draft, mention.text,
                        tw_at_value(mention.node->element, mention.attribute))) {
        t->reading->faulty_script = mention.node;
        return;
    }
    mention.type = "any";
    for (const tw_token *token = t->draft->tokens.items; token->kind != TW_TOKEN_END; token++) {
        if (token->kind != TW_TOKEN_NAME || token[1].kind == TW_TOKEN_OPEN)
            continue;
        const char *name =
            tw_arena_text(t->draft->scratch, mention.text + token->offset, token->size);
        mention.offset = token->offset;
        mention.writes = token[1].kind == TW_TOKEN_CREATE || token[1].kind == TW_TOKEN_ASSIGN;
        if (is_key(t, name, type, earlier))
            add_mention(t, mention, name, token->size);
    }
}

static void read_port(const taker *t, tw_mention mention, bool bare_is_key) {
    const char *key = tw_key_in(t->compiler, mention.port, mention.text);
    mention.is_implied = key == mention.port;
    if (key && !mention.is_implied)
        mention.offset = (uint32_t)(strstr(strchr(mention.text, '{') + 1, key) - mention.text);
    else if (!key && bare_is_key && *mention.text)
        key = mention.text;
    if (key)
        add_mention(t, mention, key, strlen(key));
}

static void read_declared_port(const taker *t, const tw_written *node, const tw_node_type *type,
                               size_t index) {
    const tw_port *port = &type->ports[index];
    const tw_attribute *given = tw_written_attribute(node, port->name);
    given = given || !port->alias ? given : tw_written_attribute(node, port->alias);
    const tw_meaning *meaning = &t->compiler->meanings[node->element->index];
    const char *fallback = port->default_text
                               ? port->default_text
                               : tw_model_says(t->compiler, meaning, port, "default");
    if (port->direction == TW_PRIVATE || tw_is_port_below(port) || (!given && !fallback))
        return;
    tw_mention mention = {.node = node,
                          .port = given ? given->name : keep(t, port->name),
                          .writes = port->direction != TW_IN,
                          .type = keep(t, tw_port_type_name(port))};
    mention.attribute = given && (*given->value || !fallback) ? given : NULL;
    mention.text = mention.attribute ? given->value : keep(t, fallback);
    if (port->type == TW_SCRIPT && !tw_key_in(t->compiler, port->name, mention.text))
        read_script(t, mention, type, port->flags & TW_SEES_PORTS ? index : 0);
    else
        read_port(t, mention,
                  type->kind != TW_SUBTREE && (port->direction == TW_OUT ||
                                               port->flags & (TW_NAMES_ENTRY | TW_SPELLS_ENTRY)));
}

static void read_parents_port(const taker *t, tw_mention mention, const tw_port *port) {
    mention.writes = port->direction != TW_IN;
    mention.type = keep(t, tw_port_type_name(port));
    tw_written *node = &t->reading->elements[mention.node - t->reading->elements];
    (void)TW_PUSH(&t->reading->arena, node->parents_ports, mention.attribute);
    read_port(t, mention, port->direction == TW_OUT);
}

static void read_attributes(const taker *t, const tw_written *node, const tw_node_type *type) {
    bool remaps = type->kind == TW_SUBTREE;
    bool bare_is_key = remaps && t->compiler->dialect == TW_DIALECT_3 &&
                       !tw_has_tag(node, "SubTreePlus") && !tw_is_plan_action(node->element);
    size_t index = 0;
    for (const tw_attribute *given = node->attributes; given; given = given->next) {
        tw_mention mention = {.node = node,
                              .port = given->name,
                              .text = given->value,
                              .attribute = given,
                              .type = "any"};
        const tw_port *parents = tw_parents_port(t->compiler, node->element, given->name);
        bool is_own = remaps ? tw_is_remap(t->compiler, node->element, given->name)
                             : tw_port_named(type, given->name) < type->port_count;
        if (tw_is_condition(given, &index))
            read_script(t, mention, type, 0);
        else if (parents && !is_own)
            read_parents_port(t, mention, parents);
        else if (tw_is_port_name(given->name) && (remaps || !is_own))
            read_port(t, mention, bare_is_key);
    }
    for (size_t i = 0; !remaps && i < type->port_count; i++)
        read_declared_port(t, node, type, i);
}

static tw_written *written_of(const taker *t, const tw_tree *tree) {
    tw_place place = tree->element->place;
    return tw_written_at(t->reading, place.document->name, place.line, place.column);
}

static bool is_set(const taker *t, const tw_written *node, const char *name) {
    const char *text = tw_written_value(node, name);
    tw_value value = tw_spell_with(t->compiler->registry, text, strlen(text));
    return value.type == TW_REAL ? value.as.real != 0 : value.type != TW_NONE && value.as.integer;
}

static void read_call(const taker *t, tw_written *node, const tw_tree *tree) {
    node->callee = written_of(t, tree);
    if (!node->callee)
        return;
    node->next_caller = node->callee->first_caller;
    node->callee->first_caller = node;
    ptrdiff_t call[] = {node - t->reading->elements, node->callee - t->reading->elements};
    t->reading->wiring = tw_hash(t->reading->wiring, call, sizeof call);
    node->shares_keys = is_set(t, node, "__shared_blackboard");
    node->autoremaps = is_set(t, node, "_autoremap") || is_set(t, node, "__autoremap");
    const tw_node_type *model = tw_map_get(&t->compiler->subtree_models, 0, tree->id);
    bool has_defaults = model && t->compiler->dialect == TW_DIALECT_4 && !node->autoremaps;
    for (size_t i = 0; has_defaults && i < model->port_count; i++)
        if (!tw_written_attribute(node, model->ports[i].name))
            read_declared_port(t, node, model, i);
}

static tw_role role_of(const tw_node_type *type, bool is_builtin) {
    if (!is_builtin)
        return tw_is_leaf_kind(type->kind) ? TW_ROLE_FOREIGN_LEAF : TW_ROLE_NONE;
    return tw_is_part_type(type, TW_PART_MACHINE)       ? TW_ROLE_MACHINE
           : tw_is_part_type(type, TW_PART_CONCURRENCE) ? TW_ROLE_CONCURRENCE
           : tw_is_part_type(type, TW_PART_STATE)       ? TW_ROLE_STATE
           : tw_is_part_type(type, TW_PART_TRANSITION)  ? TW_ROLE_TRANSITION
           : !strcmp(type->name, "EndWith")             ? TW_ROLE_END_WITH
                                                        : TW_ROLE_NONE;
}

static void read_node(const taker *t, tw_written *node, const tw_meaning *meaning) {
    const tw_node_type *type = meaning->type;
    bool is_builtin = type->behavior && !meaning->is_provided && type->kind != TW_SUBTREE &&
                      (tw_is_part_type(type, TW_PART_TRANSITION) ||
                       !tw_user_type_of(t->compiler, node->element, meaning->type_name));
    node->type_name = is_builtin ? type->name : meaning->type_name;
    node->role = role_of(type, is_builtin);
    node->outcomes = tw_outcomes_in(&t->reading->arena, type);
    read_attributes(t, node, type);
    if (meaning->subtree)
        read_call(t, node, meaning->subtree);
}

static void read_nodes(const taker *t) {
    tw_edit_reading *reading = t->reading;
    const tw_compiler *compiler = t->compiler;
    for (uint32_t i = 0; i < compiler->trees.count; i++) {
        tw_written *tree = written_of(t, compiler->trees.items[i]);
        if (tree)
            tree->id = keep(t, compiler->trees.items[i]->id);
    }
    for (tw_written *node = reading->elements; node < reading->elements + reading->count; node++)
        if (compiler->meanings[node->element->index].type)
            read_node(t, node, &compiler->meanings[node->element->index]);
    reading->main = compiler->main ? written_of(t, compiler->main) : NULL;
    reading->dialect = compiler->dialect;
    reading->nav2 = compiler->nav2;
    reading->has_meanings = true;
}

/* The check sees such a port only once a renaming has written it out. */
static bool has_modelled_default(const tw_compiler *compiler, const tw_touch *touch) {
    return touch->port && tw_model_says(compiler, &compiler->meanings[touch->spot.element->index],
                                        touch->port, "default");
}

/* Entries are numbered as they are first touched, since the host's come first by their names. */
static void add_wiring(tw_edit_reading *reading, const tw_draft *draft) {
    uint32_t *numbers = TW_NEW_ARRAY(draft->scratch, uint32_t, draft->entries.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < draft->touches.count; i++) {
        const tw_touch *touch = &draft->touches.items[i];
        if (has_modelled_default(draft->compiler, touch))
            continue;
        if (!numbers[touch->entry])
            numbers[touch->entry] = ++count;
        uint32_t facts[] = {touch->record, numbers[touch->entry],
                            draft->entries.items[touch->entry].literal != NULL};
        reading->wiring = tw_hash(reading->wiring, facts, sizeof facts);
    }
}

void tw_take_meanings(tw_edit_reading *reading, tw_draft *draft) {
    reading->arena.escape = &draft->compiler->escape;
    if (!reading->has_meanings)
        read_nodes(&(taker){reading, draft, draft->compiler});
    add_wiring(reading, draft);
}
