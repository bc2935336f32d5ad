/* Waiting for other threads, with no guess at how long they take. */
#ifndef TESTS_SUPPORT_WAITING_H
#define TESTS_SUPPORT_WAITING_H

#include <poll.h>
#include <time.h>

#include "support/rig.h"

/* Only a test that has gone wrong waits this long. */
enum { PATIENCE_MS = 60000 };
/* A period that no test sees the end of. */
#define A_DAY (TW_SECOND * 60 * 60 * 24)

#define WAIT_UNTIL(condition)                                                             \
    for (int64_t limit = tw_now().steady + PATIENCE_MS * TW_MILLISECOND; !(condition);) { \
        if (tw_now().steady > limit)                                                      \
            fail_msg("waited in vain until %s", #condition);                              \
        nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);                             \
    }

static inline bool becomes_due(const tw_executor *executor, int patience_ms) {
    struct pollfd watched = {.fd = tw_executor_descriptor(executor), .events = POLLIN};
    return poll(&watched, 1, patience_ms) == 1;
}

#endif
