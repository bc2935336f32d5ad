/* A tree with state machines as DOT. Each machine is a frame, each state a box that lists the nodes
 * in it, and each transition an arrow. A machine within a state has a frame of its own. */
#include <string.h>

#include "cli/message.h"
#include "cli/reports/figure_label.h"

#define ARROW "#475569"
#define GATED "#be185d"

/* Graphviz's layout is far from linear. The side is in inches. */
enum { MOST_SHAPES = 200, MOST_LISTED = 24, MOST_INDENTS = 8, LONGEST_SIDE = 43, POINTS = 72 };

typedef struct diagram {
    FILE *out;
    const tree_figure *figure;
    const figure_node *nodes;
} diagram;

static bool is_frame(const figure_node *node) {
    return node->part == TW_PART_MACHINE || node->part == TW_PART_CONCURRENCE;
}

static uint32_t end_of(const tree_figure *figure, uint32_t at) {
    uint32_t end = at + 1;
    while (end < figure->nodes.count &&
           figure->nodes.items[end].depth > figure->nodes.items[at].depth)
        end++;
    return end;
}

/* The node whose shape stands for this one: itself, or the state that lists it. */
static uint32_t shape_of(const figure_node *nodes, uint32_t at) {
    uint32_t above = at;
    while (above && nodes[above].part > TW_PART_TRANSITION)
        above = nodes[above].parent;
    return above != at && nodes[above].part == TW_PART_STATE ? above : at;
}

static const char *attribute_of(const figure_node *node, const char *name) {
    for (uint32_t i = 0; i < node->attributes.count; i++)
        if (!strcmp(node->attributes.items[i].name, name))
            return node->attributes.items[i].value;
    return "";
}

bool suits_a_state_diagram(const tree_figure *figure) {
    uint32_t shapes = 0;
    bool has_states = false;
    for (uint32_t i = 0; i < figure->nodes.count && shapes <= MOST_SHAPES; i++) {
        const figure_node *node = &figure->nodes.items[i];
        /* A recording of a tree from the builder has no attributes to draw arrows by. */
        if (node->part == TW_PART_TRANSITION && !*attribute_of(node, "to"))
            return false;
        shapes += shape_of(figure->nodes.items, i) == i;
        has_states |= node->part == TW_PART_STATE;
    }
    return has_states && shapes <= MOST_SHAPES;
}

/* The frame's state of that name, or with "" its first; 0 if it has none. */
static uint32_t state_named(const diagram *d, uint32_t frame, const char *name) {
    for (uint32_t i = frame + 1, end = end_of(d->figure, frame); i < end; i = end_of(d->figure, i))
        if (d->nodes[i].part == TW_PART_STATE && (!*name || !strcmp(d->nodes[i].name, name)))
            return i;
    return 0;
}

static void add_listed_node(box_label *label, const diagram *d, const figure_node *node,
                            uint32_t level) {
    static const char dots[] = ". . . . . . . . ";
    int indent = 2 * (int)(level < MOST_INDENTS ? level : MOST_INDENTS);
    bool is_gate = node->part == TW_PART_GATE;
    add_and_free(label, &code_style,
                 node->status ? tint_of(d->figure, node).ink
                 : is_gate    ? GATED
                              : INK,
                 format_text("%.*s%s%s%s%s%s", indent, dots, is_gate ? "needs " : node->name,
                             is_gate ? attribute_of(node, "autonomy") : "",
                             node->folded ? " …" : "", node->status ? "  " : "",
                             node->status ? node->status : ""));
}

static void add_state_rows(box_label *label, const diagram *d, uint32_t state) {
    const figure_node *own = &d->nodes[state];
    uint32_t count = 0;
    add_text(label, &name_style, d->figure->has_marks && !own->status ? FAINT : INK, own->name);
    for (uint32_t i = state + 1, end = end_of(d->figure, state); i < end;) {
        const figure_node *node = &d->nodes[i];
        if (node->part != TW_PART_TRANSITION && count++ < MOST_LISTED)
            add_listed_node(label, d, node, node->depth - own->depth - 1);
        i = is_frame(node) ? end_of(d->figure, i) : i + 1;
    }
    uint32_t unlisted = own->folded + (count > MOST_LISTED ? count - MOST_LISTED : 0);
    if (unlisted)
        add_and_free(label, &status_style, FAINT,
                     format_text("+ %u node%s", unlisted, plural(unlisted)));
    if (own->mark == TW_RUNNING)
        add_text(label, &status_style, mark_tints[TW_RUNNING].ink, "► ACTIVE");
}

static void put_box(const diagram *d, uint32_t at) {
    const figure_node *node = &d->nodes[at];
    bool is_left = node->part == TW_PART_STATE && node->mark != TW_RUNNING;
    tint colors = is_left && node->status ? (tint){FAINT, "#f1f5f9"} : tint_of(d->figure, node);
    box_label label = {.out = d->out};
    fprintf(d->out, "  n%u [color=\"%s\" fillcolor=\"%s\"%s ", node->id, colors.ink, colors.fill,
            node->mark == TW_RUNNING ? " penwidth=2.2" : "");
    open_label(d->out, 0);
    if (node->part == TW_PART_STATE)
        add_state_rows(&label, d, at);
    else
        add_node_rows(&label, d->figure, node);
    fputs("</table>>]\n", d->out);
}

