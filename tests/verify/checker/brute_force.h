/* The meaning of formulas on the bench's graph, by listing its ticks, runs and sets of ticks. It
 * shares nothing with the checker. */
#ifndef TESTS_VERIFY_CHECKER_BRUTE_FORCE_H
#define TESTS_VERIFY_CHECKER_BRUTE_FORCE_H

#include "sketch.h"

enum { MOST_TICKS = 11, LONGEST_RUN = 64 };

/* False if the graph has too many different ticks. Call it once the premises are set. */
bool list_ticks(void);

/* Numbers of listed ticks. */
typedef struct tick_run {
    uint32_t ticks[LONGEST_RUN];
    uint32_t count;
    uint32_t loop;
} tick_run;

/* Fails unless the lasso is made of whole ticks of the graph, and its loop closes. */
tick_run run_of_lasso(tw_lasso lasso);

/* These take a run with a loop. Quantifiers are ignored. */
bool holds_on_run(const tw_formula *formula, const tick_run *run);
bool run_is_fair(const tick_run *run);
bool run_counts(const tick_run *run);

/* Whether the start, with up to `more` ticks, makes a run with a loop where the formula has that
 * value. With `must_count`, it must also meet the premises. */
bool some_run_gives(const tw_formula *formula, bool value, tick_run start, uint32_t more,
                    bool must_count);

/* Sets of ticks, as bits. */
uint64_t ticks_where(const tw_formula *ctl);
uint64_t fair_ticks(void);
uint64_t first_ticks(void);

#endif
