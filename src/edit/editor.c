/* A command changes the buffers step by step, and is then kept or taken back as a whole. */
#include "edit/editor.h"

#include <errno.h>
#include <stdlib.h>

#include "console/values.h"
#include "edit/rehearsal.h"
#include "edit/requests.h"

enum { LONGEST_BATCH = 1000 };

typedef struct transaction {
    tw_editor *editor;
    json_t *command;
    tw_patch patch;
    const char *cause;       /* of a refusal */
    tw_content *before;      /* by buffer; with the editor's reading, they last until the end */
    tw_content *on_disk;     /* by buffer, after a reload */
    tw_edit_reading *latest; /* NULL until there is a newer one */
    const tw_written *focus;
    char label[TW_LABEL_SIZE];
    bool is_reload;
    bool is_kept;
    jmp_buf escape;
} transaction;

static void need(transaction *t, bool has_memory) {
    if (!has_memory)
        tw_refuse_edit(&t->patch, "out of memory");
}

static tw_edit_request request_of(transaction *t, const json_t *json) {
    return (tw_edit_request){&t->patch, &t->editor->setup, json, t->focus};
}

/* The buffer takes the content over. */
static void hold(transaction *t, tw_buffer *buffer, tw_content content) {
    need(t, content.bytes);
    if (buffer->now.bytes != t->before[buffer - t->editor->buffers].bytes)
        free(buffer->now.bytes);
    buffer->now = content;
}

static void read_again(transaction *t) {
    tw_free_reading(t->latest);
    t->patch.reading = t->latest = tw_read_buffers(&t->editor->setup, t->editor->buffers);
    need(t, t->latest);
}

static const char *first_error(const tw_edit_reading *reading, const tw_sheet *sheet) {
    const tw_findings *findings = &reading->source->findings;
    for (uint32_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].place.document == &sheet->file->document)
            return findings->list.items[i].message;
    return "the file would not parse";
}

static const tw_written *first_from(const tw_written *root, uint32_t offset) {
    for (const tw_written *element = root; element < root->after; element++)
        if (element->start >= offset)
            return element;
    return NULL;
}

/* `were_edited` is by buffer. */
static void look_at_result(transaction *t, const bool *were_edited) {
    t->focus = NULL;
    for (uint32_t i = 0; i < t->latest->sheets.count; i++) {
        const tw_sheet *sheet = &t->latest->sheets.items[i];
        if (!sheet->buffer || !were_edited[sheet->buffer - t->editor->buffers])
            continue;
        if (!sheet->root && !t->patch.may_not_parse)
            tw_refuse_edit(&t->patch, "%s", first_error(t->latest, sheet));
        if (sheet->root && sheet->buffer == t->patch.focus_buffer)
            t->focus = first_from(sheet->root, t->patch.focus_offset);
    }
}

static void make_edit(transaction *t, const json_t *edit) {
    tw_patch *patch = &t->patch;
    const tw_edit_reading *reading = patch->reading;
    tw_edit_request request = request_of(t, edit);
    tw_arena_free(&patch->arena);
    *patch = (tw_patch){.reading = reading,
                        .arena = {.allocator = &tw_libc_allocator, .escape = &t->escape}};
    const char *label = tw_plan_edit(&request);
    if (!*t->label)
        snprintf(t->label, sizeof t->label, "%s", label);
    bool *were_edited = TW_NEW_ARRAY(&patch->arena, bool, t->editor->setup.path_count);
    for (uint32_t i = 0; i < reading->sheets.count; i++) {
        const tw_sheet *sheet = &reading->sheets.items[i];
        tw_content content = tw_apply_patch(patch, sheet);
        if (content.size > TW_MAX_FILE_SIZE)
            tw_refuse_edit(patch, "the file would be larger than the limit of 64 MiB");
        if (content.bytes) {
            hold(t, sheet->buffer, tw_copy_content(content.bytes, content.size));
            were_edited[sheet->buffer - t->editor->buffers] = true;
        }
    }
    uint64_t wiring = reading->wiring;
    read_again(t);
    look_at_result(t, were_edited);
    if (patch->keeps_wiring && t->latest->wiring != wiring)
        tw_refuse_edit(patch, "the new name would change what the tree does: it clashes with "
                              "another, or a use is in a text that is passed to a subtree");
}

