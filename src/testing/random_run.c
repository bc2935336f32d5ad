#include "testing/random_run.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <tickwood/evolve.h>
#include <tickwood/tables.h>

#include "scenario/orders.h"

enum {
    OPEN_HORIZON = 100,   /* the ticks that things happen in, where the run has no set length */
    MOST_DRAWS = 1000,    /* of one mock's results, and of one entry's values */
    EDGE_ODDS = 8,        /* one number in so many is the lowest, and one the highest */
    MOST_FINE_DIGITS = 4, /* beyond those that the bounds share */
    ORDER_ODDS = 4,       /* one run in so many lacks an order */
    PACES = 4
};

typedef struct dice {
    uint64_t state;
} dice;

static uint64_t roll(dice *d) {
    return tw_random_bits(&d->state);
}

static uint64_t below(dice *d, uint64_t count) {
    return roll(d) % count;
}

static uint64_t between(dice *d, uint64_t low, uint64_t high) {
    return low + below(d, high - low + 1);
}

static double fraction(dice *d) {
    return tw_random_fraction(&d->state);
}

/* How long a thing stays as it is, on average: 1, 4, 16 or 64 calls or ticks. Some faults of a tree
 * show only when things flicker, and others only when they last. */
static uint64_t draw_pace(dice *d) {
    return UINT64_C(1) << 2 * below(d, PACES);
}

static double weight_of(const tw_mock *choices, uint32_t index) {
    return choices->details ? (double)choices->details[index].times : 1;
}

static uint32_t draw_choice(dice *d, const tw_mock *choices, double total) {
    uint32_t index = 0;
    double left = fraction(d) * total;
    while (index + 1 < choices->result_count && (left -= weight_of(choices, index)) >= 0)
        index++;
    return index;
}

static tw_drawn_mock draw_mock(dice *d, tw_arena *arena, const tw_random_mock *mock,
                               uint64_t horizon) {
    uint32_t count = mock->is_only_cover    ? 1
                     : horizon < MOST_DRAWS ? (uint32_t)horizon
                                            : MOST_DRAWS;
    uint32_t *results = TW_NEW_ARRAY(arena, uint32_t, count);
    double total = 0;
    for (uint32_t i = 0; i < mock->choices->result_count; i++)
        total += weight_of(mock->choices, i);
    uint64_t pace = draw_pace(d);
    for (uint32_t i = 0; i < count && !mock->is_only_cover; i++)
        results[i] = i && below(d, pace) ? results[i - 1] : draw_choice(d, mock->choices, total);
    return (tw_drawn_mock){mock, {results, count, count}};
}

double tw_round_to_digits(double number, int digits) {
    char text[TW_NUMBER_TEXT_SIZE];
    snprintf(text, sizeof text, "%.*e", digits - 1, number);
    return strtod(text, NULL);
}

static double draw_value(dice *d, const tw_random_range *range) {
    if (range->value_count)
        return (double)below(d, range->value_count);
    uint64_t edge = below(d, EDGE_ODDS);
    double span = range->high - range->low;
    if (edge < 2 || span == 0)
        return edge ? range->high : range->low;
    if (range->is_whole)
        return range->low + (double)below(d, (uint64_t)span + 1);
    double size = fmax(fabs(range->low), fabs(range->high));
    int digits = MOST_FINE_DIGITS + (size > span ? (int)log10(size / span) + 1 : 0);
    double value = tw_round_to_digits(range->low + fraction(d) * span, digits);
    return fmin(fmax(value, range->low), range->high);
}

static void draw_writes(dice *d, tw_arena *arena, tw_random_run *run, uint32_t index,
                        uint64_t horizon) {
    const tw_random_range *range = &run->plan->ranges.items[index];
    run->starts[index] = (tw_drawn_write){0, range, draw_value(d, range)};
    uint64_t pace = draw_pace(d) * (horizon / MOST_DRAWS + 1);
    for (uint64_t tick = 1; (tick += between(d, 1, 2 * pace - 1)) <= horizon;)
        (void)TW_PUSH(arena, run->writes, (tw_drawn_write){tick, range, draw_value(d, range)});
}

