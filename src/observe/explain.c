/* The questions: why the tree gave its answer, and why a node ran or did not. */
#include "observe/explain_teller.h"

/* The ticks that are played first, and how much further each new attempt goes back. */
enum { FIRST_REACH = 2048, GROWTH = 8, MOST_GAPS = 3 };

static const tw_recorded_run *run_of(const tw_teller *teller) {
    return tw_replay_run(teller->history.replay);
}

static uint64_t back_from(const tw_teller *teller, uint64_t tick, uint64_t reach) {
    uint64_t first = run_of(teller)->first_tick;
    return tick - first > reach ? tick - reach : first;
}

static uint64_t tick_that_matters(tw_teller *teller) {
    const tw_recorded_run *run = run_of(teller);
    tw_replay *replay = teller->history.replay;
    uint64_t found = run->status == TW_FAILURE || run->status == TW_ERROR ? run->last_tick : 0;
    uint64_t last = run->last_tick;
    for (uint64_t reach = FIRST_REACH; !found && last >= run->first_tick; reach *= GROWTH) {
        uint64_t first = back_from(teller, last, reach);
        tw_replay_seek(replay, first);
        for (tw_moment moment; tw_replay_step(replay, &moment) && moment.tick <= last;)
            if (moment.status == TW_ERROR ||
                (moment.kind == TW_MOMENT_TICK && moment.status == TW_FAILURE))
                found = moment.tick;
        last = first - 1;
    }
    return found ? found : run->last_tick;
}

/* Plays up to the tick in question, from where the root's run began. False if that tick is lost. */
static bool gather(tw_teller *teller) {
    tw_history *history = &teller->history;
    const tw_recorded_run *run = run_of(teller);
    if (teller->tick < run->first_tick || teller->tick > run->last_tick)
        return false;
    for (uint64_t reach = FIRST_REACH;; reach *= GROWTH) {
        uint64_t first = back_from(teller, teller->tick, reach);
        tw_history_play(history, first, teller->tick);
        if (history->moment.tick != teller->tick)
            return false;
        if (!history->tracks[0].outcome.own.began_unseen || history->first_tick > first ||
            first == run->first_tick)
            return true;
    }
}

/* The path goes from the root to this node, and on to where its answer came from. */
static void lay_path(tw_teller *teller, tw_node_id node, bool goes_on) {
    uint32_t count = tw_info_of(teller, node)->depth + 1;
    while (teller->path.count < count)
        (void)TW_PUSH(&teller->arena, teller->path, node);
    for (uint32_t place = count - 1; place; place--)
        teller->path.items[place - 1] = tw_info_of(teller, teller->path.items[place])->parent;
    while (goes_on && (node = tw_track_of(teller, node)->decider) != TW_NO_NODE)
        (void)TW_PUSH(&teller->arena, teller->path, node);
}

static const char *tick_words(tw_teller *teller) {
    int64_t elapsed = teller->history.moment.time.tree - run_of(teller)->start.tree;
    char seconds[TW_NUMBER_TEXT_SIZE];
    int64_t milliseconds = elapsed / TW_MILLISECOND;
    tw_format_value(tw_real((double)milliseconds / 1000), seconds, sizeof seconds);
    return TW_WORDS(teller, "tick %" PRIu64 " (%s s)", teller->tick, seconds);
}

static const char *with_reason(tw_teller *teller, const char *words, const tw_turn *source) {
    tw_readings readings = {0};
    if (source->status == TW_FAILURE ||
        (source->status == TW_SUCCESS && tw_is_standard(teller, source->node)))
        readings = tw_read_turn(teller, source);
    const char *reason = tw_reason_words(teller, &readings);
    return reason ? TW_WORDS(teller, "%s: %s", words, reason) : words;
}

