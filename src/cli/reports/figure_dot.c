/* A tree as DOT, from left to right, so that long names cost no height. Graphviz's own layout takes
 * half a minute for 10,000 nodes, so the positions are found here, in a few passes. */
#include <math.h>
#include <stdlib.h>

#include "cli/message.h"
#include "cli/reports/figure_label.h"

/* In points. */
enum {
    MARGIN = 22, /* the graph's `pad` */
    PADDING = 7,
    ROW_GAP = 10,
    COLUMN_GAP = 48,
    BEND = 8,
    TITLE_HEIGHT = 44
};

typedef struct node_box {
    figure_size size;
    double children_height; /* of their bands, with the gaps */
    double next_child_top;
    double left;
    double top; /* of the band that the node has with all below it */
    double first_child_y;
    double last_child_y;
    double y; /* of its middle, downwards */
} node_box;

static double band_of(const node_box *box) {
    return fmax(box->size.height + ROW_GAP, box->children_height);
}

/* Each node gets a band, which its children's bands share. */
static void measure(const tree_figure *figure, node_box *boxes) {
    for (uint32_t i = figure->nodes.count; i-- > 0;) {
        const figure_node *node = &figure->nodes.items[i];
        box_label label = {0};
        add_node_rows(&label, figure, node);
        boxes[i].size =
            (figure_size){label.size.width + 3 * PADDING, label.size.height + 2 * PADDING};
        if (i)
            boxes[node->parent].children_height += band_of(&boxes[i]);
    }
}

/* A node is level with the middle of its children, as far as its band allows. */
static void place(const tree_figure *figure, node_box *boxes) {
    for (uint32_t i = 0; i < figure->nodes.count; i++) {
        node_box *box = &boxes[i];
        if (i) {
            node_box *parent = &boxes[figure->nodes.items[i].parent];
            box->left = parent->left + parent->size.width + COLUMN_GAP;
            box->top = parent->next_child_top;
            parent->next_child_top += band_of(box);
        }
        box->next_child_top = box->top + (band_of(box) - box->children_height) / 2;
    }
    for (uint32_t i = figure->nodes.count; i-- > 0;) {
        const figure_node *node = &figure->nodes.items[i];
        node_box *box = &boxes[i];
        double half = (box->size.height + ROW_GAP) / 2;
        double wanted = (box->first_child_y + box->last_child_y) / 2;
        box->y = fmin(fmax(wanted, box->top + half), box->top + band_of(box) - half);
        if (i)
            boxes[node->parent].first_child_y = box->y;
        if (i && node->is_last_child)
            boxes[node->parent].last_child_y = box->y;
    }
}

static void put_node(FILE *out, const tree_figure *figure, const figure_node *node,
                     const node_box *box) {
    tint colors = tint_of(figure, node);
    fprintf(out,
            "  n%u [pos=\"%.1f,%.1f\" width=%.3f height=%.3f color=\"%s\" fillcolor=\"%s\"%s%s ",
            node->id, box->left + box->size.width / 2, -box->y, box->size.width / 72,
            box->size.height / 72, colors.ink, colors.fill,
            node->folded ? " style=\"rounded,filled,dashed\"" : "",
            node->mark == TW_RUNNING ? " penwidth=2.2" : "");
    open_label(out, box->size.width - 3 * PADDING);
    add_node_rows(&(box_label){.out = out}, figure, node);
    fputs("</table>>]\n", out);
}

/* Across, along, and across again, as cubic curves. It starts and ends under the boxes. */
static void put_edge(FILE *out, const node_box *from, const node_box *to) {
    double from_y = from->y;
    double to_y = to->y;
    double to_x = to->left;
    double x = to_x - COLUMN_GAP / 2.0;
    double bend = fmin(BEND, fabs(to_y - from_y) / 2);
    double drop = copysign(bend, to_y - from_y);
    const double curves[][4] = {{x - bend, from_y, x - bend, from_y},
                                {x, from_y, x, from_y + drop},
                                {x, to_y - drop, x, to_y - drop},
                                {x, to_y, x + bend, to_y},
                                {to_x + PADDING, to_y, to_x + PADDING, to_y}};
    fprintf(out, "pos=\"%.1f,%.1f", from->left + PADDING, -from_y);
    for (size_t i = 0; i < TW_COUNT(curves); i++)
        fprintf(out, " %.1f,%.1f %.1f,%.1f %.1f,%.1f", curves[i][0], -curves[i][1], curves[i][0],
                -curves[i][1], curves[i][2], -curves[i][3]);
    fputs("\"]\n", out);
}

static figure_size put_title(FILE *out, const char *title) {
    box_label label = {0};
    add_text(&label, &title_style, INK, title);
    fprintf(out, "  title [shape=plain style=\"\" pos=\"%.1f,%.1f\" ", label.size.width / 2,
            (label.size.height + TITLE_HEIGHT) / 2 - PADDING);
    open_label(out, label.size.width);
    add_text(&(box_label){.out = out}, &title_style, INK, title);
    fputs("</table>>]\n", out);
    return label.size;
}

figure_size write_figure_dot(FILE *out, const tree_figure *figure) {
    if (suits_a_state_diagram(figure))
        return write_state_diagram(out, figure);
    node_box *boxes = need_memory(calloc(figure->nodes.count, sizeof *boxes));
    measure(figure, boxes);
    place(figure, boxes);

    fputs("digraph tree {\n"
          "  graph [layout=nop2 rankdir=LR outputorder=edgesfirst bgcolor=white pad=0.3]\n"
          "  node [shape=box style=\"rounded,filled\" margin=0 penwidth=1.2]\n"
          "  edge [dir=none color=\"" LINE "\" penwidth=1.2]\n",
          out);
    figure_size size = put_title(out, figure->title);
    for (uint32_t i = 0; i < figure->nodes.count; i++) {
        const figure_node *node = &figure->nodes.items[i];
        put_node(out, figure, node, &boxes[i]);
        size.width = fmax(size.width, boxes[i].left + boxes[i].size.width);
        if (!i)
            continue;
        fprintf(out, "  n%u -> n%u [", figure->nodes.items[node->parent].id, node->id);
        if (node->mark == TW_RUNNING)
            fprintf(out, "color=\"%s\" penwidth=2.2 ", mark_tints[TW_RUNNING].ink);
        put_edge(out, &boxes[node->parent], &boxes[i]);
    }
    fputs("}\n", out);
    size.width += 2 * MARGIN;
    size.height += band_of(boxes) + TITLE_HEIGHT + 2 * MARGIN;
    free(boxes);
    return size;
}
