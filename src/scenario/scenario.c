#include "scenario/scenario.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <tickwood/executor.h>

#include "compile/text.h"
#include "scenario/forms.h"
#include "scenario/orders.h"
#include "scenario/values.h"

#define LONGEST_PERIOD (TW_SECOND * 24 * 60 * 60)

enum {
    TICKS,
    PERIOD,
    BLACKBOARD,
    MOCKS,
    EVENTS,
    FAULTS,
    NAME,
    TREE,
    EXPECT,
    RANDOM,
    STAND_INS,
    AUTONOMY,
    PARAMETERS,
    SCENARIO_KEY_COUNT
};
static const tw_yaml_form scenario_form = {
    "a scenario",
    (const char *const[]){"ticks", "period_ms", "blackboard", "mocks", "events", "faults", "name",
                          "tree", "expect", "random", "stand_ins", "autonomy", "parameters", NULL}};

enum { RESULT, EFFECTS, TIMES, OUTCOME, RESULT_KEY_COUNT };
static const tw_yaml_form result_form = {
    "a result", (const char *const[]){"result", "set", "times", "outcome", NULL}};

/* The keys after `halt`, in the order in which one event's are obeyed. */
static const tw_verb event_verbs[] = {TW_VERB_LEVEL,  TW_VERB_UNLOCK,  TW_VERB_LOCK,
                                      TW_VERB_REFUSE, TW_VERB_APPROVE, TW_VERB_FORCE,
                                      TW_VERB_PREEMPT};
enum { TICK, SET, HALT, FIRST_VERB, EVENT_KEY_COUNT = FIRST_VERB + TW_COUNT(event_verbs) };
static const tw_yaml_form event_form = {
    "an event", (const char *const[]){"tick", "set", "halt", "autonomy", "unlock", "lock", "refuse",
                                      "approve", "force", "preempt", NULL}};

bool tw_period_from_milliseconds(tw_value milliseconds, int64_t *period) {
    double nanoseconds = milliseconds.type == TW_REAL ? milliseconds.as.real * TW_MILLISECOND : 0;
    bool fits = nanoseconds >= 1 && nanoseconds <= LONGEST_PERIOD;
    if (fits)
        *period = llround(nanoseconds);
    return fits;
}

void tw_read_period(tw_scenario *scenario, tw_findings *findings, const tw_yaml *period_ms) {
    if (period_ms && !tw_period_from_milliseconds(tw_yaml_spelled(period_ms), &scenario->period))
        tw_yaml_refuse_scalar(findings, period_ms, "'period_ms'", TW_PERIOD_RANGE);
}

static void read_ticks(tw_scenario *scenario, tw_findings *findings, const tw_yaml *ticks) {
    if (!ticks)
        return;
    scenario->ticks = tw_yaml_count(findings, ticks, "'ticks'");
    if (scenario->ticks > (uint64_t)(TW_NEVER / scenario->period))
        tw_find(findings, true, ticks->place,
                "the run would last longer than the limit of 292 years");
}

/* TW_IDLE for any other word. */
static tw_status result_spelt_by(const tw_yaml *word) {
    for (tw_status status = TW_RUNNING; tw_yaml_is_scalar(word) && status <= TW_SKIPPED; status++)
        if (tw_is_word(word->text, word->size, tw_status_name(status)))
            return status;
    return TW_IDLE;
}

tw_status tw_read_result(tw_findings *findings, const tw_yaml *word) {
    tw_status spelt = result_spelt_by(word);
    if (spelt)
        return spelt;
    const char *text = tw_yaml_is_scalar(word) ? word->text : "";
    tw_yaml_refuse(findings, word, "a result", "RUNNING, SUCCESS, FAILURE or SKIPPED");
    tw_nearest nearest = tw_nearest_to(text);
    for (tw_status status = TW_RUNNING; status <= TW_SKIPPED; status++)
        tw_consider(&nearest, tw_status_name(status));
    if (!tw_suggest_nearest(findings, &nearest) && strpbrk(text, ", "))
        tw_suggest(findings, "write several as [RUNNING, SUCCESS]");
    return TW_ERROR;
}

static bool could_be_outcome(const tw_yaml *word) {
    return tw_yaml_is_scalar(word) && !tw_yaml_is_null(word) && word->size &&
           strcspn(word->text, "|;") == word->size;
}

/* Whatever is near a result is taken for a slip. The tree decides on the rest. */
static bool is_lone_outcome(const tw_yaml *word) {
    if (!could_be_outcome(word) || !tw_is_letter(*word->text) || strpbrk(word->text, ", "))
        return false;
    tw_nearest nearest = tw_nearest_to(word->text);
    for (tw_status status = TW_IDLE; status <= TW_ERROR; status++)
        tw_consider(&nearest, tw_status_name(status));
    return !nearest.best;
}

static const tw_yaml *read_outcome(tw_findings *findings, const tw_yaml *word, tw_status status) {
    if (!word || status == TW_ERROR)
        return NULL;
    if (!could_be_outcome(word))
        tw_yaml_refuse(findings, word, "'outcome'", "one name");
    else if (status != TW_SUCCESS && status != TW_FAILURE)
        tw_find(findings, true, word->place, "only SUCCESS and FAILURE can have an outcome");
    return word;
}

