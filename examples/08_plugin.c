/* A node type in a shared library, which needs no program of your own:
 *
 *     build/tickwood run examples/08_plugin.xml --plugin build/examples/lib08_plugin.so --trace
 */
#include <tickwood/tickwood.h>

enum { LEVEL, UP_TO };
static const tw_port fill_ports[] = {
    [LEVEL] = {.name = "level",
               .type = TW_INT,
               .direction = TW_INOUT,
               .description = "Litres in the tank."},
    [UP_TO] = {.name = "up_to",
               .type = TW_INT,
               .flags = TW_REQUIRED | TW_NOT_NEGATIVE,
               .description = "The level at which to stop."},
};

static tw_status fill_tank(tw_node *node) {
    int64_t level = 0;
    int64_t up_to = 0;
    if (!tw_get_int(node, LEVEL, &level) || !tw_get_int(node, UP_TO, &up_to))
        return TW_ERROR;
    if (level >= up_to)
        return TW_SUCCESS;
    return tw_set(node, LEVEL, tw_int(level + 1)) ? TW_RUNNING : TW_ERROR;
}

TW_PLUGIN(registry) {
    return tw_add_type(registry, &(tw_node_type){.name = "FillTank",
                                                 .behavior = &(tw_behavior){.tick = fill_tank},
                                                 .ports = fill_ports,
                                                 .port_count = TW_COUNT(fill_ports),
                                                 .description = "Adds a litre at each tick."});
}
