/* Seeded random choices that are the same on every machine. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <tickwood/base.h>

/* Start one as {seed}. */
typedef struct dice {
    uint64_t state;
} dice;

/* From 0 to `sides` - 1. A linear congruential generator, whose high bits are the good ones. */
static inline uint32_t roll(dice *d, uint32_t sides) {
    for (int i = 0; i < 2; i++)
        d->state = d->state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(d->state >> 32) % sides;
}

static inline bool one_in(dice *d, uint32_t times) {
    return roll(d, times) == 0;
}

#define PICK(d, array) ((array)[roll(d, TW_COUNT(array))])

#endif
