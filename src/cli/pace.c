#include "cli/pace.h"

#include <tickwood/host.h>

#include "cli/stop.h"

/* A tree that always asks for another tick at once must not take a whole core. */
enum { EXTRA_TICKS_PER_PERIOD = 100 };

tick_pacer pace_start(int64_t period) {
    return (tick_pacer){.period = period, .deadline = tw_now().steady + period};
}

void pace_wait(tick_pacer *pacer, int64_t wake_time) {
    bool early = wake_time < pacer->deadline && pacer->extra_ticks < EXTRA_TICKS_PER_PERIOD;
    sleep_until(early ? wake_time : pacer->deadline);
    int64_t lateness = tw_now().steady - pacer->deadline;
    if (lateness < 0) {
        pacer->extra_ticks++;
        return;
    }
    /* Periods that were overrun are dropped, not made up in a burst. */
    pacer->deadline += (lateness / pacer->period + 1) * pacer->period;
    pacer->extra_ticks = 0;
}
