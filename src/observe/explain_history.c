#include "observe/explain_history.h"

#include <string.h>

#include "core/engine.h"

static tw_node_id parent_of(const tw_history *history, tw_node_id node) {
    return tw_node_at(history->program, node)->parent;
}

bool tw_is_kind(const tw_history *history, tw_node_id node, const char *behavior) {
    const char *symbol = tw_node_at(history->program, node)->type->behavior_symbol;
    return symbol && !strncmp(symbol, behavior, strlen(behavior));
}

void tw_history_init(tw_history *history, tw_replay *replay, tw_arena *arena) {
    const tw_program *program = tw_replay_program(replay);
    uint32_t count = tw_node_count(program);
    *history = (tw_history){.replay = replay,
                            .program = program,
                            .arena = arena,
                            .places = TW_NEW_ARRAY(arena, tw_place_in_tree, count),
                            .tracks = TW_NEW_ARRAY(arena, tw_track, count)};
    /* A node's own record comes after that of its conditions. */
    for (uint32_t i = 1; i < program->record_count; i++) {
        const tw_record *record = &program->records[i];
        const tw_record *last = tw_after(record, record->span) - 1;
        bool mends = tw_is_kind(history, record->id, "tw_finally") ||
                     tw_is_kind(history, record->id, "tw_try_catch") ||
                     tw_is_kind(history, record->id, "tw_recovery");
        bool is_fixed = tw_is_kind(history, record->id, "tw_force") ||
                        tw_is_kind(history, record->id, "tw_always");
        history->places[record->id] = (tw_place_in_tree){record, last->id + 1, is_fixed, mends};
    }
}

bool tw_is_current(const tw_history *history, tw_node_id node) {
    const tw_track *track = &history->tracks[node];
    return track->serial &&
           (!node || track->parent_serial == history->tracks[parent_of(history, node)].serial);
}

bool tw_revisits_children(const tw_history *history, tw_node_id node) {
    const tw_record *record = history->places[node].record;
    return record->shape == TW_SHAPE_REACTIVE || record->behavior->flags & TW_REVISITS_CHILDREN;
}

tw_episode tw_episode_of(const tw_history *history, tw_node_id node) {
    const tw_track *track = &history->tracks[node];
    bool has_halting = track->outcome.own.halt && track->halting;
    return (tw_episode){track->outcome, has_halting ? *track->halting : (tw_halting){.top = node}};
}

void *tw_history_take(tw_history *history, size_t size) {
    jmp_buf *escape = history->arena->escape;
    history->arena->escape = NULL;
    void *memory = tw_arena_take(history->arena, 1, size);
    history->arena->escape = escape;
    history->lacks_memory |= !memory;
    return memory;
}

static bool end_alike(const tw_outcome *a, const tw_outcome *b) {
    return a->own.status == b->own.status && a->own.halt == b->own.halt &&
           a->source.node == b->source.node;
}

static void note_repeat(tw_history *history, tw_track *track, tw_node_id node) {
    if (!track->repeats && !(track->repeats = tw_history_take(history, sizeof *track->repeats)))
        return;
    tw_repeats *repeats = track->repeats;
    tw_episode episode = tw_episode_of(history, node);
    if (repeats->count < TW_FEW_REPEATS)
        repeats->first[repeats->count] = episode;
    repeats->count++;
    uint32_t kind = 0;
    while (kind < repeats->tally_count &&
           !end_alike(&repeats->tallies[kind].last.outcome, &episode.outcome))
        kind++;
    if (kind == TW_KINDS_OF_REPEAT)
        return;
    tw_tally *tally = &repeats->tallies[kind];
    if (kind == repeats->tally_count) {
        repeats->tally_count++;
        *tally = (tw_tally){.first_tick = tw_end_of(&episode.outcome.own).tick};
    }
    tally->count++;
    tally->last = episode;
}

