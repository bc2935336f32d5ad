#include "observe/order_log.h"

#include <stdlib.h>
#include <string.h>

#include "compile/outline.h"
#include "host/record_format.h"

enum { LONGEST_NOTE = 1024, NO_PLACE = 0 };
enum { NUMBER, SENDER, VERB, SUBJECT, RESULT, REASON, FIELD_COUNT };

typedef struct watched_entry {
    uint32_t place; /* of the part whose orders it holds */
    uint8_t orders;
} watched_entry;

struct tw_order_log {
    tw_replay *replay;
    tw_order_log_listener *listener;
    void *context;
    tw_entry level_entry;
    tw_autonomy level;
    tw_buffer unsigned_orders; /* of tw_logged_order */
    watched_entry entries[];
};

const char *tw_part_name(const tw_program *program, tw_node_id node) {
    while (tw_node_is(tw_node_at(program, node), TW_PART_GATE))
        node++;
    return tw_node_at(program, node)->name;
}

const char *tw_written_attribute(const tw_program *program, tw_node_id node, const char *name) {
    const char *const *given = program->outline->origin.attributes[node];
    while (*given && strcmp(*given, name) != 0)
        given += 2;
    return *given ? given[1] : "";
}

const char *tw_deed_name(tw_verb verb) {
    static const char *const deeds[TW_VERB_COUNT + 1] = {[TW_VERB_APPROVE] = "approved",
                                                         [TW_VERB_REFUSE] = "refused",
                                                         [TW_VERB_LOCK] = "locked",
                                                         [TW_VERB_UNLOCK] = "unlocked",
                                                         [TW_VERB_FORCE] = "forced",
                                                         [TW_VERB_PREEMPT] = "pre-empted",
                                                         [TW_VERB_PAUSE] = "paused the tree",
                                                         [TW_VERB_RESUME] = "resumed the tree",
                                                         [TW_VERB_LEVEL] = "set the level to",
                                                         [TW_VERB_GOAL] = "gave the goal"};
    return deeds[verb];
}

int tw_describe_order(const tw_logged_order *order, char *text, size_t capacity) {
    const char *quote = order->verb == TW_VERB_LEVEL || !*order->subject ? "" : "'";
    const char *space = *order->subject ? " " : "";
    char who[2 * TW_SENDER_SIZE];
    snprintf(who, sizeof who, *order->sender ? "the operator (%s)" : "the operator%s",
             order->sender);
    if (order->is_request)
        return snprintf(text, capacity, "'%s' asked for the operator: %s", order->subject,
                        order->reason);
    if (order->verb == TW_VERB_COUNT)
        return snprintf(text, capacity, "the supervisor had to %s%s%s%s%s%s%s", order->word, space,
                        quote, order->subject, quote, *order->reason ? ": " : "", order->reason);
    if (!order->is_done)
        return snprintf(text, capacity, "%s sent %s%s%s%s%s, in vain: %s", who, order->word, space,
                        quote, order->subject, quote, order->reason);
    return snprintf(text, capacity, "%s %s%s%s%s%s", who, tw_deed_name(order->verb), space, quote,
                    order->subject, quote);
}

static tw_logged_order order_now(const tw_order_log *log, tw_verb verb, tw_node_id node) {
    const tw_moment *moment = tw_replay_moment(log->replay);
    return (tw_logged_order){.word = verb == TW_VERB_COUNT ? "request" : tw_verb_name(verb),
                             .verb = verb,
                             .node = node,
                             .subject = node == TW_NO_NODE
                                            ? tw_autonomy_name(log->level)
                                            : tw_part_name(tw_replay_program(log->replay), node),
                             .sender = "",
                             .is_done = true,
                             .reason = "",
                             .level = log->level,
                             .tick = moment->tick,
                             .time = moment->time.tree};
}

/* Gives the orders that were kept, and returns whether `note`, which may be NULL, was of any. */
static bool sign(tw_order_log *log, const tw_logged_order *note) {
    tw_logged_order *orders = (tw_logged_order *)log->unsigned_orders.data;
    bool fits_any = false;
    for (size_t i = 0; i < log->unsigned_orders.size / sizeof *orders; i++) {
        bool fits = note && note->is_done && note->verb == orders[i].verb;
        orders[i].sender = fits ? note->sender : "";
        fits_any |= fits;
        log->listener(log->context, &orders[i]);
    }
    log->unsigned_orders.size = 0;
    return fits_any;
}

void tw_order_log_flush(tw_order_log *log) {
    sign(log, NULL);
}

