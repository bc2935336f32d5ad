/* What other threads wake an executor with. It lasts for as long as anything holds it. */
#ifndef TW_HOST_WAKER_H
#define TW_HOST_WAKER_H

#include <stdatomic.h>

#include <tickwood/executor.h>

struct tw_waker {
    atomic_uint holders;
    atomic_bool tick_wanted;
    /* The descriptor is read only while these differ, which spares most steps a system call. */
    atomic_uint rings;
    unsigned rings_read;
    tw_inbox *inbox;        /* its own, once the executor has made it */
    int descriptor;         /* readable from a ring to the next tw_waker_answer */
    tw_allocator allocator; /* a copy, since the registry may go first */
};

/* NULL, with errno set, on failure. */
tw_waker *tw_waker_create(const tw_allocator *allocator);

/* Asks for a step, which need not be a tick. It is an inbox's `wake`. */
void tw_waker_ring(void *waker);

/* Returns whether tw_wake was called since the last time. Call it before looking for news, so that
 * whatever comes too late to be found rings again. */
bool tw_waker_answer(tw_waker *waker);

#endif
