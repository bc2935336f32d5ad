#include "groot2/layout.h"

#include <ctype.h>
#include <string.h>

#include "compile/outline.h"
#include "groot2/model.h"

static const char *path_of(tw_layout *layout, tw_node_id node) {
    const tw_node_info *info = tw_node_at(layout->program, node);
    const char *within = layout->nodes[node].within;
    const char *slash = *within ? "/" : "";
    const char *named = tw_arena_format(&layout->arena, "%s%s%s", within, slash, info->name);
    /* Groot2 could not ask for the others, or tell them apart. */
    if (named && info->name != info->type_name && *info->name && !strchr(info->name, ';') &&
        !tw_map_get(&layout->subtrees, 0, named) &&
        strcmp(named, tw_tree_name(layout->program)) != 0)
        return named;
    return tw_arena_format(&layout->arena, "%s%s%s::%u", within, slash, info->type_name, node + 1);
}

static bool name_subtree(tw_layout *layout, tw_node_id node) {
    const char *path = layout->nodes[node].path = path_of(layout, node);
    void **place = path ? tw_map_place(&layout->subtrees, &layout->arena, 0, path) : NULL;
    if (place)
        *place = &layout->nodes[node];
    return place != NULL;
}

bool tw_lay_out(tw_layout *layout, const tw_program *program) {
    uint32_t count = tw_node_count(program);
    *layout = (tw_layout){.program = program, .arena.allocator = &tw_libc_allocator};
    tw_placed_node *nodes = layout->nodes = TW_NEW_ARRAY(&layout->arena, tw_placed_node, count);
    if (!nodes)
        return false;
    for (tw_node_id node = 0; node < count; node++) {
        const tw_node_info *info = tw_node_at(program, node);
        const tw_placed_node *parent = node ? &nodes[info->parent] : &(tw_placed_node){.path = ""};
        nodes[node] = (tw_placed_node){.end = node + 1,
                                       .within = parent->path ? parent->path : parent->within};
        if (info->type->kind == TW_SUBTREE && !name_subtree(layout, node))
            return false;
    }
    for (tw_node_id node = count - 1; node > 0; node--) {
        tw_placed_node *parent = &nodes[tw_node_at(program, node)->parent];
        parent->end = nodes[node].end > parent->end ? nodes[node].end : parent->end;
    }
    return true;
}

void tw_free_layout(tw_layout *layout) {
    tw_arena_free(&layout->arena);
    *layout = (tw_layout){0};
}

static bool can_be_a_tag(const char *name) {
    size_t size = 0;
    while (isalnum((unsigned char)name[size]) || name[size] == '_')
        size++;
    return size && !name[size] && !isdigit((unsigned char)*name);
}

static const char *model_name(const tw_node_info *info) {
    return info->type->kind == TW_SUBTREE ? tw_kind_tag(TW_SUBTREE) : info->type_name;
}

static bool is_given(const char *const *attributes, const char *name) {
    while (name && *attributes && strcmp(*attributes, name) != 0)
        attributes += 2;
    return name && *attributes;
}

static void put_ports(FILE *out, const tw_program *program, tw_node_id node) {
    static const char *const own[] = {"ID", "", "name", "", "_uid", "", "_fullpath", "", NULL};
    const char *const *attributes = program->outline->origin.attributes[node];
    for (const char *const *given = attributes; *given; given += 2)
        if (!is_given(own, *given))
            tw_put_xml_attribute(out, given[0], given[1]);
    const tw_node_type *type = tw_node_at(program, node)->type;
    for (size_t i = 0; i < type->port_count; i++) {
        const tw_port *port = &type->ports[i];
        if (port->direction != TW_PRIVATE && !tw_is_port_below(port) && can_be_a_tag(port->name) &&
            !is_given(own, port->name) && !is_given(attributes, port->name) &&
            !is_given(attributes, port->alias))
            tw_put_xml_attribute(out, port->name, port->default_text);
    }
}

/* The recursion is as deep as the tree, whose depth is limited. */
static void put_node(FILE *out, const tw_layout *layout, tw_node_id node) {
    const tw_node_info *info = tw_node_at(layout->program, node);
    const tw_placed_node *placed = &layout->nodes[node];
    bool is_compact = !placed->path && can_be_a_tag(info->type_name);
    const char *tag = is_compact ? info->type_name : tw_kind_tag(info->type->kind);
    fprintf(out, "<%s", tag);
    tw_put_xml_attribute(out, "ID", is_compact ? NULL : info->type_name);
    tw_put_xml_attribute(out, "name", placed->path ? NULL : info->name);
    tw_put_xml_attribute(out, "_fullpath", placed->path);
    fprintf(out, " _uid=\"%u\"", node + 1);
    put_ports(out, layout->program, node);
    if (placed->path || placed->end == node + 1) {
        fputs("/>\n", out);
        return;
    }
    fputs(">\n", out);
    for (tw_node_id child = node + 1; child < placed->end; child = layout->nodes[child].end)
        put_node(out, layout, child);
    fprintf(out, "</%s>\n", tag);
}

static void put_tree(FILE *out, const tw_layout *layout, const char *id, tw_node_id root) {
    fputs("<BehaviorTree", out);
    tw_put_xml_attribute(out, "ID", id);
    tw_put_xml_attribute(out, "_fullpath", layout->nodes[root].within);
    fputs(">\n", out);
    put_node(out, layout, root);
    fputs("</BehaviorTree>\n", out);
}

static void put_models(FILE *out, const tw_program *program) {
    tw_arena arena = {.allocator = &tw_libc_allocator};
    tw_map seen = {0};
    for (tw_node_id node = 0; node < tw_node_count(program); node++) {
        const tw_node_info *info = tw_node_at(program, node);
        void **place = tw_map_place(&seen, &arena, 0, model_name(info));
        if (place && !*place) {
            *place = &seen;
            tw_put_type_model(out, model_name(info), info->type);
        }
    }
    tw_arena_free(&arena);
}

void tw_put_layout(FILE *out, const tw_layout *layout) {
    const tw_program *program = layout->program;
    fputs("<root BTCPP_format=\"4\">\n", out);
    put_tree(out, layout, tw_tree_name(program), 0);
    for (tw_node_id node = 0; node < tw_node_count(program); node++)
        if (layout->nodes[node].path)
            put_tree(out, layout, tw_node_at(program, node)->type_name, node + 1);
    fputs("<TreeNodesModel>\n", out);
    put_models(out, program);
    fputs("</TreeNodesModel>\n</root>\n", out);
}
