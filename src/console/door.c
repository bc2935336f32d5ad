#include "console/door.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "host/module.h"

bool tw_open_door(tw_door *door, int port, const char *front_page,
                  const tw_socket_handlers *handlers, char *fault, size_t capacity) {
    static const tw_module module = {"the console's module", "libtickwood_websockets.so",
                                     "tw_websockets",
                                     "install libwebsockets (the package libwebsockets-dev)"};
    if (!tw_make_token(&door->token)) {
        snprintf(fault, capacity, "the console cannot start: %s", strerror(errno));
        return false;
    }
    door->sockets = tw_load_module(&module, fault, capacity);
    if (!door->sockets)
        return false;
    door->listener = door->sockets->listen(&port, handlers);
    if (!door->listener) {
        snprintf(fault, capacity,
                 "the console cannot listen on 127.0.0.1:%d; the port may be in use", port);
        return false;
    }
    snprintf(door->address, sizeof door->address, "http://127.0.0.1:%d%s?token=%s", port,
             front_page, door->token.text);
    return true;
}