/* The source of the root's answer and, where that gave another answer, the node that changed it. */
static const char *cause_words(tw_teller *teller) {
    const tw_outcome *root = &tw_track_of(teller, 0)->outcome;
    const char *words = with_reason(teller, tw_source_words(teller, &root->source), &root->source);
    if (root->source.status == root->own.status)
        return words;
    uint32_t place = 0;
    while (place + 1 < teller->path.count &&
           tw_track_of(teller, teller->path.items[place + 1])->outcome.own.status ==
               root->own.status)
        place++;
    tw_node_id changer = teller->path.items[place];
    if (tw_track_of(teller, changer)->outcome.own.began_unseen && root->own.status != TW_RUNNING &&
        teller->history.places[changer].record->shape != TW_SHAPE_MAP)
        return TW_WORDS(teller, "%s %s, for a cause that is not in the recording",
                        tw_name_words(teller, changer), tw_status_words(root->own.status));
    return TW_WORDS(teller, "%s, and %s %s", words, tw_name_words(teller, changer),
                    root->own.status == TW_RUNNING
                        ? "went on"
                        : TW_WORDS(teller, "made that %s", tw_status_name(root->own.status)));
}

static bool is_at_hand(const tw_teller *teller, tw_instant instant) {
    return instant.tick == teller->tick && !instant.is_before;
}

/* The first halt of this tick among the children of the path's nodes, as a sentence; or nothing. */
static const char *fresh_halt_words(tw_teller *teller) {
    for (uint32_t i = 0; i < teller->path.count; i++) {
        for (tw_node_id child = tw_first_child(&teller->history, teller->path.items[i]);
             child != TW_NO_NODE; child = tw_next_sibling(&teller->history, child)) {
            tw_episode episode = tw_episode_of(&teller->history, child);
            if (tw_was_halted(&episode.outcome.own) &&
                is_at_hand(teller, episode.outcome.own.halted))
                return TW_WORDS(teller, " %s %s.", tw_name_words(teller, child),
                                tw_halt_words(teller, &episode, NULL));
        }
    }
    return "";
}

static void tell_aftermath(tw_teller *teller) {
    tw_history *history = &teller->history;
    tw_history_play_aftermath(history);
    tw_episode root = tw_episode_of(history, 0);
    if (tw_was_halted(&root.outcome.own) && root.outcome.own.halted.tick > teller->tick)
        tw_say(teller, 0, &root.outcome.own,
               TW_WORDS(teller, "The tree %s.", tw_halt_words(teller, &root, NULL)));
    if (!*history->fault_text)
        return;
    const char *error = TW_WORDS(teller, "After that tick there was an error%s %s.",
                                 history->fault.node == TW_NO_NODE ? ":" : "", history->fault_text);
    tw_say(teller, 0, &(tw_turn){.node = history->fault.node}, error);
    teller->summary = TW_WORDS(teller, "%s %s", teller->summary, error);
}

static void explain_tree(tw_teller *teller) {
    const tw_history *history = &teller->history;

    tw_status status = history->moment.status;
    bool has_culprit = status == TW_ERROR && history->fault.node != TW_NO_NODE;
    lay_path(teller, has_culprit ? history->fault.node : 0, status != TW_ERROR);
    if (status == TW_ERROR)
        teller->summary = TW_WORDS(teller, "The tree ended at %s with an error%s %s.",
                                   tick_words(teller), has_culprit ? "" : ":", history->fault_text);
    else if (status == TW_RUNNING)
        teller->summary = TW_WORDS(teller, "The tree was running at %s: %s.%s", tick_words(teller),
                                   cause_words(teller), fresh_halt_words(teller));
    else
        teller->summary =
            TW_WORDS(teller, "The tree %s at %s, because %s.", tw_status_words(status),
                     tick_words(teller), cause_words(teller));
    teller->summary = TW_WORDS(teller, "%s%s", teller->summary, tw_situation_words(teller));
    tw_tell_path(teller, 0);
    tell_aftermath(teller);
}

static bool was_reached(const tw_teller *teller, tw_node_id node) {
    const tw_turn *turn = &tw_track_of(teller, node)->outcome.own;
    return is_at_hand(teller, turn->answered) || is_at_hand(teller, turn->halted);
}

/* What the node did last, without its name. */
static const char *deed_words(tw_teller *teller, tw_node_id node) {
    tw_episode episode = tw_episode_of(&teller->history, node);
    const char *words = tw_episode_words(teller, &episode, NULL);
    return tw_was_halted(&episode.outcome.own)
               ? words
               : with_reason(teller, words, &episode.outcome.source);
}

