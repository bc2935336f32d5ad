/* Jansson encodes the texts. It would print 0.1 with 17 digits, so tw_format_value spells the
 * numbers, and the line's punctuation is written here. */
#include "cli/trace.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include <tickwood/program.h>

#include "cli/message.h"
#include "cli/text.h"

typedef struct traced_call {
    tw_node_id node;
    tw_status result;
    char *name; /* of a node of an earlier version; or NULL */
} traced_call;

typedef struct spelled_object {
    char *json;
    size_t size;
    uint32_t writes;
} spelled_object;

enum { FIRST_CALL_CAPACITY = 64, LONGEST_REPAIR = sizeof u8"\uFFFD" - 1 };

void trace_call(void *context, tw_node_id node, tw_status result) {
    tick_trace *trace = context;
    if (trace->call_count == trace->call_capacity) {
        trace->call_capacity =
            trace->call_capacity ? 2 * trace->call_capacity : FIRST_CALL_CAPACITY;
        trace->calls =
            need_memory(reallocarray(trace->calls, trace->call_capacity, sizeof *trace->calls));
    }
    trace->calls[trace->call_count++] = (traced_call){.node = node, .result = result};
}

/* Writes `text` and then `suffix`, which is ASCII, as one JSON string. */
static void put_string(FILE *out, tw_value text, const char *suffix) {
    char *repaired = need_memory(malloc((size_t)text.size * LONGEST_REPAIR + strlen(suffix) + 1));
    char *next = repaired;
    size_t flags = JSON_ENCODE_ANY;
    for (const char *at = text.as.text, *end = at + text.size; at < end;) {
        const char *start = at;
        wchar_t character = take_character(&at, end);
        next = character == REPLACEMENT_CHARACTER ? stpcpy(next, u8"\uFFFD")
                                                  : mempcpy(next, start, (size_t)(at - start));
        /* JSON allows U+0085 and U+2028 as they are, but readers take them for a line's end. */
        if (!iswprint((wint_t)character))
            flags |= JSON_ENSURE_ASCII;
    }
    next = stpcpy(next, suffix);
    json_t *string = need_memory(json_stringn(repaired, (size_t)(next - repaired)));
    json_dumpf(string, out, flags);
    json_decref(string);
    free(repaired);
}

/* JSON has no NaN, infinities or user's types, so those are given as their text. */
static void put_scalar(FILE *out, tw_value value) {
    if (value.type == TW_TEXT) {
        put_string(out, value, "");
        return;
    }
    char *text = format_value(value);
    if (value.type == TW_OBJECT || (value.type == TW_REAL && !isfinite(value.as.real)))
        put_string(out, tw_text(text), "");
    else
        fputs(text, out);
    free(text);
}

static void put_value(FILE *out, tw_value value) {
    if (value.type != TW_LIST) {
        put_scalar(out, value);
        return;
    }
    fputc('[', out);
    for (uint32_t i = 0; i < value.size; i++) {
        fputs(i ? ", " : "", out);
        put_scalar(out, value.as.items[i]);
    }
    fputc(']', out);
}

static void put_calls(FILE *out, const tick_trace *trace, const tw_program *program) {
    for (size_t i = 0; i < trace->call_count; i++) {
        const traced_call *call = &trace->calls[i];
        char suffix[sizeof ":RUNNING"] = ":";
        stpcpy(suffix + 1, call->result == TW_IDLE ? "halt" : tw_status_name(call->result));
        fputs(i ? ", " : "", out);
        put_string(out, tw_text(call->name ? call->name : tw_node_at(program, call->node)->name),
                   suffix);
        free(call->name);
    }
}

/* An object may be a path of a thousand poses, so it is spelled once for each write. */
static void put_object(FILE *out, spelled_object *kept, tw_value value, tw_stamp stamp) {
    if (!kept->json || kept->writes != stamp.writes) {
        free(kept->json);
        FILE *memory = need_memory(open_memstream(&kept->json, &kept->size));
        put_scalar(memory, value);
        fclose(memory);
        kept->writes = stamp.writes;
    }
    fwrite(need_memory(kept->json), 1, kept->size, out);
}

