/* The files of `tickwood edit`, and its side of web/editor/protocol.js, with no socket. One thread
 * uses it. */
#ifndef TW_EDIT_EDITOR_H
#define TW_EDIT_EDITOR_H

#include "edit/history.h"
#include "edit/palette.h"

typedef struct tw_editor {
    tw_edit_setup setup;
    tw_buffer *buffers; /* one for each of the setup's paths */
    tw_edit_reading *reading;
    tw_history history;
    tw_palette palette;
    json_int_t revision;
    uint64_t changes; /* counts all that makes a new `document`, so saves too */
} tw_editor;

/* Fill in the setup, and leave the rest as zeros. False, with the reason in `fault`; it is then
 * still to be closed. */
bool tw_open_editor(tw_editor *editor, char *fault, size_t capacity);
void tw_close_editor(tw_editor *editor);

/* Takes any bytes, and gives the one answer. Messages are NULL without memory. */
json_t *tw_editor_obey(tw_editor *editor, const char *text, size_t size);

json_t *tw_editor_hello(const tw_editor *editor);
json_t *tw_editor_palette(tw_editor *editor);
/* As text, to be freed. */
char *tw_editor_document(const tw_editor *editor);

#endif
