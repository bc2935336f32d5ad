#include "edit/palette.h"

#include "compile/machines.h"
#include "compile/text.h"
#include "console/values.h"
#include "nodes/builtin.h"

static const char *const directions[] = {[TW_IN] = "in", [TW_OUT] = "out", [TW_INOUT] = "inout"};

const char *tw_port_type_name(const tw_port *port) {
    return port->object ? port->object->name : tw_type_word(port->type);
}

const char *tw_outcomes_in(tw_arena *arena, const tw_node_type *type) {
    const char *outcomes = "";
    for (size_t i = 0; i < type->port_count; i++)
        if (type->ports[i].flags & (TW_SUCCESS_OUTCOME | TW_FAILURE_OUTCOME) &&
            type->ports[i].choices)
            outcomes = tw_arena_format(arena, "%s|%s", outcomes, type->ports[i].choices);
    return outcomes;
}

static json_t *words_of(const char *list) {
    json_t *words = json_array();
    for (size_t size = 0; *(list += strspn(list, "|")); list += size)
        json_array_append_new(words, json_stringn(list, size = strcspn(list, "|")));
    return words;
}

static json_t *text_if_any(const char *text) {
    return text && *text ? tw_shown_text(text) : NULL;
}

static json_t *describe_port(const tw_port *port, const char *type) {
    const char *on = port->flags & TW_ON_LEAVES ? "leaves" : "children";
    return json_pack("{ss ss* ss ss so* so* so* so*}", "name", port->name, "on",
                     tw_is_port_below(port) ? on : NULL, "direction", directions[port->direction],
                     "type", type, "default", text_if_any(port->default_text), "description",
                     text_if_any(port->description), "choices",
                     port->choices ? words_of(port->choices) : NULL, "required",
                     port->flags & TW_REQUIRED ? json_true() : NULL);
}

static json_t *describe_ports(const tw_node_type *type) {
    json_t *ports = json_array();
    for (size_t i = 0; i < type->port_count; i++)
        if (type->ports[i].direction != TW_PRIVATE)
            json_array_append_new(
                ports, describe_port(&type->ports[i], tw_port_type_name(&type->ports[i])));
    return ports;
}

/* Returns its ports, to which more can be added. */
static json_t *add_type(json_t *types, tw_arena *arena, const char *key, const tw_node_type *type,
                        const char *origin) {
    static const char *const kinds[] = {"action", "condition", "control", "decorator", "subtree"};
    tw_child_range children = tw_children_of(type);
    json_t *outcomes = words_of(tw_outcomes_in(arena, type));
    json_object_set_new(
        types, key,
        json_pack("{ss ss ss so* so sb sI so so}", "name", type->name, "kind", kinds[type->kind],
                  "origin", origin, "description", text_if_any(type->description), "ports",
                  describe_ports(type), "openPorts", type->open_ports, "minChildren",
                  (json_int_t)children.least, "maxChildren",
                  children.most == UINT32_MAX ? json_null() : json_integer(children.most),
                  "outcomes", outcomes));
    return json_object_get(json_object_get(types, key), "ports");
}

static void add_provided(const tw_palette *palette, tw_arena *arena, const tw_provider *provider) {
    const char *name = NULL;
    for (size_t i = 0; provider->name_at && (name = provider->name_at(provider->context, i)); i++) {
        tw_type_request request = {
            .name = name, .nav2 = palette->nav2, .checking = true, .listing = true};
        const tw_node_type *provided = provider->provide(provider->context, &request);
        if (request.of_other_release)
            continue;
        /* Without its interface files, a node's ports are not known. */
        tw_node_type type =
            provided ? *provided : (tw_node_type){.description = request.fault, .open_ports = true};
        type.name = name;
        add_type(palette->registered, arena, name, &type, "provided");
    }
}