static tw_status read_detailed_result(tw_scenario *scenario, tw_findings *findings,
                                      const tw_yaml *result, tw_result_detail *detail) {
    const tw_yaml *values[RESULT_KEY_COUNT] = {0};
    if (tw_yaml_read_form(findings, result, &result_form, values) && !values[RESULT])
        tw_find(findings, true, result->place, "the mapping has no 'result'");
    if (values[TIMES])
        detail->times = tw_yaml_count(findings, values[TIMES], "'times'");
    detail->effects = tw_yaml_first_in(findings, values[EFFECTS], TW_YAML_MAPPING, "'set'");
    for (const tw_yaml *key = detail->effects; key; key = tw_yaml_next_key(key))
        (void)TW_PUSH(findings->arena, scenario->keys, key->text);
    tw_status status = values[RESULT] ? tw_read_result(findings, values[RESULT]) : TW_ERROR;
    detail->outcome = read_outcome(findings, values[OUTCOME], status);
    return status;
}

static tw_result_detail *plain_details(tw_arena *arena, uint32_t count) {
    tw_result_detail *details = TW_NEW_ARRAY(arena, tw_result_detail, count);
    for (uint32_t i = 0; i < count; i++)
        details[i].times = 1;
    return details;
}

static void read_mock(tw_scenario *scenario, tw_findings *findings, const tw_yaml *name) {
    bool is_list = name->next->kind == TW_YAML_LIST;
    uint32_t count = is_list ? name->next->size : 1;
    if (!count)
        tw_find(findings, true, name->next->place, "a mock needs at least one result");
    uint8_t *results = TW_NEW_ARRAY(findings->arena, uint8_t, count);
    tw_result_detail *details = NULL;
    const tw_yaml *result = is_list ? name->next->first : name->next;
    for (uint32_t i = 0; i < count; i++, result = result->next) {
        if (result->kind == TW_YAML_MAPPING) {
            details = details ? details : plain_details(findings->arena, count);
            results[i] = (uint8_t)read_detailed_result(scenario, findings, result, &details[i]);
        } else if (!result_spelt_by(result) && is_lone_outcome(result)) {
            details = details ? details : plain_details(findings->arena, count);
            details[i] = (tw_result_detail){.times = 1, .outcome = result, .is_lone_word = true};
            results[i] = TW_FAILURE;
        } else {
            results[i] = (uint8_t)tw_read_result(findings, result);
        }
    }
    (void)TW_PUSH(findings->arena, scenario->mocks, (tw_mock){name, results, details, count});
}

void tw_read_mocks(tw_scenario *scenario, tw_findings *findings, const tw_yaml *mocks) {
    for (const tw_yaml *name = tw_yaml_first_in(findings, mocks, TW_YAML_MAPPING, "'mocks'"); name;
         name = tw_yaml_next_key(name))
        read_mock(scenario, findings, name);
}

static void read_stand_ins(tw_scenario *scenario, tw_findings *findings, const tw_yaml *stand_ins) {
    tw_map mocked = {0};
    for (uint32_t i = 0; stand_ins && i < scenario->mocks.count; i++)
        *tw_map_place(&mocked, findings->arena, 0, scenario->mocks.items[i].name->text) = &mocked;
    for (const tw_yaml *name =
             tw_yaml_first_in(findings, stand_ins, TW_YAML_MAPPING, "'stand_ins'");
         name; name = tw_yaml_next_key(name)) {
        if (tw_map_get(&mocked, 0, name->text))
            tw_find(findings, true, name->place, "'%s' is among the mocks too", name->text);
        read_mock(scenario, findings, name);
        scenario->stand_in_count++;
    }
}

void tw_drop_stand_ins(tw_scenario *scenario) {
    scenario->mocks.count -= scenario->stand_in_count;
    scenario->stand_in_count = 0;
}

static void add_change(tw_scenario *scenario, tw_findings *findings, uint64_t tick,
                       const tw_yaml *key) {
    bool is_scalar = key && tw_yaml_is_scalar(key->next);
    tw_change change = {tick, key, is_scalar ? tw_yaml_value(findings, key->next) : tw_none(),
                        scenario->changes.count};
    (void)TW_PUSH(findings->arena, scenario->changes, change);
    if (key)
        (void)TW_PUSH(findings->arena, scenario->keys, key->text);
}

static void read_writes(tw_scenario *scenario, tw_findings *findings, const tw_yaml *writes,
                        const char *subject, uint64_t tick) {
    for (const tw_yaml *key = tw_yaml_first_in(findings, writes, TW_YAML_MAPPING, subject); key;
         key = tw_yaml_next_key(key))
        add_change(scenario, findings, tick, key);
}

void tw_read_blackboard(tw_scenario *scenario, tw_findings *findings, const tw_yaml *blackboard) {
    read_writes(scenario, findings, blackboard, "'blackboard'", 0);
}

