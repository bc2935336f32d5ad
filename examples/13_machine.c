/* A state machine whose leaf has the seven callbacks of a state, and ends with a named outcome. The
 * second flight needs more autonomy than the robot has, so it waits until it is approved. */
#include "run.h"

static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
                          "  <StateMachine>"
                          "    <State name='Outward'> <Fly metres='9'/>"
                          "      <Transition on='SUCCESS' to='SUCCESS'/>"
                          "      <Transition on='headwind' to='Home' autonomy='high'/>"
                          "    </State>"
                          "    <State name='Home'> <Fly metres='2'/>"
                          "      <Transition on='SUCCESS' to='SUCCESS'/>"
                          "      <Transition on='FAILURE' to='FAILURE'/>"
                          "    </State>"
                          "  </StateMachine>"
                          "</BehaviorTree></root>";

enum { METRES, OUTCOMES };
static const tw_port ports[] = {{.name = "metres", .type = TW_INT},
                                TW_OUTCOME_PORTS(NULL, "headwind")};

typedef struct flight {
    int64_t goal;
    int64_t flown;
} flight;

static void start(const tw_node *node) {
    printf("node %u opens its link\n", (unsigned)tw_id(node));
}

static void stop(const tw_node *node) {
    printf("node %u closes its link\n", (unsigned)tw_id(node));
}

static void enter(tw_node *node) {
    flight *state = tw_state(node);
    tw_get_int(node, METRES, &state->goal);
    printf("setting off for %d m\n", (int)state->goal);
}

static tw_status execute(tw_node *node) {
    flight *state = tw_state(node);
    if (++state->flown == 3)
        return tw_end_with(node, OUTCOMES, TW_FAILURE, "headwind");
    return state->flown < state->goal ? TW_RUNNING : TW_SUCCESS;
}

static void leave(tw_node *node) {
    const flight *state = tw_state(node);
    printf("hovering after %d m\n", (int)state->flown);
}

static void hold(const tw_node *node) {
    const flight *state = tw_state(node);
    printf("holding at %d m\n", (int)state->flown);
}

static void go_on(const tw_node *node) {
    const flight *state = tw_state(node);
    printf("going on from %d m\n", (int)state->flown);
}

static const tw_state_callbacks calls = {.start = start,
                                         .stop = stop,
                                         .enter = enter,
                                         .execute = execute,
                                         .exit = leave,
                                         .pause = hold,
                                         .resume = go_on};
static const tw_behavior fly = {TW_AS_STATE(&calls), .state_size = sizeof(flight)};

/* This is how firmware does it. On a host, a supervisor takes such commands from any thread. */
static void approve_what_waits(tw_instance *robot) {
    for (tw_part part = {0}; tw_next_part(robot, &part);)
        if (tw_give_order(robot, &part, TW_APPROVE, 0))
            printf("approved what needs %s autonomy\n", tw_autonomy_name(part.needs));
}

static tw_status supervise(tw_instance *robot) {
    tw_time now = {0, 0};
    tw_status status = tw_tick(robot, now);
    tw_pause_leaves(robot, now);
    tw_resume_leaves(robot);
    while (status == TW_RUNNING) {
        approve_what_waits(robot);
        status = tw_tick(robot, now);
    }
    puts(tw_status_name(status));
    return status;
}

int main(void) {
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_type(registry, &(tw_node_type){.name = "Fly",
                                          .behavior = &fly,
                                          .ports = ports,
                                          .port_count = TW_COUNT(ports)});
    tw_program *program = tw_load_text(registry, xml, NULL);
    tw_instance *robot = tw_instance_create(program);
    bool succeeded = robot && supervise(robot) == TW_SUCCESS;
    tw_instance_destroy(robot);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return succeeded ? 0 : 1;
}
