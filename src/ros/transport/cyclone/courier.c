#include "ros/transport/cyclone/courier.h"

#include "ros/transport/module.h"

#define ROUND DDS_MSECS(1)
#define REPLY_PATIENCE DDS_MSECS(100) /* as rmw_cyclonedds's */
#define LONGEST_ERRAND DDS_SECS(5)

struct tw_errand {
    tw_errand *next;
    int64_t since;
    tw_half writer;
    /* To hold a reply: */
    tw_raw *reply;
    uint64_t pair;
    bool was_written;
    /* To retire an endpoint: */
    tw_half reader;
    void *owner;
};

/* A reply that is written unmatched is most likely lost, so it is kept for a late match too. A
 * client ignores a second copy. */
static bool deliver(tw_courier *courier, tw_errand *errand, int64_t now, bool is_closing) {
    bool reaches = tw_reaches_pair(courier->directory, &errand->writer, errand->pair);
    if (reaches || (!errand->was_written && now - errand->since >= REPLY_PATIENCE)) {
        tw_raw_write(errand->writer.entity, errand->reply);
        errand->was_written = true;
    }
    return reaches || (errand->was_written && is_closing);
}

static bool is_acknowledged(const tw_errand *errand, const tw_errand *all) {
    for (const tw_errand *other = all; other; other = other->next)
        if (other->reply && !other->was_written && other->writer.entity == errand->writer.entity)
            return false;
    return !errand->writer.entity ||
           dds_wait_for_acks(errand->writer.entity, 0) != DDS_RETCODE_TIMEOUT;
}

/* The writer goes first: a server waits for the reader of a client whose writer is still there. */
static void conclude(const tw_errand *errand) {
    const dds_entity_t entities[] = {errand->writer.entity, errand->reader.entity,
                                     errand->writer.topic_entity, errand->reader.topic_entity};
    for (size_t i = 0; errand->owner && i < sizeof entities / sizeof *entities; i++)
        if (entities[i] > 0)
            dds_delete(entities[i]);
    tw_raw_release(errand->reply);
    free(errand->owner);
}

static void make_round(tw_courier *courier, tw_errand **errands, int64_t closing_time) {
    int64_t now = tw_monotonic_now();
    bool is_closing = closing_time != 0;
    for (tw_errand **link = errands; *link;) {
        tw_errand *errand = *link;
        bool is_done = errand->reply ? deliver(courier, errand, now, is_closing)
                                     : is_acknowledged(errand, *errands);
        if (is_done || now >= (is_closing ? closing_time : errand->since + LONGEST_ERRAND)) {
            *link = errand->next;
            conclude(errand);
            free(errand);
        } else {
            link = &errand->next;
        }
    }
}

static void append(tw_errand **list, tw_errand *more) {
    while (*list)
        list = &(*list)->next;
    *list = more;
}

/* Cyclone cannot wait for several writers' acknowledgements at once, so this polls. */
static void *run_errands(void *context) {
    tw_courier *courier = context;
    for (tw_errand *errands = NULL;;) {
        pthread_mutex_lock(&courier->lock);
        append(&errands, courier->inbox);
        courier->inbox = NULL;
        courier->is_out = errands != NULL;
        int64_t closing_time = courier->closing_time;
        pthread_mutex_unlock(&courier->lock);
        if (!errands)
            return NULL;
        make_round(courier, &errands, closing_time);
        if (errands)
            dds_sleepfor(ROUND);
    }
}

static bool send_out(tw_courier *courier) {
    if (courier->has_thread)
        pthread_join(courier->thread, NULL);
    sigset_t signals = tw_block_signals();
    courier->has_thread = pthread_create(&courier->thread, NULL, run_errands, courier) == 0;
    tw_restore_signals(&signals);
    return courier->has_thread;
}

/* An errand that cannot be taken on is concluded at once. */
static bool hand_over(tw_courier *courier, tw_errand errand) {
    errand.since = tw_monotonic_now();
    tw_errand *copy = malloc(sizeof *copy);
    pthread_mutex_lock(&courier->lock);
    bool is_taken = copy && (courier->is_out || send_out(courier));
    if (is_taken) {
        *copy = errand;
        append(&courier->inbox, copy);
        courier->is_out = true;
    }
    pthread_mutex_unlock(&courier->lock);
    if (!is_taken) {
        conclude(&errand);
        free(copy);
    }
    return is_taken;
}

void tw_courier_start(tw_courier *courier, tw_directory *directory) {
    *courier = (tw_courier){.directory = directory};
    pthread_mutex_init(&courier->lock, NULL);
}

bool tw_courier_hold(tw_courier *courier, const tw_half *writer, uint64_t pair, tw_raw *reply) {
    return hand_over(courier, (tw_errand){.writer = *writer, .pair = pair, .reply = reply});
}

void tw_courier_retire(tw_courier *courier, const tw_half *writer, const tw_half *reader,
                       void *owner) {
    hand_over(courier, (tw_errand){.writer = *writer, .reader = *reader, .owner = owner});
}

void tw_courier_end(tw_courier *courier, int64_t patience) {
    pthread_mutex_lock(&courier->lock);
    courier->closing_time = tw_deadline_after(patience);
    pthread_mutex_unlock(&courier->lock);
    if (courier->has_thread)
        pthread_join(courier->thread, NULL);
    pthread_mutex_destroy(&courier->lock);
}
