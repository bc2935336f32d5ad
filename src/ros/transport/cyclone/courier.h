/* What has to wait for a peer, done on a thread that exists only while something waits. */
#ifndef TW_CYCLONE_COURIER_H
#define TW_CYCLONE_COURIER_H

#include "ros/transport/cyclone/directory.h"
#include "ros/transport/cyclone/raw.h"

typedef struct tw_errand tw_errand;

typedef struct tw_courier {
    tw_directory *directory;
    pthread_mutex_t lock;
    pthread_t thread;
    bool has_thread; /* that is yet to be joined */
    bool is_out;
    tw_errand *inbox;
    int64_t closing_time;
} tw_courier;

void tw_courier_start(tw_courier *courier, tw_directory *directory);

/* Writes a reply once the reader of the client's pair is matched. It takes over the reference. */
bool tw_courier_hold(tw_courier *courier, const tw_half *writer, uint64_t pair, tw_raw *reply);

/* Deletes both halves once what was written has been acknowledged, and then frees `owner`. */
void tw_courier_retire(tw_courier *courier, const tw_half *writer, const tw_half *reader,
                       void *owner);

/* Returns when the errands are done, or given up after `patience`. */
void tw_courier_end(tw_courier *courier, int64_t patience);

#endif
