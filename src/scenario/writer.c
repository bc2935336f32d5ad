#include "scenario/writer.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <yaml.h>

#include <tickwood/program.h>

#include "compile/text.h"
#include "core/scalar.h"
#include "scenario/values.h"

enum { LINE_WIDTH = 100, FEWEST_JOINED_WORDS = 4 };

typedef struct yaml_writer {
    yaml_emitter_t emitter;
    yaml_event_t event;
    bool failed;
} yaml_writer;

/* `made` is what libyaml said when it filled the event. */
static void emit(yaml_writer *out, int made) {
    if (made && out->failed)
        yaml_event_delete(&out->event);
    else
        out->failed = !made || !yaml_emitter_emit(&out->emitter, &out->event);
}

static void put_scalar(yaml_writer *out, const char *text, size_t size, bool quoted) {
    emit(out, yaml_scalar_event_initialize(
                  &out->event, NULL, NULL, (const yaml_char_t *)text, (int)size, true, true,
                  quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE));
}

static void put_word(yaml_writer *out, const char *word) {
    put_scalar(out, word, strlen(word), false);
}

/* Also by YAML 1.1, which many other programs follow. */
static bool could_be_misread(const char *text, size_t size) {
    static const char *const words[] = {"true", "false", "null", "yes",      "no",
                                        "on",   "off",   "nan",  "infinity", "inf"};
    for (size_t i = 0; i < TW_COUNT(words); i++)
        if (size == strlen(words[i]) && !strncasecmp(text, words[i], size))
            return true;
    return !size || !tw_is_letter(*text) || memchr(text, '\n', size);
}

static void put_text_of_size(yaml_writer *out, const char *text, size_t size) {
    put_scalar(out, size ? text : "", size, could_be_misread(text, size));
}

static void put_text(yaml_writer *out, const char *text) {
    put_text_of_size(out, text, strlen(text));
}

static void begin_mapping(yaml_writer *out, bool on_one_line) {
    emit(out, yaml_mapping_start_event_initialize(&out->event, NULL, NULL, true,
                                                  on_one_line ? YAML_FLOW_MAPPING_STYLE
                                                              : YAML_BLOCK_MAPPING_STYLE));
}

static void end_mapping(yaml_writer *out) {
    emit(out, yaml_mapping_end_event_initialize(&out->event));
}

static void begin_list(yaml_writer *out, bool on_one_line) {
    emit(out, yaml_sequence_start_event_initialize(&out->event, NULL, NULL, true,
                                                   on_one_line ? YAML_FLOW_SEQUENCE_STYLE
                                                               : YAML_BLOCK_SEQUENCE_STYLE));
}

static void end_list(yaml_writer *out) {
    emit(out, yaml_sequence_end_event_initialize(&out->event));
}

/* The outermost `block_levels` collections get a line for each item. The recursion is as deep as a
 * file, whose nesting has been checked. */
static void put_node(yaml_writer *out, const tw_yaml *node, int block_levels) {
    if (tw_yaml_is_null(node)) {
        put_word(out, "null");
    } else if (tw_yaml_is_scalar(node)) {
        put_scalar(out, node->text, node->size, node->kind == TW_YAML_QUOTED);
    } else {
        (node->kind == TW_YAML_LIST ? begin_list : begin_mapping)(out, block_levels <= 0);
        for (const tw_yaml *item = node->first; item; item = item->next) {
            if (node->kind == TW_YAML_MAPPING) {
                put_text(out, item->text);
                item = item->next;
            }
            put_node(out, item, block_levels - 1);
        }
        (node->kind == TW_YAML_LIST ? end_list : end_mapping)(out);
    }
}

static void put_object(yaml_writer *out, tw_value object) {
    size_t size = tw_format_value(object, NULL, 0);
    char *text = malloc(size + 1);
    out->failed |= !text;
    if (text)
        put_scalar(out, text, tw_format_value(object, text, size + 1), true);
    free(text);
}

static void put_value(yaml_writer *out, tw_value value) {
    char digits[TW_NUMBER_TEXT_SIZE];
    if (value.type == TW_NONE) {
        put_word(out, "null");
    } else if (value.type == TW_BOOL) {
        put_word(out, value.as.integer ? "true" : "false");
    } else if (value.type == TW_REAL && !isfinite(value.as.real)) {
        put_word(out, isnan(value.as.real) ? ".nan" : value.as.real < 0 ? "-.inf" : ".inf");
    } else if (tw_is_number(&value)) {
        put_scalar(out, digits, tw_format_value(value, digits, sizeof digits), false);
    } else if (value.type == TW_TEXT) {
        put_text_of_size(out, value.as.text, value.size);
    } else if (value.type == TW_LIST) {
        begin_list(out, true);
        for (uint32_t i = 0; i < value.size; i++)
            put_value(out, value.as.items[i]);
        end_list(out);
    } else {
        put_object(out, value);
    }
}

