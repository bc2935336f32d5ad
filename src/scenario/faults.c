#include "scenario/faults.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "scenario/forms.h"
#include "scenario/values.h"

#define MOST_MILLISECONDS 9e12

enum { MS = TW_INJECTION_KINDS, CALL, FROM_TICK, TO_TICK, FROM_MS, TO_MS, FAULT_KEY_COUNT };
static const tw_yaml_form fault_form = {
    "a fault", (const char *const[]){"fail", "delay", "silence", "stale", "slow", "ms", "call",
                                     "from_tick", "to_tick", "from_ms", "to_ms", NULL}};

const char *tw_injection_word(tw_injection_kind kind) {
    return fault_form.keys[kind];
}

static int64_t read_time(tw_findings *findings, const tw_yaml *node, const char *subject) {
    tw_value ms = tw_yaml_spelled(node);
    if (ms.type == TW_REAL && ms.as.real >= 0 && ms.as.real <= MOST_MILLISECONDS)
        return llround(ms.as.real * TW_MILLISECOND);
    tw_yaml_refuse_scalar(findings, node, subject, "a number of milliseconds from 0 to 9e12");
    return 0;
}

static void read_subject(tw_findings *findings, const tw_yaml *fault, const tw_yaml *const *values,
                         tw_injection *injection) {
    uint32_t kinds = 0;
    for (tw_injection_kind kind = 0; kind < TW_INJECTION_KINDS; kind++) {
        if (values[kind]) {
            *injection = (tw_injection){.kind = kind, .subject = values[kind]};
            kinds++;
        }
    }
    const tw_yaml *subject = injection->subject;
    if (kinds != 1) {
        tw_find(findings, true, fault->place,
                "a fault needs exactly one of 'fail', 'delay', 'silence', 'stale' and 'slow'");
    } else if (!tw_yaml_is_scalar(subject) || !subject->size ||
               strlen(subject->text) != subject->size) {
        tw_yaml_refuse(findings, subject, "what a fault applies to", "one name");
        if (tw_yaml_is_null(subject))
            tw_suggest(findings, "a node's number needs quotes: \"#12\"");
    }
}

static void refuse_both(tw_findings *findings, const tw_yaml *const *values, int tick, int time) {
    if (values[tick] && values[time])
        tw_find(findings, true, values[time]->place, "'%s' does not go with '%s'",
                fault_form.keys[time], fault_form.keys[tick]);
}

/* Tick n is at n - 1 periods, and both ends are included. */
static void read_window(tw_findings *findings, const tw_yaml *const *values, int64_t period,
                        tw_injection *injection) {
    refuse_both(findings, values, FROM_TICK, FROM_MS);
    refuse_both(findings, values, TO_TICK, TO_MS);
    if (values[FROM_TICK])
        injection->first_tick = tw_yaml_count(findings, values[FROM_TICK], "'from_tick'");
    if (values[TO_TICK])
        injection->last_tick = tw_yaml_count(findings, values[TO_TICK], "'to_tick'");
    if (values[FROM_MS]) {
        int64_t time = read_time(findings, values[FROM_MS], "'from_ms'");
        injection->first_tick = (uint64_t)((time + period - 1) / period) + 1;
    }
    if (values[TO_MS])
        injection->last_tick =
            (uint64_t)(read_time(findings, values[TO_MS], "'to_ms'") / period) + 1;
}

static void read_amounts(tw_findings *findings, const tw_yaml *fault, const tw_yaml *const *values,
                         tw_injection *injection) {
    bool has_duration = tw_has_duration(injection->kind);
    if (has_duration && values[MS])
        injection->delay = read_time(findings, values[MS], "'ms'");
    else if (has_duration)
        tw_find(findings, true, fault->place, "the %s has no 'ms'",
                injection->kind == TW_INJECT_DELAY ? "delay" : "slow leaf");
    else if (values[MS])
        tw_find(findings, true, values[MS]->place, "only 'delay' and 'slow' have 'ms'");
    if (values[CALL] && injection->kind == TW_INJECT_FAILURE)
        injection->call = tw_yaml_count(findings, values[CALL], "'call'");
    else if (values[CALL])
        tw_find(findings, true, values[CALL]->place, "only 'fail' has 'call'");
}

tw_injections tw_read_faults(tw_findings *findings, const tw_yaml *faults, int64_t period,
                             uint64_t ticks) {
    tw_injections injections = {0};
    for (const tw_yaml *fault = tw_yaml_first_in(findings, faults, TW_YAML_LIST, "'faults'"); fault;
         fault = fault->next) {
        const tw_yaml *values[FAULT_KEY_COUNT] = {0};
        tw_injection injection = {0};
        uint32_t errors = findings->error_count;
        if (!tw_yaml_read_form(findings, fault, &fault_form, values))
            continue;
        read_subject(findings, fault, values, &injection);
        if (findings->error_count == errors)
            read_amounts(findings, fault, values, &injection);
        read_window(findings, values, period, &injection);
        if (findings->error_count != errors)
            continue;
        if (injection.last_tick && injection.last_tick < injection.first_tick)
            tw_find(findings, true, fault->place, "no tick lies between the fault's start and end");
        else if (ticks && injection.first_tick > ticks)
            tw_find(findings, false, fault->place,
                    "the fault starts at tick %" PRIu64 ", after the last one, which is %" PRIu64,
                    injection.first_tick, ticks);
        (void)TW_PUSH(findings->arena, injections, injection);
    }
    return injections;
}
