/* The module that draws DOT with Graphviz's library. */
#ifndef TW_CLI_REPORTS_GRAPHVIZ_H
#define TW_CLI_REPORTS_GRAPHVIZ_H

#include <stdbool.h>
#include <stdio.h>

typedef struct graphviz_module {
    /* `format` is Graphviz's name for one. False after Graphviz has printed why. */
    bool (*draw)(const char *dot, const char *format, int dots_per_inch, FILE *out);
} graphviz_module;

#endif
