#include "edit/reading.h"

#include <stdlib.h>

#include "compile/compiler.h"
#include "console/values.h"

typedef struct reader {
    const tw_edit_setup *setup;
    tw_buffer *buffers;
    tw_edit_reading *reading;
} reader;

static tw_buffer *buffer_named(const reader *r, const char *name) {
    for (size_t i = 0; i < r->setup->path_count; i++)
        if (tw_is_buffer_of(&r->buffers[i], name))
            return &r->buffers[i];
    return NULL;
}

static uint32_t find_held(const void *context, tw_document *document) {
    const reader *r = context;
    const tw_buffer *buffer = buffer_named(r, document->name);
    if (!buffer)
        return 0;
    document->text = buffer->now.bytes;
    document->size = buffer->now.size;
    return (uint32_t)(buffer - r->buffers) + 1;
}

static void parse(const reader *r, tw_source *source) {
    const tw_edit_setup *setup = r->setup;
    source->regular_files_only = true;
    source->mocked = setup->mocked;
    source->held = (tw_held_files){r, find_held};
    for (size_t i = 0; i < setup->path_count; i++)
        tw_source_add_file(source, setup->paths[i]);
    for (size_t i = 0; i < setup->include_count; i++)
        tw_source_add_file(source, setup->includes[i]);
    for (size_t i = 0; i < setup->model_count; i++)
        tw_source_add_models(source, setup->models[i]);
    source->held = (tw_held_files){0};
    tw_supply_parameters(source, setup->parameters);
}

/* `level` is the one attribute of the gate that stands for `_autonomy`, or NULL. */
static void copy_attributes(tw_arena *arena, tw_written *written, const tw_attribute *level) {
    tw_attribute **link = &written->attributes;
    for (const tw_attribute *next = written->element->attributes; next || level;) {
        bool is_level = level && (!next || level->name_mark.offset < next->name_mark.offset);
        tw_attribute *copy = *link = tw_arena_copy(arena, is_level ? level : next, 1, sizeof *next);
        link = &copy->next;
        *link = NULL;
        if (is_level) {
            copy->name = "_autonomy";
            level = NULL;
        } else {
            next = next->next;
        }
    }
}

/* The recursion is as deep as the parser allows. */
static tw_written *add_element(tw_edit_reading *reading, const tw_sheet *sheet,
                               const tw_element *element, tw_written *parent) {
    bool is_gate = element->children && element->children->place.offset == element->place.offset;
    tw_written *written = &reading->elements[reading->count++];
    *written = (tw_written){
        .element = is_gate ? element->children : element, .sheet = sheet, .parent = parent};
    copy_attributes(&reading->arena, written, is_gate ? element->attributes : NULL);
    if (parent) {
        bool is_tree = !parent->parent && tw_has_tag(written, "BehaviorTree");
        written->tree = is_tree ? written : parent->tree;
        written->previous = parent->last_child;
        if (written->previous)
            written->previous->next = written;
        parent->last_child = written;
    }
    for (const tw_element *child = written->element->children; child; child = child->next)
        add_element(reading, sheet, child, written);
    written->after = reading->elements + reading->count;
    return written;
}

static void add_sheets(const reader *r) {
    tw_edit_reading *reading = r->reading;
    tw_arena *arena = &reading->arena;
    reading->elements = TW_NEW_ARRAY(arena, tw_written, reading->source->element_count);
    for (const tw_file *file = reading->source->files; file; file = file->next)
        (void)TW_PUSH(
            arena, reading->sheets,
            (tw_sheet){.file = file,
                       .text = file->document.text ? file->document.text : "",
                       .buffer = file->only_models ? NULL : buffer_named(r, file->document.name)});
    for (uint32_t i = 0; i < reading->sheets.count; i++) {
        tw_sheet *sheet = &reading->sheets.items[i];
        /* Expat also reads UTF-16 that has no mark, but no position in that can be used. */
        if (sheet->file->root && strlen(sheet->text) == sheet->file->document.size)
            sheet->root = add_element(reading, sheet, sheet->file->root, NULL);
        tw_find_layout(arena, sheet);
    }
}