static void make_edits(transaction *t) {
    const json_t *edits = json_object_get(t->command, "edits");
    if (!json_is_array(edits) || json_array_size(edits) > LONGEST_BATCH)
        tw_refuse_edit(&t->patch, "a batch needs a list of at most %d edits", LONGEST_BATCH);
    for (size_t i = 0; i < json_array_size(edits); i++)
        make_edit(t, json_array_get(edits, i));
}

static void reload(transaction *t) {
    t->is_reload = true;
    for (size_t i = 0; i < t->editor->setup.path_count; i++) {
        tw_buffer *buffer = &t->editor->buffers[i];
        tw_content disk;
        int error = tw_read_disk(buffer, &disk);
        if (error)
            tw_refuse_edit(&t->patch, "cannot read '%s': %s", buffer->name,
                           tw_document_error(error));
        t->on_disk[i] = disk;
        if (disk.bytes && !tw_same_content(disk, buffer->saved))
            hold(t, buffer, tw_copy_content(disk.bytes, disk.size));
    }
    read_again(t);
    snprintf(t->label, sizeof t->label, "reload");
}

static void take_step(transaction *t, bool is_undo) {
    tw_editor *editor = t->editor;
    if (!tw_step_label(&editor->history, is_undo))
        tw_refuse_edit(&t->patch, "there is nothing to %s", is_undo ? "undo" : "redo");
    for (size_t i = 0; i < editor->setup.path_count; i++)
        hold(t, &editor->buffers[i], tw_step_result(&editor->history, i, t->before[i], is_undo));
    read_again(t);
    editor->history.done = is_undo ? editor->history.done - 1 : editor->history.done + 1;
}

static void save(transaction *t) {
    tw_editor *editor = t->editor;
    const tw_buffer *failed = NULL;
    int error = tw_save_buffers(editor->buffers, editor->setup.path_count,
                                json_is_true(json_object_get(t->command, "overwrite")), &failed);
    editor->changes++;
    if (error == ESTALE) {
        t->cause = "changed";
        tw_refuse_edit(&t->patch, "'%s' has changed on the disk, so it was not saved",
                       failed->name);
    }
    if (error)
        tw_refuse_edit(&t->patch, "cannot save '%s': %s", failed->name,
                       error == EXDEV ? "the name now leads to another file"
                                      : tw_document_error(error));
}

static json_t *run(transaction *t) {
    const tw_editor *editor = t->editor;
    const json_t *text = json_object_get(t->command, "scenario");
    /* The files that it names are found beside the one that it was edited from. */
    const char *name = editor->setup.scenario ? editor->setup.scenario->name : "scenario";
    tw_document given = {name, json_string_value(text), json_string_length(text), 0};
    json_t *ran =
        tw_rehearse(&editor->setup, editor->reading, given.text ? &given : editor->setup.scenario,
                    json_string_value(json_object_get(t->command, "tree")));
    json_object_set_new(ran, "revision", json_integer(editor->revision));
    return ran;
}

static void change(transaction *t, const char *type) {
    tw_editor *editor = t->editor;
    if (!strcmp(type, "undo") || !strcmp(type, "redo")) {
        take_step(t, *type == 'u');
        return;
    }
    if (!strcmp(type, "reload"))
        reload(t);
    else if (!strcmp(type, "batch"))
        make_edits(t);
    else
        make_edit(t, t->command);
    bool differs = false;
    for (size_t i = 0; i < editor->setup.path_count; i++)
        differs |= !tw_same_content(editor->buffers[i].now, t->before[i]);
    need(t, !differs || tw_note_step(&editor->history, t->label, editor->buffers, t->before,
                                     editor->setup.path_count));
}

