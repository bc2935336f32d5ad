/* What a history keeps of state machines, gates and the operator. */
#include <string.h>

#include "observe/explain_history.h"

static bool is(const tw_history *history, tw_node_id node, tw_part_kind kind) {
    return tw_node_is(tw_node_at(history->program, node), kind);
}

void tw_history_note_order(void *context, const tw_logged_order *order) {
    tw_history *history = context;
    if (order->is_request || order->tick >= history->last_tick + history->is_in_aftermath)
        return;
    char text[TW_ORDER_WORDS_SIZE];
    tw_describe_order(order, text, sizeof text);
    tw_kept_order *kept = tw_history_take(history, sizeof *kept + strlen(text) + 1);
    if (!kept)
        return;
    *kept = (tw_kept_order){.verb = order->is_done ? order->verb : TW_VERB_COUNT,
                            .node = order->node,
                            .tick = order->tick};
    snprintf(kept->sender, sizeof kept->sender, "%s", order->sender);
    memcpy(kept->text, text, strlen(text) + 1);
    history->orders[history->order_count++ % TW_TOLD_ORDERS] = kept;
    if (order->node == TW_NO_NODE)
        return;
    tw_track *track = &history->tracks[order->node];
    if (order->verb == TW_VERB_LOCK || order->verb == TW_VERB_UNLOCK) {
        track->lock = kept;
        return;
    }
    track->order = kept;
    if (track->is_open)
        track->outcome.own.order = kept;
}

void tw_note_part_start(tw_history *history, tw_node_id node) {
    if (!is(history, node, TW_PART_STATE))
        return;
    tw_turn *machine = &history->tracks[tw_node_at(history->program, node)->parent].outcome.own;
    history->tracks[node].outcome.own.entered_by = machine->left_by;
    machine->left_by = (tw_passage){0};
}

static void note_passage(tw_history *history, const tw_turn *transition) {
    tw_passage passage = {transition->node, transition->order};
    tw_node_id from = tw_node_at(history->program, transition->node)->parent;
    history->tracks[from].outcome.own.left_by = passage;
    if (is(history, from, TW_PART_STATE))
        history->tracks[tw_node_at(history->program, from)->parent].outcome.own.left_by = passage;
}

void tw_note_part_answer(tw_history *history, tw_node_id node) {
    if (!tw_node_asks(tw_node_at(history->program, node)))
        return;
    const tw_instance *instance = tw_replay_instance(history->replay);
    const tw_record *record = history->places[node].record;
    tw_track *track = &history->tracks[node];
    tw_turn *turn = &track->outcome.own;
    tw_part part = {.place = (uint32_t)(record - history->program->records)};
    tw_look_again(instance, &part);
    turn->is_waiting = part.is_waiting && turn->status == TW_RUNNING;
    turn->is_locked = part.is_locked;
    turn->needs = (uint8_t)part.needs;
    turn->level = (uint8_t)tw_order_log_level(history->log);
    if (tw_orders_of(instance, record) & (TW_IS_FORCED | TW_IS_REFUSED))
        turn->order = track->order;
    if (part.kind == TW_PART_TRANSITION && turn->status == TW_SUCCESS)
        note_passage(history, turn);
}

bool tw_is_passed_over(const tw_history *history, const tw_turn *turn) {
    return is(history, turn->node, TW_PART_TRANSITION) && turn->status == TW_FAILURE &&
           !turn->order;
}

/* Whether the concurrence was left on the endings of other states than this one. */
static bool is_bystander(const tw_history *history, tw_node_id concurrence, tw_node_id state) {
    tw_node_id transition = history->tracks[concurrence].outcome.own.left_by.transition;
    if (!transition || !is(history, concurrence, TW_PART_CONCURRENCE))
        return false;
    const tw_record *record = history->places[transition].record;
    if (record->links[TW_TRANSITION_TERMS] == TW_UNBOUND)
        return false;
    const tw_value *terms =
        tw_linked(tw_replay_instance(history->replay), record, TW_TRANSITION_TERMS);
    for (uint32_t i = 0; i < terms->size; i++)
        if (tw_term_at(terms, i) / TW_TERM_STATUSES == history->places[state].record->ordinal)
            return false;
    return true;
}

tw_node_id tw_decider_in_state(const tw_history *history, tw_node_id node) {
    tw_node_id worker = TW_NO_NODE;
    for (tw_node_id child = tw_first_child(history, node); child != TW_NO_NODE;
         child = tw_next_sibling(history, child)) {
        const tw_turn *turn = &history->tracks[child].outcome.own;
        if (!tw_is_current(history, child))
            continue;
        if (!is(history, child, TW_PART_TRANSITION)) {
            const tw_turn *best =
                worker == TW_NO_NODE ? NULL : &history->tracks[worker].outcome.own;
            bool has_ended = history->tracks[node].outcome.own.status != TW_RUNNING;
            /* What runs keeps it running, and what ended last has ended it. */
            bool fits = has_ended != (turn->status == TW_RUNNING);
            if (!best || is_bystander(history, node, worker) ||
                (fits && !is_bystander(history, node, child) &&
                 (has_ended == (best->status == TW_RUNNING) ||
                  tw_is_earlier(best->answered, turn->answered))))
                worker = child;
            continue;
        }
        bool is_on_result = *tw_written_attribute(history->program, child, "on") &&
                            !(turn->order && turn->order->verb == TW_VERB_FORCE);
        if (turn->answered.tick == history->now.tick && !turn->halt &&
            (turn->is_waiting || (turn->status == TW_SUCCESS && !is_on_result)))
            return child;
    }
    return worker;
}
