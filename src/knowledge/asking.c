/* When a node asks, and for how long an answer stands. */
#include <tickwood/swap.h>

#include "knowledge/nodes.h"
#include "nodes/inputs.h"

#define NO_MEMORY "there is no memory for its query"
#define RETRY_PERIOD (500 * TW_MILLISECOND) /* after a failure, where answers do not age */

static const tw_reply too_old = {.trouble = TW_KB_STALE,
                                 .details = "the last answer is too old, and no new one has come"};

/* Seats are only ever added, so finding one takes no lock. A later instance at the same address
 * inherits one, which does no harm: an answer depends only on the inputs and the source. */
tw_kb_seat *tw_seat_of(tw_node *node) {
    tw_kb_type *type = tw_context(node);
    uintptr_t instance = (uintptr_t)tw_lasting_instance(node);
    uint32_t id = tw_lasting_id(node);
    _Atomic(tw_kb_seat *) *first = &type->seats[(instance / 64 + id) % TW_KB_SEAT_BUCKETS];
    for (tw_kb_seat *seat = *first; seat; seat = seat->next)
        if (seat->instance == instance && seat->node == id)
            return seat;
    tw_kb_seat *seat = calloc(1, sizeof *seat + type->input_count * sizeof(tw_value));
    if (!seat) {
        tw_fail(node, NO_MEMORY);
        return NULL;
    }
    seat->instance = instance;
    seat->node = id;
    while (!atomic_compare_exchange_weak(first, &seat->next, seat))
        continue;
    return seat;
}

static void drop_answer(tw_kb_seat *seat) {
    tw_drop_request(&seat->answer);
    tw_message_release(seat->pose);
    seat->pose = (tw_message){0};
}

static void free_input(tw_value *kept) {
    if (kept->type == TW_TEXT)
        free((void *)kept->as.text);
    *kept = tw_none();
}

void tw_free_seats(tw_kb_type *type) {
    for (size_t bucket = 0; bucket < TW_KB_SEAT_BUCKETS; bucket++)
        for (tw_kb_seat *seat; (seat = type->seats[bucket]); free(seat)) {
            type->seats[bucket] = seat->next;
            tw_drop_request(&seat->pending);
            drop_answer(seat);
            for (size_t i = 0; i < type->input_count; i++)
                free_input(&seat->inputs[i]);
        }
}

void tw_halt_knowledge_node(tw_node *node) {
    tw_kb_seat *seat = tw_seat_of(node);
    if (seat) {
        tw_drop_request(&seat->pending);
        seat->is_waiting = false;
    }
}

/* As the port's type. A value that does not fit raises an error. */
static tw_value read_port(tw_node *node, const tw_kb_type *type, uint32_t port) {
    tw_value value = *tw_port_value(node, port);
    tw_type wanted = type->descriptor.ports[port].type;
    const char *text = NULL;
    if (value.type == wanted || value.type == TW_NONE)
        return value;
    if (wanted == TW_TEXT)
        return tw_get_text(node, port, &text) ? tw_text(text) : tw_none();
    return tw_get_scalar(node, port, wanted, &value) ? value : tw_none();
}

static bool is_same(tw_value a, tw_value b) {
    if (a.type != b.type || a.type == TW_NONE)
        return a.type == b.type;
    return a.type == TW_TEXT ? a.size == b.size && !memcmp(a.as.text, b.as.text, a.size)
                             : a.as.integer == b.as.integer;
}

/* Drops what was asked or heard for other inputs. False after raising an error. */
static bool follow_inputs(tw_node *node, const tw_kb_type *type, tw_kb_seat *seat) {
    for (size_t i = 0; i < type->input_count; i++) {
        tw_value value = read_port(node, type, type->inputs[i]);
        if (is_same(value, seat->inputs[i]))
            continue;
        tw_drop_request(&seat->pending);
        drop_answer(seat);
        free_input(&seat->inputs[i]);
        if (value.type == TW_TEXT) {
            char *copy = malloc(value.size + 1);
            if (!copy)
                return tw_fail(node, NO_MEMORY) != TW_ERROR;
            value.as.text = memcpy(copy, value.as.text, value.size + 1);
        }
        seat->inputs[i] = value;
    }
    return !tw_instance_of(node)->callback_failed;
}

