/* A bounded summary of a run: an item for each span of ticks. The spans double as the run grows. */
#ifndef TW_CONSOLE_BUCKETS_H
#define TW_CONSOLE_BUCKETS_H

#include <tickwood/base.h>

enum { TW_USUAL_BUCKETS = 1024 };

/* An item of all zeros is empty. */
typedef void tw_bucket_merger(void *earlier, const void *later, size_t size);

typedef struct tw_buckets {
    uint64_t first_tick;
    uint64_t width; /* in ticks */
    size_t count;
    size_t capacity;
    size_t item_size;
    tw_bucket_merger *merge;
    char *items; /* to be freed; NULL if there was no memory */
} tw_buckets;

tw_buckets tw_make_buckets(uint64_t first_tick, size_t capacity, size_t item_size,
                           tw_bucket_merger *merge);

static inline void *tw_bucket_at(const tw_buckets *buckets, size_t index) {
    return buckets->items + index * buckets->item_size;
}

/* Makes room for the tick. One that is too early counts as the first. */
void *tw_bucket_for(tw_buckets *buckets, uint64_t tick);
/* Drops those that end before this tick. */
void tw_forget_buckets(tw_buckets *buckets, uint64_t first_tick);

#endif
