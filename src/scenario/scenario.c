#include "scenario/scenario.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <tickwood/executor.h>

#include "core/scalar.h"
#include "scenario/forms.h"
#include "scenario/values.h"

#define LONGEST_PERIOD (TW_SECOND * 24 * 60 * 60)

typedef struct scenario_reader {
    tw_scenario *scenario;
    tw_findings findings;
    jmp_buf escape;
} scenario_reader;

enum { TICKS, PERIOD, BLACKBOARD, MOCKS, EVENTS, SCENARIO_KEY_COUNT };
static const tw_yaml_form scenario_form = {
    "a scenario",
    (const char *const[]){"ticks", "period_ms", "blackboard", "mocks", "events", NULL}};

enum { TICK, SET, HALT, EVENT_KEY_COUNT };
static const tw_yaml_form event_form = {"an event",
                                        (const char *const[]){"tick", "set", "halt", NULL}};

/* 0 after a finding. */
static uint64_t read_count(scenario_reader *reader, const tw_yaml *node, const char *subject) {
    tw_value value = tw_yaml_spelled(node);
    int64_t count = 0;
    if (value.type != TW_BOOL && tw_is_whole(&value, &count) && count > 0)
        return (uint64_t)count;
    tw_yaml_refuse_scalar(&reader->findings, node, subject, "a whole number, 1 or more");
    return 0;
}

bool tw_period_from_milliseconds(tw_value milliseconds, int64_t *period) {
    double nanoseconds = milliseconds.type == TW_REAL ? milliseconds.as.real * TW_MILLISECOND : 0;
    bool fits = nanoseconds >= 1 && nanoseconds <= LONGEST_PERIOD;
    if (fits)
        *period = llround(nanoseconds);
    return fits;
}

static void read_timing(scenario_reader *reader, const tw_yaml *ticks, const tw_yaml *period) {
    tw_scenario *scenario = reader->scenario;
    if (period && !tw_period_from_milliseconds(tw_yaml_spelled(period), &scenario->period))
        tw_yaml_refuse_scalar(&reader->findings, period, "'period_ms'", TW_PERIOD_RANGE);
    if (!ticks)
        return;
    scenario->ticks = read_count(reader, ticks, "'ticks'");
    if (scenario->ticks > (uint64_t)(TW_NEVER / scenario->period))
        tw_find(&reader->findings, true, ticks->place,
                "the run would last longer than the limit of 292 years");
}

static uint8_t read_result(scenario_reader *reader, const tw_yaml *node) {
    const char *word = tw_yaml_is_scalar(node) ? node->text : "";
    for (tw_status status = TW_RUNNING; status <= TW_SKIPPED; status++)
        if (strcmp(word, tw_status_name(status)) == 0 && strlen(word) == node->size)
            return (uint8_t)status;
    tw_yaml_refuse(&reader->findings, node, "a result", "RUNNING, SUCCESS, FAILURE or SKIPPED");
    tw_nearest nearest = tw_nearest_to(word);
    for (tw_status status = TW_RUNNING; status <= TW_SKIPPED; status++)
        tw_consider(&nearest, tw_status_name(status));
    if (!tw_suggest_nearest(&reader->findings, &nearest) && strpbrk(word, ", "))
        tw_suggest(&reader->findings, "write several as [RUNNING, SUCCESS]");
    return TW_ERROR;
}

static void read_mock(scenario_reader *reader, const tw_yaml *name) {
    tw_arena *arena = &reader->scenario->arena;
    bool is_list = name->next->kind == TW_YAML_LIST;
    uint32_t count = is_list ? name->next->size : 1;
    if (!count)
        tw_find(&reader->findings, true, name->next->place, "a mock needs at least one result");
    uint8_t *results = TW_NEW_ARRAY(arena, uint8_t, count);
    const tw_yaml *result = is_list ? name->next->first : name->next;
    for (uint32_t i = 0; i < count; i++, result = result->next)
        results[i] = read_result(reader, result);
    (void)TW_PUSH(arena, reader->scenario->mocks, (tw_mock){name, results, count});
}

static void add_change(scenario_reader *reader, uint64_t tick, const tw_yaml *key, tw_value value) {
    tw_scenario *scenario = reader->scenario;
    tw_change change = {tick, key, value, scenario->changes.count};
    (void)TW_PUSH(&scenario->arena, scenario->changes, change);
}