/* Why a node that was reached did not tick this child. */
static const char *detour_words(tw_teller *teller, tw_node_id parent, tw_node_id child,
                                tw_node_id node) {
    const tw_history *history = &teller->history;
    const tw_track *track = tw_track_of(teller, parent);
    const tw_turn *before = &tw_track_of(teller, child)->outcome.own;
    const char *name = tw_name_words(teller, parent);
    if (track->decider == TW_NO_NODE || tw_was_halted(&track->outcome.own))
        return TW_WORDS(teller, "%s %s", name, deed_words(teller, parent));
    if (tw_node_is(tw_info_of(teller, parent), TW_PART_MACHINE))
        return TW_WORDS(teller, "%s was in the state %s, which %s", name,
                        tw_name_words(teller, track->decider), deed_words(teller, track->decider));
    if (tw_node_is(tw_info_of(teller, child), TW_PART_TRANSITION))
        return TW_WORDS(teller, "it is for when %s, and %s %s", tw_trigger_words(teller, child),
                        tw_name_words(teller, track->decider), deed_words(teller, track->decider));
    const char *other = tw_name_words(teller, track->last_ticked);
    bool is_done = tw_is_current(history, child) && !tw_was_halted(before) &&
                   before->status != TW_RUNNING && !tw_revisits_children(history, parent);
    if (is_done)
        return TW_WORDS(teller, "%s %s, and %s had gone on to %s",
                        child == node ? "it" : tw_name_words(teller, child),
                        tw_answer_words(teller, before, NULL), name, other);
    bool chooses = tw_is_kind(history, parent, "tw_switch") ||
                   tw_is_kind(history, parent, "tw_if_then") ||
                   tw_is_kind(history, parent, "tw_while_do");
    if (track->last_ticked > child || (chooses && track->last_ticked != parent + 1))
        return TW_WORDS(teller, "%s chose %s instead", name, other);
    return TW_WORDS(teller, "%s went no further than %s, which %s", name, other,
                    deed_words(teller, track->last_ticked));
}

/* Tells what kept the node from running, and returns it in short. */
static const char *explain_absence(tw_teller *teller, tw_node_id node) {
    tw_node_id child = node;
    tw_node_id above = tw_info_of(teller, node)->parent;
    for (; above != TW_NO_NODE && !was_reached(teller, above);
         above = tw_info_of(teller, above)->parent)
        child = above;
    if (above == TW_NO_NODE) {
        lay_path(teller, 0, false);
        return TW_WORDS(teller, "the tick ended in an error before it reached the root: %s",
                        teller->history.fault_text);
    }
    lay_path(teller, above, !tw_was_halted(&tw_track_of(teller, above)->outcome.own));
    const char *why = detour_words(teller, above, child, node);
    tw_tell_path(teller, tw_info_of(teller, above)->depth);
    return why;
}

static const char *explain_presence(tw_teller *teller, tw_node_id node) {
    lay_path(teller, node, !tw_was_halted(&tw_track_of(teller, node)->outcome.own));
    const char *deed = deed_words(teller, node);
    tw_tell_path(teller, 0);
    return deed;
}

static void explain_node(tw_teller *teller, tw_node_id node) {
    if (was_reached(teller, node))
        teller->summary = TW_WORDS(teller, "At %s, %s %s.", tick_words(teller),
                                   tw_name_words(teller, node), explain_presence(teller, node));
    else
        teller->summary = TW_WORDS(teller, "%s did not run at %s: %s.", tw_name_words(teller, node),
                                   tick_words(teller), explain_absence(teller, node));
}

/* The last tick at which the node ran; if it never did, that at which the tree came nearest. */
static bool find_last_run(tw_teller *teller, tw_node_id node) {
    const tw_recorded_run *run = run_of(teller);
    uint64_t first = UINT64_MAX;
    for (uint64_t reach = FIRST_REACH; first > run->first_tick; reach *= GROWTH) {
        first = back_from(teller, run->last_tick, reach);
        tw_history_play(&teller->history, first, run->last_tick);
        if ((teller->tick = tw_track_of(teller, node)->ran_at))
            return true;
    }
    for (; node != TW_NO_NODE && !teller->tick; node = tw_info_of(teller, node)->parent)
        teller->tick = tw_track_of(teller, node)->reached_at;
    return false;
}

