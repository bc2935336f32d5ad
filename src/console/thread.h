#ifndef TW_CONSOLE_THREAD_H
#define TW_CONSOLE_THREAD_H

#include "host/waiting.h"

/* As tw_start_thread. With the host's real-time priority, it could keep the tick from its core. */
static inline int tw_start_console_thread(pthread_t *thread, void *(*run)(void *), void *context) {
    int failure = tw_start_thread(thread, run, context);
    if (!failure)
        pthread_setschedparam(*thread, SCHED_OTHER, &(struct sched_param){0});
    return failure;
}

#endif
