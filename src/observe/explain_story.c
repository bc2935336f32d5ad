/* A path in full, and in brief what happened beside it: alternatives, earlier attempts and halts.
 */
#include <stdlib.h>
#include <string.h>

#include "nodes/builtin.h"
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

static void tell_readings(tw_teller *teller, uint32_t depth, const tw_turn *turn,
                          tw_readings readings) {
    const char *reason = tw_reason_words(teller, &readings);
    add_detail(teller, depth, turn, reason ? TW_WORDS(teller, "Its reason: %s.", reason) : NULL);
    add_detail(teller, depth, turn, reason ? tw_meaning_words(teller, turn->node, reason) : NULL);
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

/* Values that were cut may differ in the rest, unless they come from one write. */
static bool are_alike(const tw_readings *a, const tw_readings *b) {
    bool alike = a->count == b->count;
    for (uint32_t i = 0; alike && i < a->count; i++) {
        const tw_reading *one = &a->items[i];
        const tw_reading *other = &b->items[i];
        alike = one->entry == other->entry && !strcmp(one->value, other->value) &&
                (!one->is_cut || one->writes == other->writes);
    }
    return alike;
}

/* Several lines that another turn of the node has too are not repeated. */
static void tell_values(tw_teller *teller, uint32_t depth, const tw_turn *turn) {
    if (is_on_record(teller, turn))
        return;
    tw_readings readings = tw_read_turn(teller, turn);
    uint32_t first = teller->sentences.count;
    tell_readings(teller, depth, turn, readings);
    for (uint32_t i = 0; i < teller->records.count && teller->sentences.count > first + 1; i++) {
        const tw_audit_record *other = &teller->records.items[i];
        if (other->turn.node != turn->node || !are_alike(&other->readings, &readings))
            continue;
        teller->sentences.count = first;
        add_detail(teller, depth, turn,
                   TW_WORDS(teller, "Its %svalues were the same as at tick %" PRIu64 ".",
                            tw_reason_words(teller, &readings) ? "reason and " : "",
                            other->turn.answered.tick));
    }
    put_on_record(teller, turn, readings);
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
    tell_readings(teller, depth, turn, readings);
}

static void tell_grounds(tw_teller *teller, uint32_t depth, const tw_episode *episode) {
    const tw_outcome *outcome = &episode->outcome;
    if (tw_was_halted(&outcome->own)) {
        tell_halt_values(teller, depth, episode);
        return;
    }
    /* What an action was given matters only where it went wrong. */
    bool is_routine = tw_info_of(teller, outcome->source.node)->type->kind == TW_ACTION &&
                      outcome->source.has_started && outcome->source.status != TW_FAILURE &&
                      !tw_replay_is_mock(teller->history.replay, outcome->source.node);
    if (is_routine)
        put_on_record(teller, &outcome->source, tw_literals_of(teller, outcome->source.node));
    tell_values(teller, depth, &outcome->source);
    put_on_record(teller, &outcome->own, tw_literals_of(teller, outcome->own.node));
}

static void tell_episode(tw_teller *teller, uint32_t depth, const tw_episode *episode,
                         const char *when) {
    const tw_turn *own = &episode->outcome.own;
    tw_say(teller, depth, own,
           TW_WORDS(teller, "%s %s.", tw_name_words(teller, own->node),
                    tw_episode_words(teller, episode, when)));
    tell_grounds(teller, depth + 1, episode);
}

static void tell_tally(tw_teller *teller, uint32_t depth, const tw_tally *tally) {
    uint64_t last_tick = tw_end_of(&tally->last.outcome.own).tick;
    uint32_t place = teller->sentences.count;
    if (tally->count == 1) {
        tell_episode(teller, depth, &tally->last, NULL);
        return;
    }
    tell_episode(
        teller, depth, &tally->last,
        tally->first_tick == last_tick
            ? TW_WORDS(teller, " %" PRIu64 " times at tick %" PRIu64, tally->count, last_tick)
            : TW_WORDS(teller, " %" PRIu64 " times from tick %" PRIu64 " to %" PRIu64, tally->count,
                       tally->first_tick, last_tick));
    if (teller->sentences.count > place + 1) {
        tw_sentence *below = &teller->sentences.items[place + 1];
        below->text = TW_WORDS(teller, "The last time: %s", below->text);
    }
}

static void tell_repeats(tw_teller *teller, uint32_t depth, tw_node_id node) {
    const tw_repeats *repeats = tw_track_of(teller, node)->repeats;
    if (!repeats || teller->sentences.count > MOST_SENTENCES)
        return;
    if (repeats->count <= TW_FEW_REPEATS) {
        for (uint64_t i = 0; i < repeats->count; i++)
            tell_episode(teller, depth, &repeats->first[i], NULL);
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
    if (child == next || !tw_is_current(&teller->history, child) ||
        tw_is_passed_over(&teller->history, turn))
        return false;
    if (!tw_revisits_children(&teller->history, parent))
        return true;
    uint64_t since = tw_track_of(teller, parent)->outcome.own.answered.tick;
    if (tw_was_halted(turn) && next != TW_NO_NODE)
        since = tw_track_of(teller, next)->outcome.own.began.tick;
    return tw_end_of(turn).tick >= since;
}

/* A halt comes after what led to it, unless it was over before the path's next node began. */
static bool is_told_last(const tw_teller *teller, const tw_turn *turn, tw_node_id next) {
    return tw_was_halted(turn) &&
           (next == TW_NO_NODE ||
            turn->halted.tick >= tw_track_of(teller, next)->outcome.own.began.tick) &&
           !(turn->node < next && turn->status == TW_SKIPPED);
}

static void tell_path(tw_teller *teller, uint32_t place, uint32_t depth);

typedef TW_VECTOR(tw_node_id) node_list;

static int compare_starts(const void *a, const void *b, void *teller) {
    uint64_t first = tw_track_of(teller, *(const tw_node_id *)a)->serial;
    uint64_t second = tw_track_of(teller, *(const tw_node_id *)b)->serial;
    return (first > second) - (first < second);
}

/* Those that have a bearing, and the path's next. Where the file does not give their order, they
 * are in the order of their visits. */
static node_list children_to_tell(tw_teller *teller, tw_node_id node, tw_node_id next) {
    node_list children = {0};
    for (tw_node_id child = tw_first_child(&teller->history, node); child != TW_NO_NODE;
         child = tw_next_sibling(&teller->history, child))
        if (child == next || has_bearing(teller, child, next))
            (void)TW_PUSH(&teller->arena, children, child);
    const tw_node_info *info = tw_info_of(teller, node);
    if (children.count &&
        (tw_node_is(info, TW_PART_MACHINE) || info->type->behavior == &tw_probabilistic_fallback))
        qsort_r(children.items, children.count, sizeof *children.items, compare_starts, teller);
    return children;
}

/* Of many children, it tells the last ones. */
static void tell_children(tw_teller *teller, uint32_t place, uint32_t depth) {
    const tw_history *history = &teller->history;
    tw_node_id node = teller->path.items[place];
    tw_node_id next = place + 1 < teller->path.count ? teller->path.items[place + 1] : TW_NO_NODE;
    node_list children = children_to_tell(teller, node, next);
    uint32_t count = children.count - (next != TW_NO_NODE);
    uint32_t room = teller->sentences.count > MOST_SENTENCES ? 0 : MOST_NEIGHBOURS;
    uint32_t untold = count > room ? count - room : 0;
    if (untold)
        add_detail(teller, depth, &tw_track_of(teller, node)->outcome.own,
                   TW_WORDS(teller, "%u of its children that ran %s left out here.", untold,
                            untold == 1 ? "is" : "are"));
    for (int halts = 0; halts <= 1; halts++) {
        for (uint32_t i = 0; i < children.count; i++) {
            tw_node_id child = children.items[i];
            tw_episode episode = tw_episode_of(history, child);
            if (child == next && !halts) {
                if (tw_is_current(history, child))
                    tell_repeats(teller, depth, child);
                tell_path(teller, place + 1, depth);
            }
            if (is_told_last(teller, &episode.outcome.own, next) != halts || child == next)
                continue;
            if (untold) {
                untold--;
                continue;
            }
            tell_repeats(teller, depth, child);
            tell_episode(teller, depth, &episode, NULL);
        }
    }
}

/* A control reads its ports on its way to a child, which may then change them. */
static void tell_control_values(tw_teller *teller, uint32_t place, uint32_t depth) {
    const tw_turn *turn = &tw_track_of(teller, teller->path.items[place])->outcome.own;
    tw_instant chose = tw_track_of(teller, teller->path.items[place + 1])->outcome.own.began;
    tw_readings readings = read_control(teller, turn->node, chose);
    put_on_record(teller, turn, readings);
    tell_readings(teller, depth, turn, readings);
}

/* The short form takes these sentences, but for the reason, which its summary has. */
static void tell_path_end(tw_teller *teller, uint32_t depth, const tw_turn *turn) {
    tw_readings readings = teller->records.items[0].readings;
    uint32_t first = teller->sentences.count + (tw_reason_words(teller, &readings) != NULL);
    tell_readings(teller, depth, turn, readings);
    tell_children(teller, teller->path.count - 1, depth);
    for (uint32_t i = first; i < teller->sentences.count; i++)
        (void)TW_PUSH(&teller->arena, teller->grounds, teller->sentences.items[i].text);
}

/* The recursion is as deep as the tree, whose depth has been checked. */
static void tell_path(tw_teller *teller, uint32_t place, uint32_t depth) {
    tw_node_id node = teller->path.items[place];
    tw_episode episode = tw_episode_of(&teller->history, node);
    const tw_turn *turn = &episode.outcome.own;
    const char *title = tw_title_words(teller, node);
    bool goes_on = place + 1 < teller->path.count;
    if (!tw_track_of(teller, node)->serial)
        return;
    if (tw_was_halted(turn) && depth && episode.halting.top != node) {
        tw_say(teller, depth, turn, TW_WORDS(teller, "%s was halted with it.", title));
        put_on_record(teller, turn, (tw_readings){0});
    } else if (tw_was_halted(turn)) {
        tw_say(teller, depth, turn,
               TW_WORDS(teller, "%s %s.", title, tw_halt_words(teller, &episode, NULL)));
        tell_halt_values(teller, depth + 1, &episode);
    } else {
        tw_say(teller, depth, turn,
               TW_WORDS(teller, "%s %s%s.", title, tw_answer_words(teller, turn, NULL),
                        tw_kind_words(teller, turn)));
        if (turn->has_started && !turn->began_unseen && turn->status != TW_ERROR)
            tell_readings(teller, depth + 1, turn,
                          tw_read_preconditions(teller, node, TW_IDLE, turn->began));
        if (goes_on)
            tell_control_values(teller, place, depth + 1);
        else
            tell_path_end(teller, depth + 1, turn);
    }
    if (goes_on)
        tell_children(teller, place, depth + 1);
}

void tw_tell_path(tw_teller *teller, uint32_t from) {
    const tw_track *last = tw_track_of(teller, teller->path.items[teller->path.count - 1]);
    /* The first record is that of the path's end, so that earlier attempts can refer to it. */
    if (last->serial && !tw_was_halted(&last->outcome.own))
        put_on_record(teller, &last->outcome.own, tw_read_turn(teller, &last->outcome.own));
    tell_path(teller, from, 0);
}
