/* Controls whose last child cleans up after the others. */
#include "nodes/builtin.h"

enum { CATCH_ON_HALT };

typedef struct try_catch {
    uint32_t place;
    uint32_t skips;
    uint8_t halted;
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

enum { BODY, CLEANUP };
enum { DEADLINE_MSEC };

typedef struct finally {
    uint8_t result; /* the body's, once it is over; TW_ERROR stands for a halt */
    uint8_t cleaning;
    uint8_t cleanup_runs;
    uint8_t halted;
} finally;

static bool renew_deadline(tw_node *node) {
    int64_t duration = 0;
    if (!tw_duration_from_port(node, DEADLINE_MSEC, &duration))
        return false;
    tw_stop_within(node, duration);
    return true;
}

/* Clean-up must not act while something of the body may still be moving. That wait is bounded by
 * the body's own deadlines, so it does not count against this node's. */
static tw_step clean_up(tw_node *node, finally *state) {
    if (!state->cleaning && tw_child_is_stopping(node, BODY)) {
        tw_stop_within(node, TW_NEVER);
        return TW_RUNNING;
    }
    if (!state->cleaning && state->halted && !renew_deadline(node))
        return TW_ERROR;
    state->cleaning = true;
    state->cleanup_runs = false;
    return tw_tick_child(CLEANUP);
}

static tw_step finally_enter(tw_node *node) {
    finally *state = tw_state(node);
    return state->result ? clean_up(node, state) : tw_tick_child(BODY);
}

static tw_step finally_child_done(tw_node *node, uint32_t child, tw_status status) {
    finally *state = tw_state(node);
    if (child == CLEANUP) {
        state->cleanup_runs = status == TW_RUNNING;
        return status == TW_RUNNING || status == TW_FAILURE || state->halted ? status
                                                                             : state->result;
    }
    /* A body that is skipped after it has been running was halted by its `_while`. */
    if (status == TW_RUNNING || (status == TW_SKIPPED && tw_is_starting(node)))
        return status;
    state->result = (uint8_t)(status == TW_IDLE ? TW_ERROR : status);
    return clean_up(node, state);
}

static tw_step finally_wind_down(tw_node *node) {
    finally *state = tw_state(node);
    if (state->halted)
        return clean_up(node, state);
    state->halted = true;
    if (!state->cleaning)
        return tw_halt_child(BODY);
    /* A clean-up that has begun goes on, unless the error was its own. */
    if (!state->cleanup_runs)
        return TW_FAILURE;
    return renew_deadline(node) ? TW_RUNNING : TW_ERROR;
}

bool tw_is_cleaning_up(const tw_instance *instance, const tw_record *at) {
    const tw_cell *cell = tw_cell_of(instance, at);
    const finally *state = (const void *)(cell + 1);
    return cell->phase == TW_PHASE_RUNNING && state->result;
}

const tw_behavior tw_finally = {.enter = finally_enter,
                                .child_done = finally_child_done,
                                .wind_down = finally_wind_down,
                                .state_size = sizeof(finally),
                                .flags = TW_PURE};

static const tw_port finally_ports[] = {
    {.name = "deadline_msec",
     .type = TW_INT,
     .flags = TW_NOT_NEGATIVE,
     .default_text = "5000",
     .description = "Milliseconds that the clean-up may take after a halt; longer is an error."},
};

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
    {
        .name = "Finally",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_finally),
        TW_PORTS(finally_ports),
        .min_children = 2,
        .max_children = 2,
        .description =
            "Runs its first child, and then its second to clean up: after success, failure, a halt "
            "or an error, and once every node of the first has stopped. It answers as the first "
            "did, or fails if the clean-up does. A halt does not interrupt the clean-up: the node "
            "stays stopping until that ends. If the first child is skipped without having run, so "
            "is the node. Tickwood's own.",
    },
    {0},
};
