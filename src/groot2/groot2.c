#include "groot2/groot2.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "console/feed.h"
#include "groot2/hooks.h"
#include "groot2/mirror.h"
#include "host/module.h"
#include "host/waiting.h"
#include "ros/session/session.h"

/* A request starts with the protocol's version, a letter and four bytes of the client's own. A
 * reply starts with the same, and then the tree's id. */
enum { VERSION = 2, HEAD_SIZE = 6, TREE_ID_SIZE = 16 };
enum { KEPT_BYTES = 32 << 20, REST_MS = 20 };
#define LONGEST_SILENCE (5 * TW_SECOND)

struct tw_groot2 {
    const tw_wire *wire;
    tw_link *link;
    int port;
    tw_feed feed;
    pthread_t thread;
    atomic_bool is_closing;

    /* The thread's. */
    tw_mirror mirror;
    tw_hooks hooks;
    bool has_tree_id;
    char tree_id[TREE_ID_SIZE];
    bool is_tree_unseen; /* it has replaced another, and has not been asked for */
    int64_t last_request;
    bool owes_notice; /* of the pause, if there is one */
    uint64_t breaks;
};

/* Where a request's answer is put together. */
typedef struct exchange {
    tw_groot2 *endpoint;
    tw_part argument;
    FILE *out;
    bool has_body;
} exchange;

static tw_part text_part(const char *text) {
    return (tw_part){text, strlen(text)};
}

static void notify(tw_groot2 *endpoint, tw_node_id node) {
    char head[HEAD_SIZE] = {VERSION, 'N'};
    char uid[TW_NUMBER_TEXT_SIZE];
    snprintf(uid, sizeof uid, "%u", node + 1);
    endpoint->wire->publish(endpoint->link, (tw_part){head, sizeof head}, text_part(uid));
}

static void notify_of_forcing(void *context, tw_node_id leaf) {
    tw_groot2 *endpoint = context;
    if (tw_note_forced(&endpoint->hooks, leaf))
        notify(endpoint, leaf);
}

/* The requests. Each returns NULL, or why it is refused. */

static const char *give_tree(exchange *asked) {
    asked->endpoint->is_tree_unseen = false;
    tw_put_layout(asked->out, &asked->endpoint->mirror.layout);
    return NULL;
}

static const char *give_statuses(exchange *asked) {
    tw_put_statuses(asked->out, &asked->endpoint->mirror);
    return NULL;
}

static const char *give_boards(exchange *asked) {
    const tw_mirror *mirror = &asked->endpoint->mirror;
    json_t *boards =
        tw_read_boards(&mirror->layout, tw_replay_instance(mirror->replay), asked->argument);
    size_t size = 0;
    char *packed = asked->endpoint->wire->pack(boards, &size);
    json_decref(boards);
    if (!packed)
        return "out of memory";
    fwrite(packed, 1, size, asked->out);
    free(packed);
    return NULL;
}

static const char *change_hooks(exchange *asked, const char *(*change)(tw_hooks *, json_t *)) {
    tw_hooks *hooks = &asked->endpoint->hooks;
    /* A request does not say which tree it means. */
    if (asked->endpoint->is_tree_unseen)
        return "another tree is running now; ask for it first";
    json_t *request = json_loadb(asked->argument.bytes, asked->argument.size, 0, &hooks->error);
    const char *fault = request ? change(hooks, request) : hooks->error.text;
    json_decref(request);
    return fault;
}

static const char *insert_hooks(exchange *asked) {
    tw_groot2 *endpoint = asked->endpoint;
    tw_debug_state state = tw_debug_look(endpoint->hooks.debugger, NULL, 0);
    tw_node_id locked = tw_locked_node(&endpoint->hooks, &state);
    bool had_hook = tw_has_hook(&endpoint->hooks, locked);
    const char *fault = change_hooks(asked, tw_insert_hooks);
    /* That is how a user gets to unlock a pause whose hook has gone. */
    endpoint->owes_notice |= !had_hook && tw_has_hook(&endpoint->hooks, locked);
    return fault;
}

static const char *remove_hook(exchange *asked) {
    return change_hooks(asked, tw_remove_hook);
}

static const char *unlock_hook(exchange *asked) {
    return change_hooks(asked, tw_unlock_hook);
}