void tw_compose(const tw_kb_type *type, tw_kb_ports values, tw_errand *errand) {
    size_t size = 0;
    tw_speller speller = {open_memstream(&errand->text, &size), type->prefixes, &errand->reply};
    if (speller.out)
        type->family->compose(type, values, &speller, errand);
    if (!speller.out || fclose(speller.out))
        tw_report_no_memory(&errand->reply);
}

void tw_spell_port(const tw_kb_type *type, tw_kb_ports values, const tw_speller *speller,
                   uint32_t port, tw_term_kind kind) {
    tw_spell_term(speller, &(tw_term){type->descriptor.ports[port].name, kind, values[port]});
}

static bool ask(tw_node *node, tw_kb_seat *seat) {
    const tw_kb_type *type = tw_context(node);
    tw_value values[TW_MAX_PORTS] = {0};
    int64_t timeout = 0;
    for (uint32_t port = TW_KB_OWN_PORTS; port < type->descriptor.port_count; port++)
        if (type->descriptor.ports[port].direction == TW_IN)
            values[port] = read_port(node, type, port);
    if (tw_instance_of(node)->callback_failed ||
        !tw_duration_from_port(node, TW_KB_TIMEOUT_MSEC, &timeout))
        return false;
    if (!(seat->pending = tw_make_request(node, type->source)))
        return tw_fail(node, NO_MEMORY) != TW_ERROR;
    seat->tried_at = seat->pending->time;
    tw_compose(type, values, &seat->pending->errand);
    tw_send_request(node, seat->pending, type->threads, timeout);
    return true;
}

static bool has_failed(const tw_request *answer) {
    return answer->errand.reply.trouble >= TW_KB_TIMEOUT;
}

/* A refresh that failed leaves the last answer to grow old. */
static void collect(tw_kb_seat *seat) {
    tw_request *done = seat->pending;
    if (!done || !done->is_done)
        return;
    const tw_request *old = seat->answer;
    if (has_failed(done) && old && !has_failed(old) && old->version == done->version) {
        tw_drop_request(&seat->pending);
        return;
    }
    drop_answer(seat);
    seat->answer = done;
    seat->pending = NULL;
}

/* Without an answer, the node goes on waiting. It keeps the time too, since its threads may be
 * busy or its inputs keep changing; when that is up, the timeout is its answer. */
static tw_status await_answer(tw_node *node, tw_kb_seat *seat) {
    tw_time now = tw_tick_time(node);
    int64_t timeout = 0;
    if (!seat->is_waiting)
        seat->waiting_since = now.steady;
    seat->is_waiting = false;
    if (seat->answer)
        return TW_SUCCESS;
    if (!tw_duration_from_port(node, TW_KB_TIMEOUT_MSEC, &timeout))
        return TW_ERROR;
    int64_t left = timeout - tw_minus(now.steady, seat->waiting_since);
    if (left > 0) {
        seat->is_waiting = true;
        tw_wake_at(node, tw_later(now.tree, left));
        return TW_RUNNING;
    }
    if (!(seat->answer = tw_make_request(node, seat->pending->source)))
        return tw_fail(node, NO_MEMORY);
    (void)tw_errand_goes_on(&seat->answer->errand); /* its deadline is long past */
    return TW_SUCCESS;
}

tw_status tw_perform(tw_node *node, tw_kb_seat *seat, const tw_reply **reply) {
    drop_answer(seat);
    if (!seat->pending && !ask(node, seat))
        return TW_ERROR;
    collect(seat);
    tw_status status = await_answer(node, seat);
    if (status == TW_SUCCESS) {
        *reply = &seat->answer->errand.reply;
        tw_drop_request(&seat->pending);
    }
    return status;
}

static bool is_success(const tw_request *answer) {
    return answer && !answer->errand.reply.trouble && answer->errand.reply.row_count;
}

