/* A tree as DOT, from left to right, so that long names cost no height. Graphviz's own layout takes
 * half a minute for 10,000 nodes, so the positions are found here, in a few passes. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include "cli/message.h"
#include "cli/reports/figure.h"
#include "cli/reports/spelling.h"
#include "cli/text.h"

#define SANS "DejaVu Sans,Verdana,sans-serif"
#define MONO "DejaVu Sans Mono,Menlo,Consolas,monospace"
#define INK "#0f172a"
#define FAINT "#64748b"
#define LINE "#b6c0cf"

/* In points, but for the columns of text. */
enum {
    MARGIN = 22, /* the graph's `pad` */
    PADDING = 7,
    ROW_GAP = 10,
    COLUMN_GAP = 48,
    BEND = 8,
    TITLE_HEIGHT = 44,
    WRAP_COLUMNS = 46,
    MOST_WRAPPED_ROWS = 4,
    MOST_ATTRIBUTES = 16
};

typedef struct tint {
    const char *ink;
    const char *fill;
} tint;

static const tint kind_tints[] = {[TW_ACTION] = {"#0d9488", "#f0fdfa"},
                                  [TW_CONDITION] = {"#ca8a04", "#fefce8"},
                                  [TW_CONTROL] = {"#2563eb", "#eff6ff"},
                                  [TW_DECORATOR] = {"#7c3aed", "#f5f3ff"},
                                  [TW_SUBTREE] = {"#475569", "#f1f5f9"}};
static const tint mark_tints[MARK_COUNT] = {
    [TW_IDLE] = {LINE, "#ffffff"},         [TW_RUNNING] = {"#b45309", "#fef3c7"},
    [TW_SUCCESS] = {"#15803d", "#f0fdf4"}, [TW_FAILURE] = {"#dc2626", "#fef2f2"},
    [TW_SKIPPED] = {"#0e7490", "#ecfeff"}, [TW_ERROR] = {"#991b1b", "#fecaca"},
    [MARK_HALTED] = {"#7c3aed", "#f5f3ff"}};

typedef struct text_style {
    const char *face;
    int size;
    bool is_bold;
} text_style;

static const text_style title_style = {SANS, 18, true};
static const text_style name_style = {SANS, 12, true};
static const text_style status_style = {SANS, 9, true};
static const text_style note_style = {SANS, 9, false};
static const text_style code_style = {MONO, 9, false};

/* A label is made twice: without a stream, which only measures it, and then with one. */
typedef struct box_label {
    FILE *out;
    figure_size size;
} box_label;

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

/* In ems, and on the wide side, since the viewer chooses the font. */
static double width_of(wchar_t character, const text_style *style) {
    if (wcwidth(character) != 1)
        return wcwidth(character) * 0.53;
    if (style == &code_style)
        return 0.61;
    double width = iswupper((wint_t)character) || character > '~' ? 0.74 : 0.62;
    if (wcschr(L"mwMW@%", character))
        width = 1;
    else if (wcschr(L"ijlIft r.,:;", character))
        width = 0.38;
    return style->is_bold ? width * 1.12 : width;
}

/* Graphviz reads a label as markup, and then replaces the likes of \N. */
static void put_character(FILE *out, wchar_t character) {
    if (character == '\\')
        fputs("\\\\", out);
    else if (wcschr(L"<>&\"']", character))
        fprintf(out, "&#%d;", (int)character);
    else
        fprintf(out, "%lc", (wint_t)character);
}

/* After the last space or slash that fits, unless that wastes half of the row. */
static const char *end_of_row(const char *text, const char *end) {
    const char *after_break = NULL;
    int columns = 0;
    /* Combining marks have no width, but Graphviz's reader has a limit. */
    for (int count = 0; text < end && columns < WRAP_COLUMNS && count < 4 * WRAP_COLUMNS; count++) {
        wchar_t character = take_character(&text, end);
        columns += wcwidth(character);
        if ((character == ' ' || character == '/') && columns > WRAP_COLUMNS / 2)
            after_break = text;
    }
    return text < end && after_break ? after_break : text;
}

static void put_row(FILE *out, const text_style *style, const char *color, const char *text,
                    const char *end, bool is_cut) {
    fprintf(out,
            "\n    <tr><td align=\"left\" height=\"%d\">"
            "<font face=\"%s\" point-size=\"%d\" color=\"%s\">%s",
            style->size * 3 / 2, style->face, style->size, color, style->is_bold ? "<b>" : "");
    while (text < end)
        put_character(out, take_character(&text, end));
    fprintf(out, "%s%s</font></td></tr>", is_cut ? "…" : "", style->is_bold ? "</b>" : "");
}

static void add_text(box_label *label, const text_style *style, const char *color,
                     const char *text) {
    text = *text ? text : " "; /* Graphviz refuses an empty element */
    const char *end = text + strlen(text);
    for (int row = 1; text < end && row <= MOST_WRAPPED_ROWS; row++) {
        const char *row_end = end_of_row(text, end);
        bool is_cut = row == MOST_WRAPPED_ROWS && row_end < end;
        if (label->out)
            put_row(label->out, style, color, text, row_end, is_cut);
        double ems = is_cut;
        while (text < row_end)
            ems += width_of(take_character(&text, row_end), style);
        label->size.width = fmax(label->size.width, ceil(ems * style->size));
        label->size.height += floor(style->size * 1.5);
    }
}

static void add_and_free(box_label *label, const text_style *style, const char *color, char *text) {
    add_text(label, style, color, text);
    free(text);
}

static tint tint_of(const tree_figure *figure, const figure_node *node) {
    return figure->has_marks ? mark_tints[node->mark] : kind_tints[node->kind];
}

static void add_node_rows(box_label *label, const tree_figure *figure, const figure_node *node) {
    add_text(label, &name_style, figure->has_marks && !node->status ? FAINT : INK, node->name);
    add_and_free(label, &note_style, FAINT,
                 format_text("%s%s%s", kind_name(node->kind), node->type_name ? " · " : "",
                             node->type_name ? node->type_name : ""));
    uint32_t count = node->attributes.count;
    for (uint32_t i = 0; i < count && i < MOST_ATTRIBUTES; i++) {
        const figure_attribute *attribute = &node->attributes.items[i];
        add_and_free(label, &code_style, attribute->is_condition ? "#be185d" : "#334155",
                     format_text("%s: %s", attribute->name, attribute->value));
    }
    if (count > MOST_ATTRIBUTES)
        add_and_free(label, &note_style, FAINT, format_text("… %u more", count - MOST_ATTRIBUTES));
    if (node->status)
        add_text(label, &status_style, tint_of(figure, node).ink, node->status);
    if (node->folded)
        add_and_free(label, &status_style, FAINT,
                     format_text("+ %u node%s", node->folded, plural(node->folded)));
}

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

static void open_label(FILE *out, double width) {
    fprintf(out, "label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"0\" width=\"%.0f\">",
            width);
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
