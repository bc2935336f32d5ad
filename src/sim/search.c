#include "sim/search.h"

#include <stdlib.h>
#include <string.h>

/* A cell's state is 0, or flags and the step that reached it. */
enum { STEP_MASK = 7, REACHED = 8, SETTLED = 16 };
enum { STRAIGHT = 5, DIAGONAL = 7 };

static const struct {
    int x, y;
    uint32_t length;
} steps[] = {{1, 0, STRAIGHT}, {-1, 0, STRAIGHT}, {0, 1, STRAIGHT},  {0, -1, STRAIGHT},
             {1, 1, DIAGONAL}, {-1, 1, DIAGONAL}, {1, -1, DIAGONAL}, {-1, -1, DIAGONAL}};

static uint32_t least_cost(const tw_search *search, int column, int row) {
    int across = abs(column - search->aim_column);
    int up = abs(row - search->aim_row);
    int diagonals = across < up ? across : up;
    return (uint32_t)(TW_LIGHTEST *
                      (STRAIGHT * (across + up - 2 * diagonals) + DIAGONAL * diagonals));
}

static void open_cell(tw_search *search, int cell, uint32_t cost, uint32_t estimate, size_t step) {
    search->costs[cell] = cost;
    search->states[cell] = (uint8_t)(REACHED | step);
    search->first_touched = cell < search->first_touched ? cell : search->first_touched;
    search->last_touched = cell > search->last_touched ? cell : search->last_touched;
    search->out_of_memory |=
        !TW_PUSH(search->arena, search->buckets[estimate % TW_BUCKET_COUNT], cell);
    search->open_count++;
}

static bool has_memory(tw_search *search) {
    const tw_grid *grid = search->costmap->scene.grid;
    size_t count = (size_t)grid->width * (size_t)grid->height;
    if (!search->costs)
        search->costs = TW_NEW_ARRAY(search->arena, uint32_t, count);
    if (search->costs && !search->states)
        search->states = TW_NEW_ARRAY(search->arena, uint8_t, count);
    return search->states != NULL;
}

static void begin(tw_search *search, int start, int goal) {
    int width = search->costmap->scene.grid->width;
    search->out_of_memory = !has_memory(search);
    if (search->out_of_memory)
        return;
    memset(search->states + search->first_touched, 0,
           (size_t)(search->last_touched - search->first_touched) + 1);
    for (size_t i = 0; i < TW_BUCKET_COUNT; i++)
        search->buckets[i].count = 0;
    search->open_count = 0;
    search->changes = search->costmap->changes;
    search->goal = search->first_touched = search->last_touched = goal;
    search->aim_column = start % width;
    search->aim_row = start / width;
    uint32_t estimate = least_cost(search, goal % width, goal / width);
    search->bucket = estimate % TW_BUCKET_COUNT;
    open_cell(search, goal, 0, estimate, 0);
}

static int take_best(tw_search *search) {
    while (!search->buckets[search->bucket].count)
        search->bucket = (search->bucket + 1) % TW_BUCKET_COUNT;
    search->open_count--;
    return search->buckets[search->bucket].items[--search->buckets[search->bucket].count];
}

static void settle(tw_search *search, int cell) {
    const uint8_t *weights = search->costmap->weights;
    int width = search->costmap->scene.grid->width;
    int column = cell % width;
    int row = cell / width;
    search->states[cell] |= SETTLED;
    search->expansions++;
    for (size_t i = 0; i < TW_COUNT(steps); i++) {
        int next = cell + steps[i].y * width + steps[i].x;
        uint8_t state = search->states[next];
        if ((state & SETTLED) || weights[next] == TW_BLOCKED_CELL)
            continue;
        uint32_t cost = search->costs[cell] + steps[i].length * weights[next];
        if (!state || cost < search->costs[next])
            open_cell(search, next, cost,
                      cost + least_cost(search, column + steps[i].x, row + steps[i].y), i);
    }
}

bool tw_search_connects(tw_search *search, int start, int goal) {
    if (!search->states || search->out_of_memory || goal != search->goal ||
        search->changes != search->costmap->changes)
        begin(search, start, goal);
    while (!search->out_of_memory && !(search->states[start] & SETTLED)) {
        if (!search->open_count)
            return false;
        int cell = take_best(search);
        if (!(search->states[cell] & SETTLED))
            settle(search, cell);
    }
    return !search->out_of_memory;
}

int tw_search_next(const tw_search *search, int cell) {
    size_t step = search->states[cell] & STEP_MASK;
    return cell - steps[step].y * search->costmap->scene.grid->width - steps[step].x;
}
