#include "plan/search/links.h"

tw_plan_lists tw_list_links(tw_arena *arena, tw_plan_links links, uint32_t count,
                            bool is_reversed) {
    uint32_t *starts = TW_NEW_ARRAY(arena, uint32_t, (size_t)count + 1);
    uint32_t *items = TW_NEW_ARRAY(arena, uint32_t, links.count);
    for (uint32_t i = 0; i < links.count; i++)
        starts[is_reversed ? links.items[i].to : links.items[i].from]++;
    for (uint32_t i = 0; i < count; i++)
        starts[i + 1] += starts[i];
    /* Each list is filled from its end, which leaves its start behind. */
    for (uint32_t i = links.count; i-- > 0;) {
        tw_plan_link link = links.items[i];
        items[--starts[is_reversed ? link.to : link.from]] = is_reversed ? link.from : link.to;
    }
    return (tw_plan_lists){starts, items};
}