static void put_pair(yaml_writer *out, const char *key, tw_value value) {
    put_word(out, key);
    put_value(out, value);
}

/* A mapping cannot have a key twice, and the last write is the one that stays. */
static bool is_overwritten(const tw_sketched_writes *writes, uint32_t index) {
    for (uint32_t later = index + 1; later < writes->count; later++)
        if (!strcmp(writes->items[later].key, writes->items[index].key))
            return true;
    return false;
}

static void put_writes(yaml_writer *out, const char *key, const tw_sketched_writes *writes) {
    if (!writes->count)
        return;
    put_word(out, key);
    begin_mapping(out, true);
    for (uint32_t i = 0; i < writes->count; i++) {
        const tw_sketched_write *write = &writes->items[i];
        if (is_overwritten(writes, i))
            continue;
        put_text(out, write->key);
        if (write->written)
            put_node(out, write->written, 0);
        else
            put_value(out, write->value);
    }
    end_mapping(out);
}

static bool are_same_write(const tw_sketched_write *a, const tw_sketched_write *b) {
    return !strcmp(a->key, b->key) && a->written == b->written && a->value.type == b->value.type &&
           (a->written || !a->value.type || tw_values_equal(&a->value, &b->value));
}

static bool are_same_result(const tw_sketched_result *a, const tw_sketched_result *b) {
    bool same =
        a->status == b->status && a->set.count == b->set.count &&
        (a->outcome && b->outcome ? !strcmp(a->outcome, b->outcome) : a->outcome == b->outcome);
    for (uint32_t i = 0; same && i < a->set.count; i++)
        same = are_same_write(&a->set.items[i], &b->set.items[i]);
    return same;
}

static void put_result(yaml_writer *out, const tw_sketched_result *result, uint64_t times) {
    if (!result->set.count && !result->outcome && times < FEWEST_JOINED_WORDS) {
        while (times--)
            put_word(out, tw_status_name(result->status));
        return;
    }
    begin_mapping(out, true);
    put_pair(out, "result", tw_text(tw_status_name(result->status)));
    if (result->outcome)
        put_pair(out, "outcome", tw_text(result->outcome));
    put_writes(out, "set", &result->set);
    if (times > 1)
        put_pair(out, "times", tw_int((int64_t)times));
    end_mapping(out);
}

/* The first result that differs from `first`, and how many calls come before it. */
static const tw_sketched_result *join(const tw_sketched_result *first,
                                      const tw_sketched_result *end, uint64_t *times) {
    const tw_sketched_result *next = first;
    for (*times = 0; next < end && (next == first || are_same_result(first, next)); next++)
        *times += next->times ? next->times : 1;
    return next;
}

static void put_mock(yaml_writer *out, const tw_sketched_mock *mock) {
    const tw_sketched_result *first = mock->results.items;
    const tw_sketched_result *end = first + mock->results.count;
    uint64_t times = 0;
    put_text(out, mock->key);
    /* A list starts over, so one result needs no count. */
    if (join(first, end, &times) == end) {
        put_result(out, first, 1);
        return;
    }
    bool has_effects = false;
    for (const tw_sketched_result *result = first; result < end; result++)
        has_effects |= result->set.count != 0;
    begin_list(out, !has_effects);
    for (const tw_sketched_result *next = NULL; first < end; first = next) {
        next = join(first, end, &times);
        put_result(out, first, times);
    }
    end_list(out);
}

static void put_mocks(yaml_writer *out, const tw_sketch *sketch) {
    if (!sketch->mocks.count)
        return;
    put_word(out, "mocks");
    begin_mapping(out, false);
    for (uint32_t i = 0; i < sketch->mocks.count; i++)
        put_mock(out, &sketch->mocks.items[i]);
    end_mapping(out);
}

static void begin_event(yaml_writer *out, uint64_t tick, bool *has_begun) {
    if (!*has_begun) {
        put_word(out, "events");
        begin_list(out, false);
        *has_begun = true;
    }
    begin_mapping(out, true);
    put_pair(out, "tick", tw_int((int64_t)tick));
}

/* From `next` on, those that come before that tick. Returns the first of the rest. */
static uint32_t put_orders(yaml_writer *out, const tw_scripted_orders *orders, uint32_t next,
                           uint64_t tick, bool *has_begun) {
    for (; next < orders->count && orders->items[next].tick < tick; next++) {
        const tw_scripted_order *order = &orders->items[next];
        begin_event(out, order->tick, has_begun);
        if (order->verb == TW_VERB_LEVEL)
            put_pair(out, "autonomy", tw_text(tw_autonomy_name(order->level)));
        else
            put_pair(out, tw_verb_name(order->verb),
                     order->name ? tw_text(order->name) : tw_bool(true));
        end_mapping(out);
    }
    return next;
}

