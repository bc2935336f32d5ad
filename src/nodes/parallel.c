/* Controls that keep several children running, ticking each in turn. */
#include "nodes/keeping.h"

enum { SUCCESS_COUNT, FAILURE_COUNT, HALT_ORDER };
enum { MAX_FAILURES, ALL_HALT_ORDER };
enum { FORWARD = 1, REVERSE };
/* Version 3 counts finished children again at every tick, as it comes to them. It can therefore
 * tick a running child that version 4 would already have halted. */
enum { RECOUNTS = 1 };

#define HALT_ORDERS "forward|reverse"

typedef struct parallel {
    uint32_t successes;
    uint32_t failures;
    uint32_t skips; /* in this tick */
    /* The limits are read again at every tick. */
    uint32_t success_limit;
    uint32_t failure_limit;
    uint8_t results[]; /* of the children that have finished */
} parallel;

/* A negative threshold counts from the end, so that -1 is every child. */
static int64_t limit_of(int64_t threshold, uint32_t child_count) {
    if (threshold >= 0)
        return threshold;
    return threshold < -(int64_t)child_count ? 0 : child_count + threshold + 1;
}

static const char too_few_children[] = "its threshold is higher than its number of children";

TW_INLINE bool read_limit(tw_node *node, uint32_t port, uint32_t *limit) {
    int64_t threshold = 0;
    if (!tw_port_int(node, port, &threshold))
        return false;
    if (TW_UNLIKELY(threshold > tw_child_count(node))) {
        tw_fail(node, too_few_children);
        return false;
    }
    *limit = (uint32_t)limit_of(threshold, tw_child_count(node));
    return true;
}

TW_NOINLINE static bool read_halt_order(tw_node *node, uint32_t port) {
    uint32_t order = FORWARD;
    if (!tw_get_choice(node, port, HALT_ORDERS, &order))
        return false;
    if (order == REVERSE)
        tw_halt_children_in_reverse(node);
    return true;
}

TW_INLINE void record(parallel *state, uint32_t child, uint32_t status) {
    if (status == TW_SUCCESS)
        state->successes++;
    else if (status == TW_FAILURE)
        state->failures++;
    else {
        state->skips += status == TW_SKIPPED;
        return;
    }
    state->results[child] = (uint8_t)status;
}

/* Decides on what is known after `child`, or else goes on to the next that has not finished. */
TW_INLINE tw_step parallel_after(tw_node *node, parallel *state, uint32_t child) {
    for (;;) {
        if (state->successes >= state->success_limit)
            return TW_SUCCESS;
        if (state->failures >= state->failure_limit)
            return TW_FAILURE;
        if (++child == tw_child_count(node))
            return state->skips == child ? TW_SKIPPED : TW_RUNNING;
        if (!state->results[child])
            return tw_tick_child(child);
        if (tw_variant(node) & RECOUNTS)
            record(state, child, state->results[child]);
    }
}

static tw_step parallel_enter(tw_node *node) {
    parallel *state = tw_state(node);
    uint32_t successes = 0;
    uint32_t failures = 0;
    if (!read_limit(node, SUCCESS_COUNT, &successes) ||
        !read_limit(node, FAILURE_COUNT, &failures) ||
        (tw_is_bound(node, HALT_ORDER) && !read_halt_order(node, HALT_ORDER)))
        return TW_ERROR;
    uint32_t hopeless = tw_child_count(node) - successes + 1;
    state->success_limit = successes;
    state->failure_limit = failures < hopeless ? failures : hopeless;
    state->skips = 0;
    if (tw_variant(node) & RECOUNTS) {
        state->successes = state->failures = 0;
        record(state, 0, state->results[0]);
    }
    return state->results[0] ? parallel_after(node, state, 0) : tw_tick_child(0);
}

/* A threshold that counts from the end does not count skipped children. */
TW_NOINLINE static tw_step parallel_child_skipped(tw_node *node, uint32_t child) {
    parallel *state = tw_state(node);
    int64_t threshold = 0;
    state->skips++;
    state->success_limit -=
        tw_port_int(node, SUCCESS_COUNT, &threshold) && threshold < 0 && state->success_limit;
    return parallel_after(node, state, child);
}

static tw_step parallel_child_done(tw_node *node, uint32_t child, tw_status status) {
    parallel *state = tw_state(node);
    /* Past the first child, one that runs on changes nothing that has not been judged. */
    if (TW_TAKES_SHORTCUTS && status == TW_RUNNING && child && child + 1 < tw_child_count(node) &&
        !state->results[child + 1])
        return tw_tick_child(child + 1);
    if (TW_UNLIKELY(status == TW_SKIPPED))
        return parallel_child_skipped(node, child);
    if (status != TW_RUNNING)
        record(state, child, status);
    return parallel_after(node, state, child);
}

static tw_step all_from(tw_node *node, const parallel *state, uint32_t child) {
    uint32_t child_count = tw_child_count(node);
    for (; child < child_count; child++)
        if (!state->results[child])
            return tw_tick_child(child);
    if (state->skips == child_count)
        return TW_SKIPPED;
    if (state->successes + state->failures + state->skips < child_count)
        return TW_RUNNING;
    return state->failures >= state->failure_limit ? TW_FAILURE : TW_SUCCESS;
}

