#include <gvc.h>

#include <tickwood/base.h>

#include "cli/reports/graphviz.h"

static bool draw(const char *dot, const char *format, int dots_per_inch, FILE *out) {
    GVC_t *context = gvContext();
    Agraph_t *graph = agmemread(dot);
    bool drawn = false;
    if (graph) {
        char resolution[sizeof "-2147483648"];
        snprintf(resolution, sizeof resolution, "%d", dots_per_inch);
        agsafeset(graph, "dpi", resolution, "");
        drawn = !gvLayout(context, graph, "nop2") && !gvRender(context, graph, format, out);
        gvFreeLayout(context, graph);
        agclose(graph);
    }
    return !gvFreeContext(context) && drawn;
}

TW_API const graphviz_module tw_graphviz;
const graphviz_module tw_graphviz = {draw};
