/* What the Groot2 endpoint needs of ZeroMQ and MessagePack. One thread at a time uses it. */
#ifndef TW_GROOT2_WIRE_H
#define TW_GROOT2_WIRE_H

#include <jansson.h>
#include <stdbool.h>

typedef struct tw_link tw_link;

/* A part of a message. One that is left out has no `bytes`. */
typedef struct tw_part {
    const char *bytes;
    size_t size;
} tw_part;

typedef struct tw_arrivals {
    bool has_new_subscriber;
    size_t part_count; /* of a request, which must be answered before the next wait; or 0 */
    tw_part parts[2];  /* its first, which last until then */
} tw_arrivals;

typedef struct tw_wire {
    /* On 127.0.0.1, at `*port` and the next. It replaces a 0. NULL, with errno set, on failure. */
    tw_link *(*open)(int *port);
    void (*close)(tw_link *link);
    tw_arrivals (*wait)(tw_link *link, int milliseconds);
    /* These never block. What a client does not take is dropped. */
    void (*reply)(tw_link *link, tw_part head, tw_part body);
    void (*publish)(tw_link *link, tw_part head, tw_part body);
    /* As MessagePack, which the caller frees; NULL without memory. */
    char *(*pack)(json_t *value, size_t *size);
} tw_wire;

#endif