static void read_event(tw_scenario *scenario, tw_findings *findings, const tw_yaml *event) {
    const tw_yaml *values[EVENT_KEY_COUNT] = {0};
    /* A key that is missing may be the one that was misspelt. */
    bool sound = tw_yaml_read_form(findings, event, &event_form, values);
    if (sound && !values[TICK])
        tw_find(findings, true, event->place, "the event has no 'tick'");
    bool acts = false;
    for (size_t key = SET; key < EVENT_KEY_COUNT; key++)
        acts |= values[key] != NULL;
    if (sound && !acts)
        tw_find(findings, true, event->place,
                "the event has neither 'set' nor 'halt', nor anything for the operator");

    uint64_t last = scenario->ticks;
    uint64_t tick = values[TICK] ? tw_yaml_count(findings, values[TICK], "'tick'") : 0;
    if (last && tick > last)
        tw_find(findings, false, values[TICK]->place,
                "tick %" PRIu64 " comes after the last one, which is %" PRIu64, tick, last);
    read_writes(scenario, findings, values[SET], "'set'", tick);
    if (tw_yaml_flag(findings, values[HALT], "'halt'"))
        add_change(scenario, findings, tick, NULL);
    for (size_t i = 0; i < TW_COUNT(event_verbs); i++)
        tw_read_orders(scenario, findings, tick, event_verbs[i], values[FIRST_VERB + i]);
}

static int compare_changes(const void *left, const void *right) {
    const tw_change *a = left;
    const tw_change *b = right;
    if (a->tick != b->tick)
        return a->tick < b->tick ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void tw_sort_changes(tw_scenario *scenario) {
    if (scenario->changes.count)
        qsort(scenario->changes.items, scenario->changes.count, sizeof(tw_change), compare_changes);
}

static void read_keys(tw_scenario *scenario, tw_findings *findings) {
    const tw_yaml *values[SCENARIO_KEY_COUNT] = {0};
    tw_yaml_read_form(findings, scenario->root, &scenario_form, values);
    tw_read_period(scenario, findings, values[PERIOD]);
    read_ticks(scenario, findings, values[TICKS]);
    tw_read_blackboard(scenario, findings, values[BLACKBOARD]);
    tw_read_mocks(scenario, findings, values[MOCKS]);
    read_stand_ins(scenario, findings, values[STAND_INS]);
    for (const tw_yaml *event =
             tw_yaml_first_in(findings, values[EVENTS], TW_YAML_LIST, "'events'");
         event; event = event->next)
        read_event(scenario, findings, event);
    tw_sort_changes(scenario);
    tw_sort_orders(scenario);
    scenario->has_autonomy =
        values[AUTONOMY] && tw_read_autonomy(findings, values[AUTONOMY], &scenario->autonomy);
    scenario->faults = tw_read_faults(findings, values[FAULTS], scenario->period, scenario->ticks);
    tw_read_parameters(&scenario->parameters, findings, values[PARAMETERS]);
    scenario->name = values[NAME];
    scenario->tree = values[TREE];
    scenario->expect = values[EXPECT];
    scenario->random = values[RANDOM];
}

static void read_document(tw_scenario *scenario, tw_findings *findings, const tw_document *given) {
    tw_document *document = &scenario->document;
    document->name = tw_arena_string(&scenario->arena, given->name);
    document->text = given->text ? tw_arena_text(&scenario->arena, given->text, given->size) : NULL;
    document->size = given->size;
    scenario->root = tw_read_yaml(findings, document);
    if (scenario->root)
        read_keys(scenario, findings);
}

static void read_within_memory(tw_scenario *scenario, tw_findings *findings,
                               const tw_document *document) {
    jmp_buf escape;
    scenario->arena.escape = &escape;
    if (setjmp(escape))
        findings->out_of_memory = true;
    else
        read_document(scenario, findings, document);
    scenario->arena.escape = NULL;
}

tw_scenario *tw_scenario_create(int64_t period) {
    tw_arena arena = {.allocator = &tw_libc_allocator};
    tw_scenario *scenario = TW_NEW(&arena, tw_scenario);
    if (scenario)
        *scenario = (tw_scenario){.period = period, .arena = arena};
    return scenario;
}

tw_scenario *tw_scenario_load(const tw_document *document, const tw_load_options *options) {
    tw_scenario *scenario = tw_scenario_create(TW_DEFAULT_PERIOD);
    tw_findings findings = {.out_of_memory = !scenario};
    if (scenario) {
        findings.arena = &scenario->arena;
        read_within_memory(scenario, &findings, document);
    }
    tw_report_findings(&findings, options);
    if (!tw_has_errors(&findings))
        return scenario;
    tw_scenario_destroy(scenario);
    return NULL;
}

tw_scenario *tw_scenario_read(const char *path) {
    return tw_scenario_load(&(tw_document){.name = path}, NULL);
}

void tw_scenario_destroy(tw_scenario *scenario) {
    if (scenario)
        tw_arena_free(&scenario->arena);
}