static tw_step all_enter(tw_node *node) {
    parallel *state = tw_state(node);
    if (!read_limit(node, MAX_FAILURES, &state->failure_limit) ||
        (tw_is_bound(node, ALL_HALT_ORDER) && !read_halt_order(node, ALL_HALT_ORDER)))
        return TW_ERROR;
    state->skips = 0;
    return all_from(node, state, 0);
}

static tw_step all_child_done(tw_node *node, uint32_t child, tw_status status) {
    record(tw_state(node), child, status);
    return all_from(node, tw_state(node), child + 1);
}

#define PARALLEL_STATE                         \
    .state_size = offsetof(parallel, results), \
    .flags = TW_PURE | TW_BYTE_PER_CHILD | TW_KEEPS_STATE_WHEN_SKIPPED

const tw_behavior tw_parallel = {
    .enter = parallel_enter, .child_done = parallel_child_done, PARALLEL_STATE};
const tw_behavior tw_parallel_v3 = {.enter = parallel_enter,
                                    .child_done = parallel_child_done,
                                    PARALLEL_STATE,
                                    .variant = RECOUNTS};
const tw_behavior tw_parallel_all = {
    .enter = all_enter, .child_done = all_child_done, PARALLEL_STATE};

static const char *check_threshold(const tw_node *node, uint32_t port) {
    return tw_literal(node, port).as.integer > tw_child_count(node) ? too_few_children : NULL;
}

static const char *check_parallel(const tw_node *node) {
    const char *fault = check_threshold(node, SUCCESS_COUNT);
    return fault ? fault : check_threshold(node, FAILURE_COUNT);
}

static const char *check_parallel_all(const tw_node *node) {
    return check_threshold(node, MAX_FAILURES);
}

#define HALT_ORDER_PORT                                                                         \
    {                                                                                           \
        .name = "halt_order", .choices = HALT_ORDERS,                                           \
        .description = "The order in which running children are halted; `forward` if left out." \
    }

#define THRESHOLD_PORTS(success, success_alias, failure, failure_alias)                  \
    {                                                                                    \
        {.name = (success),                                                              \
         .alias = (success_alias),                                                       \
         .type = TW_INT,                                                                 \
         .default_text = "-1",                                                           \
         .description = "Successes that it needs; -1 is all children, -2 all but one."}, \
            {.name = (failure),                                                          \
             .alias = (failure_alias),                                                   \
             .type = TW_INT,                                                             \
             .default_text = "1",                                                        \
             .description = "Failures that make it fail; -1 is all children."},          \
            HALT_ORDER_PORT                                                              \
    }

static const tw_port parallel_ports[] =
    THRESHOLD_PORTS("success_count", "success_threshold", "failure_count", "failure_threshold");
static const tw_port parallel_v3_ports[] =
    THRESHOLD_PORTS("success_threshold", "success_count", "failure_threshold", "failure_count");

static const tw_port all_ports[] = {
    {.name = "max_failures",
     .type = TW_INT,
     .default_text = "1",
     .description = "Failures that make it fail; -1 is all children."},
    HALT_ORDER_PORT,
};

const tw_node_type tw_parallel_types[] = {
    {
        .name = "Parallel",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_parallel),
        TW_PORTS(parallel_ports),
        .check = check_parallel,
        .only_in = TW_DIALECT_4,
        .description = "Ticks every child that has not finished. As soon as enough have succeeded, "
                       "too many have failed or success is out of reach, it halts the rest, in "
                       "that same tick. Where `success_count` is negative, skipped children count "
                       "as successes.",
    },
    {
        .name = "Parallel",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_parallel_v3),
        TW_PORTS(parallel_v3_ports),
        .check = check_parallel,
        .only_in = TW_DIALECT_3,
        .description = "Ticks every child that has not finished, counting results from the first "
                       "child at every tick. As soon as the count shows enough successes or too "
                       "many failures, it halts the rest, in that same tick.",
    },
    {
        .name = "ParallelAll",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_parallel_all),
        TW_PORTS(all_ports),
        .check = check_parallel_all,
        .only_in = TW_DIALECT_4,
        .description = "Ticks every child until all have finished or are skipped. Then it fails if "
                       "enough of them failed, and otherwise succeeds.",
    },
    {0},
};

static void count_results(tw_node *node, uint32_t place) {
    (void)place;
    parallel *state = tw_state(node);
    state->successes = state->failures = 0;
    for (uint32_t child = 0; child < tw_child_count(node); child++)
        record(state, child, state->results[child]);
}

const tw_keeping tw_parallel_keeping[] = {
    {&tw_parallel, TW_ALL_AT_ONCE, false, NULL, count_results},
    {&tw_parallel_v3, TW_ALL_AT_ONCE, false, NULL, count_results},
    {&tw_parallel_all, TW_ALL_AT_ONCE, false, NULL, count_results},
    {0},
};
