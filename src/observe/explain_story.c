/* A path in full, and in brief what happened beside it: alternatives, earlier attempts and halts.
 */
#include "observe/explain_teller.h"

/* Past these, what is beside the path is only counted. */
enum { MOST_NEIGHBOURS = 8, MOST_SENTENCES = 200 };

void tw_say(tw_teller *teller, uint32_t depth, const tw_turn *about, const char *text) {
    tw_sentence sentence = {text, depth, about->node, tw_end_of(about).tick, false};
    sentence.tick -= tw_end_of(about).is_before;
    (void)TW_PUSH(&teller->arena, teller->sentences, sentence);
}

static void add_detail(tw_teller *teller, uint32_t depth, const tw_turn *about, const char *text) {
    if (!text)
        return;
    tw_say(teller, depth, about, text);
    teller->sentences.items[teller->sentences.count - 1].is_detail = true;
}

void tw_tell_readings(tw_teller *teller, uint32_t depth, const tw_turn *turn,
                      tw_readings readings) {
    const char *reason = tw_reason_words(teller, &readings);
    add_detail(teller, depth, turn, reason ? TW_WORDS(teller, "Its reason: %s.", reason) : NULL);
    for (int reports = 1; reports >= 0; reports--)
        for (uint32_t i = 0; i < readings.count; i++)
            if ((readings.items[i].kind == TW_READING_REPORT) == reports)
                add_detail(teller, depth, turn, tw_reading_words(teller, &readings.items[i]));
}

static bool is_on_record(const tw_teller *teller, const tw_turn *turn) {
    for (uint32_t i = 0; i < teller->records.count; i++) {
        const tw_turn *other = &teller->records.items[i].turn;
        if (other->node == turn->node && other->began.tick == turn->began.tick &&
            other->began.events == turn->began.events)
            return true;
    }
    return false;
}

static void put_on_record(tw_teller *teller, const tw_turn *turn, tw_readings readings) {
    if (!is_on_record(teller, turn))
        (void)TW_PUSH(&teller->arena, teller->records, (tw_audit_record){*turn, readings});
}

static void tell_values(tw_teller *teller, uint32_t depth, const tw_turn *turn) {
    if (is_on_record(teller, turn))
        return;
    tw_readings readings = tw_read_turn(teller, turn);
    put_on_record(teller, turn, readings);
    tw_tell_readings(teller, depth, turn, readings);
}

/* What a control's ports held at an instant. */
static tw_readings read_control(tw_teller *teller, tw_node_id node, tw_instant instant) {
    return tw_read_ports(teller, &(tw_turn){.node = node, .called = instant, .answered = instant});
}

static void tell_halt_values(tw_teller *teller, uint32_t depth, const tw_episode *episode) {
    const tw_halting *halting = &episode->halting;
    const tw_turn *turn = &episode->outcome.own;
    tw_node_id parent = tw_info_of(teller, halting->top)->parent;
    const tw_turn *why = halting->guard.status ? &halting->guard : &halting->sibling.source;
    tw_readings readings = {0};
    if (halting->is_by_while) {
        readings = tw_read_preconditions(teller, halting->top, TW_SKIPPED, halting->began);
    } else if (why->status && !is_on_record(teller, why)) {
        tw_say(teller, depth, why, TW_WORDS(teller, "%s.", tw_source_words(teller, why)));
        tell_values(teller, depth + 1, why);
    } else if (!why->status && !halting->is_by_host && turn->halt != TW_HALT_ERROR &&
               !is_on_record(teller, &tw_track_of(teller, parent)->outcome.own)) {
        readings = read_control(teller, parent, halting->began);
    }
    put_on_record(teller, turn, readings);
    tw_tell_readings(teller, depth, turn, readings);
}

