#include "host/waker.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <tickwood/node.h>

#include "compile/arena.h"

tw_waker *tw_waker_create(const tw_allocator *allocator) {
    int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    tw_waker *waker = tw_resize(allocator, NULL, sizeof *waker);
    if (!waker) {
        close(descriptor);
        errno = ENOMEM;
        return NULL;
    }
    *waker = (tw_waker){.holders = 1, .descriptor = descriptor, .allocator = *allocator};
    return waker;
}

tw_waker *tw_waker_acquire(tw_node *node) {
    tw_waker *waker = tw_instance_of(node)->waker;
    if (waker)
        atomic_fetch_add(&waker->holders, 1);
    return waker;
}

tw_inbox *tw_waker_inbox(const tw_waker *waker) {
    return waker ? waker->inbox : NULL;
}

void tw_waker_release(tw_waker *waker) {
    if (!waker || atomic_fetch_sub(&waker->holders, 1) > 1)
        return;
    tw_allocator allocator = waker->allocator;
    tw_inbox_destroy(waker->inbox);
    close(waker->descriptor);
    tw_resize(&allocator, waker, 0);
}

void tw_waker_ring(void *waker) {
    int saved_errno = errno; /* of the code that a signal handler interrupted */
    ((tw_waker *)waker)->rings++;
    eventfd_write(((tw_waker *)waker)->descriptor, 1);
    errno = saved_errno;
}

void tw_wake(tw_waker *waker) {
    if (!waker)
        return;
    atomic_store(&waker->tick_wanted, true);
    tw_waker_ring(waker);
}

bool tw_waker_answer(tw_waker *waker) {
    eventfd_t rings = 0;
    if (waker->rings != waker->rings_read && !eventfd_read(waker->descriptor, &rings))
        waker->rings_read += (unsigned)rings;
    return atomic_exchange(&waker->tick_wanted, false);
}
