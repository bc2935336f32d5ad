/* An action written as straight-line code that pauses between ticks. */
#include "run.h"

static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
                          "  <PickTomatoes/>"
                          "</BehaviorTree></root>";

/* Local variables do not outlast a pause, so what must is kept here. */
typedef struct pick {
    tw_coroutine coroutine;
    int picked;
    int64_t gripped_at;
} pick;

static tw_status pick_tomatoes(tw_node *node) {
    pick *state = tw_state(node);
    int64_t now = tw_tick_time(node).tree;
    int ms = (int)(now / TW_MILLISECOND);

    TW_BEGIN(&state->coroutine);
    while (state->picked < 2) {
        printf("%3d ms: reach\n", ms);
        TW_YIELD();
        printf("%3d ms: close the gripper\n", ms);
        state->gripped_at = now;
        TW_AWAIT(now - state->gripped_at >= 300 * TW_MILLISECOND);
        printf("%3d ms: tomato %d is in the basket\n", ms, ++state->picked);
    }
    TW_END(TW_SUCCESS);
}

static const tw_behavior pick_behavior = {.tick = pick_tomatoes, .state_size = sizeof(pick)};

int main(void) {
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_type(registry, &(tw_node_type){.name = "PickTomatoes", .behavior = &pick_behavior});
    int exit_status = load_and_run(registry, xml);
    tw_registry_destroy(registry);
    return exit_status;
}
