#include <stdlib.h>

#include <tickwood/executor.h>

#include "scenario/writer.h"

const char *tw_scenario_text(tw_arena *arena, const tw_sketch *sketch) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool is_whole = stream && tw_write_scenario(stream, sketch);
    is_whole &= stream && fclose(stream) == 0;
    /* A jump would leave the text unfreed. */
    jmp_buf *escape = arena->escape;
    arena->escape = NULL;
    const char *kept = is_whole ? tw_arena_text(arena, text, size) : NULL;
    arena->escape = escape;
    free(text);
    return kept;
}

static void add_write(tw_arena *arena, tw_sketched_writes *writes, const tw_yaml *key) {
    (void)TW_PUSH(arena, *writes, (tw_sketched_write){.key = key->text, .written = key->next});
}

static tw_sketched_mock sketch_mock(tw_arena *arena, const tw_mock *mock) {
    tw_sketched_mock sketched = {.key = mock->name->text};
    for (uint32_t i = 0; i < mock->result_count; i++) {
        tw_result_detail detail = mock->details ? mock->details[i] : (tw_result_detail){0};
        tw_sketched_result result = {.status = mock->results[i],
                                     .times = detail.times,
                                     .outcome = detail.outcome ? detail.outcome->text : NULL};
        for (const tw_yaml *key = detail.effects; key; key = tw_yaml_next_key(key))
            add_write(arena, &result.set, key);
        (void)TW_PUSH(arena, sketched.results, result);
    }
    return sketched;
}

/* An event's halt comes after its writes, so what follows a halt needs a new one. */
static tw_sketched_event *event_for(tw_arena *arena, tw_sketch *sketch, uint64_t tick) {
    uint32_t count = sketch->events.count;
    if (!count || sketch->events.items[count - 1].tick != tick ||
        sketch->events.items[count - 1].halt)
        (void)TW_PUSH(arena, sketch->events, (tw_sketched_event){.tick = tick});
    return &sketch->events.items[sketch->events.count - 1];
}

tw_sketch tw_sketch_of(tw_arena *arena, const tw_scenario *scenario) {
    tw_sketch sketch = {.ticks = scenario->ticks,
                        .period = scenario->period == TW_DEFAULT_PERIOD ? 0 : scenario->period,
                        .orders = scenario->orders,
                        .has_autonomy = scenario->has_autonomy,
                        .autonomy = scenario->autonomy,
                        .faults = scenario->faults,
                        .expect = scenario->expect};
    for (uint32_t i = 0; i < scenario->mocks.count; i++)
        (void)TW_PUSH(arena, sketch.mocks, sketch_mock(arena, &scenario->mocks.items[i]));
    for (uint32_t i = 0; i < scenario->changes.count; i++) {
        const tw_change *change = &scenario->changes.items[i];
        if (!change->tick)
            add_write(arena, &sketch.blackboard, change->key);
        else if (change->key)
            add_write(arena, &event_for(arena, &sketch, change->tick)->set, change->key);
        else
            event_for(arena, &sketch, change->tick)->halt = true;
    }
    return sketch;
}
