/* An operator who acts at random, alike on a host and on a board. */
#ifndef TESTS_SUPPORT_RANDOM_ORDERS_H
#define TESTS_SUPPORT_RANDOM_ORDERS_H

#include <tickwood/machine.h>

#include "support/random.h"

static inline void give_random_orders(tw_instance *instance, dice *d, int64_t time) {
    static const tw_order answers[] = {TW_APPROVE, TW_APPROVE, TW_APPROVE, TW_REFUSE};
    static const tw_order others[] = {TW_LOCK, TW_UNLOCK, TW_UNLOCK, TW_FORCE, TW_PREEMPT};
    if (one_in(d, 8))
        tw_set_autonomy(instance, (tw_autonomy)roll(d, TW_AUTONOMY_FULL + 1), time);
    for (tw_part part = {0}; tw_next_part(instance, &part);) {
        if (part.is_waiting && one_in(d, 2))
            tw_give_order(instance, &part, PICK(d, answers), time);
        else if (one_in(d, 10))
            tw_give_order(instance, &part, PICK(d, others), time);
    }
}

#endif