/* Each of these hides those before it, as in a load. */
static void add_registered(const tw_palette *palette, tw_arena *arena,
                           const tw_registry *registry) {
    const tw_node_type *type = NULL;
    for (size_t i = 0; (type = tw_type_at(registry, i)); i++)
        if (type->kind != TW_SUBTREE && type->first_nav2 <= palette->nav2 &&
            (!type->only_in || type->only_in == palette->dialect))
            add_type(palette->registered, arena, type->name, type, "builtin");
    for (uint32_t i = 0; i < registry->providers.count; i++)
        add_provided(palette, arena, &registry->providers.items[i]);
    for (size_t i = 0; (type = tw_type_at(registry, i)); i++)
        if (tw_map_get(&registry->types, 0, type->name) == type)
            add_type(palette->registered, arena, type->name, type, "added");
}

/* Moves past the character, or the reference that stands for it. */
static char take_plain(const char **text) {
    static const char *const references[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"};
    for (size_t i = 0; **text == '&' && i < TW_COUNT(references); i++) {
        if (!strncmp(*text, references[i], strlen(references[i]))) {
            *text += strlen(references[i]);
            return "<>&\"'"[i];
        }
    }
    return *(*text)++;
}

/* Its `description`, or else the text in it, which the parser does not keep. */
static const char *description_of(tw_arena *arena, const tw_written *element) {
    if (tw_written_attribute(element, "description") || element->body == element->end)
        return tw_written_value(element, "description");
    const char *text = element->sheet->text + element->body;
    size_t size = tw_trim(&text, strcspn(text, "<"));
    const char *end = text + size;
    char *plain = TW_NEW_ARRAY(arena, char, size + 1);
    for (char *next = plain; text < end; next++)
        *next = take_plain(&text);
    return plain;
}

static void add_model_ports(json_t *ports, tw_arena *arena, const tw_written *model) {
    for (const tw_written *child = tw_first_child(model); child; child = child->next) {
        tw_port port = {.name = tw_written_value(child, "name"),
                        .default_text = tw_written_value(child, "default"),
                        .description = description_of(arena, child)};
        const char *type = tw_written_value(child, "type");
        if (*port.name && tw_direction_of_tag(child->element->tag, &port.direction))
            json_array_append_new(ports, describe_port(&port, *type ? type : "any"));
    }
}

/* A tree may have the name of a node type, so its key starts with what no name has. */
static const char *tree_key(tw_arena *arena, const char *id) {
    return tw_arena_format(arena, "\x01%s", id);
}

static void add_model_outcomes(json_t *outcomes, tw_arena *arena, const tw_written *model) {
    for (const tw_written *port = tw_first_child(model); port; port = port->next) {
        for (const char *rest = tw_written_value(port, "outcomes"); rest;) {
            const char *name = tw_next_word(arena, &rest, ';');
            if (*name)
                json_array_append_new(outcomes, json_string(name));
        }
    }
}

static void add_model(json_t *types, tw_arena *arena, const tw_written *model) {
    tw_node_type type = {.name = tw_written_value(model, "ID"),
                         .description = description_of(arena, model)};
    json_t *known = json_object_get(types, type.name);
    const char *origin = json_string_value(json_object_get(known, "origin"));
    if (tw_is_subtree_tag(model->element->tag)) {
        json_t *ports =
            json_object_get(json_object_get(types, tree_key(arena, type.name)), "ports");
        json_array_clear(ports);
        add_model_ports(ports, arena, model);
    } else if (*type.name && tw_kind_of_tag(model->element->tag, &type.kind) &&
               (!origin || !strcmp(origin, "provided") || !strcmp(origin, "model"))) {
        add_model_ports(add_type(types, arena, type.name, &type, "model"), arena, model);
        add_model_outcomes(json_object_get(json_object_get(types, type.name), "outcomes"), arena,
                           model);
    }
}

/* Once for each name in the space. */
static void add_guessed_port(json_t *ports, tw_map *seen, tw_arena *arena, uint32_t space,
                             const char *name) {
    void **place = tw_map_place(seen, arena, space, name);
    if (!*place && json_array_size(ports) < TW_MAX_PORTS && tw_is_port_name(name))
        json_array_append_new(
            ports, describe_port(&(tw_port){.name = name, .direction = TW_INOUT}, "any"));
    *place = seen;
}

/* Without a model, a tree's ports are the keys that it names. */
static void add_trees(json_t *types, tw_arena *arena, const tw_edit_reading *reading) {
    tw_map seen = {0};
    for (uint32_t i = 0; i < reading->count; i++) {
        const tw_written *tree = &reading->elements[i];
        if (tree->id)
            add_type(types, arena, tree_key(arena, tree->id),
                     &(tw_node_type){.name = tree->id,
                                     .kind = TW_SUBTREE,
                                     .description = tw_written_value(tree, "_description"),
                                     .open_ports = true},
                     "tree");
    }
    for (uint32_t i = 0; i < reading->mentions.count; i++) {
        const tw_mention *mention = &reading->mentions.items[i];
        const tw_written *tree = mention->node->tree;
        if (!mention->is_global && tree->id)
            add_guessed_port(
                json_object_get(json_object_get(types, tree_key(arena, tree->id)), "ports"), &seen,
                arena, (uint32_t)(tree - reading->elements), mention->key);
    }
}

static void add_unknown_types(json_t *types, tw_arena *arena, const tw_edit_reading *reading) {
    tw_map firsts = {0};
    tw_map seen = {0};
    for (tw_written *node = reading->elements; node < reading->elements + reading->count; node++) {
        if (!node->type_name || !*node->type_name || node->callee ||
            tw_is_subtree_tag(node->element->tag))
            continue;
        if (!json_object_get(types, node->type_name)) {
            tw_node_type type = {.name = node->type_name,
                                 .kind = node->last_child ? TW_CONTROL : TW_ACTION,
                                 .open_ports = true};
            tw_kind_of_tag(node->element->tag, &type.kind);
            add_type(types, arena, type.name, &type, "unknown");
            *tw_map_place(&firsts, arena, 0, type.name) = node;
        }
        const tw_written *first = tw_map_get(&firsts, 0, node->type_name);
        for (const tw_attribute *given = node->attributes; first && given; given = given->next)
            add_guessed_port(json_object_get(json_object_get(types, node->type_name), "ports"),
                             &seen, arena, (uint32_t)(first - reading->elements), given->name);
    }
}

static json_t *common_ports(void) {
    static const tw_port autonomy = {
        .name = "_autonomy",
        .choices = "off|low|high|full",
        .description = "The least level at which the node starts without the operator."};
    json_t *ports = describe_ports(&tw_conditions_type);
    json_array_append_new(ports, describe_port(&autonomy, "text"));
    return ports;
}

json_t *tw_palette_message(tw_palette *palette, tw_arena *arena, const tw_edit_reading *reading) {
    tw_dialect dialect = reading->has_meanings ? reading->dialect : TW_DIALECT_4;
    tw_nav2 nav2 = reading->has_meanings ? reading->nav2 : TW_NAV2_JAZZY;
    if (palette->dialect != dialect || palette->nav2 != nav2) {
        json_decref(palette->registered);
        *palette = (tw_palette){json_object(), dialect, nav2};
        add_registered(palette, arena, reading->source->registry);
    }
    json_t *types = json_copy(palette->registered);
    add_trees(types, arena, reading);
    for (tw_written *model = reading->elements; model < reading->elements + reading->count; model++)
        if (!model->tree && model->parent && tw_has_tag(model->parent, "TreeNodesModel"))
            add_model(types, arena, model);
    add_unknown_types(types, arena, reading);
    json_t *list = tw_values_of(types);
    json_decref(types);
    return json_pack("{ss so so}", "type", "palette", "types", list, "common", common_ports());
}
