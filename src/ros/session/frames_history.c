#include <stdlib.h>

#include "ros/session/frames.h"

/* How many samples have a stamp up to the time. */
static uint32_t count_until(const tw_frame_history *history, int64_t time) {
    uint32_t low = 0;
    uint32_t high = history->count;
    if (high && tw_newest_sample(history)->stamp <= time)
        return high;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (tw_sighting(history, middle)->stamp <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool grow(tw_frame_history *history) {
    uint32_t capacity = history->capacity ? 2 * history->capacity : 1;
    tw_frame_sample *samples =
        capacity <= TW_MAX_FRAME_SAMPLES ? calloc(capacity, sizeof *samples) : NULL;
    if (!samples)
        return false;
    for (uint32_t i = 0; i < history->count; i++)
        samples[i] = *tw_sighting(history, i);
    free(history->samples);
    *history = (tw_frame_history){samples, capacity, 0, history->count};
    return true;
}

static void drop_oldest(tw_frame_history *history) {
    history->first++;
    history->count--;
}

bool tw_add_sample(tw_frame_history *history, tw_frame_sample sample) {
    if (history->count && sample.stamp < tw_newest_sample(history)->stamp - TW_FRAME_MEMORY)
        return false;
    while (history->count && tw_sighting(history, 0)->stamp < sample.stamp - TW_FRAME_MEMORY)
        drop_oldest(history);
    uint32_t place = count_until(history, sample.stamp);
    if (place && tw_sighting(history, place - 1)->stamp == sample.stamp) {
        *tw_sighting(history, place - 1) = sample;
        return true;
    }
    if (history->count == history->capacity && !grow(history)) {
        if (!place)
            return false;
        drop_oldest(history);
        place--;
    }
    for (uint32_t i = history->count++; i > place; i--)
        *tw_sighting(history, i) = *tw_sighting(history, i - 1);
    *tw_sighting(history, place) = sample;
    return true;
}

bool tw_sample_at(const tw_frame_history *history, int64_t time, tw_frame_sample *found) {
    uint32_t place = count_until(history, time);
    if (!place || time > tw_newest_sample(history)->stamp)
        return false;
    *found = *tw_sighting(history, place - 1);
    const tw_frame_sample *next = found->stamp < time ? tw_sighting(history, place) : NULL;
    /* A frame that changes its parent stays where it was until then. */
    if (next && next->parent == found->parent)
        found->pose =
            tw_pose_between(found->pose, next->pose,
                            (double)(time - found->stamp) / (double)(next->stamp - found->stamp));
    found->stamp = time;
    return true;
}