static void begin_turn(tw_history *history, tw_node_id node, bool has_started) {
    tw_track *track = &history->tracks[node];
    tw_node_id parent = parent_of(history, node);
    const tw_turn *before = &track->outcome.own;
    if (!node || !tw_is_current(history, node)) {
        if (track->repeats)
            track->repeats->count = track->repeats->tally_count = 0;
    } else if (before->halt ||
               (before->status != TW_RUNNING && !tw_revisits_children(history, parent) &&
                !tw_node_is(tw_node_at(history->program, node), TW_PART_TRANSITION))) {
        note_repeat(history, track, node);
    }
    track->outcome.own = (tw_turn){.node = node, .has_started = has_started, .began = history->now};
    track->outcome.source = track->outcome.own;
    track->serial = ++history->serial;
    track->parent_serial = node ? history->tracks[parent].serial : 0;
    track->decider = track->last_child = TW_NO_NODE;
    track->is_open = has_started;
    tw_note_part_start(history, node);
}

static bool is_better_cause(const tw_track *child, const tw_track *best, bool takes_first) {
    if (!best || child->is_foregone != best->is_foregone)
        return !best || best->is_foregone;
    return !takes_first && tw_is_earlier(best->outcome.own.answered, child->outcome.own.answered);
}

/* The child that last gave the node's own answer, or else the one that answered last. A branch that
 * only gives up, under a ForceFailure, says less than the one that failed before it. */
static tw_node_id find_decider(const tw_history *history, tw_node_id node, tw_status status) {
    tw_node_id last = history->tracks[node].last_child;
    const tw_node_info *info = tw_node_at(history->program, node);
    if (last == TW_NO_NODE || tw_node_is(info, TW_PART_MACHINE))
        return last;
    if (tw_node_is(info, TW_PART_STATE) || tw_node_is(info, TW_PART_CONCURRENCE))
        return tw_decider_in_state(history, node);
    bool takes_first = history->places[node].only_mends_later;
    const tw_track *best = &history->tracks[last];
    if (!takes_first && best->outcome.own.status == status && !best->is_foregone)
        return last;
    best = NULL;
    for (tw_node_id child = tw_first_child(history, node); child != TW_NO_NODE;
         child = tw_next_sibling(history, child)) {
        const tw_track *track = &history->tracks[child];
        const tw_turn *turn = &track->outcome.own;
        bool is_stale =
            tw_revisits_children(history, node) && turn->answered.tick < history->now.tick;
        if (tw_is_current(history, child) && turn->status == status && !tw_was_halted(turn) &&
            !is_stale && is_better_cause(track, best, takes_first))
            best = track;
    }
    return best ? best->outcome.own.node : last;
}

/* A mock does not say what it stands for, but one that a reactive node ticks acts as a guard. */
static bool is_guard(const tw_history *history, const tw_turn *turn) {
    const tw_node_info *info = tw_node_at(history->program, turn->node);
    return info->type->kind == TW_CONDITION ||
           (turn->node && turn->status != TW_RUNNING &&
            tw_replay_is_mock(history->replay, turn->node) &&
            history->places[info->parent].record->shape == TW_SHAPE_REACTIVE);
}

static void note_answer(tw_history *history, tw_node_id node, tw_status status) {
    tw_track *track = &history->tracks[node];
    tw_turn *turn = &track->outcome.own;
    const tw_node_info *info = tw_node_at(history->program, node);
    bool ends_its_halt = turn->halt && history->called == node;
    if (!track->is_open && !ends_its_halt)
        begin_turn(history, node, false);
    turn->status = status;
    turn->answered = turn->called = history->now;
    turn->called.events = history->call_began;
    turn->steady_time = tw_replay_moment(history->replay)->time.steady;
    turn->was_forced = turn->has_started && history->places[node].end == node + 1 &&
                       tw_replay_was_forced(history->replay);
    tw_note_part_answer(history, node);
    track->decider = find_decider(history, node, status);
    track->last_ticked = track->last_child;
    track->outcome.source =
        track->decider == TW_NO_NODE ? *turn : history->tracks[track->decider].outcome.source;
    track->is_foregone =
        (status == TW_SUCCESS || status == TW_FAILURE) && turn->has_started &&
        (history->places[node].has_fixed_result ||
         (track->decider != TW_NO_NODE && history->tracks[track->decider].is_foregone));
    history->halt_began.tick = 0;
    track->last_child = TW_NO_NODE;
    track->is_open = turn->has_started && status == TW_RUNNING;
    if (node)
        history->tracks[info->parent].last_child = node;
    if (is_guard(history, turn))
        history->last_condition = *turn;
}