static bool is_after(uint32_t line, uint32_t column, uint32_t other_line, uint32_t other_column) {
    return line > other_line || (line == other_line && column > other_column);
}

tw_written *tw_written_at(const tw_edit_reading *reading, const char *file, uint32_t line,
                          uint32_t column) {
    tw_written *root = NULL;
    for (uint32_t i = 0; !root && i < reading->sheets.count; i++)
        if (!strcmp(reading->sheets.items[i].file->document.name, file))
            root = reading->sheets.items[i].root;
    tw_written *low = root;
    for (tw_written *high = root ? root->after : NULL; low != high;) {
        tw_written *middle = low + (high - low) / 2;
        if (is_after(middle->element->place.line, middle->element->place.column, line, column))
            high = middle;
        else
            low = middle + 1;
    }
    return low == root ? NULL : low - 1;
}

static json_t *text_or_nothing(const char *text) {
    return text ? tw_shown_text(text) : NULL;
}

json_t *tw_finding_of(const tw_edit_reading *reading, const tw_diagnostic *found) {
    const tw_written *element = tw_written_at(reading, found->file, found->line, found->column);
    const char *attribute = NULL;
    for (const tw_attribute *given = element ? element->attributes : NULL; given;
         given = given->next)
        if (!is_after(given->name_mark.line, given->name_mark.column, found->line, found->column))
            attribute = given->name;
    const char *suggestion = found->suggestion;
    if (!suggestion && found->rule && !found->is_error)
        suggestion = tw_rules[tw_rule_named(found->rule)].mend;
    return json_pack(
        "{ss so so* ss* so* so so* so* so* ss*}", "severity", found->is_error ? "error" : "warning",
        "message", tw_shown_text(found->message), "suggestion", text_or_nothing(suggestion), "rule",
        found->rule, "excerpt", text_or_nothing(found->excerpt), "file", tw_shown_text(found->file),
        "line", found->line ? json_integer(found->line) : NULL, "column",
        found->line ? json_integer(found->column) : NULL, "element",
        element ? tw_number_of(reading, element) : NULL, "attribute", attribute);
}

static void take_finding(void *context, const tw_diagnostic *found) {
    tw_edit_reading *reading = context;
    json_array_append_new(reading->findings, tw_finding_of(reading, found));
}

static void inspect(const void *context, tw_draft *draft) {
    const reader *r = context;
    tw_take_meanings(r->reading, draft);
    tw_lint_draft(&r->setup->lint, draft);
}

static bool fill(const reader *r) {
    tw_edit_reading *reading = r->reading;
    jmp_buf escape;
    reading->arena = (tw_arena){.allocator = &tw_libc_allocator, .escape = &escape};
    reading->source = tw_source_create(r->setup->registry);
    reading->findings = json_array();
    if (!reading->source || !reading->findings)
        return false;
    if (setjmp(escape))
        return false;
    parse(r, reading->source);
    add_sheets(r);
    tw_load_options load = r->setup->load;
    load.report = take_finding;
    load.report_context = reading;
    tw_check_with(reading->source, &load, (tw_inspector){inspect, r, r->setup->lint.knows_host});
    reading->arena.escape = NULL;
    return !reading->source->findings.out_of_memory;
}

tw_edit_reading *tw_read_buffers(const tw_edit_setup *setup, tw_buffer *buffers) {
    tw_edit_reading *reading = calloc(1, sizeof *reading);
    if (reading && fill(&(reader){setup, buffers, reading}))
        return reading;
    tw_free_reading(reading);
    return NULL;
}

void tw_free_reading(tw_edit_reading *reading) {
    if (!reading)
        return;
    json_decref(reading->findings);
    tw_source_destroy(reading->source);
    tw_arena_free(&reading->arena);
    free(reading);
}
