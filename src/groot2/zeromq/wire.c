#include "groot2/wire.h"

#include <errno.h>
#include <msgpack.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

#include <tickwood/base.h>

enum { LONGEST_PART = 1 << 20, LONGEST_QUEUE = 16, LONGEST_NOTICE_QUEUE = 1000, PORT_TRIES = 50 };

struct tw_link {
    void *context;
    void *requests;
    void *notices;
    zmq_msg_t parts[3]; /* the last takes those that no request has */
};

static bool set_number(void *socket, int option, int value) {
    return !zmq_setsockopt(socket, option, &value, sizeof value);
}

/* With a ZAP domain, ZeroMQ refuses its oldest dialect. That has no greeting, so a web page could
 * make an HTTP request that reads as messages. */
static void *make_socket(void *context, int type, int queue) {
    static const char domain[] = "tickwood";
    void *socket = zmq_socket(context, type);
    if (!socket ||
        (set_number(socket, ZMQ_LINGER, 0) && set_number(socket, ZMQ_SNDHWM, queue) &&
         set_number(socket, ZMQ_RCVHWM, LONGEST_QUEUE) &&
         !zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &(int64_t){LONGEST_PART}, sizeof(int64_t)) &&
         !zmq_setsockopt(socket, ZMQ_ZAP_DOMAIN, domain, sizeof domain - 1)))
        return socket;
    zmq_close(socket);
    return NULL;
}

/* Returns the port, or 0. */
static int listen_on(void *socket, int port) {
    char address[64];
    size_t size = sizeof address;
    snprintf(address, size, "tcp://127.0.0.1:%d", port);
    if (zmq_bind(socket, address) || zmq_getsockopt(socket, ZMQ_LAST_ENDPOINT, address, &size))
        return 0;
    return (int)strtol(strrchr(address, ':') + 1, NULL, 10);
}

static void close_sockets(tw_link *link) {
    int saved_errno = errno;
    zmq_close(link->requests);
    zmq_close(link->notices);
    link->requests = link->notices = NULL;
    errno = saved_errno;
}

static int open_sockets(tw_link *link, int port) {
    link->requests = make_socket(link->context, ZMQ_REP, LONGEST_QUEUE);
    link->notices = make_socket(link->context, ZMQ_XPUB, LONGEST_NOTICE_QUEUE);
    if (link->requests && link->notices && set_number(link->notices, ZMQ_XPUB_VERBOSE, 1)) {
        port = listen_on(link->requests, port);
        if (port && port < UINT16_MAX && listen_on(link->notices, port + 1))
            return port;
    }
    close_sockets(link);
    return 0;
}

static void close_link(tw_link *link) {
    int saved_errno = errno;
    for (size_t i = 0; i < TW_COUNT(link->parts); i++)
        zmq_msg_close(&link->parts[i]);
    close_sockets(link);
    while (zmq_ctx_term(link->context) && errno == EINTR)
        continue;
    free(link);
    errno = saved_errno;
}

static tw_link *open_link(int *port) {
    tw_link *link = calloc(1, sizeof *link);
    if (!link)
        return NULL;
    for (size_t i = 0; i < TW_COUNT(link->parts); i++)
        zmq_msg_init(&link->parts[i]);
    link->context = zmq_ctx_new();
    /* The port after the one that the system picks may be taken. */
    for (int tries = *port ? 1 : PORT_TRIES; link->context && tries; tries--) {
        int bound = open_sockets(link, *port);
        if (bound) {
            *port = bound;
            return link;
        }
    }
    close_link(link);
    return NULL;
}

static tw_arrivals wait_for_arrivals(tw_link *link, int milliseconds) {
    tw_arrivals arrivals = {0};
    zmq_pollitem_t watched[] = {{.socket = link->requests, .events = ZMQ_POLLIN},
                                {.socket = link->notices, .events = ZMQ_POLLIN}};
    zmq_poll(watched, TW_COUNT(watched), milliseconds);
    char subscribes = 0;
    arrivals.has_new_subscriber =
        zmq_recv(link->notices, &subscribes, 1, ZMQ_DONTWAIT) > 0 && subscribes == 1;
    for (bool has_more = true; has_more; arrivals.part_count++) {
        bool is_kept = arrivals.part_count < TW_COUNT(arrivals.parts);
        zmq_msg_t *part = &link->parts[is_kept ? arrivals.part_count : TW_COUNT(arrivals.parts)];
        if (zmq_msg_recv(part, link->requests, ZMQ_DONTWAIT) < 0)
            break;
        if (is_kept)
            arrivals.parts[arrivals.part_count] = (tw_part){zmq_msg_data(part), zmq_msg_size(part)};
        has_more = zmq_msg_more(part);
    }
    return arrivals;
}

static void send_parts(void *socket, tw_part head, tw_part body) {
    zmq_send(socket, head.bytes, head.size, ZMQ_DONTWAIT | (body.bytes ? ZMQ_SNDMORE : 0));
    if (body.bytes)
        zmq_send(socket, body.bytes, body.size, ZMQ_DONTWAIT);
}

static void reply(tw_link *link, tw_part head, tw_part body) {
    send_parts(link->requests, head, body);
}

static void publish(tw_link *link, tw_part head, tw_part body) {
    send_parts(link->notices, head, body);
}

static int pack_value(msgpack_packer *packer, json_t *value);

static int pack_object(msgpack_packer *packer, json_t *object) {
    int failed = msgpack_pack_map(packer, json_object_size(object));
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach(object, key, member) {
        failed |= msgpack_pack_str_with_body(packer, key, strlen(key));
        failed |= pack_value(packer, member);
    }
    return failed;
}

static int pack_array(msgpack_packer *packer, const json_t *array) {
    int failed = msgpack_pack_array(packer, json_array_size(array));
    for (size_t i = 0; i < json_array_size(array); i++)
        failed |= pack_value(packer, json_array_get(array, i));
    return failed;
}

static int pack_value(msgpack_packer *packer, json_t *value) {
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_OBJECT:
        return pack_object(packer, value);
    case JSON_ARRAY:
        return pack_array(packer, value);
    case JSON_STRING:
        return msgpack_pack_str_with_body(packer, json_string_value(value),
                                          json_string_length(value));
    case JSON_INTEGER:
        return msgpack_pack_int64(packer, json_integer_value(value));
    case JSON_REAL:
        return msgpack_pack_double(packer, json_real_value(value));
    case JSON_TRUE:
        return msgpack_pack_true(packer);
    case JSON_FALSE:
        return msgpack_pack_false(packer);
    default:
        return msgpack_pack_nil(packer);
    }
}

static char *pack(json_t *value, size_t *size) {
    msgpack_sbuffer buffer;
    msgpack_packer packer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    if (pack_value(&packer, value)) {
        msgpack_sbuffer_destroy(&buffer);
        return NULL;
    }
    *size = buffer.size;
    return msgpack_sbuffer_release(&buffer);
}

TW_VISIBLE const tw_wire tw_zeromq = {open_link, close_link, wait_for_arrivals,
                                      reply,     publish,    pack};
