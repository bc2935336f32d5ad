/* A tree on a thread of its own, and a sensor that reaches it through the inbox. The period is a
 * minute, yet the guard halts the action at once, because a post wakes the executor. */
#include <semaphore.h>

#include <tickwood/tickwood.h>

static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
                          "  <ReactiveSequence>"
                          "    <ScriptCondition code='range > speed * 0.5'/> <Drive/>"
                          "  </ReactiveSequence>"
                          "</BehaviorTree></root>";

/* Tells the main thread that the motors have started or stopped. */
static sem_t motors_changed;

static tw_status drive_start(tw_node *node) {
    (void)node;
    puts("motors on");
    sem_post(&motors_changed);
    return TW_RUNNING;
}

static tw_status drive_tick(tw_node *node) {
    (void)node;
    return TW_RUNNING;
}

static void drive_halt(tw_node *node) {
    printf("motors off (cause: %s, stop category %d)\n", tw_halt_cause_name(tw_why_halted(node)),
           (int)tw_how_to_stop(node));
    sem_post(&motors_changed);
}

static const tw_behavior drive = {.start = drive_start, .tick = drive_tick, .halt = drive_halt};

/* No tick sees one of these two without the other. */
static void sense(tw_inbox *inbox, const tw_program *program, double range, double speed) {
    printf("range %.1f m at %.1f m/s\n", range, speed);
    tw_posting reading[] = {{.entry = tw_find_entry(program, "range"), .value = tw_real(range)},
                            {.entry = tw_find_entry(program, "speed"), .value = tw_real(speed)}};
    if (tw_post_together(inbox, reading, TW_COUNT(reading)) != TW_POSTED)
        tw_post_halt(inbox, TW_STOP_KEEP_POWER); /* which is never refused */
}

static bool supervise(tw_executor *executor, const tw_program *program) {
    tw_inbox *inbox = tw_executor_inbox(executor);
    sense(inbox, program, 4.0, 1.0);
    if (!tw_executor_start(executor, NULL)) {
        fprintf(stderr, "%s\n", tw_executor_error(executor));
        return false;
    }
    sem_wait(&motors_changed);

    sense(inbox, program, 0.3, 1.0);
    sem_wait(&motors_changed);

    /* The tree has failed, and rests until it is told to go on. */
    sense(inbox, program, 4.0, 0.0);
    tw_post_resume(inbox);
    sem_wait(&motors_changed);

    puts("emergency stop");
    return tw_executor_stop(executor, TW_STOP_CUT_POWER);
}

int main(void) {
    sem_init(&motors_changed, 0, 0);
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_type(registry, &(tw_node_type){.name = "Drive", .behavior = &drive});
    tw_program *program = tw_load_text(registry, xml, NULL);
    tw_instance *robot = tw_instance_create(program);
    tw_executor *executor =
        tw_executor_create(robot, &(tw_executor_options){.period = 60 * TW_SECOND});

    bool succeeded = executor && supervise(executor, program);

    tw_executor_destroy(executor);
    tw_instance_destroy(robot);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return succeeded ? 0 : 1;
}