/* What follows the node's name. */
static const char *episode_words(tw_teller *teller, const tw_episode *episode) {
    const tw_turn *own = &episode->outcome.own;
    const tw_turn *source = &episode->outcome.source;
    if (tw_was_halted(own))
        return tw_halt_words(teller, episode);
    if (source->node == own->node)
        return TW_WORDS(teller, "%s%s", tw_answer_words(teller, own), tw_kind_words(teller, own));
    uint64_t tick = teller->tick;
    const char *answer = tw_answer_words(teller, own);
    /* The source's tick is said only where it is another. */
    teller->tick = own->answered.tick;
    const char *cause = tw_source_words(teller, source);
    teller->tick = tick;
    return TW_WORDS(teller, "%s, %s %s", answer, own->status == TW_RUNNING ? "and" : "because",
                    cause);
}

static void tell_grounds(tw_teller *teller, uint32_t depth, const tw_episode *episode) {
    const tw_outcome *outcome = &episode->outcome;
    if (tw_was_halted(&outcome->own)) {
        tell_halt_values(teller, depth, episode);
        return;
    }
    /* What an action was given matters only where it went wrong. */
    bool is_routine = tw_info_of(teller, outcome->source.node)->type->kind == TW_ACTION &&
                      outcome->source.has_started && outcome->source.status != TW_FAILURE;
    if (is_routine)
        put_on_record(teller, &outcome->source, tw_literals_of(teller, outcome->source.node));
    tell_values(teller, depth, &outcome->source);
    put_on_record(teller, &outcome->own, tw_literals_of(teller, outcome->own.node));
}

void tw_tell_episode(tw_teller *teller, uint32_t depth, const tw_episode *episode) {
    const tw_turn *own = &episode->outcome.own;
    tw_say(teller, depth, own,
           TW_WORDS(teller, "%s %s.", tw_name_words(teller, own->node),
                    episode_words(teller, episode)));
    tell_grounds(teller, depth + 1, episode);
}

static void tell_tally(tw_teller *teller, uint32_t depth, const tw_tally *tally) {
    const tw_turn *own = &tally->last.outcome.own;
    if (tally->count == 1) {
        tw_tell_episode(teller, depth, &tally->last);
        return;
    }
    tw_say(teller, depth, own,
           TW_WORDS(teller, "%s %s, the last of %" PRIu64 " such times since tick %" PRIu64 ".",
                    tw_name_words(teller, own->node), episode_words(teller, &tally->last),
                    tally->count, tally->first_tick));
    tell_grounds(teller, depth + 1, &tally->last);
}

static void tell_repeats(tw_teller *teller, uint32_t depth, tw_node_id node) {
    const tw_repeats *repeats = tw_track_of(teller, node)->repeats;
    if (!repeats || teller->sentences.count > MOST_SENTENCES)
        return;
    if (repeats->count <= TW_FEW_REPEATS) {
        for (uint64_t i = 0; i < repeats->count; i++)
            tw_tell_episode(teller, depth, &repeats->first[i]);
        return;
    }
    uint64_t untold = repeats->count;
    for (uint32_t i = 0; i < repeats->tally_count; i++) {
        tell_tally(teller, depth, &repeats->tallies[i]);
        untold -= repeats->tallies[i].count;
    }
    if (untold)
        tw_say(teller, depth, &tw_track_of(teller, node)->outcome.own,
               TW_WORDS(teller, "%s ended in other ways %" PRIu64 " more time%s.",
                        tw_name_words(teller, node), untold, untold == 1 ? "" : "s"));
}

/* Whether a child that is not on the path has a bearing on what its parent did last. */
static bool has_bearing(const tw_teller *teller, tw_node_id child, tw_node_id next) {
    const tw_turn *turn = &tw_track_of(teller, child)->outcome.own;
    tw_node_id parent = tw_info_of(teller, child)->parent;
    if (child == next || !tw_is_current(&teller->history, child))
        return false;
    if (!tw_revisits_children(&teller->history, parent))
        return true;
    uint64_t since = tw_track_of(teller, parent)->outcome.own.answered.tick;
    if (tw_was_halted(turn) && next != TW_NO_NODE)
        since = tw_track_of(teller, next)->outcome.own.began.tick;
    return tw_end_of(turn).tick >= since;
}

static void tell_path(tw_teller *teller, uint32_t place, uint32_t depth);

