/* A decorator and a control of your own. They never call a child: they name the one to tick, and
 * the engine comes back with its answer. */
#include "run.h"

static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
                          "  <Stopwatch>"
                          "    <Majority>"
                          "      <Stopwatch> <Sleep msec='200'/> </Stopwatch>"
                          "      <Stopwatch> <AlwaysFailure/> </Stopwatch>"
                          "      <Stopwatch> <Sleep msec='300'/> </Stopwatch>"
                          "    </Majority>"
                          "  </Stopwatch>"
                          "</BehaviorTree></root>";

/* Stopwatch prints how long its child took. Its state is the time at which it started. */

static tw_step stopwatch_enter(tw_node *node) {
    int64_t *started = tw_state(node);
    if (tw_is_starting(node))
        *started = tw_tick_time(node).tree;
    return tw_tick_child(0);
}

static tw_step stopwatch_child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    const int64_t *started = tw_state(node);
    if (status != TW_RUNNING)
        printf("node %u: %s after %d ms\n", (unsigned)tw_id(node), tw_status_name(status),
               (int)((tw_tick_time(node).tree - *started) / TW_MILLISECOND));
    return status;
}

static const tw_behavior stopwatch = {
    .enter = stopwatch_enter, .child_done = stopwatch_child_done, .state_size = sizeof(int64_t)};

/* Majority runs its children in turn, and succeeds once more than half of them have. */

typedef struct votes {
    uint32_t cast;
    uint32_t in_favour;
} votes;

static tw_step majority_enter(tw_node *node) {
    const votes *state = tw_state(node);
    return tw_tick_child(state->cast);
}

static tw_step majority_child_done(tw_node *node, uint32_t child, tw_status status) {
    votes *state = tw_state(node);
    if (status == TW_RUNNING)
        return TW_RUNNING;
    state->cast = child + 1;
    state->in_favour += status == TW_SUCCESS;
    if (2 * state->in_favour > tw_child_count(node))
        return TW_SUCCESS;
    return state->cast < tw_child_count(node) ? tw_tick_child(state->cast) : TW_FAILURE;
}

static const tw_behavior majority = {
    .enter = majority_enter, .child_done = majority_child_done, .state_size = sizeof(votes)};

int main(void) {
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_type(registry,
                &(tw_node_type){.name = "Stopwatch", .kind = TW_DECORATOR, .behavior = &stopwatch});
    tw_add_type(registry,
                &(tw_node_type){.name = "Majority", .kind = TW_CONTROL, .behavior = &majority});
    int exit_status = load_and_run(registry, xml);
    tw_registry_destroy(registry);
    return exit_status;
}
