/* How other threads, signal handlers and interrupts reach an instance. Any number of them post, and
 * the instance's owner applies the posts between ticks.
 *
 * A post takes no lock and never waits, so a poster that is suspended halfway holds back nothing
 * but its own post. It needs 32-bit atomics. A Cortex-M0 has none: there, define
 * __atomic_compare_exchange_4, __atomic_exchange_4 and __atomic_fetch_{add,and,or}_4 as functions
 * that mask interrupts around the operation. */
#ifndef TICKWOOD_INBOX_H
#define TICKWOOD_INBOX_H

#include <tickwood/instance.h>

typedef struct tw_inbox tw_inbox;

typedef struct tw_inbox_options {
    uint32_t capacity;     /* how many values can wait; commands take no room */
    uint32_t content_size; /* the bytes of the longest text or object; 0 for numbers alone */
    /* Called by the poster after each post, so it must be safe wherever posts are made. Or NULL. */
    void (*wake)(void *context);
    void *context;
    bool quiet_values; /* only commands call `wake` */
} tw_inbox_options;

#define TW_INBOX_HEADER_SIZE (40 + 2 * sizeof(void *))
#define TW_INBOX_CELL_SIZE(content_size) (24 + ((size_t)(content_size) + 7) / 8 * 8)
/* The bytes that an inbox needs, as a constant expression. */
#define TW_INBOX_SIZE(capacity, content_size) \
    (TW_INBOX_HEADER_SIZE + TW_INBOX_CELL_SIZE(content_size) * (capacity))

/* Makes an inbox in the caller's memory, which must be aligned to 8. Returns NULL if that is too
 * small. There is nothing to end: the memory is free once nothing posts any more. */
TW_API tw_inbox *tw_inbox_init(void *memory, size_t size, const tw_inbox_options *options);

/* The same from the allocator of the program's registry; NULL without memory. Not in firmware. */
TW_API tw_inbox *tw_inbox_create(const tw_program *program, const tw_inbox_options *options);
/* For what tw_inbox_create returned. Takes NULL. */
TW_API void tw_inbox_destroy(tw_inbox *inbox);

/* Posting, from anywhere. */

/* After anything but TW_POSTED, no part of the post was made. */
typedef enum tw_post_result {
    TW_POSTED,
    TW_POST_FULL,      /* there is no room now; tw_inbox_overflows counts these */
    TW_POST_TOO_LARGE, /* past `content_size`, or more values than `capacity` */
    TW_POST_NOT_PLAIN  /* a list, an object in a tw_value, or a type with `copy` or `destroy` */
} tw_post_result;

/* `value`, or where there is a `type`, `object`. */
typedef struct tw_posting {
    tw_entry entry;
    tw_value value;
    const tw_object_type *type;
    const void *object;
} tw_posting;

/* Copies the values. They reach the blackboard between the same two ticks, and after all that this
 * poster has posted before. */
TW_API tw_post_result tw_post_together(tw_inbox *inbox, const tw_posting *postings, size_t count);

static inline tw_post_result tw_post(tw_inbox *inbox, tw_entry entry, tw_value value) {
    tw_posting posting = {entry, value, NULL, NULL};
    return tw_post_together(inbox, &posting, 1);
}

static inline tw_post_result tw_post_object(tw_inbox *inbox, tw_entry entry,
                                            const tw_object_type *type, const void *object) {
    tw_posting posting = {entry, tw_none(), type, object};
    return tw_post_together(inbox, &posting, 1);
}

/* Halts the tree, after the values that are waiting. Of several halts the most severe counts, and
 * an unknown category is taken for that. The tree then stays halted until a later tw_post_resume,
 * though values are still written. */
TW_API void tw_post_halt(tw_inbox *inbox, tw_stop_category category);
/* Lets the tree start again. A halt that is still waiting is carried out first. */
TW_API void tw_post_resume(tw_inbox *inbox);
/* Asks for a tick now. */
TW_API void tw_post_wake(tw_inbox *inbox);

/* How many posts found the inbox full. It wraps around. */
TW_API uint32_t tw_inbox_overflows(const tw_inbox *inbox);

/* Applying, by the instance's owner. An executor does this itself. */

enum tw_inbox_news {
    TW_INBOX_WROTE = 1 << 0,
    TW_INBOX_WOKEN = 1 << 1,
    TW_INBOX_RESUMED = 1 << 2,
    /* The tree must not be ticked. This one is repeated until the tree is resumed. */
    TW_INBOX_HALTED = 1 << 3,
    /* A value could not be written, or a halt raised an error; tw_last_fault says why. The tree is
     * halted as by a post. The value's entry is emptied, so its old value is not taken for new. */
    TW_INBOX_FAILED = 1 << 4
};

/* Writes the waiting values, obeys the commands, and returns tw_inbox_news. Allocates as tw_write
 * does. */
TW_API unsigned tw_inbox_apply(tw_inbox *inbox, tw_instance *instance, tw_time now);

/* Applies the inbox and then ticks. While the tree is halted it polls the stopping nodes instead,
 * and returns TW_IDLE, or TW_ERROR. */
TW_API tw_status tw_inbox_tick(tw_inbox *inbox, tw_instance *instance, tw_time now);

#endif
