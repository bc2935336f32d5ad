/* What every page is told. */
#include "compile/text.h"
#include "console/values.h"
#include "edit/editor.h"

enum { PROTOCOL = 1, LONGEST_COMMENT = 1000 };

json_t *tw_editor_hello(const tw_editor *editor) {
    const tw_document *scenario = editor->setup.scenario;
    return json_pack("{ss si so so?}", "type", "hello", "protocol", PROTOCOL, "title",
                     tw_shown_text(editor->setup.paths[0]), "scenario",
                     scenario ? json_stringn(scenario->text, scenario->size) : NULL);
}

static json_t *palette_within_memory(tw_editor *editor, tw_arena *arena) {
    jmp_buf escape;
    arena->escape = &escape;
    json_t *volatile message = NULL;
    if (!setjmp(escape))
        message = tw_palette_message(&editor->palette, arena, editor->reading);
    arena->escape = NULL;
    return message;
}

json_t *tw_editor_palette(tw_editor *editor) {
    tw_arena arena = {.allocator = &tw_libc_allocator};
    json_t *message = palette_within_memory(editor, &arena);
    tw_arena_free(&arena);
    return message;
}

/* Adds a line for each comment in a stretch that has only comments and spaces. */
static size_t add_comments(char *words, size_t used, const char *at, const char *end) {
    while (used < LONGEST_COMMENT && (at = memchr(at, '<', (size_t)(end - at)))) {
        const char *text = at + strlen("<!--");
        at = memmem(text, (size_t)(end - text), "-->", strlen("-->"));
        int size = (int)tw_trim(&text, (size_t)(at - text));
        used += (size_t)snprintf(words + used, LONGEST_COMMENT + 1 - used, "%s%.*s",
                                 used ? "\n" : "", size, text);
    }
    return used;
}

static json_t *comment_of(const tw_written *element) {
    char words[LONGEST_COMMENT + 1];
    const char *text = element->sheet->text;
    size_t used = add_comments(words, 0, text + element->lead, text + element->start);
    used = add_comments(words, used, text + element->end, text + element->trail);
    return used ? tw_shown_text(words) : NULL;
}

static json_t *describe_element(const tw_edit_reading *reading, const tw_written *element) {
    json_t *attributes = json_array();
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        json_array_append_new(attributes, json_pack("[ss]", given->name, given->value));
    const char *type = element->type_name;
    return json_pack("{so ss so si ss* so*}", "parent", tw_number_of(reading, element->parent),
                     "tag", element->element->tag, "attributes", attributes, "line",
                     (int)element->element->place.line, "type",
                     type && *type && !tw_has_tag(element, type) ? type : NULL, "comment",
                     comment_of(element));
}

json_t *tw_editor_document(const tw_editor *editor) {
    const tw_edit_reading *reading = editor->reading;
    json_t *files = json_array();
    json_t *elements = json_array();
    bool is_whole = true;
    for (uint32_t i = 0; i < reading->sheets.count; i++) {
        const tw_sheet *sheet = &reading->sheets.items[i];
        is_whole &= !json_array_append_new(
            files,
            json_pack("{so so sb sb}", "name", tw_shown_text(sheet->file->document.name), "root",
                      tw_number_of(reading, sheet->root), "writable", sheet->buffer != NULL,
                      "unsaved", sheet->buffer && tw_is_unsaved(sheet->buffer)));
    }
    for (uint32_t i = 0; i < reading->count; i++)
        is_whole &=
            !json_array_append_new(elements, describe_element(reading, &reading->elements[i]));
    const char *undo = tw_step_label(&editor->history, true);
    const char *redo = tw_step_label(&editor->history, false);
    /* With one missing, the page would name the wrong ones. */
    return json_pack("{ss sI so so so sO so? so?}", "type", is_whole ? "document" : NULL,
                     "revision", editor->revision, "files", files, "elements", elements, "main",
                     tw_number_of(reading, reading->main), "findings", reading->findings, "undo",
                     undo ? tw_shown_text(undo) : NULL, "redo", redo ? tw_shown_text(redo) : NULL);
}
