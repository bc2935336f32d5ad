#include "verify/checker/workspace.h"

#include <string.h>

/* Leaves a few bits of an index free for tags. */
enum { MOST_ITEMS = 1 << 29 };

void tw_clear_workspace(tw_workspace *work) {
    tw_arena_free(&work->scratch);
    work->scratch.escape = work->lasting->escape;
    work->lent_count = 0;
}

void tw_free_workspace(tw_workspace *work) {
    tw_clear_workspace(work);
    for (uint32_t i = 0; i < work->blocks.count; i++)
        tw_resize(work->lasting->allocator, work->blocks.items[i].memory, 0);
    work->blocks.count = 0;
}

void tw_abandon_check(tw_workspace *work, const char *reason) {
    work->why_stopped = reason;
    longjmp(work->stop, 1);
}

bool tw_check_may_go_on(tw_workspace *work) {
    const tw_budget *budget = work->budget;
    work->effort = 0;
    return !budget->may_go_on || budget->may_go_on(budget->context, work->states);
}

static tw_lent_block *block_of(tw_workspace *work, const void *memory) {
    if (memory) {
        tw_lent_block *block = &work->blocks.items[work->lent_count - 1];
        while (block->memory != memory)
            block--;
        return block;
    }
    if (work->lent_count == work->blocks.count)
        (void)TW_PUSH(work->lasting, work->blocks, (tw_lent_block){0});
    return &work->blocks.items[work->lent_count++];
}

void *tw_reborrow(tw_workspace *work, void *memory, size_t size) {
    tw_lent_block *block = block_of(work, memory);
    if (block->size <= size) {
        void *moved = tw_resize(work->lasting->allocator, block->memory, size + 1);
        if (!moved)
            tw_abandon_check(work, "memory ran out while the graph was being checked");
        *block = (tw_lent_block){moved, size + 1};
    }
    return block->memory;
}

void *tw_borrow(tw_workspace *work, size_t count, size_t size) {
    return memset(tw_reborrow(work, NULL, count * size), 0, count * size);
}

void *tw_borrow_more(tw_workspace *work, void *items, uint32_t *capacity, size_t size) {
    if (*capacity >= MOST_ITEMS)
        tw_abandon_check(work, "the formula and the graph together have too many states");
    *capacity = *capacity ? *capacity * 2 : 64;
    return tw_reborrow(work, items, *capacity * size);
}
