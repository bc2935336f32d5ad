/* Phrases for state machines, gates and the operator. */
#include <string.h>

#include "observe/explain_teller.h"

enum { MOST_IN_SUMMARY = 3 };

static bool is(const tw_teller *teller, tw_node_id node, tw_part_kind kind) {
    return tw_node_is(tw_info_of(teller, node), kind);
}

static const char *written(const tw_teller *teller, tw_node_id node, const char *attribute) {
    return tw_written_attribute(teller->history.program, node, attribute);
}

static const char *when_ordered(tw_teller *teller, const tw_kept_order *order) {
    return order->tick ? TW_WORDS(teller, "after tick %" PRIu64, order->tick)
                       : "before the first tick";
}

/* "the operator (console) approved it after tick 4" */
static const char *order_words(tw_teller *teller, const tw_kept_order *order) {
    return TW_WORDS(teller, "the operator%s %s it %s",
                    *order->sender ? TW_WORDS(teller, " (%s)", order->sender) : "",
                    tw_deed_name(order->verb), when_ordered(teller, order));
}

static const char *need_words(tw_teller *teller, const tw_turn *turn) {
    const tw_kept_order *lock = tw_track_of(teller, turn->node)->lock;
    char need[TW_NEED_SIZE];
    if (turn->is_locked && lock)
        return order_words(teller, lock);
    tw_way way = {.needs = (tw_autonomy)turn->needs, .is_locked = turn->is_locked};
    return TW_WORDS(teller, "%s", tw_describe_need(&way, (tw_autonomy)turn->level, need));
}

static const char *result_words(tw_teller *teller, tw_node_id state, const char *on) {
    if (is(teller, state, TW_PART_CONCURRENCE))
        return TW_WORDS(teller, "its states ended as %s", on);
    tw_node_id worker = state + 1;
    while (is(teller, worker, TW_PART_TRANSITION))
        worker++;
    for (tw_status status = TW_SUCCESS; status <= TW_SKIPPED; status++)
        if (!strcmp(on, tw_status_name(status)))
            return TW_WORDS(teller, "%s %s", tw_name_words(teller, worker),
                            tw_status_words(status));
    return TW_WORDS(teller, "%s ended with the outcome %s", tw_name_words(teller, worker), on);
}

const char *tw_trigger_words(tw_teller *teller, tw_node_id transition) {
    const char *on = written(teller, transition, "on");
    const char *condition = written(teller, transition, "if");
    return TW_WORDS(teller, "%s%s%s",
                    *on ? result_words(teller, tw_info_of(teller, transition)->parent, on) : "",
                    *on && *condition ? " and " : "",
                    *condition ? TW_WORDS(teller, "`%s` held", condition) : "");
}

const char *tw_ground_words(tw_teller *teller, tw_passage passage) {
    if (passage.order && passage.order->verb == TW_VERB_FORCE)
        return order_words(teller, passage.order);
    return TW_WORDS(teller, "%s%s%s", tw_trigger_words(teller, passage.transition),
                    passage.order ? ", and " : "",
                    passage.order ? order_words(teller, passage.order) : "");
}

/* "'Check->Fly', because ..." */
static const char *passage_words(tw_teller *teller, tw_passage passage) {
    return TW_WORDS(teller, "%s, because %s", tw_name_words(teller, passage.transition),
                    tw_ground_words(teller, passage));
}

static const char *entry_words(tw_teller *teller, const tw_turn *state) {
    if (state->began_unseen)
        return TW_WORDS(teller, "since before tick %" PRIu64, state->began.tick);
    if (state->entered_by.transition)
        return TW_WORDS(teller, "since tick %" PRIu64 ", entered by %s", state->began.tick,
                        passage_words(teller, state->entered_by));
    tw_node_id machine = tw_info_of(teller, state->node)->parent;
    bool is_first = is(teller, machine, TW_PART_MACHINE) &&
                    !tw_track_of(teller, machine)->outcome.own.began_unseen;
    return TW_WORDS(teller, "since tick %" PRIu64 "%s", state->began.tick,
                    is_first ? ", as the first state" : "");
}

const char *tw_part_answer_words(tw_teller *teller, const tw_turn *turn, const char *when) {
    if (turn->is_waiting)
        return TW_WORDS(teller, "had been waiting for the operator since %stick %" PRIu64,
                        turn->began_unseen ? "before " : "", turn->began.tick);
    if (is(teller, turn->node, TW_PART_TRANSITION) && turn->status != TW_ERROR)
        return TW_WORDS(teller, "was %staken%s", turn->status == TW_SUCCESS ? "" : "not ", when);
    if (is(teller, turn->node, TW_PART_STATE) && turn->status == TW_RUNNING)
        return TW_WORDS(teller, "had been active %s", entry_words(teller, turn));
    if (is(teller, turn->node, TW_PART_STATE) && turn->left_by.transition)
        return TW_WORDS(teller, "was left%s by %s", when,
                        tw_name_words(teller, turn->left_by.transition));
    return NULL;
}

