#include "cli/reports/figure.h"

#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/reports/spelling.h"
#include "compile/compiler.h"
#include "observe/order_log.h"

const char *figure_text(tree_figure *figure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *printable = printable_text(tw_arena_vformat(&figure->arena, format, arguments));
    va_end(arguments);
    const char *kept = tw_arena_string(&figure->arena, printable);
    free(printable);
    return kept;
}

/* The gate that `_autonomy` makes has the position of the node below it. */
static const char *key_of(tw_arena *arena, bool is_implied, uint32_t column, const char *file) {
    return tw_arena_format(arena, "%d:%u:%s", is_implied, column, file);
}

/* Each element by its position, in the space of its line. */
static void index_elements(tw_map *index, tw_arena *arena, const tw_element *root) {
    for (const tw_element *element = root; element;) {
        const tw_place *place = &element->place;
        const tw_place *below = element->children ? &element->children->place : NULL;
        bool is_implied = below && below->line == place->line && below->column == place->column;
        const char *key = key_of(arena, is_implied, place->column, place->document->name);
        *tw_map_place(index, arena, place->line, key) = (void *)element;
        const tw_element *next = element->children;
        for (; !next && element; element = element->parent)
            next = element->next;
        element = next;
    }
}

static void add_attributes(tree_figure *figure, figure_node *node, const tw_element *element) {
    for (const tw_attribute *given = element->attributes; given; given = given->next) {
        size_t port = 0;
        bool is_condition = tw_is_condition(given, &port);
        if (is_condition || tw_is_port_name(given->name) || !strcmp(given->name, "_autoremap"))
            (void)TW_PUSH(&figure->arena, node->attributes,
                          (figure_attribute){figure_text(figure, "%s", given->name),
                                             figure_text(figure, "%s", given->value),
                                             is_condition});
    }
}

static figure_node describe(tree_figure *figure, const tw_node_info *info, const tw_map *index) {
    figure_node node = {
        .depth = info->depth, .kind = info->kind, .name = figure_text(figure, "%s", info->name)};
    if (strcmp(info->name, info->type_name) != 0)
        node.type_name = figure_text(figure, "%s", info->type_name);
    while (node.part < NO_PART && !tw_node_is(info, node.part))
        node.part++;
    bool is_implied =
        node.part == TW_PART_GATE && info[1].line == info->line && info[1].column == info->column;
    const char *key = key_of(&figure->arena, is_implied, info->column, info->file);
    const tw_element *element = info->line ? tw_map_get(index, info->line, key) : NULL;
    if (element)
        add_attributes(figure, &node, element);
    return node;
}

/* Finds the node's parent among the ancestors of the one before it. */
static void append_node(tree_figure *figure, figure_node node) {
    figure_node *nodes = figure->nodes.items;
    node.parent = figure->nodes.count - 1;
    for (; node.depth && nodes[node.parent].depth >= node.depth;
         node.parent = nodes[node.parent].parent)
        if (nodes[node.parent].depth == node.depth)
            nodes[node.parent].is_last_child = false;
    node.is_last_child = true;
    (void)TW_PUSH(&figure->arena, figure->nodes, node);
}

void figure_init(tree_figure *figure, const tw_program *program, const tw_source *source,
                 figure_options options) {
    *figure = (tree_figure){.arena.allocator = &sure_allocator};
    figure->title = figure_text(figure, "%s", tw_tree_name(program));
    tw_map index = {0};
    for (const tw_file *file = source->files; file; file = file->next)
        index_elements(&index, &figure->arena, file->root);
    for (tw_node_id id = 0; id < tw_node_count(program); id++) {
        const tw_node_info *info = tw_node_at(program, id);
        figure_node node = describe(figure, info, &index);
        node.id = id;
        if (info->depth == options.depth || (options.folds_subtrees && info->kind == TW_SUBTREE))
            for (; id + 1 < tw_node_count(program) &&
                   tw_node_at(program, id + 1)->depth > info->depth;
                 id++)
                node.folded++;
        append_node(figure, node);
    }
}

void figure_fini(tree_figure *figure) {
    tw_arena_free(&figure->arena);
}
