/* Bounds on the values that fluents may come to have. */
#ifndef TW_PLAN_INTERVALS_H
#define TW_PLAN_INTERVALS_H

#include "plan/ground.h"

/* That of a number which is always undefined is NaN to NaN. */
typedef struct tw_plan_interval {
    double low;
    double high;
} tw_plan_interval;

/* False only if no values in the intervals satisfy the comparison, or its `not`. */
bool tw_comparison_may_hold(const tw_plan_interval *fluents, const tw_ground_term *term);
/* Widens the fluent's interval to all that the effect may make of it, however often it is repeated.
 * With `is_hasty`, a bound that moves goes to infinity. False if nothing has changed. */
bool tw_widen_interval(tw_plan_interval *fluents, const tw_ground_effect *effect, bool is_hasty);
/* A guess at how often the effect must be repeated in the state until the comparison holds.
 * `scratch` is a copy of the state, and is left as one. */
uint32_t tw_guess_repeats(const tw_ground_task *task, const tw_plan_word *state,
                          const tw_ground_effect *effect, const tw_ground_term *term,
                          tw_plan_word *scratch);

#endif
