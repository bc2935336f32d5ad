#include "console/buckets.h"

#include <stdlib.h>
#include <string.h>

tw_buckets tw_make_buckets(uint64_t first_tick, size_t capacity, size_t item_size,
                           tw_bucket_merger *merge) {
    return (tw_buckets){.first_tick = first_tick,
                        .width = 1,
                        .capacity = capacity,
                        .item_size = item_size,
                        .merge = merge,
                        .items = calloc(capacity, item_size)};
}

static void shorten(tw_buckets *buckets, size_t count) {
    memset(tw_bucket_at(buckets, count), 0, (buckets->count - count) * buckets->item_size);
    buckets->count = count;
}

static void widen(tw_buckets *buckets) {
    for (size_t i = 0; i < buckets->count; i++) {
        if (i % 2)
            buckets->merge(tw_bucket_at(buckets, i / 2), tw_bucket_at(buckets, i),
                           buckets->item_size);
        else
            memmove(tw_bucket_at(buckets, i / 2), tw_bucket_at(buckets, i), buckets->item_size);
    }
    shorten(buckets, (buckets->count + 1) / 2);
    buckets->width *= 2;
}

static uint64_t index_of(const tw_buckets *buckets, uint64_t tick) {
    return tick > buckets->first_tick ? (tick - buckets->first_tick) / buckets->width : 0;
}

void *tw_bucket_for(tw_buckets *buckets, uint64_t tick) {
    while (index_of(buckets, tick) >= buckets->capacity)
        widen(buckets);
    size_t index = index_of(buckets, tick);
    if (index >= buckets->count)
        buckets->count = index + 1;
    return tw_bucket_at(buckets, index);
}

void tw_forget_buckets(tw_buckets *buckets, uint64_t first_tick) {
    uint64_t passed = index_of(buckets, first_tick);
    if (!passed)
        return;
    size_t kept = passed < buckets->count ? buckets->count - passed : 0;
    memmove(buckets->items, tw_bucket_at(buckets, buckets->count - kept),
            kept * buckets->item_size);
    shorten(buckets, kept);
    buckets->first_tick += passed * buckets->width;
}
