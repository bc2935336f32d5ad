/* While a request waits, the rest of the tree may still end the wait: a timer, a guard or another
 * branch. So the run ends only once nothing has changed for as long as any mock needs to give all
 * of its results, or after a very long wait. */
#include "scenario/stall.h"

#include <stdio.h>
#include <string.h>

#include <tickwood/checkpoint.h>

#include "core/engine.h"

enum {
    LONGEST_WAIT = 100000, /* in ticks, however much else goes on */
    /* What a real leaf or a fault will do cannot be told, so they get a minute of default periods.
     */
    PATIENCE_WITH_THE_UNKNOWN = 6000
};

struct tw_stall_watch {
    tw_arena *arena;
    const tw_chart *chart;
    uint64_t last_event;
    uint64_t patience;
    uint64_t waited; /* these two are in ticks, of one request */
    uint64_t unchanged;
    tw_part request;
    char *states; /* the last encoded state, and room for the next */
    size_t room;
    size_t size;
    char message[2 * TW_COMMAND_NAME_SIZE];
};

static uint64_t greater(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static bool is_real_leaf(const tw_record *at) {
    return at->shape <= TW_SHAPE_STATEFUL && !(at->behavior->flags & (TW_PURE | TW_MOCK));
}

static uint64_t calls_in_a_round(const tw_mock *mock) {
    uint64_t calls = 0;
    for (uint32_t i = 0; i < mock->result_count && calls < LONGEST_WAIT; i++)
        calls += mock->details ? mock->details[i].times : 1;
    return calls;
}

static uint64_t patience_for(const tw_scenario *scenario, const tw_program *program) {
    uint64_t patience = scenario->faults.count ? PATIENCE_WITH_THE_UNKNOWN : 1;
    for (uint32_t i = 1; i < program->record_count; i++)
        if (is_real_leaf(program->records + i))
            patience = PATIENCE_WITH_THE_UNKNOWN;
    for (uint32_t i = 0; i < scenario->mocks.count; i++)
        patience = greater(patience, calls_in_a_round(&scenario->mocks.items[i]));
    return patience;
}

static uint64_t last_event_of(const tw_scenario *scenario) {
    uint64_t last = 0;
    if (scenario->changes.count)
        last = scenario->changes.items[scenario->changes.count - 1].tick;
    if (scenario->orders.count)
        last = greater(last, scenario->orders.items[scenario->orders.count - 1].tick);
    for (uint32_t i = 0; i < scenario->faults.count; i++) {
        const tw_injection *fault = &scenario->faults.items[i];
        last = greater(last, greater(fault->first_tick, fault->last_tick));
    }
    return last;
}

tw_stall_watch *tw_watch_for_stall(tw_arena *arena, const tw_scenario *scenario,
                                   const tw_chart *chart, const tw_program *program) {
    if (scenario->ticks || !chart->count)
        return NULL;
    tw_stall_watch watch = {.arena = arena,
                            .chart = chart,
                            .last_event = last_event_of(scenario),
                            .patience = patience_for(scenario, program)};
    return tw_arena_copy(arena, &watch, 1, sizeof watch);
}

/* One that has been refused leaves its state with nowhere to go, just as one that waits does. */
static const tw_charted *first_held(const tw_stall_watch *watch, const tw_instance *instance,
                                    tw_part *part) {
    for (uint32_t i = 0; i < watch->chart->count; i++) {
        *part = watch->chart->items[i].part;
        tw_look_again(instance, part);
        if (part->is_waiting || part->is_refused)
            return &watch->chart->items[i];
    }
    return NULL;
}

static bool runs_a_real_action(const tw_instance *instance) {
    const tw_program *program = instance->program;
    for (const tw_record *at = program->records + 1; at < program->records + program->record_count;
         at++)
        if (is_real_leaf(at) && at->shape != TW_SHAPE_INSTANT &&
            tw_cell_of(instance, at)->phase == TW_PHASE_RUNNING)
            return true;
    return false;
}

static bool has_changed(tw_stall_watch *watch, const tw_instance *instance) {
    char *next = watch->states ? watch->states + watch->room : NULL;
    size_t size = tw_encode_state(instance, next, watch->room);
    if (!next || size > watch->room) {
        watch->states = TW_NEW_ARRAY(watch->arena, char, 4 * size);
        watch->room = watch->states ? 2 * size : 0;
        watch->size = 0;
        return true;
    }
    bool is_same = size == watch->size && !memcmp(watch->states, next, size);
    memcpy(watch->states, next, size);
    watch->size = size;
    return !is_same;
}

static const char *describe(tw_stall_watch *watch, const tw_way *way, tw_autonomy level) {
    if (watch->request.is_refused) {
        (void)snprintf(watch->message, sizeof watch->message,
                       "%s was refused, nothing else leads on, and the scenario has no event left",
                       way->path);
    } else {
        char need[TW_NEED_SIZE];
        tw_way locked = *way;
        locked.is_locked = watch->request.is_locked;
        (void)snprintf(watch->message, sizeof watch->message,
                       "%s waits for the operator, and the scenario has no event left: %s",
                       way->path, tw_describe_need(&locked, level, need));
    }
    return watch->message;
}

const char *tw_find_stall(tw_stall_watch *watch, const tw_instance *instance, uint64_t tick) {
    tw_part part = {0};
    const tw_charted *held = tick < watch->last_event ? NULL : first_held(watch, instance, &part);
    if (!held || part.place != watch->request.place || part.ticket != watch->request.ticket)
        watch->waited = watch->unchanged = 0;
    watch->request = part;
    if (!held)
        return NULL;
    bool is_still = !has_changed(watch, instance) && !runs_a_real_action(instance);
    watch->unchanged = is_still ? watch->unchanged + 1 : 0;
    return ++watch->waited > LONGEST_WAIT || watch->unchanged > watch->patience
               ? describe(watch, &held->way, tw_autonomy_of(instance))
               : NULL;
}