static void put_events(yaml_writer *out, const tw_sketch *sketch) {
    bool has_begun = false;
    uint32_t next_order = 0;
    for (uint32_t i = 0; i < sketch->events.count; i++) {
        const tw_sketched_event *event = &sketch->events.items[i];
        if (!event->set.count && !event->halt)
            continue;
        next_order = put_orders(out, &sketch->orders, next_order, event->tick, &has_begun);
        begin_event(out, event->tick, &has_begun);
        put_writes(out, "set", &event->set);
        if (event->halt)
            put_pair(out, "halt", tw_bool(true));
        end_mapping(out);
    }
    put_orders(out, &sketch->orders, next_order, UINT64_MAX, &has_begun);
    if (has_begun)
        end_list(out);
}

static void put_count(yaml_writer *out, const char *key, uint64_t count) {
    if (count)
        put_pair(out, key, tw_int((int64_t)count));
}

static void put_duration(yaml_writer *out, const char *key, int64_t duration) {
    put_pair(out, key, tw_real((double)duration / TW_MILLISECOND));
}

static void put_faults(yaml_writer *out, const tw_injections *faults) {
    if (!faults->count)
        return;
    put_word(out, "faults");
    begin_list(out, false);
    for (uint32_t i = 0; i < faults->count; i++) {
        const tw_injection *fault = &faults->items[i];
        begin_mapping(out, true);
        put_pair(out, tw_injection_word(fault->kind), tw_text(fault->subject->text));
        if (tw_has_duration(fault->kind))
            put_duration(out, "ms", fault->delay);
        put_count(out, "call", fault->call);
        put_count(out, "from_tick", fault->first_tick);
        put_count(out, "to_tick", fault->last_tick);
        end_mapping(out);
    }
    end_list(out);
}

static void put_tree(yaml_writer *out, const tw_sketch *sketch) {
    if (sketch->tree_id) {
        put_word(out, "tree");
        begin_mapping(out, true);
        put_pair(out, "file", tw_text(sketch->tree));
        put_pair(out, "id", tw_text(sketch->tree_id));
        end_mapping(out);
    } else if (sketch->tree) {
        put_pair(out, "tree", tw_text(sketch->tree));
    }
}

static void put_sketch(yaml_writer *out, const tw_sketch *sketch) {
    begin_mapping(out, false);
    if (sketch->name)
        put_pair(out, "name", tw_text(sketch->name));
    put_tree(out, sketch);
    if (sketch->parameters) {
        put_word(out, "parameters");
        put_node(out, sketch->parameters, 2);
    }
    put_count(out, "ticks", sketch->ticks);
    if (sketch->period)
        put_duration(out, "period_ms", sketch->period);
    if (sketch->has_autonomy)
        put_pair(out, "autonomy", tw_text(tw_autonomy_name(sketch->autonomy)));
    put_writes(out, "blackboard", &sketch->blackboard);
    put_mocks(out, sketch);
    put_events(out, sketch);
    put_faults(out, &sketch->faults);
    if (sketch->expect) {
        put_word(out, "expect");
        put_node(out, sketch->expect, 1);
    }
    end_mapping(out);
}

/* How many bytes at the start of the text YAML would refuse, or take for the end of a line. */
static size_t unprintable_size(const unsigned char *text) {
    if (text[0] == 0xC2 && text[1] >= 0x80 && text[1] < 0xA0)
        return 2;
    if (text[0] == 0xE2 && text[1] == 0x80 && (text[2] == 0xA8 || text[2] == 0xA9))
        return 3;
    return *text < ' ' || *text == 0x7F;
}

/* libyaml writes no comments. */
static void put_comment(FILE *out, const char *comment) {
    for (const char *at = comment; at && *at; at += *at == '\n') {
        fputs(*at == '\n' ? "#" : "# ", out);
        while (*at && *at != '\n') {
            size_t skipped = unprintable_size((const unsigned char *)at);
            fputc(skipped ? ' ' : *at, out);
            at += skipped ? skipped : 1;
        }
        fputc('\n', out);
    }
}

bool tw_write_scenario(FILE *out, const tw_sketch *sketch) {
    yaml_writer writer = {0};
    if (!yaml_emitter_initialize(&writer.emitter))
        return false;
    put_comment(out, sketch->comment);
    yaml_emitter_set_output_file(&writer.emitter, out);
    yaml_emitter_set_unicode(&writer.emitter, true);
    yaml_emitter_set_width(&writer.emitter, LINE_WIDTH);
    emit(&writer, yaml_stream_start_event_initialize(&writer.event, YAML_UTF8_ENCODING));
    emit(&writer, yaml_document_start_event_initialize(&writer.event, NULL, NULL, NULL, true));
    put_sketch(&writer, sketch);
    emit(&writer, yaml_document_end_event_initialize(&writer.event, true));
    emit(&writer, yaml_stream_end_event_initialize(&writer.event));
    yaml_emitter_delete(&writer.emitter);
    return !writer.failed && !ferror(out);
}
