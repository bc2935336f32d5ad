/* Controls whose last child cleans up after the others. */
#include "nodes/builtin.h"

enum { CATCH_ON_HALT };

typedef struct try_catch {
    uint32_t place;
    uint32_t skips;
    bool halted;
} try_catch;

static uint32_t catch_child(const tw_node *node) {
    return tw_child_count(node) - 1;
}

static tw_step try_child_done(tw_node *node, uint32_t child, tw_status status) {
    try_catch *state = tw_state(node);
    if (child == catch_child(node))
        return TW_FAILURE;
    bool catches = status == TW_FAILURE || state->halted;
    state->skips += status == TW_SKIPPED;
    state->place = catches ? catch_child(node) : child + 1;
    if (catches || state->place < catch_child(node))
        return tw_tick_child(state->place);
    return state->skips == catch_child(node) ? TW_SKIPPED : TW_SUCCESS;
}

static tw_step try_wind_down(tw_node *node) {
    try_catch *state = tw_state(node);
    bool catches = false;
    tw_get_bool(node, CATCH_ON_HALT, &catches);
    state->halted = true;
    return catches && state->place != catch_child(node) ? tw_halt_child(state->place) : TW_FAILURE;
}

const tw_behavior tw_try_catch = {.child_done = try_child_done,
                                  .wind_down = try_wind_down,
                                  .state_size = sizeof(try_catch),
                                  .flags = TW_PURE | TW_FOLLOWS_CHILD};

static const tw_port try_ports[] = {
    {.name = "catch_on_halt",
     .type = TW_BOOL,
     .default_text = "false",
     .description = "Whether a halt also gives the last child one tick."},
};

const tw_node_type tw_cleanup_types[] = {
    {
        .name = "TryCatch",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_try_catch),
        TW_PORTS(try_ports),
        .min_children = 2,
        .max_children = UINT32_MAX,
        .only_in = TW_DIALECT_4,
        .description = "Ticks all children but the last in order, and succeeds if they do. If one "
                       "fails, it runs the last child to its end and then fails.",
    },
    {0},
};
