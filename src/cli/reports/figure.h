/* What `render` shows of a tree, whatever the format. All of its texts are printable. */
#ifndef TW_CLI_REPORTS_FIGURE_H
#define TW_CLI_REPORTS_FIGURE_H

#include <tickwood/machine.h>
#include <tickwood/program.h>

#include "compile/source.h"

/* A node's mark is this or a tw_status. */
enum { MARK_HALTED = TW_ERROR + 1, MARK_COUNT };
enum { NO_PART = TW_PART_GATE + 1 };

typedef struct figure_attribute {
    const char *name;
    const char *value;
    bool is_condition;
} figure_attribute;

typedef struct figure_node {
    tw_node_id id;
    uint32_t parent; /* among the figure's nodes; TW_NO_NODE for the root */
    uint32_t depth;
    bool is_last_child;
    tw_kind kind;
    uint8_t part; /* a tw_part_kind, or NO_PART */
    const char *name;
    const char *type_name; /* NULL where that is its name */
    TW_VECTOR(figure_attribute) attributes;
    uint32_t folded; /* nodes below it that are left out */
    uint8_t mark;
    const char *status; /* such as "✓ SUCCESS at tick 4"; NULL where it has no mark */
} figure_node;

typedef struct tree_figure {
    tw_arena arena;
    const char *title;
    bool has_marks;
    TW_VECTOR(figure_node) nodes; /* in pre-order */
} tree_figure;

typedef struct figure_options {
    uint64_t depth; /* of the deepest nodes that are shown */
    bool folds_subtrees;
} figure_options;

/* The ports and conditions are those that `source` has at the nodes' positions. */
void figure_init(tree_figure *figure, const tw_program *program, const tw_source *source,
                 figure_options options);
void figure_fini(tree_figure *figure);

/* A copy that the figure keeps. */
const char *figure_text(tree_figure *figure, const char *format, ...) TW_PRINTF(2, 3);

void write_figure_text(FILE *out, const tree_figure *figure, bool colored);

typedef struct figure_size {
    double width; /* in points */
    double height;
} figure_size;

/* A state diagram if that suits. Otherwise a tree with every position in it, so that Graphviz has
 * only to draw. */
figure_size write_figure_dot(FILE *out, const tree_figure *figure);

/* Whether it shows a machine, and is small enough for Graphviz's own layout. */
bool suits_a_state_diagram(const tree_figure *figure);
/* The size is the most that it can have. */
figure_size write_state_diagram(FILE *out, const tree_figure *figure);

#endif