/* Children are halted first, but the engine has already marked the nodes above them. */
static const tw_record *top_of_halt(const tw_instance *instance, const tw_record *at) {
    for (;; at = tw_parent_of(at)) {
        uint8_t phase = tw_cell_of(instance, tw_parent_of(at))->phase;
        if (phase != TW_PHASE_HALTING && phase != TW_PHASE_WINDING)
            return at;
    }
}

static void note_halt(tw_history *history, const tw_instance *instance, const tw_event *event) {
    tw_track *track = &history->tracks[event->node];
    if (!track->is_open)
        begin_turn(history, event->node, true);
    track->is_open = false;
    track->outcome.own.halt = event->cause;
    track->outcome.own.halted = history->now;
    track->outcome.own.steady_time = tw_replay_moment(history->replay)->time.steady;
    if (!track->halting && !(track->halting = tw_history_take(history, sizeof *track->halting)))
        return;
    const tw_record *highest = top_of_halt(instance, history->places[event->node].record);
    tw_node_id top = highest->id;
    if (!history->halt_began.tick)
        history->halt_began = history->now;
    tw_node_id sibling = top ? history->tracks[parent_of(history, top)].last_child : TW_NO_NODE;
    /* Only its own conditions halt a node without being halted with it. */
    bool is_by_while = event->cause == TW_HALT_CONDITION && highest->flags & TW_RECORD_CONDITIONED;
    bool is_by_host =
        !is_by_while && (!top || tw_replay_moment(history->replay)->kind == TW_MOMENT_HALT);
    *track->halting = (tw_halting){.top = top,
                                   .began = history->halt_began,
                                   .is_by_host = is_by_host,
                                   .is_by_while = is_by_while};
    if (is_by_host || is_by_while || event->cause == TW_HALT_ERROR || sibling == TW_NO_NODE ||
        sibling == top)
        return;
    track->halting->sibling = history->tracks[sibling].outcome;
    const tw_turn *guard = &history->last_condition;
    if (guard->answered.tick == history->now.tick && guard->node >= sibling &&
        guard->node < history->places[sibling].end)
        track->halting->guard = *guard;
}

static void hear(void *context, const tw_instance *instance, const tw_event *event) {
    tw_history *history = context;
    const tw_moment *moment = tw_replay_moment(history->replay);
    if (moment->kind == TW_MOMENT_GAP ||
        (moment->kind == TW_MOMENT_TICK && moment->tick > history->last_tick))
        return;
    tw_order_log_hear(history->log, event);
    if (event->node != history->called)
        history->call_began = history->now.events;
    history->now.events++;
    history->now.is_before = moment->kind != TW_MOMENT_TICK;
    if (event->kind == TW_EVENT_STARTED)
        begin_turn(history, event->node, true);
    else if (event->kind == TW_EVENT_ANSWERED)
        note_answer(history, event->node, event->status);
    else if (event->kind == TW_EVENT_HALTED)
        note_halt(history, instance, event);
    history->called = event->kind == TW_EVENT_ANSWERED ? TW_NO_NODE : event->node;
    bool has_acted = event->kind == TW_EVENT_ANSWERED || event->kind == TW_EVENT_HALTED;
    if (has_acted && moment->kind == TW_MOMENT_TICK) {
        tw_track *track = &history->tracks[event->node];
        track->ran_at = track->outcome.own.has_started ? moment->tick : track->ran_at;
        track->reached_at = event->kind == TW_EVENT_ANSWERED ? moment->tick : track->reached_at;
    }
}

/* Starts from the instance as it is, in which some nodes may be running. */
static void forget(tw_history *history, uint64_t next_tick) {
    const tw_instance *instance = tw_replay_instance(history->replay);
    history->first_tick = next_tick;
    history->now = (tw_instant){.tick = next_tick};
    history->last_condition = (tw_turn){0};
    for (tw_node_id node = 0; node < tw_node_count(history->program); node++) {
        tw_track *track = &history->tracks[node];
        *track = (tw_track){.halting = track->halting,
                            .repeats = track->repeats,
                            .reached_at = track->reached_at,
                            .ran_at = track->ran_at,
                            .decider = TW_NO_NODE,
                            .last_child = TW_NO_NODE};
        if (tw_cell_of(instance, history->places[node].record)->phase != TW_PHASE_RUNNING)
            continue;
        begin_turn(history, node, true);
        track->outcome.own.began_unseen = true;
        track->outcome.own.status = TW_RUNNING;
        track->outcome.source = track->outcome.own;
    }
}

