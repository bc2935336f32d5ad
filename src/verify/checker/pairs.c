#include "verify/checker/pairs.h"

#include <string.h>

static void make_slots(tw_pair_table *table, size_t count) {
    table->slots = tw_reborrow(table->work, table->slots, count * sizeof(uint32_t));
    memset(table->slots, 0, count * sizeof(uint32_t));
    table->mask = (uint32_t)(count - 1);
    for (uint32_t number = 1; number < table->list.count; number++) {
        const tw_numbered_pair *pair = tw_pair_at(table, number);
        *tw_slot_of_pair(table, pair->first, pair->second) = number;
    }
}

tw_pair_table tw_new_pair_table(tw_workspace *work, uint32_t expected) {
    tw_pair_table table = {.work = work};
    size_t count = 64;
    while (count / 2 < expected)
        count *= 2;
    TW_APPEND(work, table.list, (tw_numbered_pair){0});
    make_slots(&table, count);
    return table;
}

uint32_t tw_add_pair(tw_pair_table *table, uint32_t *slot, uint32_t first, uint32_t second) {
    uint32_t number = *slot = table->list.count;
    TW_APPEND(table->work, table->list, (tw_numbered_pair){first, second, 0});
    if (number > table->mask / 2)
        make_slots(table, ((size_t)table->mask + 1) * 2);
    return number;
}

uint32_t tw_number_list(tw_pair_table *table, const uint32_t *items, uint32_t count) {
    uint32_t list = 0;
    while (count)
        list = tw_number_pair(table, items[--count], list);
    return list;
}

void tw_unpack_list(const tw_pair_table *table, uint32_t list, uint32_t *items, uint32_t count) {
    for (uint32_t i = 0; i < count; i++, list = tw_pair_at(table, list)->second)
        items[i] = tw_pair_at(table, list)->first;
}