/* Of many children, it tells the last ones. */
static void tell_children(tw_teller *teller, uint32_t place, uint32_t depth) {
    const tw_history *history = &teller->history;
    tw_node_id node = teller->path.items[place];
    tw_node_id next = place + 1 < teller->path.count ? teller->path.items[place + 1] : TW_NO_NODE;
    uint32_t count = 0;
    for (tw_node_id child = tw_first_child(history, node); child != TW_NO_NODE;
         child = tw_next_sibling(history, child))
        count += has_bearing(teller, child, next);
    uint32_t room = teller->sentences.count > MOST_SENTENCES ? 0 : MOST_NEIGHBOURS;
    uint32_t untold = count > room ? count - room : 0;
    if (untold)
        add_detail(teller, depth, &tw_track_of(teller, node)->outcome.own,
                   TW_WORDS(teller, "%u of its children that ran %s left out here.", untold,
                            untold == 1 ? "is" : "are"));
    /* Halts come last, after what led to them. */
    for (int halts = 0; halts <= 1; halts++) {
        for (tw_node_id child = tw_first_child(history, node); child != TW_NO_NODE;
             child = tw_next_sibling(history, child)) {
            tw_episode episode = tw_episode_of(history, child);
            if (child == next && !halts) {
                if (tw_is_current(history, child))
                    tell_repeats(teller, depth, child);
                tell_path(teller, place + 1, depth);
            }
            if (tw_was_halted(&episode.outcome.own) != halts || !has_bearing(teller, child, next))
                continue;
            if (untold) {
                untold--;
                continue;
            }
            tell_repeats(teller, depth, child);
            tw_tell_episode(teller, depth, &episode);
        }
    }
}

/* A control reads its ports on its way to a child, which may then change them. */
static void tell_control_values(tw_teller *teller, uint32_t place, uint32_t depth) {
    const tw_turn *turn = &tw_track_of(teller, teller->path.items[place])->outcome.own;
    tw_instant chose = tw_track_of(teller, teller->path.items[place + 1])->outcome.own.began;
    tw_readings readings = read_control(teller, turn->node, chose);
    put_on_record(teller, turn, readings);
    tw_tell_readings(teller, depth, turn, readings);
}

static void tell_last_values(tw_teller *teller, uint32_t depth, const tw_turn *turn) {
    tw_readings readings = tw_read_turn(teller, turn);
    uint32_t first = teller->sentences.count;
    put_on_record(teller, turn, readings);
    tw_tell_readings(teller, depth, turn, readings);
    /* The summary has the reason. */
    for (first += tw_reason_words(teller, &readings) != NULL; first < teller->sentences.count;
         first++)
        (void)TW_PUSH(&teller->arena, teller->grounds, teller->sentences.items[first].text);
}

/* The recursion is as deep as the tree, whose depth has been checked. */
static void tell_path(tw_teller *teller, uint32_t place, uint32_t depth) {
    tw_node_id node = teller->path.items[place];
    tw_episode episode = tw_episode_of(&teller->history, node);
    tw_turn *turn = &episode.outcome.own;
    turn->node = node;
    if (!tw_track_of(teller, node)->serial)
        return;
    bool is_halted = tw_was_halted(turn);
    tw_say(teller, depth, turn,
           TW_WORDS(teller, "%s %s%s.", tw_title_words(teller, node),
                    is_halted ? tw_halt_words(teller, &episode) : tw_answer_words(teller, turn),
                    is_halted ? "" : tw_kind_words(teller, turn)));
    if (turn->has_started && !turn->began_unseen && !is_halted && turn->status != TW_ERROR)
        tw_tell_readings(teller, depth + 1, turn,
                         tw_read_preconditions(teller, node, TW_IDLE, turn->began));
    if (is_halted)
        tell_halt_values(teller, depth + 1, &episode);
    else if (place + 1 < teller->path.count)
        tell_control_values(teller, place, depth + 1);
    else
        tell_last_values(teller, depth + 1, turn);
    if (!is_halted || place + 1 < teller->path.count)
        tell_children(teller, place, depth + 1);
}

void tw_tell_path(tw_teller *teller, uint32_t from) {
    tell_path(teller, from, 0);
}