static uint32_t frame_of(const diagram *d, uint32_t transition) {
    uint32_t parent = d->nodes[transition].parent;
    return is_frame(&d->nodes[parent]) ? parent : d->nodes[parent].parent;
}

/* The frame's first transition to the same end, which has the shape for it. */
static uint32_t first_to_end(const diagram *d, uint32_t transition) {
    uint32_t frame = frame_of(d, transition);
    const char *to = attribute_of(&d->nodes[transition], "to");
    uint32_t i = frame;
    while (d->nodes[i].part != TW_PART_TRANSITION || frame_of(d, i) != frame ||
           strcmp(attribute_of(&d->nodes[i], "to"), to) != 0)
        i++;
    return i;
}

static void put_end(const diagram *d, const figure_node *transition) {
    const char *to = attribute_of(transition, "to");
    tint colors = !strcmp(to, "SUCCESS")   ? mark_tints[TW_SUCCESS]
                  : !strcmp(to, "FAILURE") ? mark_tints[TW_FAILURE]
                                           : (tint){ARROW, "#ffffff"};
    fprintf(d->out, "  n%u [peripheries=2 color=\"%s\" fillcolor=\"%s\" ", transition->id,
            colors.ink, colors.fill);
    open_label(d->out, 0);
    add_text(&(box_label){.out = d->out}, &status_style, colors.ink, to);
    fputs("</table>>]\n", d->out);
}

static void put_transition(const diagram *d, uint32_t at) {
    static const char *const parts[] = {"on", "if", "do"};
    const figure_node *node = &d->nodes[at];
    const char *needs = attribute_of(node, "autonomy");
    bool is_gated = !strcmp(needs, "high") || !strcmp(needs, "full");
    uint32_t to = state_named(d, frame_of(d, at), attribute_of(node, "to"));
    if (!to && (to = first_to_end(d, at)) == at)
        put_end(d, node);
    const char *color = node->status ? tint_of(d->figure, node).ink : is_gated ? GATED : ARROW;
    box_label label = {.out = d->out};
    fprintf(d->out, "  n%u -> n%u [color=\"%s\"%s%s ", d->nodes[node->parent].id, d->nodes[to].id,
            color, is_gated ? " style=dashed" : "", node->status ? " penwidth=2.2" : "");
    fputs("label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"2\">", d->out);
    for (size_t i = 0; i < TW_COUNT(parts); i++)
        if (*attribute_of(node, parts[i]))
            add_and_free(&label, &code_style, INK,
                         format_text("%s %s", parts[i], attribute_of(node, parts[i])));
    if (is_gated)
        add_and_free(&label, &status_style, GATED, format_text("needs %s", needs));
    if (node->status)
        add_text(&label, &status_style, color, node->status);
    fputs("</table>>]\n", d->out);
}

static void put_frame(const diagram *d, uint32_t frame) {
    const figure_node *own = &d->nodes[frame];
    uint32_t first = state_named(d, frame, attribute_of(own, "initial"));
    fprintf(d->out, "  subgraph cluster_%u {\n  label=\"\" style=rounded color=\"" LINE "\"\n",
            own->id);
    put_box(d, frame);
    for (uint32_t i = frame + 1, end = end_of(d->figure, frame); i < end; i++) {
        const figure_node *node = &d->nodes[i];
        if (node->part == TW_PART_TRANSITION && frame_of(d, i) == frame)
            put_transition(d, i);
        if (node->parent != frame || node->part != TW_PART_STATE)
            continue;
        put_box(d, i);
        if (i == first || own->part == TW_PART_CONCURRENCE)
            fprintf(d->out, "  n%u -> n%u [arrowtail=dot dir=both color=\"" ARROW "\"]\n", own->id,
                    node->id);
    }
    fputs("  }\n", d->out);
}

figure_size write_state_diagram(FILE *out, const tree_figure *figure) {
    diagram d = {out, figure, figure->nodes.items};
    fprintf(out,
            "digraph tree {\n"
            "  graph [layout=dot newrank=true bgcolor=white pad=0.3 size=%d nslimit=4 labelloc=t "
            "labeljust=l ",
            LONGEST_SIDE);
    open_label(out, 0);
    add_text(&(box_label){.out = out}, &title_style, INK, figure->title);
    fputs("</table>>]\n"
          "  node [shape=box style=\"rounded,filled\" margin=\"0.14,0.07\" height=0.3 "
          "penwidth=1.2]\n"
          "  edge [penwidth=1.2 arrowsize=0.8]\n",
          out);
    for (uint32_t i = 0; i < figure->nodes.count; i++) {
        const figure_node *node = &d.nodes[i];
        bool is_in_frame = node->part == TW_PART_STATE || node->part == TW_PART_TRANSITION;
        if (is_in_frame || shape_of(d.nodes, i) != i)
            continue;
        (is_frame(node) ? put_frame : put_box)(&d, i);
        if (i)
            fprintf(out, "  n%u -> n%u [dir=none color=\"" LINE "\"]\n",
                    d.nodes[shape_of(d.nodes, node->parent)].id, node->id);
    }
    fputs("}\n", out);
    return (figure_size){(LONGEST_SIDE + 1) * POINTS, (LONGEST_SIDE + 1) * POINTS};
}
