/* What the console needs of its module: HTTP and WebSockets on 127.0.0.1. The module decides
 * nothing. One thread uses a listener at a time, and its handlers are called within `serve` and
 * `close`. */
#ifndef TW_CONSOLE_SOCKETS_H
#define TW_CONSOLE_SOCKETS_H

#include <tickwood/base.h>

#include "console/pages.h"

/* Of the console. */
enum { TW_LONGEST_COMMAND = 1 << 20 };

typedef struct tw_listener tw_listener;
typedef struct tw_socket tw_socket;

/* A text is NULL where the request has none, and empty where it is absurdly long. */
typedef struct tw_request {
    const char *path; /* only of a GET */
    const char *token;
    const char *host;
    const char *origin;
    bool wants_socket;
} tw_request;

enum { TW_HTTP_OK = 200, TW_HTTP_FORBIDDEN = 403, TW_HTTP_NOT_FOUND = 404, TW_HTTP_BUSY = 503 };

/* TW_HTTP_OK grants a request for a socket. */
typedef struct tw_response {
    unsigned status;
    tw_page page;
} tw_response;

typedef struct tw_header {
    const char *name; /* with its colon */
    const char *value;
} tw_header;

typedef struct tw_socket_handlers {
    void *context;
    const tw_header *headers; /* of every response; the last has a NULL name */
    tw_response (*respond)(void *context, const tw_request *request);
    /* Returns what the next two get as `client`, or NULL to close the socket. */
    void *(*opened)(void *context, tw_socket *socket);
    void (*received)(void *client, const char *text, size_t size);
    void (*closed)(void *client);
    size_t longest_message; /* a longer one closes its connection */
} tw_socket_handlers;

typedef struct tw_sockets {
    /* Port 0 is one that the system picks. NULL if it cannot listen. */
    tw_listener *(*listen)(int *port, const tw_socket_handlers *handlers);
    /* Handles what has come, or what first comes within that many nanoseconds. */
    void (*serve)(tw_listener *listener, int64_t patience);
    /* A socket holds one message, until its peer has taken those before. */
    bool (*has_room)(const tw_socket *socket);
    /* Copies the text. Without memory, or for a NULL text, it closes the socket. */
    void (*send)(tw_socket *socket, const char *text);
    void (*close)(tw_listener *listener);
} tw_sockets;

TW_API const tw_sockets tw_websockets;

#endif
