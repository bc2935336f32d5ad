#include "edit/server.h"

#include <stdlib.h>

enum { LONGEST_COMMAND = 1 << 20, LONGEST_QUEUE = 256 };
#define SHORT_REST (2 * TW_MILLISECOND)
#define LONG_REST (100 * TW_MILLISECOND)

/* These take over what they are given, and give a text that the pages' queues can share. */
static json_t *share(char *text) {
    json_t *shared = text ? json_string_nocheck(text) : NULL;
    free(text);
    return shared;
}

static json_t *spell(json_t *message) {
    char *text = message ? json_dumps(message, JSON_COMPACT | JSON_REAL_PRECISION(15)) : NULL;
    json_decref(message);
    return share(text);
}

/* A page that would miss a message loses its socket, and starts afresh when it comes back. */
static void tell(tw_editor_page *page, json_t *text) {
    if (page->socket &&
        (json_array_size(page->queue) == LONGEST_QUEUE || json_array_append(page->queue, text))) {
        json_decref(page->queue);
        page->queue = NULL;
    }
}

static void tell_one(tw_editor_page *page, json_t *text) {
    tell(page, text);
    json_decref(text);
}

static void tell_all(tw_edit_server *server, json_t *text) {
    for (size_t i = 0; i < TW_MOST_EDITOR_PAGES; i++)
        tell(&server->pages[i], text);
    json_decref(text);
}

static void tell_changes(tw_edit_server *server) {
    json_t *palette = tw_editor_palette(server->editor);
    if (!json_equal(palette, server->palette))
        tell_all(server, spell(json_incref(palette)));
    json_decref(server->palette);
    server->palette = palette;
    tell_all(server, share(tw_editor_document(server->editor)));
}

static tw_editor_page *free_page(tw_edit_server *server) {
    tw_editor_page *page = server->pages;
    while (page < server->pages + TW_MOST_EDITOR_PAGES && page->socket)
        page++;
    return page < server->pages + TW_MOST_EDITOR_PAGES ? page : NULL;
}

static tw_response respond(void *context, const tw_request *request) {
    tw_edit_server *server = context;
    return tw_judge_request(request, &server->door.token, free_page(server) != NULL);
}

static void *admit(void *context, tw_socket *socket) {
    tw_edit_server *server = context;
    tw_editor_page *page = free_page(server);
    if (!page)
        return NULL;
    *page = (tw_editor_page){server, socket, json_array()};
    tell_one(page, spell(tw_editor_hello(server->editor)));
    tell_one(page, spell(json_incref(server->palette)));
    tell_one(page, share(tw_editor_document(server->editor)));
    return page;
}

static void hear(void *client, const char *text, size_t size) {
    tw_editor_page *page = client;
    tw_editor *editor = page->server->editor;
    uint64_t changes = editor->changes;
    json_t *reply = tw_editor_obey(editor, text, size);
    if (editor->changes != changes)
        tell_changes(page->server);
    tell_one(page, spell(reply));
}

static void dismiss(void *client) {
    tw_editor_page *page = client;
    json_decref(page->queue);
    *page = (tw_editor_page){0};
}

bool tw_open_edit_server(tw_edit_server *server, int port, char *fault, size_t capacity) {
    tw_socket_handlers handlers = {server, tw_safety_headers, respond,        admit,
                                   hear,   dismiss,           LONGEST_COMMAND};
    server->palette = tw_editor_palette(server->editor);
    return tw_open_door(&server->door, port, "/editor/index.html", &handlers, fault, capacity);
}

void tw_serve_edits(tw_edit_server *server) {
    const tw_sockets *sockets = server->door.sockets;
    int64_t rest = LONG_REST;
    for (tw_editor_page *page = server->pages; page < server->pages + TW_MOST_EDITOR_PAGES;
         page++) {
        if (!page->socket || (page->queue && !json_array_size(page->queue)))
            continue;
        rest = SHORT_REST;
        if (sockets->has_room(page->socket)) {
            sockets->send(page->socket, json_string_value(json_array_get(page->queue, 0)));
            json_array_remove(page->queue, 0);
        }
    }
    sockets->serve(server->door.listener, rest);
}

void tw_close_edit_server(tw_edit_server *server) {
    if (server->door.listener)
        server->door.sockets->close(server->door.listener);
    json_decref(server->palette);
}