static void read_writes(scenario_reader *reader, const tw_yaml *writes, const char *subject,
                        uint64_t tick) {
    for (const tw_yaml *key = tw_yaml_first_in(&reader->findings, writes, TW_YAML_MAPPING, subject);
         key; key = tw_yaml_next_key(key))
        add_change(reader, tick, key,
                   tw_yaml_is_scalar(key->next) ? tw_yaml_value(&reader->findings, key->next)
                                                : tw_none());
}

static void read_event(scenario_reader *reader, const tw_yaml *event) {
    const tw_yaml *values[EVENT_KEY_COUNT] = {0};
    /* A key that is missing may be the one that was misspelt. */
    bool sound = tw_yaml_read_form(&reader->findings, event, &event_form, values);
    if (sound && !values[TICK])
        tw_find(&reader->findings, true, event->place, "the event has no 'tick'");
    if (sound && !values[SET] && !values[HALT])
        tw_find(&reader->findings, true, event->place, "the event has neither 'set' nor 'halt'");

    uint64_t last = reader->scenario->ticks;
    uint64_t tick = values[TICK] ? read_count(reader, values[TICK], "'tick'") : 0;
    if (last && tick > last)
        tw_find(&reader->findings, false, values[TICK]->place,
                "tick %" PRIu64 " comes after the last one, which is %" PRIu64, tick, last);
    read_writes(reader, values[SET], "'set'", tick);
    tw_value halts = values[HALT] ? tw_yaml_spelled(values[HALT]) : tw_bool(false);
    if (halts.type != TW_BOOL)
        tw_yaml_refuse_scalar(&reader->findings, values[HALT], "'halt'", "true or false");
    else if (halts.as.integer)
        add_change(reader, tick, NULL, tw_none());
}

static int compare_changes(const void *left, const void *right) {
    const tw_change *a = left;
    const tw_change *b = right;
    if (a->tick != b->tick)
        return a->tick < b->tick ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void read_file(scenario_reader *reader, const char *path) {
    tw_scenario *scenario = reader->scenario;
    scenario->document.name = tw_arena_string(&scenario->arena, path);
    const tw_yaml *root = tw_read_yaml(&reader->findings, &scenario->document);
    if (!root)
        return;
    const tw_yaml *values[SCENARIO_KEY_COUNT] = {0};
    tw_yaml_read_form(&reader->findings, root, &scenario_form, values);
    read_timing(reader, values[TICKS], values[PERIOD]);
    read_writes(reader, values[BLACKBOARD], "'blackboard'", 0);
    for (const tw_yaml *name =
             tw_yaml_first_in(&reader->findings, values[MOCKS], TW_YAML_MAPPING, "'mocks'");
         name; name = tw_yaml_next_key(name))
        read_mock(reader, name);
    for (const tw_yaml *event =
             tw_yaml_first_in(&reader->findings, values[EVENTS], TW_YAML_LIST, "'events'");
         event; event = event->next)
        read_event(reader, event);
    if (scenario->changes.count)
        qsort(scenario->changes.items, scenario->changes.count, sizeof(tw_change), compare_changes);
}

static void read_within_memory(scenario_reader *reader, const char *path) {
    reader->scenario->arena.escape = &reader->escape;
    if (setjmp(reader->escape))
        reader->findings.out_of_memory = true;
    else
        read_file(reader, path);
    reader->scenario->arena.escape = NULL;
}

tw_scenario *tw_scenario_create(int64_t period) {
    tw_arena arena = {.allocator = &tw_libc_allocator};
    tw_scenario *scenario = TW_NEW(&arena, tw_scenario);
    if (scenario)
        *scenario = (tw_scenario){.period = period, .arena = arena};
    return scenario;
}

tw_scenario *tw_scenario_read(const char *path) {
    tw_scenario *scenario = tw_scenario_create(TW_DEFAULT_PERIOD);
    scenario_reader reader = {.scenario = scenario, .findings.out_of_memory = !scenario};
    if (scenario) {
        reader.findings.arena = &scenario->arena;
        read_within_memory(&reader, path);
    }
    tw_report_findings(&reader.findings, NULL);
    if (!tw_has_errors(&reader.findings))
        return scenario;
    tw_scenario_destroy(scenario);
    return NULL;
}

void tw_scenario_destroy(tw_scenario *scenario) {
    if (scenario)
        tw_arena_free(&scenario->arena);
}