static tw_injection draw_fault(dice *d, tw_injection fault, uint64_t horizon) {
    if (fault.call) {
        fault.call = between(d, 1, fault.call);
        return fault;
    }
    uint64_t first = fault.first_tick ? fault.first_tick : 1;
    uint64_t last = fault.last_tick ? fault.last_tick : horizon > first ? horizon : first;
    /* Many runs are short, so an early start must be common. */
    fault.first_tick = between(d, first, first + (last - first) / draw_pace(d));
    if (below(d, 2))
        fault.last_tick = between(d, fault.first_tick, last);
    if (fault.delay >= TW_MILLISECOND && below(d, 2))
        fault.delay =
            (int64_t)between(d, 1, (uint64_t)(fault.delay / TW_MILLISECOND)) * TW_MILLISECOND;
    return fault;
}

static void draw_orders(dice *d, tw_arena *arena, tw_random_run *run, tw_scripted_order order,
                        uint64_t horizon) {
    uint64_t gap = 2 * draw_pace(d) * (horizon / MOST_DRAWS + 1) - 1;
    for (order.tick = between(d, 1, gap < horizon ? gap : horizon); order.tick <= horizon;
         order.tick += between(d, 1, gap))
        (void)TW_PUSH(arena, run->orders, order);
}

tw_random_run tw_draw_run(tw_arena *arena, const tw_random_plan *plan, uint64_t number) {
    dice d = {plan->seed};
    d.state = roll(&d) + number;
    d.state = roll(&d);
    tw_random_run run = {.plan = plan,
                         .ticks = plan->base->ticks,
                         .expect = plan->base->expect,
                         .mocks = TW_NEW_ARRAY(arena, tw_drawn_mock, plan->mocks.count),
                         .starts = TW_NEW_ARRAY(arena, tw_drawn_write, plan->ranges.count)};
    uint64_t horizon = run.ticks ? run.ticks : OPEN_HORIZON;
    for (uint32_t i = 0; i < plan->mocks.count; i++)
        run.mocks[i] = draw_mock(&d, arena, &plan->mocks.items[i], horizon);
    for (uint32_t i = 0; i < plan->ranges.count; i++)
        draw_writes(&d, arena, &run, i, horizon);
    for (uint32_t i = 0; i < plan->faults.count; i++)
        if (number == 1 || below(&d, 2))
            (void)TW_PUSH(arena, run.faults, draw_fault(&d, plan->faults.items[i], horizon));
    for (uint32_t i = 0; i < plan->orders.count; i++)
        if (number == 1 || below(&d, ORDER_ODDS))
            draw_orders(&d, arena, &run, plan->orders.items[i], horizon);
    return run;
}

static void add_mock(tw_arena *arena, tw_scenario *scenario, const tw_drawn_mock *drawn) {
    const tw_mock *choices = drawn->of->choices;
    uint32_t count = drawn->results.count;
    uint8_t *results = TW_NEW_ARRAY(arena, uint8_t, count);
    tw_result_detail *details =
        choices->details ? TW_NEW_ARRAY(arena, tw_result_detail, count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t choice = drawn->results.items[i];
        results[i] = choices->results[choice];
        if (details) {
            details[i] = choices->details[choice];
            details[i].times = 1;
        }
    }
    (void)TW_PUSH(arena, scenario->mocks, (tw_mock){drawn->of->key, results, details, count});
    for (uint32_t i = 0; details && !drawn->of->refines && i < choices->result_count; i++)
        for (const tw_yaml *key = choices->details[i].effects; key; key = tw_yaml_next_key(key))
            (void)TW_PUSH(arena, scenario->keys, key->text);
}

