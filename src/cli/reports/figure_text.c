/* A tree as lines of text, one for each node. */
#include "cli/reports/figure.h"

#include "cli/message.h"

#define PLAIN "\033[0m"
#define BOLD "\033[1m"
#define DIM "\033[2m"

static const char *const mark_colors[MARK_COUNT] = {
    [TW_RUNNING] = "\033[1;33m", [TW_SUCCESS] = "\033[32m", [TW_FAILURE] = "\033[31m",
    [TW_SKIPPED] = "\033[36m",   [TW_ERROR] = "\033[1;31m", [MARK_HALTED] = "\033[35m"};

typedef struct text_page {
    FILE *out;
    bool colored;
} text_page;

static void put(text_page page, const char *color, const char *format, ...) TW_PRINTF(3, 4);
static void put(text_page page, const char *color, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs(page.colored ? color : "", page.out);
    vfprintf(page.out, format, arguments);
    fputs(page.colored && *color ? PLAIN : "", page.out);
    va_end(arguments);
}

static void put_node(text_page page, const figure_node *node) {
    put(page, BOLD, "%s", node->name);
    if (node->kind == TW_SUBTREE)
        put(page, DIM, node->type_name ? " (SubTree %s)" : " (SubTree)", node->type_name);
    else if (node->type_name)
        put(page, DIM, " (%s)", node->type_name);
    if (node->status)
        put(page, mark_colors[node->mark], "  %s", node->status);
    for (uint32_t i = 0; i < node->attributes.count; i++) {
        const figure_attribute *attribute = &node->attributes.items[i];
        put(page, DIM, "%s%s=", i ? " " : "  ", attribute->name);
        put(page, "", "\"%s\"", attribute->value);
    }
    if (node->folded)
        put(page, DIM, "  … %u more node%s", node->folded, plural(node->folded));
    fputc('\n', page.out);
}

void write_figure_text(FILE *out, const tree_figure *figure, bool colored) {
    text_page page = {out, colored};
    bool has_ended[TW_MAX_DEPTH + 1] = {0}; /* by depth: the line down to later siblings */
    put(page, BOLD, "%s", figure->title);
    fputc('\n', out);
    for (uint32_t i = 0; i < figure->nodes.count; i++) {
        const figure_node *node = &figure->nodes.items[i];
        has_ended[node->depth] = node->is_last_child;
        for (uint32_t depth = 0; depth < node->depth; depth++)
            put(page, DIM, "%s", has_ended[depth] ? "   " : "│  ");
        put(page, DIM, "%s", node->is_last_child ? "└─ " : "├─ ");
        put_node(page, node);
    }
}