static void put_entries(FILE *out, tick_trace *trace, const tw_program *program,
                        const tw_instance *instance) {
    if (!trace->objects) {
        trace->object_count = tw_entry_count(program);
        trace->objects = need_memory(calloc(trace->object_count + 1, sizeof *trace->objects));
    }
    const char *separator = "";
    for (tw_entry entry = 0; entry < tw_entry_count(program); entry++) {
        tw_value value = root_value(program, instance, entry);
        if (value.type == TW_NONE)
            continue;
        fputs(separator, out);
        put_string(out, tw_text(tw_entry_at(program, entry)->name), "");
        fputs(": ", out);
        if (value.type == TW_OBJECT)
            put_object(out, &trace->objects[entry], value, tw_entry_stamp(instance, entry));
        else
            put_value(out, value);
        separator = ", ";
    }
}

static void chart_program(tick_trace *trace, const tw_program *program) {
    jmp_buf escape;
    tw_arena_free(&trace->arena);
    trace->arena = (tw_arena){.allocator = &tw_libc_allocator, .escape = &escape};
    if (setjmp(escape))
        need_memory(NULL);
    trace->chart = tw_chart_of(&trace->arena, program);
    trace->arena.escape = NULL;
    trace->charted = program->outline;
}

/* Nothing where nothing is waiting. */
static void put_requests(FILE *out, const tw_chart *chart, const tw_instance *instance) {
    bool has_begun = false;
    for (uint32_t i = 0; i < chart->count; i++) {
        tw_part part = chart->items[i].part;
        tw_look_again(instance, &part);
        if (!part.is_waiting)
            continue;
        fputs(has_begun ? ", {\"path\": " : ", \"waiting\": [{\"path\": ", out);
        put_string(out, tw_text(chart->items[i].way.path), "");
        fprintf(out, ", \"needs\": \"%s\"%s}", tw_autonomy_name(part.needs),
                part.is_locked ? ", \"locked\": true" : "");
        has_begun = true;
    }
    fputs(has_begun ? "]" : "", out);
}

void trace_tick(tick_trace *trace, FILE *out, const tw_program *program,
                const tw_instance *instance, uint64_t tick, tw_status status) {
    fprintf(out, "{\"tick\": %" PRIu64 ", \"status\": \"%s\", \"calls\": [", tick,
            tw_status_name(status));
    put_calls(out, trace, program);
    trace->call_count = 0;
    fputs("], \"blackboard\": {", out);
    put_entries(out, trace, program, instance);
    fputc('}', out);
    if (trace->charted != program->outline)
        chart_program(trace, program);
    put_requests(out, &trace->chart, instance);
    if (status == TW_ERROR) {
        char *fault = describe_fault(instance);
        fputs(", \"error\": ", out);
        put_string(out, tw_text(fault), "");
        free(fault);
    }
    fputs("}\n", out);
}

static void forget_objects(tick_trace *trace) {
    for (size_t i = 0; i < trace->object_count; i++)
        free(trace->objects[i].json);
    free(trace->objects);
    trace->objects = NULL;
    trace->object_count = 0;
}

void trace_leave_program(tick_trace *trace, const tw_program *program) {
    for (size_t i = 0; i < trace->call_count; i++)
        if (!trace->calls[i].name)
            trace->calls[i].name =
                format_text("%s", tw_node_at(program, trace->calls[i].node)->name);
    forget_objects(trace);
    trace->charted = NULL;
}

void trace_fini(tick_trace *trace) {
    for (size_t i = 0; i < trace->call_count; i++)
        free(trace->calls[i].name);
    free(trace->calls);
    forget_objects(trace);
    tw_arena_free(&trace->arena);
}
