/* Each step changes the run in place, and undoes that unless it still fails. */
#include "testing/shrink.h"

#include <string.h>

enum { MOST_TRIES = 5000, MOST_ROUNDED_DIGITS = 3 };

typedef struct shrinker {
    tw_arena *arena;
    tw_random_run *run;
    tw_shrink_test *test;
    void *context;
    uint64_t tick; /* of the failure */
    uint32_t tries;
    bool has_shrunk;
} shrinker;

static bool still_fails(shrinker *s) {
    uint64_t tick = s->tries++ < MOST_TRIES ? s->test(s->context, s->run) : 0;
    if (tick) {
        s->tick = tick;
        s->has_shrunk = true;
    }
    return tick != 0;
}

static void swap_bytes(void *a, void *b, size_t size) {
    for (unsigned char *x = a, *y = b; size--; x++, y++) {
        unsigned char held = *x;
        *x = *y;
        *y = held;
    }
}

/* `other` is spoilt. */
static bool try_instead(shrinker *s, void *part, void *other, size_t size) {
    if (!memcmp(part, other, size))
        return false;
    swap_bytes(part, other, size);
    if (still_fails(s))
        return true;
    swap_bytes(part, other, size);
    return false;
}

static bool try_count(shrinker *s, uint64_t *count, uint64_t other) {
    return try_instead(s, count, &other, sizeof other);
}

static void lower(shrinker *s, uint64_t *count, uint64_t least) {
    if (*count <= least || try_count(s, count, least))
        return;
    for (uint64_t step = (*count - least + 1) / 2; step; step /= 2)
        while (*count > least + step && try_count(s, count, *count - step)) {
        }
}

/* Drops ever shorter stretches of a list, from its end, since what is late is mostly unused. */
static void drop_items(shrinker *s, void *items, uint32_t *count, size_t size, uint32_t fewest) {
    char *before = *count ? tw_arena_take(s->arena, *count, size) : NULL;
    for (uint32_t length = *count > fewest ? *count - fewest : 0; length; length /= 2) {
        for (uint32_t end = *count; end >= length && *count - length >= fewest; end -= length) {
            char *gap = (char *)items + (end - length) * size;
            size_t moved = (*count - end + length) * size;
            if (s->tries >= MOST_TRIES)
                return;
            memcpy(before, gap, moved);
            memcpy(gap, before + length * size, moved - length * size);
            *count -= length;
            if (!still_fails(s)) {
                memcpy(gap, before, moved);
                *count += length;
            }
        }
    }
}

#define DROP_ITEMS(s, list, fewest) \
    drop_items(s, (list).items, &(list).count, TW_ITEM_SIZE(list), fewest)

/* With one result for every call, a mock no longer ties the events to their ticks. */
static void try_constants(shrinker *s, tw_drawn_mock *mock) {
    for (uint32_t choice = 0; mock->results.count > 1 && choice < mock->of->choices->result_count;
         choice++) {
        uint32_t count = mock->results.count;
        uint32_t first = mock->results.items[0];
        mock->results.count = 1;
        mock->results.items[0] = choice;
        if (!still_fails(s)) {
            mock->results.count = count;
            mock->results.items[0] = first;
        }
    }
}

/* A result that is listed earlier counts as plainer. */
static void shrink_mock(shrinker *s, tw_drawn_mock *mock) {
    uint32_t none = 0;
    if (mock->of->refines)
        try_instead(s, &mock->results.count, &none, sizeof none);
    try_constants(s, mock);
    DROP_ITEMS(s, mock->results, 1);
    for (uint32_t i = 0; i < mock->results.count; i++) {
        uint32_t *result = &mock->results.items[i];
        for (uint32_t choice = 0; choice < *result; choice++)
            try_instead(s, result, &(uint32_t){choice}, sizeof choice);
    }
}

static bool try_value(shrinker *s, tw_drawn_write *write, double value) {
    const tw_random_range *range = write->range;
    bool fits = range->value_count || (value >= range->low && value <= range->high);
    return fits && (value == write->value || try_instead(s, &write->value, &value, sizeof value));
}

static void shrink_value(shrinker *s, tw_drawn_write *write) {
    bool is_plain = try_value(s, write, 0) || write->range->value_count;
    for (int digits = 1; !is_plain && digits <= MOST_ROUNDED_DIGITS; digits++)
        is_plain = try_value(s, write, tw_round_to_digits(write->value, digits));
}