static void hear_note(void *context, const char *channel, const void *bytes, size_t size) {
    tw_order_log *log = context;
    if (strcmp(channel, TW_OPERATOR_CHANNEL) != 0 || !size)
        return;
    char text[LONGEST_NOTE];
    snprintf(text, sizeof text, "%.*s", (int)(size < sizeof text ? size : sizeof text),
             (const char *)bytes);
    const char *fields[FIELD_COUNT];
    char *rest = text;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = rest ? strsep(&rest, "\t") : "";
    tw_logged_order note = order_now(log, TW_VERB_COUNT, TW_NO_NODE);
    if (!tw_verb_named(fields[VERB], &note.verb))
        note.verb = TW_VERB_COUNT;
    note.word = fields[VERB];
    note.subject = fields[SUBJECT];
    note.sender = fields[SENDER];
    note.is_done = !strcmp(fields[RESULT], "done");
    note.reason = fields[REASON];
    if (!sign(log, &note))
        log->listener(log->context, &note);
}

static void keep(tw_order_log *log, tw_verb verb, tw_node_id node) {
    tw_logged_order order = order_now(log, verb, node);
    tw_emit_bytes(&log->unsigned_orders, &order, sizeof order);
}

static void tell_request(tw_order_log *log, const tw_part *part) {
    char need[TW_NEED_SIZE];
    tw_way way = {.needs = part->needs, .is_locked = part->is_locked};
    tw_logged_order request = order_now(log, TW_VERB_COUNT, part->node);
    request.is_request = true;
    request.reason = tw_describe_need(&way, log->level, need);
    log->listener(log->context, &request);
}

static void hear_orders(tw_order_log *log, watched_entry *watched, bool is_by_host) {
    const tw_instance *instance = tw_replay_instance(log->replay);
    unsigned orders = tw_orders_of(instance, instance->program->records + watched->place);
    unsigned gained = orders & ~(unsigned)watched->orders;
    unsigned lost = watched->orders & ~orders;
    tw_part part = {.place = watched->place};
    tw_look_again(instance, &part);
    watched->orders = (uint8_t)orders;
    if (gained & TW_IS_ASKING)
        tell_request(log, &part);
    if (!is_by_host)
        return;
    if ((gained | lost) & TW_IS_LOCKED)
        keep(log, part.is_locked ? TW_VERB_LOCK : TW_VERB_UNLOCK, part.node);
    if (gained & (TW_IS_APPROVED | TW_IS_REFUSED))
        keep(log, part.is_refused ? TW_VERB_REFUSE : TW_VERB_APPROVE, part.node);
    if (gained & TW_IS_FORCED)
        keep(log, part.kind == TW_PART_TRANSITION ? TW_VERB_FORCE : TW_VERB_PREEMPT, part.node);
}

void tw_order_log_hear(tw_order_log *log, const tw_event *event) {
    bool is_by_host = tw_replay_moment(log->replay)->kind == TW_MOMENT_WRITE;
    if (!is_by_host && log->unsigned_orders.size)
        tw_order_log_flush(log);
    if (event->kind != TW_EVENT_WROTE)
        return;
    if (event->entry == log->level_entry) {
        log->level = tw_autonomy_of(tw_replay_instance(log->replay));
        keep(log, TW_VERB_LEVEL, TW_NO_NODE);
    } else if (log->entries[event->entry].place != NO_PLACE) {
        hear_orders(log, &log->entries[event->entry], is_by_host);
    }
}

void tw_order_log_look_again(tw_order_log *log) {
    const tw_instance *instance = tw_replay_instance(log->replay);
    const tw_program *program = instance->program;
    log->unsigned_orders.size = 0;
    log->level = tw_autonomy_of(instance);
    for (tw_part part = {0}; tw_next_part(instance, &part);) {
        const tw_record *record = program->records + part.place;
        if (part.kind != TW_PART_STATE)
            log->entries[tw_operand_entry(program, record->links[TW_ORDERS])] =
                (watched_entry){part.place, (uint8_t)tw_orders_of(instance, record)};
        if (tw_is_way(part.kind))
            log->level_entry = tw_operand_entry(program, record->links[TW_GATE_LEVEL]);
    }
}

tw_autonomy tw_order_log_level(const tw_order_log *log) {
    return log->level;
}

tw_order_log *tw_order_log_open(tw_replay *replay, tw_order_log_listener *listener, void *context) {
    size_t count = tw_entry_count(tw_replay_program(replay));
    tw_order_log *log = calloc(1, sizeof *log + count * sizeof *log->entries);
    if (!log)
        return NULL;
    *log = (tw_order_log){replay, listener, context, .level_entry = TW_NO_ENTRY};
    tw_order_log_look_again(log);
    tw_replay_hear_notes(replay, hear_note, log);
    return log;
}

void tw_order_log_close(tw_order_log *log) {
    if (!log)
        return;
    tw_replay_hear_notes(log->replay, NULL, NULL);
    free(log->unsigned_orders.data);
    free(log);
}
