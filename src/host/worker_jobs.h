/* The jobs of one worker type, for all instances. The ticking threads and the working ones meet
 * only here. Jobs are reused, and the table lasts until the registry and every task are done. */
#ifndef TW_HOST_WORKER_JOBS_H
#define TW_HOST_WORKER_JOBS_H

#include <tickwood/worker.h>

typedef struct tw_job_table tw_job_table;

/* A worker node's state. It finds a job only for the instance and node that took it, so in a copy
 * of the instance, or in another process, it finds none. All zeros finds none either. */
typedef struct tw_job_ticket {
    uint32_t place;
    uint32_t serial;
} tw_job_ticket;

/* NULL without memory. */
tw_job_table *tw_jobs_open(const tw_worker *worker, const tw_allocator *allocator);
/* Cancels the jobs that are left. It is a registry's clean-up. */
void tw_jobs_close(void *closed);
const tw_worker *tw_worker_of(const tw_job_table *table);
/* What tw_add_worker's type does. More state may follow the ticket. */
tw_behavior tw_worker_behavior(tw_job_table *table);

/* The rest is for the node's callbacks. A job that they get is theirs until they submit it or
 * retire it. */

/* Gives the node a job, and its ticket; NULL without memory. */
tw_job *tw_job_take(tw_node *node);
/* False if the threads refuse it; then it is still the caller's. */
bool tw_job_submit(tw_node *node, tw_job *job);
void tw_job_retire(tw_job *job);

/* False if the node has no job. Otherwise `*done` is NULL until the work has returned `*result`. */
bool tw_job_collect(tw_node *node, tw_job **done, tw_status *result);

/* Cancels the node's job, or passes on a more severe category. False if it has none. Otherwise
 * `*ended` is NULL while it is at work. */
bool tw_job_cancel(tw_node *node, tw_job **ended);

#endif
