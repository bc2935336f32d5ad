/* An action that takes several ticks, under a guard. When the guard fails, the engine halts the
 * action, exactly once, and its next run begins with zeroed state. */
#include "run.h"

static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
                          "  <RetryUntilSuccessful num_attempts='2'>"
                          "    <ReactiveSequence> <AisleIsClear/> <Drive/> </ReactiveSequence>"
                          "  </RetryUntilSuccessful>"
                          "</BehaviorTree></root>";

/* Someone is crossing the aisle at the third look. */
static tw_status aisle_is_clear(tw_node *node) {
    int *looks = tw_context(node);
    return ++*looks == 3 ? TW_FAILURE : TW_SUCCESS;
}

/* Each Drive node of each instance has its own. */
typedef struct drive {
    int metres;
} drive;

static tw_status drive_start(tw_node *node) {
    (void)node;
    puts("motors on");
    return TW_RUNNING;
}

static tw_status drive_tick(tw_node *node) {
    drive *state = tw_state(node);
    printf("driven %d m\n", ++state->metres);
    if (state->metres < 3)
        return TW_RUNNING;
    puts("motors off");
    return TW_SUCCESS;
}

static void drive_halt(tw_node *node) {
    const drive *state = tw_state(node);
    printf("motors off after %d m (cause: %s)\n", state->metres,
           tw_halt_cause_name(tw_why_halted(node)));
}

static const tw_behavior drive_behavior = {
    .start = drive_start, .tick = drive_tick, .halt = drive_halt, .state_size = sizeof(drive)};

int main(void) {
    tw_registry *registry = tw_registry_create(NULL);
    int looks = 0;
    tw_add_condition(registry, "AisleIsClear", aisle_is_clear, &looks);
    tw_add_type(registry, &(tw_node_type){.name = "Drive", .behavior = &drive_behavior});
    int exit_status = load_and_run(registry, xml);
    tw_registry_destroy(registry);
    return exit_status;
}
