/* What every page is told. */
#include <stdlib.h>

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

/* The elements are written by hand, since Jansson would take most of an edit's time. */
static void put_text(FILE *out, const char *before, const char *text) {
    fputs_unlocked(before, out);
    putc_unlocked('"', out);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            fprintf(out, "\\u%04x", (unsigned)*text);
        else
            putc_unlocked(*text, out);
    }
    putc_unlocked('"', out);
}

static void put_element(FILE *out, const tw_edit_reading *reading, const tw_written *element) {
    fprintf(out, "{\"line\":%u,\"parent\":", element->element->place.line);
    if (element->parent)
        fprintf(out, "%td", element->parent - reading->elements);
    else
        fputs("null", out);
    put_text(out, ",\"tag\":", element->element->tag);
    if (element->type_name && *element->type_name && !tw_has_tag(element, element->type_name))
        put_text(out, ",\"type\":", element->type_name);
    json_t *comment = comment_of(element);
    if (comment)
        put_text(out, ",\"comment\":", json_string_value(comment));
    json_decref(comment);
    fputs_unlocked(",\"attributes\":[", out);
    for (const tw_attribute *given = element->attributes; given; given = given->next) {
        put_text(out, "[", given->name);
        put_text(out, ",", given->value);
        fputs_unlocked(given->next ? "]," : "]", out);
    }
    fputs_unlocked("]}", out);
}

static json_t *all_but_elements(const tw_editor *editor) {
    const tw_edit_reading *reading = editor->reading;
    json_t *files = json_array();
    for (uint32_t i = 0; i < reading->sheets.count; i++) {
        const tw_sheet *sheet = &reading->sheets.items[i];
        json_array_append_new(files, json_pack("{so so sb sb}", "name",
                                               tw_shown_text(sheet->file->document.name), "root",
                                               tw_number_of(reading, sheet->root), "writable",
                                               sheet->buffer != NULL, "unsaved",
                                               sheet->buffer && tw_is_unsaved(sheet->buffer)));
    }
    const char *undo = tw_step_label(&editor->history, true);
    const char *redo = tw_step_label(&editor->history, false);
    return json_pack("{ss sI so so sO so? so?}", "type", "document", "revision", editor->revision,
                     "files", files, "main", tw_number_of(reading, reading->main), "findings",
                     reading->findings, "undo", undo ? tw_shown_text(undo) : NULL, "redo",
                     redo ? tw_shown_text(redo) : NULL);
}

char *tw_editor_document(const tw_editor *editor) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputs("{\"elements\":[", out);
    for (uint32_t i = 0; i < editor->reading->count; i++) {
        fputs_unlocked(i ? "," : "", out);
        put_element(out, editor->reading, &editor->reading->elements[i]);
    }
    fputs("],", out);
    json_t *rest = all_but_elements(editor);
    bool is_whole = rest && !json_dumpf(rest, out, JSON_COMPACT | JSON_EMBED) &&
                    fputc('}', out) != EOF && !ferror(out);
    json_decref(rest);
    if (!fclose(out) && is_whole)
        return text;
    free(text);
    return NULL;
}
