/* What the host's threads wait with. */
#ifndef TW_HOST_WAITING_H
#define TW_HOST_WAITING_H

#include <pthread.h>
#include <signal.h>
#include <time.h>

#include <tickwood/base.h>

/* How often stopping nodes are polled while nothing ticks their tree. */
#define TW_STOP_POLL_PERIOD TW_MILLISECOND

static inline struct timespec tw_timespec(int64_t time) {
    return (struct timespec){(time_t)(time / TW_SECOND), (long)(time % TW_SECOND)};
}

/* As pthread_create, with every signal blocked: the host's signals are for its own threads. */
static inline int tw_start_thread(pthread_t *thread, void *(*run)(void *), void *context) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

/* A real-time thread that waits for this mutex lends its priority to the one that holds it. */
static inline void tw_init_mutex(pthread_mutex_t *mutex) {
    pthread_mutexattr_t inheriting;
    pthread_mutexattr_init(&inheriting);
    pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
    if (pthread_mutex_init(mutex, &inheriting))
        pthread_mutex_init(mutex, NULL); /* on a kernel that cannot */
    pthread_mutexattr_destroy(&inheriting);
}

#endif
