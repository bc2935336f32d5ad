#include "core/pool.h"

static uint32_t class_of(size_t content_size) {
    uint32_t size_class = 0;
    while (size_class < TW_SIZE_CLASSES &&
           ((size_t)TW_SMALLEST_BLOB << size_class) - sizeof(tw_blob) < content_size)
        size_class++;
    return size_class;
}

size_t tw_blob_size(size_t content_size) {
    return (size_t)TW_SMALLEST_BLOB << class_of(content_size);
}

/* An unused blob's content is the link to the next. */
static tw_blob **link_of(tw_blob *blob) {
    return (tw_blob **)(blob + 1);
}

static char *aligned(char *address) {
    return address + (0 - (uintptr_t)address) % TW_POOL_ALIGNMENT;
}

void tw_pool_init(tw_instance *instance, char *start, const char *end) {
    if (end - start < (ptrdiff_t)(sizeof(tw_pool) + TW_POOL_ALIGNMENT + TW_SMALLEST_BLOB))
        return;
    tw_pool *pool = (tw_pool *)start;
    char *room = aligned(start + sizeof(tw_pool));
    *pool = (tw_pool){.start = room, .next = room, .end = room + (end - room)};
    instance->pool = pool;
}

static void *resize(const tw_instance *instance, void *memory, size_t size) {
    const tw_allocator *allocator = instance->allocator;
    return allocator ? allocator->resize(allocator->context, memory, size) : NULL;
}

void tw_pool_fini(tw_instance *instance) {
    tw_pool *pool = instance->pool;
    if (!pool)
        return;
    for (uint32_t size_class = 0; size_class < TW_SIZE_CLASSES; size_class++) {
        for (tw_blob *blob; (blob = pool->unused[size_class]);) {
            pool->unused[size_class] = *link_of(blob);
            if ((uintptr_t)blob < (uintptr_t)pool->start || (uintptr_t)blob >= (uintptr_t)pool->end)
                resize(instance, blob, 0);
        }
    }
    if (pool->allocated)
        resize(instance, pool, 0);
    instance->pool = NULL;
}

static tw_blob *find_room(tw_instance *instance, uint32_t size_class) {
    tw_pool *pool = instance->pool;
    size_t size = (size_t)TW_SMALLEST_BLOB << size_class;
    tw_blob *blob = pool->unused[size_class];
    if (blob) {
        pool->unused[size_class] = *link_of(blob);
    } else if (pool->next && size <= (size_t)(pool->end - pool->next)) {
        blob = (tw_blob *)pool->next;
        pool->next += size;
    } else {
        blob = resize(instance, NULL, size);
    }
    return blob;
}

void *tw_pool_take(tw_instance *instance, size_t size) {
    uint32_t size_class = class_of(size);
    if (!instance->pool && (instance->pool = resize(instance, NULL, sizeof(tw_pool))))
        *instance->pool = (tw_pool){.allocated = true};
    if (!instance->pool || size_class == TW_SIZE_CLASSES)
        return NULL;
    tw_blob *blob = find_room(instance, size_class);
    /* A fixed pool cannot grow, so a larger blob that is unused is better than an error. */
    while (!blob && !instance->allocator && ++size_class < TW_SIZE_CLASSES)
        blob = find_room(instance, size_class);
    if (!blob)
        return NULL;
    *blob = (tw_blob){.references = 1, .size_class = size_class};
    return blob + 1;
}

void tw_pool_give(tw_instance *instance, const void *content) {
    tw_blob *blob = tw_blob_of(content);
    *link_of(blob) = instance->pool->unused[blob->size_class];
    instance->pool->unused[blob->size_class] = blob;
}

static bool drop_last_reference(const tw_value *value) {
    return value->storage == TW_POOLED && --tw_blob_of(value->as.object)->references == 0;
}

void tw_release_pooled(tw_instance *instance, tw_value value) {
    if (!drop_last_reference(&value))
        return;
    if (value.type == TW_OBJECT && tw_blob_of(value.as.object)->of.type->destroy)
        tw_blob_of(value.as.object)->of.type->destroy((void *)value.as.object);
    for (uint32_t i = 0; value.type == TW_LIST && i < value.size; i++)
        if (drop_last_reference(&value.as.items[i]))
            tw_pool_give(instance, value.as.items[i].as.text);
    tw_pool_give(instance, value.as.object);
}

void tw_release_range(tw_instance *instance, uint32_t from, uint32_t to, uint32_t stride) {
    for (; from < to; from += stride) {
        tw_value *value = tw_block_at(instance, from);
        tw_release(instance, value);
        *value = tw_none();
    }
}
