/* <TreeNodesModel>: descriptors for node types whose code is elsewhere. */
#include <string.h>

#include "compile/machines.h"

/* Models name C++ types. Only those that mean the same to us are checked. */
static tw_type type_of(const char *name) {
    static const struct {
        const char *name;
        tw_type type;
    } known[] = {
        {"bool", TW_BOOL},         {"double", TW_REAL},        {"float", TW_REAL},
        {"int", TW_INT},           {"unsigned", TW_INT},       {"unsigned int", TW_INT},
        {"short", TW_INT},         {"unsigned short", TW_INT}, {"long", TW_INT},
        {"unsigned long", TW_INT}, {"size_t", TW_INT},         {"uint8_t", TW_INT},
        {"int16_t", TW_INT},       {"uint16_t", TW_INT},       {"int32_t", TW_INT},
        {"uint32_t", TW_INT},      {"int64_t", TW_INT},        {"uint64_t", TW_INT},
        {"uint16", TW_INT},        {"string", TW_TEXT},        {"std::string", TW_TEXT},
    };
    for (size_t i = 0; name && i < TW_COUNT(known); i++)
        if (!strcmp(name, known[i].name))
            return known[i].type;
    return TW_ANY;
}

bool tw_direction_of_tag(const char *tag, tw_direction *direction) {
    bool both = !strcmp(tag, "inout_port") || !strcmp(tag, "bidirectional_port");
    bool output = !strcmp(tag, "output_port");
    *direction = both ? TW_INOUT : output ? TW_OUT : TW_IN;
    return both || output || !strcmp(tag, "input_port");
}

static uint32_t outcome_flag_of(const char *port_name) {
    if (port_name && !strcmp(port_name, "success_outcome"))
        return TW_SUCCESS_OUTCOME;
    return port_name && !strcmp(port_name, "failure_outcome") ? TW_FAILURE_OUTCOME : 0;
}

/* A file lists outcomes as "a;b", and a descriptor as "a|b". */
static const char *choices_of(tw_compiler *compiler, const tw_element *port) {
    const char *rest = tw_attribute_value(port, "outcomes");
    if (!rest || !*rest)
        return NULL;
    char *choices = TW_NEW_ARRAY(&compiler->arena, char, strlen(rest) + 1);
    for (char *end = choices; rest;) {
        const char *name = tw_next_word(&compiler->arena, &rest, ';');
        end += sprintf(end, "%s%s", *name && end > choices ? "|" : "", name);
    }
    return choices;
}

static void read_ports(tw_compiler *compiler, const tw_element *model, tw_node_type *type) {
    tw_port *ports = TW_NEW_ARRAY(&compiler->arena, tw_port, model->child_count);
    type->ports = ports;
    for (const tw_element *element = model->children; element; element = element->next) {
        tw_port port = {.name = tw_attribute_value(element, "name"),
                        .type = type_of(tw_attribute_value(element, "type"))};
        if (!tw_direction_of_tag(element->tag, &port.direction))
            continue;
        port.flags = port.direction == TW_OUT ? outcome_flag_of(port.name) : 0;
        port.choices = port.flags ? choices_of(compiler, element) : NULL;
        if (!port.name || !*port.name) {
            TW_ERROR_AT(compiler, tw_at(element), "<%s> needs a 'name'", element->tag);
        } else if (type->port_count == TW_MAX_PORTS) {
            TW_ERROR_AT(compiler, tw_at(model), "'%s' has more than the limit of %d ports",
                        type->name, TW_MAX_PORTS);
        } else if (tw_port_named(type, port.name) == type->port_count) {
            /* A node's own code has its defaults, except in firmware. */
            if (type->kind == TW_SUBTREE || compiler->c_output)
                port.default_text = tw_attribute_value(element, "default");
            ports[type->port_count++] = port;
        }
    }
}

void tw_read_models(tw_compiler *compiler, const tw_element *models) {
    for (const tw_element *model = models->children; model; model = model->next) {
        tw_kind kind = TW_SUBTREE;
        if (!tw_kind_of_tag(model->tag, &kind) && !tw_is_subtree_tag(model->tag))
            continue;
        const char *name = tw_type_name_of(model);
        if (!name) {
            TW_ERROR_AT(compiler, tw_at(model), "<%s> needs an 'ID'", model->tag);
            continue;
        }
        tw_node_type *type = TW_NEW(&compiler->arena, tw_node_type);
        *type = (tw_node_type){.name = name, .kind = kind};
        read_ports(compiler, model, type);
        if (compiler->c_output && kind != TW_SUBTREE)
            type->behavior = tw_assume_behavior(compiler, model, kind);
        tw_map *map = kind == TW_SUBTREE ? &compiler->subtree_models : &compiler->models;
        *tw_map_place(map, &compiler->arena, 0, name) = type;
        if (compiler->checking && kind != TW_SUBTREE)
            *tw_map_place(&compiler->model_elements, &compiler->arena, 0, name) = (void *)model;
    }
}

const char *tw_model_says(const tw_compiler *compiler, const tw_meaning *meaning,
                          const tw_port *port, const char *attribute) {
    const tw_element *model = meaning->only_modelled
                                  ? tw_map_get(&compiler->model_elements, 0, meaning->type_name)
                                  : NULL;
    /* A port has the very text of its element's name. */
    const tw_element *element = model ? model->children : NULL;
    for (size_t i = 0; element && i < TW_MAX_PORTS; element = element->next, i++)
        if (tw_attribute_value(element, "name") == port->name)
            return tw_attribute_value(element, attribute);
    return NULL;
}
