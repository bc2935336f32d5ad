/* The place in a run that a page is looking at. */
#ifndef TW_CONSOLE_CURSOR_H
#define TW_CONSOLE_CURSOR_H

#include "console/survey.h"

/* Open its lens, and leave the rest as zeros. */
typedef struct tw_cursor {
    tw_lens lens;
    uint64_t goal;
    int64_t time_spent; /* in playing so many moments */
    int64_t moments;
    bool has_skipped; /* so nodes that finished long before may pass for idle */
} tw_cursor;

/* The tick that is there and nearest to this one. */
uint64_t tw_nearest_tick(const tw_recorded_run *run, uint64_t tick);

/* Sets out for a tick that is there. Where the way is long and the survey has not come so far, it
 * skips ahead; aiming again after the survey has come mends that. */
void tw_cursor_aim(tw_cursor *cursor, const tw_survey *survey, uint64_t tick);
/* True once it is there, or at a breakpoint. */
bool tw_cursor_advance(tw_cursor *cursor, tw_slice slice);

#endif
