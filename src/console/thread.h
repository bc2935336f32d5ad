#ifndef TW_CONSOLE_THREAD_H
#define TW_CONSOLE_THREAD_H

#include <pthread.h>
#include <signal.h>

/* As pthread_create. The thread gets none of the host's signals, nor its real-time priority, with
 * which it could keep the tick from its core. */
static inline int tw_start_console_thread(pthread_t *thread, void *(*run)(void *), void *context) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure)
        pthread_setschedparam(*thread, SCHED_OTHER, &(struct sched_param){0});
    return failure;
}

#endif
