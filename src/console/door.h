/* A port on this machine, with the token that opens it. The console and the editor each have one.
 */
#ifndef TW_CONSOLE_DOOR_H
#define TW_CONSOLE_DOOR_H

#include "console/access.h"

enum { TW_ADDRESS_SIZE = 100 };

typedef struct tw_door {
    const tw_sockets *sockets;
    tw_listener *listener; /* to be closed */
    tw_token token;
    char address[TW_ADDRESS_SIZE]; /* of the front page, with the token */
} tw_door;

/* Port 0 is one that the system picks. False, with the reason in `fault`. */
bool tw_open_door(tw_door *door, int port, const char *front_page,
                  const tw_socket_handlers *handlers, char *fault, size_t capacity);

#endif
