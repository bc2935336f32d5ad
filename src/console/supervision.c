#include "console/supervision.h"

#include <stdlib.h>

#include "console/values.h"
#include "console/visit_state.h"

#define SHORTEST_PERIOD (TW_SECOND / 30)
/* The page sets its clock by these messages. */
#define LONGEST_PERIOD TW_SECOND
#define LONGEST_DELAY_S 5.0
#define LONGEST_LIFE_S 1e9

static json_t *seconds(int64_t time) {
    return json_real((double)time / TW_SECOND);
}

static json_t *describe_states(const tw_snapshot *now) {
    json_t *states = json_array();
    for (size_t i = 0; i < now->state_count; i++)
        json_array_append_new(states, json_pack("{sI sI}", "node", (json_int_t)now->states[i].node,
                                                "visit", (json_int_t)now->states[i].visit));
    return states;
}

static json_t *describe_requests(const tw_snapshot *now) {
    json_t *requests = json_array();
    for (size_t i = 0; i < now->request_count; i++) {
        const tw_operator_request *request = &now->requests[i];
        json_array_append_new(
            requests, json_pack("{sI sI so}", "node", (json_int_t)request->way.node, "id",
                                (json_int_t)request->id, "waited", seconds(request->waited)));
    }
    return requests;
}

static json_t *describe_snapshot(const tw_snapshot *now, int64_t clock, bool takes_edits) {
    json_t *locked = json_array();
    json_t *refused = json_array();
    for (size_t i = 0; i < now->way_count; i++) {
        if (now->ways[i].is_locked)
            json_array_append_new(locked, json_integer(now->ways[i].node));
        if (now->ways[i].is_refused)
            json_array_append_new(refused, json_integer(now->ways[i].node));
    }
    return json_pack("{ss so sb so sI ss so so so so}", "type", "supervision", "clock",
                     seconds(clock), "takesEdits", takes_edits, "fingerprint",
                     now->tree ? tw_fingerprint_text(now->fingerprint) : json_null(), "visit",
                     (json_int_t)now->visit, "level", tw_autonomy_name(now->level), "states",
                     describe_states(now), "requests", describe_requests(now), "locked", locked,
                     "refused", refused);
}

json_t *tw_tell_supervision(tw_visit *visit) {
    tw_supervisor *supervisor = visit->subject->supervisor;
    tw_supervision *page = &visit->supervision;
    if (!supervisor || !visit->view.is_open)
        return NULL;
    int64_t clock = tw_now().steady;
    bool is_new = tw_supervisor_version(supervisor) != page->told_version;
    if (clock - page->told_at < (is_new ? SHORTEST_PERIOD : LONGEST_PERIOD))
        return NULL;
    tw_snapshot *now = tw_supervisor_snapshot(supervisor);
    if (!now)
        return NULL;
    page->told_at = clock;
    page->told_version = now->version;
    page->is_supervised |= now->way_count > 0;
    json_t *message = page->is_supervised
                          ? describe_snapshot(now, clock, visit->subject->reviser->takes_edits)
                          : NULL;
    tw_snapshot_destroy(now);
    return message;
}

json_t *tw_tell_receipt(tw_visit *visit) {
    uint64_t *pending = visit->supervision.pending;
    for (size_t i = 0; i < TW_MOST_PENDING_COMMANDS; i++) {
        if (!pending[i])
            continue;
        tw_receipt receipt = tw_supervisor_await(visit->subject->supervisor, pending[i], 0);
        if (receipt.state == TW_COMMAND_PENDING)
            continue;
        pending[i] = 0;
        /* The page takes silence to mean that it was done. */
        const char *words = receipt.state == TW_COMMAND_REFUSED ? receipt.reason : TW_WAS_FORGOTTEN;
        if (receipt.state != TW_COMMAND_DONE)
            return json_pack("{ss so}", "type", "error", "text", tw_shown_text(words));
    }
    return NULL;
}

/* The page's clock is behind ours by the way there, so this is never too little. */
static double delay_of(const json_t *command) {
    double delay =
        (double)tw_now().steady / TW_SECOND - json_number_value(json_object_get(command, "sent"));
    return delay > 0 ? delay : 0;
}

const char *tw_check_delay(const json_t *command) {
    if (!json_is_number(json_object_get(command, "sent")))
        return TW_MALFORMED;
    return delay_of(command) > LONGEST_DELAY_S ? TW_CAME_LATE : NULL;
}

static bool read_command(json_t *json, tw_command *command) {
    const char *verb = NULL;
    const char *level = "";
    const char *fingerprint = "";
    json_int_t id = 0;
    double life = 0;
    if (json_unpack(json, "{ss s?I s?s s?s s?s s?F s?s}", "verb", &verb, "target", &id, "name",
                    &command->name, "level", &level, "value", &command->value, "timeToLive", &life,
                    "fingerprint", &fingerprint) ||
        !tw_verb_named(verb, &command->verb) || life < 0 || life > LONGEST_LIFE_S)
        return false;
    command->id = (uint64_t)id;
    command->time_to_live = (int64_t)(life * TW_SECOND) + (life > 0);
    /* A node's number means something only in the tree that the page showed. */
    if (command->verb == TW_VERB_LOCK || command->verb == TW_VERB_UNLOCK) {
        command->fingerprint = strtoull(fingerprint, NULL, 16);
        return command->fingerprint;
    }
    return command->verb != TW_VERB_LEVEL || tw_autonomy_named(level, &command->level);
}

static const char *send_command(tw_visit *visit, const tw_command *command) {
    for (size_t i = 0; i < TW_MOST_PENDING_COMMANDS; i++) {
        if (visit->supervision.pending[i])
            continue;
        tw_receipt receipt = tw_supervisor_send(visit->subject->supervisor, command);
        if (receipt.state == TW_COMMAND_REFUSED)
            tw_visit_refuse(visit, receipt.reason, NULL);
        else
            visit->supervision.pending[i] = receipt.number;
        return NULL;
    }
    return "too many commands are waiting for the tree";
}

const char *tw_obey_operator(tw_visit *visit, json_t *json) {
    tw_command command = {.sender = "console"};
    if (!visit->subject->supervisor)
        return "this run takes no operator";
    if (!read_command(json, &command))
        return TW_MALFORMED;
    command.is_limited = !tw_allows_control(visit->subject);
    command.is_late = tw_check_delay(json) != NULL;
    if (command.verb == TW_VERB_GOAL)
        command.age = (int64_t)(delay_of(json) * TW_SECOND);
    return send_command(visit, &command);
}
