#include "host/schedule.h"

#include "core/block.h"

int64_t tw_schedule_due(const tw_schedule *schedule) {
    if (!schedule->started)
        return INT64_MIN;
    int64_t deadline = schedule->host_timed ? TW_NEVER : schedule->deadline;
    /* A tree that always asks for another tick at once must not take a whole core. */
    return schedule->extra_ticks_left && schedule->wish < deadline ? schedule->wish : deadline;
}

static void begin_period(tw_schedule *schedule, int64_t start) {
    schedule->started = true;
    schedule->deadline = tw_later(start, schedule->period);
    schedule->extra_ticks_left = schedule->extra_ticks;
    schedule->wish = TW_NEVER;
}

tw_delay tw_schedule_tick(tw_schedule *schedule, int64_t now) {
    tw_delay delay = {0};
    if (!schedule->started) {
        begin_period(schedule, now);
    } else if (!schedule->host_timed && now >= schedule->deadline) {
        delay.lateness = now - schedule->deadline;
        delay.dropped_periods = (uint64_t)(delay.lateness / schedule->period);
        /* Periods keep to their grid, so lateness neither adds up nor is made up in a burst. */
        begin_period(schedule, now - delay.lateness % schedule->period);
    } else if (now >= tw_schedule_due(schedule)) {
        schedule->extra_ticks_left--;
    }
    return delay;
}

tw_delay tw_schedule_host_tick(tw_schedule *schedule, int64_t now) {
    tw_delay delay = {0};
    if (schedule->started && now > schedule->deadline) {
        delay.lateness = now - schedule->deadline;
        /* The host's grid is not known, and its last tick may have been late too. */
        delay.dropped_periods =
            (uint64_t)((delay.lateness + schedule->period / 2) / schedule->period);
    }
    schedule->host_timed = true;
    begin_period(schedule, now);
    return delay;
}

/* Tree time is taken to pass as steady time does. Where it is slower, the node asks again. */
void tw_schedule_wish(tw_schedule *schedule, tw_time now, int64_t wake_time) {
    uint64_t wait = wake_time > now.tree ? (uint64_t)wake_time - (uint64_t)now.tree : 0;
    bool never = wake_time == TW_NEVER || wait > INT64_MAX;
    schedule->wish = never ? TW_NEVER : tw_later(now.steady, (int64_t)wait);
}
