/* An operator on one thread, and a mission on another. Take-off needs more autonomy than the robot
 * has, so it waits. An approval names its request, so sending it twice lets nothing else pass. */
#include <semaphore.h>

#include <tickwood/tickwood.h>

static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
                          "  <StateMachine name='Survey'>"
                          "    <State name='Check'> <AlwaysSuccess/>"
                          "      <Transition on='SUCCESS' to='Fly' autonomy='high'/>"
                          "    </State>"
                          "    <State name='Fly'> <AlwaysSuccess/>"
                          "      <Transition on='SUCCESS' to='SUCCESS' autonomy='full'/>"
                          "    </State>"
                          "  </StateMachine>"
                          "</BehaviorTree></root>";

static sem_t changed;

static void tell_of_change(void *context) {
    (void)context;
    sem_post(&changed);
}

/* Returns the request's id, or 0 without memory. */
static uint64_t await_request(tw_supervisor *supervisor) {
    for (uint64_t id = 0;; sem_wait(&changed)) {
        tw_snapshot *now = tw_supervisor_snapshot(supervisor);
        if (!now)
            return 0;
        if (now->request_count) {
            const tw_way *way = &now->requests[0].way;
            printf("%s needs %s autonomy\n", way->path, tw_autonomy_name(way->needs));
            id = now->requests[0].id;
        }
        tw_snapshot_destroy(now);
        if (id)
            return id;
    }
}

static void command(tw_supervisor *supervisor, tw_command what) {
    what.sender = "example";
    tw_receipt receipt = tw_supervisor_ask(supervisor, &what, TW_NEVER);
    printf("%s %s: %s\n", tw_verb_name(what.verb), receipt.subject,
           receipt.state == TW_COMMAND_DONE ? "done" : receipt.reason);
}

static void operate(tw_supervisor *supervisor) {
    tw_command approval = {.verb = TW_VERB_APPROVE, .id = await_request(supervisor)};
    command(supervisor, approval);
    await_request(supervisor);
    command(supervisor, approval);
    command(supervisor, (tw_command){.verb = TW_VERB_LEVEL, .level = TW_AUTONOMY_FULL});
}

static sem_t finished;

static void tell_of_end(void *context, tw_status status) {
    (void)context, (void)status;
    sem_post(&finished);
}

int main(void) {
    sem_init(&changed, 0, 0);
    sem_init(&finished, 0, 0);
    tw_registry *registry = tw_registry_create(NULL);
    tw_program *program = tw_load_text(registry, xml, NULL);
    tw_instance *robot = tw_instance_create(program);
    tw_supervisor *supervisor = tw_supervisor_create(
        TW_AUTONOMY_LOW, &(tw_supervisor_options){.on_change = tell_of_change});
    tw_executor *executor =
        tw_executor_create(robot, &(tw_executor_options){.gate = tw_supervisor_gate(supervisor),
                                                         .on_rest = tell_of_end});

    bool started = supervisor && executor && tw_supervisor_attach(supervisor, robot) &&
                   tw_executor_start(executor, NULL);
    if (started) {
        operate(supervisor);
        sem_wait(&finished);
        puts(tw_status_name(tw_executor_status(executor)));
    }

    tw_executor_destroy(executor);
    tw_instance_destroy(robot);
    tw_supervisor_destroy(supervisor);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return started ? 0 : 1;
}
