#include "testing/expectations.h"

#include <math.h>
#include <string.h>

#include "compile/text.h"
#include "scenario/forms.h"
#include "scenario/values.h"

#define LONGEST_DURATION_MS 1e12

typedef struct expect_reader {
    tw_findings *findings;
    tw_expectations read;
} expect_reader;

enum {
    STATUS,
    VALUES,
    FINALLY,
    ERROR,
    FINISHES,
    ORDER,
    CALLS,
    AT,
    NEVER,
    ALWAYS,
    EVENTUALLY,
    WITHIN,
    EXPECT_KEY_COUNT
};
static const tw_yaml_form expect_form = {
    "'expect'",
    (const char *const[]){"status", "values", "finally", "error", "finishes_within_ms", "order",
                          "calls", "at", "never", "always", "eventually", "within", NULL}};

/* Its first three keys stand where their like do above. */
enum { HOLDS = FINALLY, TICK, MOMENT_KEY_COUNT };
static const tw_yaml_form moment_form = {
    "an item of 'at'", (const char *const[]){"status", "values", "holds", "tick", NULL}};

enum { AFTER, THEN, MILLISECONDS, RESPONSE_KEY_COUNT };
static const tw_yaml_form response_form = {"an item of 'within'",
                                           (const char *const[]){"after", "then", "ms", NULL}};

static void add(expect_reader *reader, tw_expectation expectation) {
    (void)TW_PUSH(reader->findings->arena, reader->read.list, expectation);
}

/* A key with nothing under it would check nothing. */
static bool is_given(expect_reader *reader, const tw_yaml *node) {
    if (!node || node->kind == TW_YAML_FAULTY)
        return false;
    bool is_empty = tw_yaml_is_scalar(node) ? tw_yaml_is_null(node) || !node->size : !node->first;
    if (is_empty)
        tw_find(reader->findings, true, node->place, "this expectation is empty");
    return !is_empty;
}

/* A lone item is a list of one. */
static const tw_yaml *first_item(expect_reader *reader, const tw_yaml *items) {
    if (!is_given(reader, items))
        return NULL;
    return items->kind == TW_YAML_LIST ? items->first : items;
}

static const tw_yaml *next_item(const tw_yaml *items, const tw_yaml *item) {
    return item == items ? NULL : item->next;
}

static tw_status read_status(expect_reader *reader, const tw_yaml *node) {
    const char *word = tw_yaml_is_scalar(node) ? node->text : "";
    tw_nearest nearest = tw_nearest_to(word);
    for (tw_status status = TW_RUNNING; status <= TW_ERROR; status++) {
        if (tw_is_word(word, node->size, tw_status_name(status)))
            return status;
        tw_consider(&nearest, tw_status_name(status));
    }
    tw_yaml_refuse(reader->findings, node, "'status'",
                   "SUCCESS, FAILURE, RUNNING, SKIPPED or ERROR");
    tw_suggest_nearest(reader->findings, &nearest);
    return TW_IDLE;
}

static int64_t read_duration(expect_reader *reader, const tw_yaml *node, const char *subject) {
    tw_value value = tw_yaml_spelled(node);
    if (value.type == TW_REAL && value.as.real >= 0 && value.as.real <= LONGEST_DURATION_MS)
        return llround(value.as.real * TW_MILLISECOND);
    tw_yaml_refuse_scalar(reader->findings, node, subject,
                          "a number of milliseconds from 0 to 1e12");
    return 0;
}

static tw_formula *read_condition(expect_reader *reader, const tw_yaml *node) {
    if (tw_yaml_is_scalar(node) && strlen(node->text) == node->size)
        return tw_parse_formula(reader->findings, node->text,
                                tw_place_after(node->place, node->kind == TW_YAML_QUOTED),
                                TW_LOGIC_TICK, &reader->read.probes);
    tw_yaml_refuse(reader->findings, node, "a condition", "a formula");
    if (node->kind == TW_YAML_MAPPING)
        tw_suggest(reader->findings, "put one that starts with a script in quotes: \"{x > 1}\"");
    return NULL;
}

static void read_conditions(expect_reader *reader, const tw_yaml *items, tw_expectation_kind kind,
                            uint64_t tick) {
    for (const tw_yaml *item = first_item(reader, items); item; item = next_item(items, item))
        add(reader,
            (tw_expectation){kind, item, .tick = tick, .condition = read_condition(reader, item)});
}

