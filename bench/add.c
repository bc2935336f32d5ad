#include "add.h"

#include <tickwood/plugin.h>

enum { A, B, SUM };

static tw_status add(tw_node *node) {
    double a = 0;
    double b = 0;
    if (!tw_get_real(node, A, &a) || !tw_get_real(node, B, &b))
        return TW_ERROR;
    return tw_set(node, SUM, tw_real(a + b)) ? TW_SUCCESS : TW_ERROR;
}

static const tw_port ports[] = {
    [A] = {.name = "a", .type = TW_REAL},
    [B] = {.name = "b", .type = TW_REAL},
    [SUM] = {.name = "sum", .direction = TW_OUT, .type = TW_REAL},
};

const tw_node_type add_type = {
    .name = "Add",
    .behavior = &(const tw_behavior){.tick = add, .flags = TW_INSTANT},
    .ports = ports,
    .port_count = TW_COUNT(ports),
};

/* No mock can stand in for Add, so `tickwood run` takes it from this file, built as a plugin. */
TW_PLUGIN(registry) {
    return tw_add_type(registry, &add_type);
}
