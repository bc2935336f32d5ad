#include "console/feed.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_BACKLOG = 64 << 20 };

void tw_feed_init(tw_feed *feed) {
    *feed = (tw_feed){.mutex = PTHREAD_MUTEX_INITIALIZER, .emptied = PTHREAD_COND_INITIALIZER};
}

void tw_feed_fini(tw_feed *feed) {
    free(feed->bytes);
}

/* Blocks that find no memory are lost whole, which a recording takes as damage. */
void tw_feed_put(tw_feed *feed, const void *bytes, size_t size) {
    pthread_mutex_lock(&feed->mutex);
    while (feed->size > LONGEST_BACKLOG)
        pthread_cond_wait(&feed->emptied, &feed->mutex);
    char *grown = size ? realloc(feed->bytes, feed->size + size) : NULL;
    if (grown) {
        memcpy(grown + feed->size, bytes, size);
        feed->bytes = grown;
        feed->size += size;
    }
    pthread_mutex_unlock(&feed->mutex);
}

void tw_feed_deliver(tw_feed *feed, tw_recording *recording) {
    pthread_mutex_lock(&feed->mutex);
    char *bytes = feed->bytes;
    size_t size = feed->size;
    feed->bytes = NULL;
    feed->size = 0;
    pthread_cond_signal(&feed->emptied);
    pthread_mutex_unlock(&feed->mutex);
    if (size)
        tw_recording_append(recording, bytes, size);
    free(bytes);
}
