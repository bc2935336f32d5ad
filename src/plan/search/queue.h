/* A priority queue of numbers. */
#ifndef TW_PLAN_QUEUE_H
#define TW_PLAN_QUEUE_H

#include "compile/arena.h"

/* A binary heap: the least key is first and, among equal keys, the least value. Start it zeroed. */
typedef TW_VECTOR(uint64_t) tw_plan_queue;

static inline void tw_plan_enqueue(tw_arena *arena, tw_plan_queue *queue, uint32_t key,
                                   uint32_t value) {
    uint64_t item = (uint64_t)key << 32 | value;
    uint32_t at = queue->count;
    (void)TW_PUSH(arena, *queue, item);
    for (; at && queue->items[(at - 1) / 2] > item; at = (at - 1) / 2)
        queue->items[at] = queue->items[(at - 1) / 2];
    queue->items[at] = item;
}

/* The first value, of a queue that is not empty. */
static inline uint32_t tw_plan_peek(const tw_plan_queue *queue) {
    return (uint32_t)queue->items[0];
}

static inline uint32_t tw_plan_dequeue(tw_plan_queue *queue) {
    uint32_t first = tw_plan_peek(queue);
    uint64_t *items = queue->items;
    uint64_t last = items[--queue->count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
        child += items[child + 1] < items[child]; /* `last` is still there, past the end */
        if (items[child] >= last)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return first;
}

#endif