static const tw_yaml *written_value(tw_arena *arena, const tw_drawn_write *write) {
    const tw_random_range *range = write->range;
    if (range->value_count)
        return range->values[(uint32_t)write->value];
    char digits[TW_NUMBER_TEXT_SIZE];
    tw_format_value(tw_real(write->value), digits, sizeof digits);
    return tw_new_yaml_scalar(arena, tw_arena_string(arena, digits), range->key->next->place);
}

static void add_write(tw_arena *arena, tw_scenario *scenario, const tw_drawn_write *write) {
    tw_yaml *key = tw_arena_copy(arena, write->range->key, 1, sizeof *key);
    key->next = written_value(arena, write);
    tw_change change = {.tick = write->tick, .key = key, .order = scenario->changes.count};
    (void)TW_PUSH(arena, scenario->changes, change);
}

static bool is_reached(const tw_random_run *run, uint64_t tick) {
    return !run->ticks || tick <= run->ticks;
}

static void add_faults(tw_arena *arena, tw_scenario *scenario, const tw_random_run *run,
                       const tw_injections *faults) {
    for (uint32_t i = 0; i < faults->count; i++)
        if (is_reached(run, faults->items[i].first_tick))
            (void)TW_PUSH(arena, scenario->faults, faults->items[i]);
}

static void add_changes(tw_arena *arena, tw_scenario *scenario, const tw_random_run *run) {
    const tw_scenario *base = run->plan->base;
    for (uint32_t i = 0; i < base->changes.count; i++)
        if (is_reached(run, base->changes.items[i].tick))
            (void)TW_PUSH(arena, scenario->changes, base->changes.items[i]);
    for (uint32_t i = 0; i < scenario->changes.count; i++)
        scenario->changes.items[i].order = i;
    for (uint32_t i = 0; i < run->plan->ranges.count; i++) {
        add_write(arena, scenario, &run->starts[i]);
        (void)TW_PUSH(arena, scenario->keys, run->starts[i].range->key->text);
    }
    for (uint32_t i = 0; i < run->writes.count; i++)
        if (is_reached(run, run->writes.items[i].tick))
            add_write(arena, scenario, &run->writes.items[i]);
    tw_sort_changes(scenario);
}

static void add_orders(tw_arena *arena, tw_scenario *scenario, const tw_random_run *run,
                       const tw_scripted_orders *orders) {
    for (uint32_t i = 0; i < orders->count; i++) {
        tw_scripted_order order = orders->items[i];
        order.index = scenario->orders.count;
        if (is_reached(run, order.tick))
            (void)TW_PUSH(arena, scenario->orders, order);
    }
}

tw_scenario tw_scenario_of_run(tw_arena *arena, const tw_random_run *run) {
    const tw_random_plan *plan = run->plan;
    const tw_scenario *base = plan->base;
    tw_scenario scenario = {.ticks = run->ticks,
                            .period = base->period,
                            .has_autonomy = base->has_autonomy,
                            .autonomy = base->autonomy,
                            .parameters = base->parameters,
                            .root = base->root,
                            .expect = run->expect,
                            .document = base->document};
    for (uint32_t i = 0; i < base->keys.count; i++)
        (void)TW_PUSH(arena, scenario.keys, base->keys.items[i]);
    for (uint32_t i = 0; i < plan->fixed_mocks.count; i++)
        (void)TW_PUSH(arena, scenario.mocks, *plan->fixed_mocks.items[i]);
    for (uint32_t i = 0; i < plan->mocks.count; i++)
        if (run->mocks[i].results.count)
            add_mock(arena, &scenario, &run->mocks[i]);
    add_changes(arena, &scenario, run);
    add_faults(arena, &scenario, run, &base->faults);
    add_faults(arena, &scenario, run, &run->faults);
    add_orders(arena, &scenario, run, &base->orders);
    add_orders(arena, &scenario, run, &run->orders);
    tw_sort_orders(&scenario);
    return scenario;
}
