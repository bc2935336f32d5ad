#include "console/plot.h"

#include <math.h>
#include <stdlib.h>

#include "console/values.h"

typedef struct range {
    bool is_known;
    double least, most;
} range;

static void include(range *kept, range other) {
    if (other.is_known)
        *kept = kept->is_known
                    ? (range){true, fmin(kept->least, other.least), fmax(kept->most, other.most)}
                    : other;
}

static void merge_ranges(void *earlier, const void *later, size_t size) {
    for (size_t i = 0; i < size / sizeof(range); i++)
        include((range *)earlier + i, ((const range *)later)[i]);
}

bool tw_plot_open(tw_plot *plot, tw_recording *recording, uint32_t run, tw_recording_error *error) {
    plot->replay = tw_replay_open(recording, run, error);
    if (!plot->replay)
        return false;
    plot->ranges = tw_make_buckets(tw_replay_run(plot->replay)->first_tick, TW_USUAL_BUCKETS,
                                   plot->count * sizeof(range), merge_ranges);
    *error = (tw_recording_error){"out of memory"};
    return plot->ranges.items && tw_find_gauges(&plot->gauges, plot->replay);
}

void tw_plot_close(tw_plot *plot) {
    tw_replay_close(plot->replay);
    free(plot->ranges.items);
    tw_arena_free(&plot->gauges.arena);
    *plot = (tw_plot){0};
}

static void sample(tw_plot *plot) {
    range *ranges = tw_bucket_for(&plot->ranges, plot->tick);
    for (size_t i = 0; i < plot->count; i++) {
        double number = tw_number_in(tw_read_gauge(&plot->gauges, plot->entries[i]));
        include(&ranges[i], (range){isfinite(number), number, number});
    }
}

bool tw_plot_advance(tw_plot *plot, tw_slice slice) {
    if (!plot->replay)
        return true;
    uint64_t first_tick = tw_replay_run(plot->replay)->first_tick;
    if (plot->tick + 1 < first_tick)
        plot->tick = tw_replay_seek(plot->replay, first_tick) - 1;
    tw_forget_buckets(&plot->ranges, first_tick);
    for (tw_moment moment; tw_replay_step(plot->replay, &moment);) {
        plot->tick = moment.tick;
        if (moment.kind == TW_MOMENT_TICK)
            sample(plot);
        if (tw_slice_is_over(slice))
            return false;
    }
    return true;
}

json_t *tw_series_message(const tw_plot *plot, size_t index) {
    json_t *least = json_array();
    json_t *most = json_array();
    for (size_t i = 0; i < plot->ranges.count; i++) {
        const range *bucket = (const range *)tw_bucket_at(&plot->ranges, i) + index;
        json_array_append_new(least, bucket->is_known ? json_real(bucket->least) : json_null());
        json_array_append_new(most, bucket->is_known ? json_real(bucket->most) : json_null());
    }
    return json_pack("{ss sI sI sI sI so so}", "type", "series", "run",
                     (json_int_t)tw_replay_run(plot->replay)->number, "entry",
                     (json_int_t)plot->entries[index], "firstTick",
                     (json_int_t)plot->ranges.first_tick, "ticksPerBucket",
                     (json_int_t)plot->ranges.width, "min", least, "max", most);
}
