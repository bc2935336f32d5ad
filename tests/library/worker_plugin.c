/* A plugin with work that goes on, cancelled or not, for as long as the test leaves its flag up. */
#include <sched.h>
#include <stdatomic.h>

#include <tickwood/plugin.h>
#include <tickwood/worker.h>

TW_API tw_status linger(tw_job *job);
tw_status linger(tw_job *job) {
    atomic_bool *lingering = tw_job_context(job);
    for (*lingering = true; *lingering;)
        sched_yield();
    return TW_SUCCESS;
}

TW_PLUGIN(registry) {
    return registry != NULL;
}