static const char *remove_hooks(exchange *asked) {
    tw_remove_hooks(&asked->endpoint->hooks);
    return NULL;
}

static const char *disable_hooks(exchange *asked) {
    tw_disable_hooks(&asked->endpoint->hooks);
    return NULL;
}

static const char *give_hooks(exchange *asked) {
    json_t *dump = tw_dump_hooks(&asked->endpoint->hooks);
    json_dumpf(dump, asked->out, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(dump);
    return NULL;
}

static bool says(tw_part part, const char *word) {
    return part.size == strlen(word) && !memcmp(part.bytes, word, part.size);
}

static const char *toggle_transitions(exchange *asked) {
    tw_groot2 *endpoint = asked->endpoint;
    if (says(asked->argument, "stop")) {
        endpoint->mirror.keeps_transitions = false;
        return NULL;
    }
    if (!says(asked->argument, "start"))
        return "it must be 'start' or 'stop'";
    tw_start_transitions(&endpoint->mirror,
                         tw_debug_look(endpoint->hooks.debugger, NULL, 0).options.is_live);
    fprintf(asked->out, "%" PRId64, tw_system_time() / 1000);
    asked->has_body = true;
    return NULL;
}

static const char *give_transitions(exchange *asked) {
    tw_put_transitions(asked->out, &asked->endpoint->mirror);
    return NULL;
}

static const struct request_rule {
    const char *(*answer)(exchange *asked);
    char letter;
    bool takes_argument;
    bool gives_body;
} rules[] = {
    {give_tree, 'T', false, true},        {give_statuses, 'S', false, true},
    {give_boards, 'B', true, true},       {insert_hooks, 'I', true, false},
    {remove_hook, 'R', true, false},      {unlock_hook, 'U', true, false},
    {remove_hooks, 'A', false, false},    {disable_hooks, 'X', false, false},
    {give_hooks, 'D', false, true},       {toggle_transitions, 'r', true, false},
    {give_transitions, 't', false, true},
};

static const char *dispatch(exchange *asked, const tw_arrivals *request) {
    if (request->parts[0].size != HEAD_SIZE)
        return "wrong request header";
    for (const struct request_rule *rule = rules; rule < rules + TW_COUNT(rules); rule++) {
        if (rule->letter != request->parts[0].bytes[1])
            continue;
        if (rule->takes_argument && request->part_count != 2)
            return "must be 2 parts message";
        asked->has_body = rule->gives_body;
        const char *trouble = asked->endpoint->mirror.trouble;
        return trouble ? trouble : rule->answer(asked);
    }
    return "Request not recognized";
}

static void answer(tw_groot2 *endpoint, const tw_arrivals *request) {
    char *body = NULL;
    size_t size = 0;
    exchange asked = {endpoint, request->parts[1], open_memstream(&body, &size), false};
    const char *fault = asked.out ? dispatch(&asked, request) : NULL;
    if (!asked.out || fclose(asked.out) || !body)
        fault = "out of memory";
    if (fault) {
        endpoint->wire->reply(endpoint->link, text_part("error"), text_part(fault));
    } else {
        char head[HEAD_SIZE + TREE_ID_SIZE];
        memcpy(mempcpy(head, request->parts[0].bytes, HEAD_SIZE), endpoint->tree_id, TREE_ID_SIZE);
        head[0] = VERSION;
        endpoint->wire->reply(endpoint->link, (tw_part){head, sizeof head},
                              (tw_part){asked.has_body ? body : NULL, size});
    }
    free(body);
    endpoint->last_request = tw_now().steady;
}

/* The thread. */

/* A random UUID, by which a client knows that it must ask for the tree again. */
static void renew_tree_id(tw_groot2 *endpoint) {
    char *id = endpoint->tree_id;
    if (getrandom(id, TREE_ID_SIZE, 0) != TREE_ID_SIZE)
        id[0]++;
    id[6] = (char)((id[6] & 0x0F) | 0x40);
    id[8] = (char)((id[8] & 0x3F) | 0x80);
    endpoint->is_tree_unseen = endpoint->has_tree_id;
    endpoint->has_tree_id = true;
}

/* Returns whether it has caught up. */
static bool follow_run(tw_groot2 *endpoint) {
    tw_mirror *mirror = &endpoint->mirror;
    uint32_t run = mirror->run;
    tw_feed_deliver(&endpoint->feed, mirror->recording);
    bool has_caught_up = tw_update_mirror(mirror);
    if (mirror->run == run)
        return has_caught_up;
    if (!endpoint->has_tree_id || mirror->fingerprint != endpoint->hooks.fingerprint)
        renew_tree_id(endpoint);
    endpoint->hooks.fingerprint = mirror->fingerprint;
    endpoint->hooks.program = mirror->layout.program;
    endpoint->owes_notice = true;
    return has_caught_up;
}

static void notify_of_pause(tw_groot2 *endpoint) {
    tw_debug_state state = tw_debug_look(endpoint->hooks.debugger, NULL, 0);
    tw_node_id locked = tw_locked_node(&endpoint->hooks, &state);
    bool is_news = endpoint->owes_notice || state.breaks != endpoint->breaks;
    endpoint->breaks = state.breaks;
    endpoint->owes_notice = locked == TW_NO_NODE;
    if (locked != TW_NO_NODE && is_news)
        notify(endpoint, locked);
}

static void *keep_serving(void *context) {
    tw_groot2 *endpoint = context;
    while (!endpoint->is_closing) {
        bool has_caught_up = follow_run(endpoint);
        if (!endpoint->mirror.trouble)
            notify_of_pause(endpoint);
        tw_arrivals arrivals = endpoint->wire->wait(endpoint->link, has_caught_up ? REST_MS : 0);
        endpoint->owes_notice |= arrivals.has_new_subscriber;
        if (arrivals.part_count)
            answer(endpoint, &arrivals);
        else if (tw_now().steady - endpoint->last_request > LONGEST_SILENCE)
            tw_drop_hooks(&endpoint->hooks);
    }
    return NULL;
}

static bool refuse(tw_recording_error *error, int port, int number) {
    snprintf(error->text, sizeof error->text,
             "cannot listen for Groot2 on 127.0.0.1, at port %d and the next: %s", port,
             strerror(number));
    return false;
}

static bool start(tw_groot2 *endpoint, tw_recording_error *error) {
    static const tw_module module = {
        "the Groot2 module", "libtickwood_zeromq.so", "tw_zeromq",
        "install ZeroMQ and MessagePack (the packages libzmq3-dev and libmsgpack-dev)"};
    if (!endpoint->mirror.recording)
        return refuse(error, endpoint->port, ENOMEM);
    endpoint->wire = tw_load_module(&module, error->text, sizeof error->text);
    if (!endpoint->wire)
        return false;
    endpoint->link = endpoint->wire->open(&endpoint->port);
    int failure =
        endpoint->link ? tw_start_thread(&endpoint->thread, keep_serving, endpoint) : errno;
    return !failure || refuse(error, endpoint->port, failure);
}

static void release(tw_groot2 *endpoint) {
    if (endpoint->link)
        endpoint->wire->close(endpoint->link);
    tw_clear_mirror(&endpoint->mirror);
    tw_recording_close(endpoint->mirror.recording);
    tw_feed_fini(&endpoint->feed);
    free(endpoint);
}

tw_groot2 *tw_groot2_open(int port, tw_debugger *debugger, tw_recording_error *error) {
    tw_groot2 *endpoint = calloc(1, sizeof *endpoint);
    if (!endpoint) {
        refuse(error, port, ENOMEM);
        return NULL;
    }
    endpoint->port = port;
    endpoint->hooks.debugger = debugger;
    endpoint->mirror.recording = tw_recording_create(KEPT_BYTES);
    endpoint->mirror.on_forced = notify_of_forcing;
    endpoint->mirror.context = endpoint;
    tw_feed_init(&endpoint->feed);
    if (start(endpoint, error))
        return endpoint;
    release(endpoint);
    return NULL;
}

int tw_groot2_port(const tw_groot2 *endpoint) {
    return endpoint->port;
}

void tw_groot2_feed(tw_groot2 *endpoint, const void *bytes, size_t size) {
    tw_feed_put(&endpoint->feed, bytes, size);
}

void tw_groot2_close(tw_groot2 *endpoint) {
    if (!endpoint)
        return;
    endpoint->is_closing = true;
    pthread_join(endpoint->thread, NULL);
    release(endpoint);
}
