/* Storage for texts, lists and objects. They never change once stored, so entries share them. */
#ifndef TW_CORE_POOL_H
#define TW_CORE_POOL_H

#include "core/block.h"

enum { TW_SMALLEST_BLOB = 32, TW_SIZE_CLASSES = 26 };

/* Blobs come in powers of two and are reused at their own size. They never move, so a pointer that
 * a node has read stays good, and a tree that has run for a while has all that it needs. */
typedef struct tw_pool {
    tw_blob *unused[TW_SIZE_CLASSES];
    char *start; /* of the room inside the instance's own memory */
    char *next;
    char *end;
    bool allocated; /* this header came from the allocator */
} tw_pool;
_Static_assert(sizeof(tw_pool) == TW_POOL_HEADER_WORDS * sizeof(void *),
               "firmware sizes pools by this");

static inline tw_blob *tw_blob_of(const void *content) {
    return (tw_blob *)content - 1;
}

/* The size of the blob that holds this much content. */
size_t tw_blob_size(size_t content_size);

/* Gives the instance a pool in this memory, if it is large enough for one. */
void tw_pool_init(tw_instance *instance, char *start, const char *end);
/* Returns what came from the allocator. Every value must have been released. */
void tw_pool_fini(tw_instance *instance);

/* Room for content, with one reference; NULL if there is none. */
void *tw_pool_take(tw_instance *instance, size_t size);
/* Gives back room whose content needs no destroying. */
void tw_pool_give(tw_instance *instance, const void *content);

static inline void tw_retain(const tw_value *value) {
    if (value->storage == TW_POOLED)
        tw_blob_of(value->as.object)->references++;
}

void tw_release_pooled(tw_instance *instance, tw_value value);

static inline void tw_release(tw_instance *instance, const tw_value *value) {
    if (TW_UNLIKELY(value->storage == TW_POOLED))
        tw_release_pooled(instance, *value);
}

/* Releases the values from this offset of the block to that, and leaves TW_NONE. */
void tw_release_range(tw_instance *instance, uint32_t from, uint32_t to, uint32_t stride);

#endif
