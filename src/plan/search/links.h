/* Lists of numbers by number, side by side in memory. */
#ifndef TW_PLAN_LINKS_H
#define TW_PLAN_LINKS_H

#include "compile/arena.h"

typedef struct tw_plan_link {
    uint32_t from;
    uint32_t to;
} tw_plan_link;
typedef TW_VECTOR(tw_plan_link) tw_plan_links;

/* List `i` is `items[starts[i]]` up to `items[starts[i + 1]]`. */
typedef struct tw_plan_lists {
    const uint32_t *starts;
    const uint32_t *items;
} tw_plan_lists;

/* For each of `count` numbers, where its links lead or, if `is_reversed`, come from; in order. */
tw_plan_lists tw_list_links(tw_arena *arena, tw_plan_links links, uint32_t count, bool is_reversed);

/* Loops with `item` pointing at each number in a list. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TW_EACH_LISTED(item, lists, list)                                         \
    for (const uint32_t *item = (lists).items + (lists).starts[list],             \
                        *item##_end = (lists).items + (lists).starts[(list) + 1]; \
         item < item##_end; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