static void read_one_tick(expect_reader *reader, const tw_yaml *const *values, uint64_t tick) {
    if (values[STATUS])
        add(reader, (tw_expectation){TW_EXPECT_STATUS, values[STATUS], .tick = tick,
                                     .status = read_status(reader, values[STATUS])});
    if (is_given(reader, values[VALUES]))
        for (const tw_yaml *key =
                 tw_yaml_first_in(reader->findings, values[VALUES], TW_YAML_MAPPING, "'values'");
             key; key = tw_yaml_next_key(key))
            add(reader, (tw_expectation){TW_EXPECT_VALUE, key, .tick = tick});
    read_conditions(reader, values[HOLDS], TW_EXPECT_HOLDS, tick);
}

static void read_moment(expect_reader *reader, const tw_yaml *item) {
    const tw_yaml *values[MOMENT_KEY_COUNT] = {0};
    if (!tw_yaml_read_form(reader->findings, item, &moment_form, values))
        return;
    if (values[TICK] && (values[STATUS] || values[VALUES] || values[HOLDS]))
        read_one_tick(reader, values, tw_yaml_count(reader->findings, values[TICK], "'tick'"));
    else
        tw_find(reader->findings, true, item->place,
                "an item of 'at' needs a 'tick', and one of 'status', 'values' and 'holds'");
}

static void read_response(expect_reader *reader, const tw_yaml *item) {
    const tw_yaml *values[RESPONSE_KEY_COUNT] = {0};
    if (!tw_yaml_read_form(reader->findings, item, &response_form, values))
        return;
    if (!values[AFTER] || !values[THEN] || !values[MILLISECONDS]) {
        tw_find(reader->findings, true, item->place,
                "an item of 'within' needs 'after', 'then' and 'ms'");
        return;
    }
    tw_expectation response = {.kind = TW_EXPECT_RESPONSE, .written = item};
    response.trigger = read_condition(reader, values[AFTER]);
    response.condition = read_condition(reader, values[THEN]);
    response.duration = read_duration(reader, values[MILLISECONDS], "'ms'");
    add(reader, response);
}

static void read_steps(expect_reader *reader, const tw_yaml *steps, tw_expectation_kind kind) {
    if (steps->kind != TW_YAML_LIST)
        tw_yaml_refuse(reader->findings, steps, kind == TW_EXPECT_ORDER ? "'order'" : "'calls'",
                       "a list");
    else if (kind == TW_EXPECT_CALLS || is_given(reader, steps))
        add(reader, (tw_expectation){.kind = kind, .written = steps});
}

static void read_error(expect_reader *reader, const tw_yaml *text) {
    if (tw_yaml_is_scalar(text))
        add(reader, (tw_expectation){.kind = TW_EXPECT_ERROR, .written = text});
    else
        tw_yaml_refuse(reader->findings, text, "'error'", "a part of the error's text");
}

tw_expectations tw_read_expectations(tw_findings *findings, const tw_yaml *expect) {
    expect_reader reader = {.findings = findings};
    const tw_yaml *values[EXPECT_KEY_COUNT] = {0};
    if (expect)
        tw_yaml_read_form(findings, expect, &expect_form, values);
    read_one_tick(&reader, values, 0);
    if (is_given(&reader, values[ERROR]))
        read_error(&reader, values[ERROR]);
    if (values[FINISHES])
        add(&reader, (tw_expectation){TW_EXPECT_FINISH, values[FINISHES],
                                      .duration = read_duration(&reader, values[FINISHES],
                                                                "'finishes_within_ms'")});
    if (values[ORDER])
        read_steps(&reader, values[ORDER], TW_EXPECT_ORDER);
    if (values[CALLS])
        read_steps(&reader, values[CALLS], TW_EXPECT_CALLS);
    for (const tw_yaml *item = first_item(&reader, values[AT]); item;
         item = next_item(values[AT], item))
        read_moment(&reader, item);
    read_conditions(&reader, values[NEVER], TW_EXPECT_NEVER, 0);
    read_conditions(&reader, values[ALWAYS], TW_EXPECT_ALWAYS, 0);
    read_conditions(&reader, values[EVENTUALLY], TW_EXPECT_EVENTUALLY, 0);
    for (const tw_yaml *item = first_item(&reader, values[WITHIN]); item;
         item = next_item(values[WITHIN], item))
        read_response(&reader, item);
    return reader.read;
}
