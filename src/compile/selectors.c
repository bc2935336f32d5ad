#include "compile/selectors.h"

#include <string.h>

static tw_selector *new_selector(tw_selection *selection, uint32_t steps) {
    tw_selector *selector = TW_NEW(selection->arena, tw_selector);
    *selector = (tw_selector){.number = selection->selectors.count, .steps = steps};
    (void)TW_PUSH(selection->arena, selection->selectors, selector);
    return selector;
}

static tw_selector *add_selector(tw_selection *selection, const char *path) {
    tw_arena *arena = selection->arena;
    tw_selector *selector = selection->selectors.items[0];
    for (const char *step = path;; step++) {
        size_t size = strcspn(step, "/");
        void **next = tw_map_place(&selection->steps, arena, selector->number,
                                   tw_arena_text(arena, step, size));
        selector->goes_on = true;
        selector = *next = *next ? *next : new_selector(selection, selector->steps + 1);
        step += size;
        if (!*step)
            break;
    }
    /* A name may itself have a slash. */
    *tw_map_place(&selection->steps, arena, 0, path) = selector;
    return selector;
}

void tw_index_selectors(tw_selection *selection, const tw_supplies *supplies) {
    tw_selector *selector = new_selector(selection, 0);
    (void)TW_PUSH(selection->arena, selection->open, selector);
    const char *path = NULL;
    for (uint32_t i = 0; i < supplies->count; i++) {
        const tw_supply *supply = &supplies->items[i];
        if (supply->selector != path)
            selector = add_selector(selection, path = supply->selector);
        (void)TW_PUSH(selection->arena, selector->supplies, supply);
    }
}

static void take_step(tw_selection *selection, const tw_selector *from, const char *step,
                      tw_match match) {
    tw_selector *selector = match.selector = tw_map_get(&selection->steps, from->number, step);
    if (!selector)
        return;
    if (selector->supplies.count) {
        selector->has_matched = true;
        ++*(match.is_leaf ? &selector->leaves : &selector->others);
        (void)TW_PUSH(selection->arena, selection->matches, match);
    }
    if (selector->goes_on && !selector->is_open) {
        selector->is_open = true;
        (void)TW_PUSH(selection->arena, selection->open, selector);
    }
}

uint32_t tw_enter_node(tw_selection *selection, tw_element *element, const char *type_name,
                       bool is_leaf) {
    const char *name = tw_own_name_of(element);
    bool has_own_name = name && *name && strcmp(name, type_name) != 0;
    uint32_t above = selection->open.count;
    for (uint32_t i = 0; i < above; i++) {
        const tw_selector *from = selection->open.items[i];
        take_step(selection, from, type_name, (tw_match){NULL, element, false, is_leaf});
        if (has_own_name)
            take_step(selection, from, name, (tw_match){NULL, element, true, is_leaf});
    }
    return above;
}

void tw_leave_node(tw_selection *selection, uint32_t entered) {
    while (selection->open.count > entered)
        selection->open.items[--selection->open.count]->is_open = false;
}