/* The value may do as the entry's first, which spares the write in the next round. */
static void shrink_write(shrinker *s, tw_drawn_write *write) {
    tw_random_run *run = s->run;
    tw_drawn_write *start = &run->starts[write->range - run->plan->ranges.items];
    tw_drawn_write before = *start;
    tw_drawn_write moved = *write;
    start->value = write->value;
    *write = run->writes.items[--run->writes.count];
    if (still_fails(s))
        return;
    run->writes.count++;
    *write = moved;
    *start = before;
    lower(s, &write->tick, 2);
    shrink_value(s, write);
}

static void shrink_fault(shrinker *s, tw_injection *fault, const tw_injection *bounds) {
    uint64_t milliseconds = (uint64_t)(fault->delay / TW_MILLISECOND);
    try_count(s, &fault->last_tick, bounds->last_tick);
    lower(s, &fault->first_tick, bounds->first_tick);
    lower(s, &fault->call, 1);
    for (uint64_t step = milliseconds / 2; step; step /= 2) {
        int64_t shorter = fault->delay - (int64_t)step * TW_MILLISECOND;
        if (shorter > 0)
            try_instead(s, &fault->delay, &shorter, sizeof shorter);
    }
}

static void shrink_faults(shrinker *s) {
    tw_random_run *run = s->run;
    DROP_ITEMS(s, run->faults, 0);
    const tw_injection *bounds = run->plan->faults.items;
    for (uint32_t i = 0; i < run->faults.count; i++) {
        while (bounds->subject != run->faults.items[i].subject)
            bounds++;
        shrink_fault(s, &run->faults.items[i], bounds);
    }
}

/* Only what follows the failure is cut: a run that is too short fails `eventually` for no fault of
 * the tree's. */
static void cut_ticks(shrinker *s) {
    if (s->tick < s->run->ticks)
        try_count(s, &s->run->ticks, s->tick);
}

static void shrink_once(shrinker *s) {
    tw_random_run *run = s->run;
    shrink_faults(s);
    DROP_ITEMS(s, run->orders, 0);
    DROP_ITEMS(s, run->writes, 0);
    for (uint32_t i = 0; i < run->plan->mocks.count; i++)
        shrink_mock(s, &run->mocks[i]);
    for (uint32_t i = 0; i < run->orders.count; i++)
        lower(s, &run->orders.items[i].tick, 1);
    for (uint32_t i = run->writes.count; i--;)
        shrink_write(s, &run->writes.items[i]);
    for (uint32_t i = 0; i < run->plan->ranges.count; i++)
        shrink_value(s, &run->starts[i]);
}

static tw_yaml *lone_copy(tw_arena *arena, const tw_yaml *node) {
    tw_yaml *copy = tw_arena_copy(arena, node, 1, sizeof *node);
    copy->next = NULL;
    return copy;
}

/* The collection with only the pair or the item that holds `part`, and so on for `levels`. */
static const tw_yaml *keep_only(tw_arena *arena, const tw_yaml *node, const tw_yaml *part,
                                int levels) {
    bool is_mapping = node->kind == TW_YAML_MAPPING;
    const tw_yaml *holder = NULL;
    for (const tw_yaml *at = levels && node != part ? node->first : NULL; at;
         at = is_mapping ? tw_yaml_next_key(at) : at->next)
        holder = at->place.offset <= part->place.offset ? at : holder;
    tw_yaml *copy = lone_copy(arena, node);
    if (holder) {
        tw_yaml *kept = lone_copy(arena, holder);
        kept->next = is_mapping ? keep_only(arena, holder->next, part, levels - 1) : NULL;
        copy->first = kept;
        copy->size = !is_mapping;
    }
    return copy;
}

void tw_shrink(tw_arena *arena, tw_random_run *run, const tw_yaml *expectation, uint64_t tick,
               tw_shrink_test *test, void *context) {
    shrinker s = {.arena = arena, .run = run, .test = test, .context = context, .tick = tick};
    if (expectation) {
        const tw_yaml *all = run->expect;
        run->expect = keep_only(arena, all, expectation, 2);
        run->expect = still_fails(&s) ? run->expect : all;
    }
    do {
        s.has_shrunk = false;
        shrink_once(&s);
    } while (s.has_shrunk);
    /* An error ends the run by itself, and the other expectations need their ticks. */
    s.tries = 0;
    if (expectation)
        cut_ticks(&s);
}
