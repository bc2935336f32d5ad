/* A recording's bytes, on their way from the recorder's thread to one of the console's. */
#ifndef TW_CONSOLE_FEED_H
#define TW_CONSOLE_FEED_H

#include <pthread.h>

#include "observe/recording.h"

typedef struct tw_feed {
    pthread_mutex_t mutex;
    pthread_cond_t emptied;
    char *bytes;
    size_t size;
} tw_feed;

void tw_feed_init(tw_feed *feed);
void tw_feed_fini(tw_feed *feed);

/* It waits only while that thread is 64 MiB behind. The recorder then leaves a gap. */
void tw_feed_put(tw_feed *feed, const void *bytes, size_t size);
void tw_feed_deliver(tw_feed *feed, tw_recording *recording);

#endif