static json_t *answer(transaction *t) {
    tw_edit_request request = request_of(t, t->command);
    const char *type = tw_text_member(&request, "type");
    if (!strcmp(type, "run"))
        return run(t);
    if (!strcmp(type, "text")) {
        const tw_sheet *sheet = tw_file_member(&request);
        return json_pack("{ss ss ss sO}", "type", "text", "text", tw_whole_text(&t->patch, sheet),
                         "encoding", tw_encoding_of(sheet), "file",
                         json_object_get(t->command, "file"));
    }
    if (json_integer_value(json_object_get(t->command, "revision")) != t->editor->revision) {
        t->cause = "stale";
        tw_refuse_edit(&t->patch, "the document has changed since this was asked for");
    }
    if (!strcmp(type, "keys"))
        return json_pack("{ss so}", "type", "keys", "keys",
                         tw_keys_at(&t->patch, tw_element_member(&request, "element")));
    if (!strcmp(type, "save"))
        save(t);
    else
        change(t, type);
    t->is_kept = true;
    return json_pack("{ss so}", "type", "done", "element",
                     tw_number_of(t->patch.reading, t->focus));
}

static json_t *answer_or_refuse(transaction *t) {
    size_t count = t->editor->setup.path_count;
    if (setjmp(t->escape))
        return json_pack("{ss ss so}", "type", "error", "cause", t->cause, "text",
                         tw_shown_text(*t->patch.refusal ? t->patch.refusal : "out of memory"));
    t->before = calloc(2 * count, sizeof *t->before);
    need(t, t->before);
    t->on_disk = t->before + count;
    for (size_t i = 0; i < count; i++)
        t->before[i] = t->editor->buffers[i].now;
    return answer(t);
}

/* Keeps one of the two, in `held`. */
static void settle(tw_content *held, tw_content other, bool takes_other) {
    if (other.bytes == held->bytes)
        return;
    free(takes_other ? held->bytes : other.bytes);
    if (takes_other)
        *held = other;
}

static void conclude(transaction *t) {
    tw_editor *editor = t->editor;
    for (size_t i = 0; t->before && i < editor->setup.path_count; i++) {
        settle(&editor->buffers[i].now, t->before[i], !t->is_kept);
        settle(&editor->buffers[i].saved, t->on_disk[i], t->is_kept && t->is_reload);
    }
    if (t->is_kept && t->latest) {
        tw_free_reading(editor->reading);
        editor->reading = t->latest;
        editor->revision++;
        editor->changes++;
    } else {
        tw_free_reading(t->latest);
    }
    tw_arena_free(&t->patch.arena);
    free(t->before);
}

json_t *tw_editor_obey(tw_editor *editor, const char *text, size_t size) {
    transaction t = {
        .editor = editor, .command = json_loadb(text, size, 0, NULL), .cause = "refused"};
    t.patch = (tw_patch){.reading = editor->reading,
                         .arena = {.allocator = &tw_libc_allocator, .escape = &t.escape}};
    json_t *reply = answer_or_refuse(&t);
    json_t *id = json_object_get(t.command, "id");
    json_object_set(reply, "id", json_is_number(id) ? id : json_null());
    conclude(&t);
    json_decref(t.command);
    return reply;
}

bool tw_open_editor(tw_editor *editor, char *fault, size_t capacity) {
    const tw_edit_setup *setup = &editor->setup;
    editor->revision = 1;
    editor->buffers = calloc(setup->path_count, sizeof *editor->buffers);
    for (size_t i = 0; editor->buffers && i < setup->path_count; i++) {
        int error = tw_open_buffer(&editor->buffers[i], setup->paths[i]);
        bool is_repeated = false;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_repeated |= tw_is_buffer_of(&editor->buffers[earlier], setup->paths[i]);
        if (error || is_repeated) {
            snprintf(fault, capacity, "cannot edit '%s': %s", setup->paths[i],
                     error ? tw_document_error(error) : "it is named twice");
            return false;
        }
    }
    snprintf(fault, capacity, "out of memory");
    editor->reading = editor->buffers ? tw_read_buffers(setup, editor->buffers) : NULL;
    return editor->reading != NULL;
}

void tw_close_editor(tw_editor *editor) {
    tw_free_reading(editor->reading);
    tw_forget_history(&editor->history);
    json_decref(editor->palette.registered);
    for (size_t i = 0; editor->buffers && i < editor->setup.path_count; i++)
        tw_close_buffer(&editor->buffers[i]);
    free(editor->buffers);
}