static void note_moment(tw_history *history, const tw_moment *moment) {
    const tw_instance *instance = tw_replay_instance(history->replay);
    history->called = TW_NO_NODE;
    history->halt_began.tick = 0;
    if (moment->kind == TW_MOMENT_GAP) {
        forget(history, moment->tick + 1);
        tw_order_log_look_again(history->log);
    } else if (moment->kind == TW_MOMENT_TICK) {
        history->moment = *moment;
        history->now = (tw_instant){.tick = moment->tick + 1};
        *history->fault_text = '\0';
    }
    if (moment->status == TW_ERROR) {
        history->fault = *tw_last_fault(instance);
        tw_describe_fault(instance, history->fault_text, sizeof history->fault_text);
    }
}

static void listen(tw_history *history, bool is_aftermath) {
    tw_instance *instance = tw_replay_instance(history->replay);
    tw_observer observer = {.notify = hear, .context = history};
    history->is_in_aftermath = is_aftermath;
    if (!(history->log = tw_order_log_open(history->replay, tw_history_note_order, history)))
        longjmp(*history->arena->escape, 1);
    tw_observe(instance, &observer);
    history->called = TW_NO_NODE;
    tw_moment moment;
    while ((is_aftermath || history->now.tick <= history->last_tick) &&
           tw_replay_step(history->replay, &moment)) {
        if (is_aftermath && (moment.kind == TW_MOMENT_TICK || moment.kind == TW_MOMENT_GAP))
            break;
        note_moment(history, &moment);
    }
    tw_unobserve(instance, &observer);
    tw_order_log_flush(history->log);
    tw_order_log_close(history->log);
    if (history->lacks_memory)
        longjmp(*history->arena->escape, 1);
}

void tw_history_play(tw_history *history, uint64_t first_tick, uint64_t last_tick) {
    for (tw_node_id node = 0; node < tw_node_count(history->program); node++)
        history->tracks[node].ran_at = history->tracks[node].reached_at = 0;
    history->last_tick = last_tick;
    history->order_count = 0;
    history->moment = (tw_moment){0};
    forget(history, tw_replay_seek(history->replay, first_tick));
    listen(history, false);
}

/* A seek would pass over what lies between a tick and a gap. */
static void go_past_tick(tw_replay *replay, uint64_t tick) {
    if (tw_replay_seek(replay, tick + 1) == tick + 1)
        return;
    tw_replay_seek(replay, tick);
    tw_moment moment;
    while (tw_replay_step(replay, &moment) && moment.kind != TW_MOMENT_TICK)
        continue;
}

void tw_history_play_aftermath(tw_history *history) {
    go_past_tick(history->replay, history->last_tick);
    *history->fault_text = '\0';
    listen(history, true);
}

typedef struct visit {
    tw_replay *replay;
    uint32_t events_left;
    void (*look)(void *context); /* NULL once it has been called */
    void *context;
} visit;

static void count_down(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    (void)event;
    visit *v = context;
    /* A host's write is looked at when it is over, since only then is it known as a post. */
    if (v->events_left && !--v->events_left &&
        tw_replay_moment(v->replay)->kind != TW_MOMENT_WRITE) {
        v->look(v->context);
        v->look = NULL;
    }
}

void tw_revisit(tw_replay *replay, tw_instant instant, void (*look)(void *context), void *context) {
    visit v = {replay, instant.events, look, context};
    tw_observer observer = {.notify = count_down, .context = &v};
    go_past_tick(replay, instant.tick - 1);
    tw_observe(tw_replay_instance(replay), &observer);
    for (tw_moment moment; v.events_left && tw_replay_step(replay, &moment);)
        continue;
    tw_unobserve(tw_replay_instance(replay), &observer);
    if (v.look && !v.events_left)
        look(context);
}
