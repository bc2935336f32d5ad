/* Blocking code as an action. It runs on a thread that the host provides, so the tree goes on, and
 * a Timeout can cancel it. */
#include <tickwood/tickwood.h>

static const char xml[] =
    "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
    "  <Fallback>"
    "    <Timeout msec='50'> <Plan metres='90000' steps='{steps}'/> </Timeout>"
    "    <Plan metres='12' steps='{steps}'/>"
    "  </Fallback>"
    "</BehaviorTree></root>";

enum { METRES, STEPS };
static const tw_port ports[] = {
    [METRES] = {.name = "metres", .type = TW_INT, .flags = TW_REQUIRED},
    [STEPS] = {.name = "steps", .direction = TW_OUT, .type = TW_INT},
};

/* All that passes between the ticking thread and the working one. */
typedef struct plan {
    int64_t metres;
    int64_t steps;
} plan;

static tw_status plan_prepare(tw_node *node, tw_job *job) {
    plan *data = tw_job_data(job);
    if (!tw_get_int(node, METRES, &data->metres))
        return TW_ERROR;
    printf("planning %lld m\n", (long long)data->metres);
    return TW_RUNNING;
}

/* A slow planner, which looks out for a cancellation as it goes. */
static tw_status plan_work(tw_job *job) {
    plan *data = tw_job_data(job);
    for (int64_t metre = 0; metre < data->metres; metre++) {
        if (!tw_job_sleep(job, TW_MILLISECOND))
            return TW_FAILURE;
        data->steps += 2;
    }
    return TW_SUCCESS;
}

/* A job that was cancelled does not come here. */
static tw_status plan_finish(tw_node *node, tw_job *job, tw_status result) {
    const plan *data = tw_job_data(job);
    printf("planned %lld steps\n", (long long)data->steps);
    return tw_set(node, STEPS, tw_int(data->steps)) ? result : TW_ERROR;
}

int main(void) {
    tw_thread_pool *pool = tw_thread_pool_create(1, NULL);
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_worker(registry, &(tw_worker){.name = "Plan",
                                         .ports = ports,
                                         .port_count = TW_COUNT(ports),
                                         .prepare = plan_prepare,
                                         .work = plan_work,
                                         .finish = plan_finish,
                                         .data_size = sizeof(plan),
                                         .threads = tw_threads_of(pool)});
    tw_program *program = tw_load_text(registry, xml, NULL);
    tw_instance *robot = tw_instance_create(program);

    tw_status status = tw_run_every(robot, 100 * TW_MILLISECOND);
    puts(tw_status_name(status));

    tw_instance_destroy(robot);
    tw_thread_pool_destroy(pool);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return status == TW_SUCCESS ? 0 : 1;
}
