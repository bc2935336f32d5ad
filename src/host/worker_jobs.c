#include "host/worker_jobs.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include <tickwood/executor.h>
#include <tickwood/swap.h>

#include "compile/arena.h"
#include "core/block.h"
#include "host/waiting.h"

typedef enum job_phase {
    FREE,
    HELD, /* by a thread that is calling a callback other than `work` */
    WAITING,
    WORKING,
    DONE
} job_phase;

/* The table's lock guards all but the atomics and the data. */
struct tw_job {
    tw_task task;
    tw_job_table *table;
    tw_job *next_free;
    tw_job_ticket ticket;
    uintptr_t instance; /* only compared, since it may be gone */
    tw_node_id node;
    job_phase phase;
    /* A task cannot be called back, so a dropped job stays queued, and can be used again there. */
    bool queued;
    tw_status result;
    tw_waker *waker;
    pthread_cond_t cancellation;
    atomic_bool cancelled;
    _Atomic tw_stop_category stop_category;
    max_align_t data[];
};

struct tw_job_table {
    tw_worker worker;
    tw_allocator allocator;
    pthread_mutex_t lock;
    tw_job **jobs;
    uint32_t job_count;
    tw_job *free_jobs;
    bool closed;
    size_t holders; /* the registry, and each task that has not returned */
};

tw_job_table *tw_jobs_open(const tw_worker *worker, const tw_allocator *allocator) {
    tw_job_table *table = tw_resize(allocator, NULL, sizeof *table);
    if (table) {
        *table = (tw_job_table){.worker = *worker, .allocator = *allocator, .holders = 1};
        tw_init_mutex(&table->lock);
    }
    return table;
}

const tw_worker *tw_worker_of(const tw_job_table *table) {
    return &table->worker;
}

static void unlock_and_let_go(tw_job_table *table) {
    bool last = --table->holders == 0;
    pthread_mutex_unlock(&table->lock);
    if (!last)
        return;
    tw_allocator allocator = table->allocator;
    for (uint32_t i = 0; i < table->job_count; i++) {
        pthread_cond_destroy(&table->jobs[i]->cancellation);
        tw_resize(&allocator, table->jobs[i], 0);
    }
    if (table->jobs)
        tw_resize(&allocator, table->jobs, 0);
    pthread_mutex_destroy(&table->lock);
    tw_resize(&allocator, table, 0);
}

/* From here to the node's functions, the caller has the lock. */

static void drop_waker(tw_job *job) {
    tw_waker_release(job->waker);
    job->waker = NULL;
}

/* It lets go of the lock while the user's code runs. */
static void recycle(tw_job *job) {
    tw_job_table *table = job->table;
    job->phase = HELD;
    if (table->worker.release) {
        pthread_mutex_unlock(&table->lock);
        table->worker.release(job);
        pthread_mutex_lock(&table->lock);
    }
    job->phase = FREE;
    job->next_free = table->free_jobs;
    table->free_jobs = job;
}

/* Returns whether the job has ended, and is now the caller's. */
static bool cancel(tw_job *job, tw_stop_category category) {
    if (category < job->stop_category)
        job->stop_category = category;
    bool is_news = !atomic_exchange(&job->cancelled, true);
    pthread_cond_broadcast(&job->cancellation);
    if (is_news && job->phase == WORKING && job->table->worker.interrupt)
        job->table->worker.interrupt(job);
    if (job->phase != WAITING && job->phase != DONE)
        return false;
    drop_waker(job);
    job->phase = HELD;
    return true;
}

static void work(tw_job *job) {
    tw_job_table *table = job->table;
    job->phase = WORKING;
    pthread_mutex_unlock(&table->lock);
    tw_status result = table->worker.work(job);
    pthread_mutex_lock(&table->lock);
    job->result = result;
    job->phase = DONE;
    /* Its node may never be called again, so it waits for that only if it has something to tell. */
    if (job->cancelled && (!table->worker.halted || table->closed))
        recycle(job);
    /* Under the lock, so that an executor which has seen the job end holds its waker alone. */
    tw_wake(job->waker);
    drop_waker(job);
}

static tw_job *find(const tw_job_table *table, tw_node *node) {
    const tw_job_ticket *ticket = tw_state(node);
    tw_job *job = ticket->place < table->job_count ? table->jobs[ticket->place] : NULL;
    bool is_own = job && job->phase != FREE && job->ticket.serial == ticket->serial &&
                  job->instance == (uintptr_t)tw_lasting_instance(node) &&
                  job->node == tw_lasting_id(node);
    return is_own ? job : NULL;
}