static const char *explain_either(tw_teller *teller, tw_node_id node) {
    return was_reached(teller, node) ? TW_WORDS(teller, "it %s", explain_presence(teller, node))
                                     : explain_absence(teller, node);
}

static void explain_last_run(tw_teller *teller, tw_node_id node) {
    teller->summary = TW_WORDS(teller, "%s was last active at %s: %s.", tw_name_words(teller, node),
                               tick_words(teller), explain_either(teller, node));
    if (tw_track_of(teller, node)->is_open)
        tell_aftermath(teller);
}

static void explain_idleness(tw_teller *teller, tw_node_id node) {
    const tw_recorded_run *run = run_of(teller);
    bool is_whole = run->first_tick == 1 && !run->gap_count;
    teller->summary = TW_WORDS(
        teller, "%s %s. The tree last came nearest to it at %s: %s.", tw_name_words(teller, node),
        is_whole ? "never ran" : "did not run in the ticks that were recorded", tick_words(teller),
        explain_either(teller, node));
}

static void add_caveat(tw_teller *teller, const char *text) {
    if (text)
        (void)TW_PUSH(&teller->arena, teller->caveats, text);
}

static void add_caveats(tw_teller *teller) {
    const tw_recorded_run *run = run_of(teller);
    const char *fault = tw_replay_fault(teller->history.replay);
    teller->lacks_past = teller->path.count && tw_track_of(teller, 0)->outcome.own.began_unseen;
    if (teller->lacks_past)
        add_caveat(teller, TW_WORDS(teller,
                                    "What led up to tick %" PRIu64
                                    " is not in the recording, so an earlier cause may be missing.",
                                    teller->history.first_tick));
    else if (run->first_tick > 1)
        add_caveat(teller, TW_WORDS(teller, "The ticks before %" PRIu64 " are no longer recorded.",
                                    run->first_tick));
    for (size_t i = 0; i < run->gap_count && i < MOST_GAPS; i++)
        add_caveat(teller,
                   TW_WORDS(teller, "Ticks %" PRIu64 " to %" PRIu64 " were lost in recording.",
                            run->gaps[i].first_tick, run->gaps[i].last_tick));
    if (run->gap_count > MOST_GAPS)
        add_caveat(teller, TW_WORDS(teller, "There are %zu gaps in all.", run->gap_count));
    add_caveat(teller, fault ? TW_WORDS(teller, "The replay stopped: %s", fault) : NULL);
}

static void answer(tw_teller *teller, tw_question question) {
    const tw_recorded_run *run = run_of(teller);
    bool has_ticks = run->first_tick <= run->last_tick;
    bool has_run = false;
    teller->tick = question.tick;
    if (!question.tick && has_ticks && question.node == TW_NO_NODE)
        teller->tick = tick_that_matters(teller);
    else if (!question.tick && has_ticks)
        has_run = find_last_run(teller, question.node);
    if (!gather(teller))
        teller->summary =
            teller->tick
                ? TW_WORDS(teller, "Tick %" PRIu64 " is not in the recording.", teller->tick)
                : "The recording has no tick to explain.";
    else if (question.node == TW_NO_NODE)
        explain_tree(teller);
    else if (question.tick)
        explain_node(teller, question.node);
    else
        (has_run ? explain_last_run : explain_idleness)(teller, question.node);
    if (teller->path.count)
        tw_tell_orders(teller);
    add_caveats(teller);
}

static bool try_to_answer(tw_teller *teller, tw_replay *replay, tw_question question) {
    if (setjmp(teller->escape))
        return false;
    teller->arena.escape = &teller->escape;
    tw_history_init(&teller->history, replay, &teller->arena);
    answer(teller, question);
    teller->arena.escape = NULL;
    return true;
}

json_t *tw_answer_question(tw_replay *replay, tw_question question) {
    tw_teller teller = {.arena.allocator = &tw_libc_allocator};
    if (question.node >= tw_node_count(tw_replay_program(replay)))
        question.node = TW_NO_NODE;
    json_t *json = try_to_answer(&teller, replay, question) ? tw_answer_as_json(&teller) : NULL;
    tw_arena_free(&teller.arena);
    return json;
}
