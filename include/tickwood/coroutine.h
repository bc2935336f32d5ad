/* An action written as straight-line code that pauses between ticks. It has no stack of its own, so
 * whatever must outlast a pause goes in the node's state, beside the tw_coroutine:
 *
 *     TW_BEGIN(&state->coroutine);
 *     open_gripper();
 *     TW_AWAIT(gripper_is_open());
 *     TW_END(TW_SUCCESS);
 *
 * A halt zeroes the state, so the next run starts from the top. Put at most one pause on a line,
 * and none inside a `switch` of your own. */
#ifndef TICKWOOD_COROUTINE_H
#define TICKWOOD_COROUTINE_H

#include <tickwood/node.h>

typedef struct tw_coroutine {
    uint32_t line;
} tw_coroutine;

#define TW_BEGIN(coroutine)                    \
    tw_coroutine *const tw_here = (coroutine); \
    switch (tw_here->line) {                   \
    default:

/* Returns RUNNING, and goes on from here at the next tick. */
#define TW_YIELD()                \
    do {                          \
        tw_here->line = __LINE__; \
        return TW_RUNNING;        \
    case __LINE__:;               \
    } while (0)

/* Returns RUNNING at every tick until the condition holds. */
#define TW_AWAIT(condition) \
    while (!(condition))    \
    TW_YIELD()

#define TW_END(status) \
    }                  \
    return (status)

#endif
