/* The worker action, as a node type. */
#include "compile/registry.h"
#include "host/worker_jobs.h"

static tw_status start(tw_node *node) {
    const tw_worker *worker = tw_worker_of(tw_context(node));
    tw_job *job = tw_job_take(node);
    if (!job)
        return tw_fail(node, "there is no memory for its job");
    tw_status status = worker->prepare ? worker->prepare(node, job) : TW_RUNNING;
    /* A port that could not be read has raised an error, whatever `prepare` made of it. */
    if (status == TW_RUNNING && !tw_instance_of(node)->callback_failed) {
        if (tw_job_submit(node, job))
            return TW_RUNNING;
        status = tw_fail(node, "its threads refused the job");
    }
    tw_job_retire(job);
    return status;
}

static tw_status tick(tw_node *node) {
    const tw_worker *worker = tw_worker_of(tw_context(node));
    tw_job *job = NULL;
    tw_status status = TW_RUNNING;
    if (!tw_job_collect(node, &job, &status))
        return tw_fail(node, "its job stayed with the instance that this one was copied from");
    if (!job)
        return TW_RUNNING;
    if (worker->finish)
        status = worker->finish(node, job, status);
    tw_job_retire(job);
    return status == TW_RUNNING ? tw_fail(node, "its work ended, but answered RUNNING") : status;
}

static bool stopped(tw_node *node) {
    const tw_worker *worker = tw_worker_of(tw_context(node));
    tw_job *job = NULL;
    if (!tw_job_cancel(node, &job))
        return true;
    if (!job)
        return false;
    if (worker->halted)
        worker->halted(node, job);
    tw_job_retire(job);
    return true;
}

/* The engine asks `stopped` next in any case, but observers should hear of the halt after it. */
static void halt(tw_node *node) {
    (void)stopped(node);
}

tw_behavior tw_worker_behavior(tw_job_table *table) {
    return (tw_behavior){.start = start,
                         .tick = tick,
                         .halt = halt,
                         .stopped = stopped,
                         .context = table,
                         .state_size = sizeof(tw_job_ticket),
                         .flags = TW_LOCAL_STATE,
                         .stop_deadline_ms = tw_worker_of(table)->stop_deadline_ms};
}

bool tw_add_worker(tw_registry *registry, const tw_worker *worker) {
    if (!worker->work || !worker->threads.submit || worker->data_size > INT32_MAX)
        return tw_refuse(registry,
                         "node type '%s': a worker needs `work`, `threads` and data under 2 GiB",
                         worker->name ? worker->name : "");
    tw_job_table *table = registry ? tw_jobs_open(worker, &registry->allocator) : NULL;
    if (!table)
        return tw_refuse(registry, "out of memory");
    tw_behavior behavior = tw_worker_behavior(table);
    tw_node_type type = {.name = worker->name,
                         .behavior = &behavior,
                         .ports = worker->ports,
                         .port_count = worker->port_count,
                         .description = worker->description};
    return tw_add_cleanup(registry, tw_jobs_close, table) && tw_add_type(registry, &type);
}