static bool add_free_job(tw_job_table *table) {
    tw_job **jobs =
        tw_resize(&table->allocator, table->jobs, (table->job_count + 1) * sizeof(tw_job *));
    if (!jobs)
        return false;
    table->jobs = jobs;
    tw_job *job = tw_resize(&table->allocator, NULL, sizeof *job + table->worker.data_size);
    if (!job)
        return false;
    *job = (tw_job){.table = table, .ticket.place = table->job_count};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&job->cancellation, &steady);
    pthread_condattr_destroy(&steady);
    table->free_jobs = jobs[table->job_count++] = job;
    return true;
}

/* The node's functions, and the task's. */

static void run_task(tw_task *task) {
    tw_job *job = (tw_job *)task;
    tw_job_table *table = job->table;
    pthread_mutex_lock(&table->lock);
    job->queued = false;
    if (job->phase == WAITING)
        work(job);
    unlock_and_let_go(table);
}

tw_job *tw_job_take(tw_node *node) {
    tw_job_table *table = tw_context(node);
    pthread_mutex_lock(&table->lock);
    tw_job *job = table->free_jobs || add_free_job(table) ? table->free_jobs : NULL;
    if (job) {
        table->free_jobs = job->next_free;
        job->phase = HELD;
        job->instance = (uintptr_t)tw_lasting_instance(node);
        job->node = tw_lasting_id(node);
        job->ticket.serial = job->ticket.serial % UINT32_MAX + 1; /* never 0 */
        job->cancelled = false;
        job->stop_category = TW_STOP_KEEP_POWER;
        *(tw_job_ticket *)tw_state(node) = job->ticket;
    }
    pthread_mutex_unlock(&table->lock);
    if (job)
        memset(job->data, 0, table->worker.data_size);
    return job;
}

bool tw_job_submit(tw_node *node, tw_job *job) {
    tw_job_table *table = job->table;
    pthread_mutex_lock(&table->lock);
    bool was_queued = job->queued;
    table->holders += !was_queued;
    job->queued = true;
    job->phase = WAITING;
    job->waker = tw_waker_acquire(node);
    pthread_mutex_unlock(&table->lock);
    if (was_queued)
        return true;
    job->task = (tw_task){.run = run_task};
    if (table->worker.threads.submit(table->worker.threads.context, &job->task))
        return true;
    pthread_mutex_lock(&table->lock);
    job->queued = false;
    drop_waker(job);
    unlock_and_let_go(table);
    return false;
}

void tw_job_retire(tw_job *job) {
    pthread_mutex_lock(&job->table->lock);
    recycle(job);
    pthread_mutex_unlock(&job->table->lock);
}

bool tw_job_collect(tw_node *node, tw_job **done, tw_status *result) {
    tw_job_table *table = tw_context(node);
    pthread_mutex_lock(&table->lock);
    tw_job *job = find(table, node);
    *done = job && job->phase == DONE ? job : NULL;
    if (*done) {
        job->phase = HELD;
        *result = job->result;
    }
    pthread_mutex_unlock(&table->lock);
    return job != NULL;
}

bool tw_job_cancel(tw_node *node, tw_job **ended) {
    tw_job_table *table = tw_context(node);
    tw_stop_category category = tw_how_to_stop(node);
    pthread_mutex_lock(&table->lock);
    tw_job *job = find(table, node);
    *ended = job && cancel(job, category) ? job : NULL;
    pthread_mutex_unlock(&table->lock);
    return job != NULL;
}

/* The registry is about to unload its plugins, and the work may be in one. */
static void keep_code_loaded(const tw_worker *worker) {
    void *code = NULL;
    memcpy(&code, &worker->work, sizeof code);
    Dl_info library;
    if (dladdr(code, &library))
        dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

void tw_jobs_close(void *closed) {
    tw_job_table *table = closed;
    bool at_work = false;
    pthread_mutex_lock(&table->lock);
    table->closed = true;
    for (uint32_t i = 0; i < table->job_count; i++) {
        if (cancel(table->jobs[i], TW_STOP_KEEP_POWER))
            recycle(table->jobs[i]);
        at_work |= table->jobs[i]->phase != FREE;
    }
    if (at_work)
        keep_code_loaded(&table->worker);
    unlock_and_let_go(table);
}

/* The worker's functions. */

void *tw_job_data(tw_job *job) {
    return job->data;
}

void *tw_job_context(const tw_job *job) {
    return job->table->worker.context;
}

bool tw_job_is_cancelled(const tw_job *job) {
    return job->cancelled;
}

tw_stop_category tw_job_stop_category(const tw_job *job) {
    return job->stop_category;
}

bool tw_job_sleep(tw_job *job, int64_t duration) {
    pthread_mutex_t *lock = &job->table->lock;
    struct timespec end = tw_timespec(tw_later(tw_now().steady, duration > 0 ? duration : 0));
    pthread_mutex_lock(lock);
    while (!job->cancelled && !pthread_cond_timedwait(&job->cancellation, lock, &end))
        continue;
    pthread_mutex_unlock(lock);
    return !job->cancelled;
}