/* Drops what a change of the store has overtaken. */
static void follow_store(tw_kb_seat *seat, uint64_t version, bool keeps_success) {
    if (keeps_success && is_success(seat->answer))
        return;
    if (seat->pending && seat->pending->version != version)
        tw_drop_request(&seat->pending);
    if (seat->answer && seat->answer->version != version)
        drop_answer(seat);
}

/* A node that nobody has ticked could not refresh its answer, so it starts over. */
static void follow_absence(tw_kb_seat *seat, int64_t now, int64_t longest) {
    if (now - seat->ticked_at >= longest && now - seat->answer->time >= longest) {
        drop_answer(seat);
        tw_drop_request(&seat->pending);
    }
}

static const tw_reply *reply_by_age(tw_node *node, const tw_request *answer, int64_t max_age) {
    if (!max_age || has_failed(answer))
        return &answer->errand.reply;
    tw_time now = tw_tick_time(node);
    int64_t left = max_age - (now.steady - answer->time);
    if (left <= 0)
        return &too_old;
    tw_wake_at(node, tw_later(now.tree, left > max_age / 2 ? left - max_age / 2 : left));
    return &answer->errand.reply;
}

tw_status tw_inquire(tw_node *node, tw_kb_seat *seat, uint32_t max_age_port, bool keeps_success,
                     const tw_reply **reply) {
    const tw_kb_type *type = tw_context(node);
    int64_t now = tw_tick_time(node).steady;
    int64_t max_age = 0;
    if (!follow_inputs(node, type, seat) ||
        (type->source->sparql && !tw_duration_from_port(node, max_age_port, &max_age)))
        return TW_ERROR;
    collect(seat);
    uint64_t version = *type->source->version;
    follow_store(seat, version, keeps_success);
    int64_t period = max_age ? max_age / 2 : RETRY_PERIOD;
    bool is_behind = seat->answer && seat->answer->version != version;
    bool ages = seat->answer && (max_age || has_failed(seat->answer));
    if (is_behind || ages)
        follow_absence(seat, now, 2 * period);
    seat->ticked_at = now;
    if (!seat->pending &&
        (!seat->answer || is_behind || (ages && now - seat->tried_at >= period))) {
        if (!ask(node, seat))
            return TW_ERROR;
        collect(seat);
    }
    tw_status status = await_answer(node, seat);
    if (status == TW_SUCCESS)
        *reply = reply_by_age(node, seat->answer, max_age);
    return status;
}

bool tw_update_text(tw_node *node, uint32_t port, const char *text) {
    const tw_value *held = tw_port_value(node, port);
    if (!text)
        return held->type == TW_NONE || tw_set(node, port, tw_none());
    return (held->type == TW_TEXT && !strcmp(held->as.text, text)) ||
           tw_set(node, port, tw_text(text));
}

tw_status tw_answer_with(tw_node *node, tw_trouble trouble, const char *details) {
    static const char *const words[] = {[TW_KB_FINE] = "",
                                        [TW_KB_NO_MATCH] = "no_match",
                                        [TW_KB_NO_VALUE] = "no_value",
                                        [TW_KB_BAD_VALUE] = "bad_value",
                                        [TW_KB_BAD_ENTITY] = "bad_entity",
                                        [TW_KB_BAD_QUERY] = "bad_query",
                                        [TW_KB_NO_POSE] = "no_pose",
                                        [TW_KB_AMBIGUOUS] = "ambiguous",
                                        [TW_KB_NOT_FINITE] = "not_finite",
                                        [TW_KB_STALE] = "stale",
                                        [TW_KB_TIMEOUT] = "timeout",
                                        [TW_KB_UNREACHABLE] = "unreachable",
                                        [TW_KB_REJECTED] = "rejected",
                                        [TW_KB_BAD_REPLY] = "bad_reply",
                                        [TW_KB_TOO_LARGE] = "too_large"};
    if (!tw_update_text(node, TW_KB_REASON, words[trouble]) ||
        !tw_update_text(node, TW_KB_DETAILS, details))
        return TW_ERROR;
    return trouble ? TW_FAILURE : TW_SUCCESS;
}
