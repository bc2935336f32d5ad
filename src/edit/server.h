/* The editor's pages, on the console's sockets. It has no thread of its own. */
#ifndef TW_EDIT_SERVER_H
#define TW_EDIT_SERVER_H

#include "console/door.h"
#include "edit/editor.h"

enum { TW_MOST_EDITOR_PAGES = 8 };

typedef struct tw_editor_page {
    struct tw_edit_server *server;
    tw_socket *socket; /* NULL for a free place */
    json_t *queue;     /* of texts, oldest first */
} tw_editor_page;

/* Fill in the editor, and leave the rest as zeros. It must not move. */
typedef struct tw_edit_server {
    tw_editor *editor;
    tw_door door;
    tw_editor_page pages[TW_MOST_EDITOR_PAGES];
    json_t *palette; /* that the pages have */
} tw_edit_server;

/* False, with the reason in `fault`. */
bool tw_open_edit_server(tw_edit_server *server, int port, char *fault, size_t capacity);
/* Returns within a tenth of a second, unless a command takes longer. */
void tw_serve_edits(tw_edit_server *server);
void tw_close_edit_server(tw_edit_server *server);

#endif