const char *tw_part_kind_words(tw_teller *teller, const tw_turn *turn) {
    tw_passage passage = {turn->node, turn->order};
    if (turn->is_waiting)
        return TW_WORDS(teller, ": %s", need_words(teller, turn));
    if (is(teller, turn->node, TW_PART_TRANSITION) && turn->status == TW_SUCCESS)
        return TW_WORDS(teller, ": %s", tw_ground_words(teller, passage));
    if (turn->order)
        return TW_WORDS(teller, turn->order->verb == TW_VERB_APPROVE ? " (%s)" : ": %s",
                        order_words(teller, turn->order));
    if (is(teller, turn->node, TW_PART_TRANSITION))
        return ": its condition did not hold";
    if (!turn->left_by.transition || is(teller, turn->node, TW_PART_STATE))
        return NULL;
    return TW_WORDS(teller, ": it %s %s", turn->status == TW_RUNNING ? "had just taken" : "took",
                    passage_words(teller, turn->left_by));
}

const char *tw_preemption_words(tw_teller *teller, tw_node_id node, tw_instant halted) {
    const tw_kept_order *order = tw_track_of(teller, node)->order;
    bool fits = order && order->verb == TW_VERB_PREEMPT && order->tick + 1 == halted.tick;
    return fits ? order_words(teller, order) : NULL;
}

const char *tw_host_halt_words(tw_teller *teller, const tw_turn *turn) {
    const tw_history *history = &teller->history;
    tw_verb verb = turn->halt == TW_HALT_PAUSED ? TW_VERB_PAUSE : TW_VERB_PREEMPT;
    for (uint64_t i = 0; i < history->order_count && i < TW_TOLD_ORDERS; i++) {
        const tw_kept_order *order = history->orders[i];
        if (order->verb == verb && order->node == TW_NO_NODE &&
            order->tick + 1 == turn->halted.tick)
            return TW_WORDS(teller, ", because %s", order->text);
    }
    return verb == TW_VERB_PAUSE ? " by the debugger" : " by the host";
}

/* A sentence about a machine or a request as it is after the tick in question, or NULL. */
static const char *situation_of(tw_teller *teller, tw_node_id node) {
    const tw_track *track = tw_track_of(teller, node);
    const tw_turn *turn = &track->outcome.own;
    bool is_told = tw_track_of(teller, 0)->outcome.source.node == node;
    if (turn->answered.tick != teller->tick || tw_was_halted(turn))
        return NULL;
    if (turn->is_waiting && !is_told)
        return TW_WORDS(teller, "%s.", tw_source_words(teller, turn));
    if (!is(teller, node, TW_PART_MACHINE) || track->decider == TW_NO_NODE)
        return NULL;
    const char *name = tw_name_words(teller, node);
    const tw_turn *state = &tw_track_of(teller, track->decider)->outcome.own;
    if (state->status == TW_RUNNING)
        return TW_WORDS(teller, "%s had been in the state %s %s.", name,
                        tw_name_words(teller, state->node), entry_words(teller, state));
    if (!turn->left_by.transition || turn->status == TW_ERROR ||
        tw_track_of(teller, 0)->outcome.source.node == turn->left_by.transition)
        return NULL;
    return TW_WORDS(teller, "%s took %s.", name, passage_words(teller, turn->left_by));
}

const char *tw_situation_words(tw_teller *teller) {
    const char *words = "";
    uint32_t count = 0;
    for (tw_node_id node = 0; node < tw_node_count(teller->history.program); node++) {
        const char *sentence = situation_of(teller, node);
        if (sentence && count++ < MOST_IN_SUMMARY)
            words = TW_WORDS(teller, "%s %s", words, sentence);
    }
    return count > MOST_IN_SUMMARY ? TW_WORDS(teller, "%s Machines and requests left out here: %u.",
                                              words, count - MOST_IN_SUMMARY)
                                   : words;
}

void tw_tell_orders(tw_teller *teller) {
    const tw_history *history = &teller->history;
    uint64_t count = history->order_count;
    uint64_t first = count > TW_TOLD_ORDERS ? count - TW_TOLD_ORDERS : 0;
    if (first)
        tw_say(
            teller, 0, &(tw_turn){.node = TW_NO_NODE},
            TW_WORDS(teller, "The last %d of %" PRIu64 " commands follow.", TW_TOLD_ORDERS, count));
    for (uint64_t i = first; i < count; i++) {
        const tw_kept_order *order = history->orders[i % TW_TOLD_ORDERS];
        tw_turn about = {.node = order->node, .answered.tick = order->tick};
        tw_say(teller, 0, &about,
               order->tick
                   ? TW_WORDS(teller, "After tick %" PRIu64 ", %s.", order->tick, order->text)
                   : TW_WORDS(teller, "Before the first tick, %s.", order->text));
    }
}
