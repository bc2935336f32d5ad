#include "cli/reports/walk.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/message.h"
#include "cli/stop.h"
#include "core/engine.h"

typedef struct walker {
    const walk_listener *listener;
    tw_replay *replay;
    uint64_t last_tick;
    bool *is_running;       /* by node */
    tw_node_id just_halted; /* by the last event, or TW_NO_NODE */
    bool is_lost;           /* at the start, and after a gap */
    bool *was_running;      /* by node, before the moment that follows either */
    tw_order_log *orders;   /* NULL unless the listener wants them */
} walker;

static bool is_chosen(const recording_part *part, const tw_recorded_run *run) {
    bool has_range = part->from || part->to != UINT64_MAX;
    return (!part->chosen.number || run->number == part->chosen.number) &&
           (!part->like || run->fingerprint == part->like->fingerprint) &&
           (!has_range || (part->from <= run->last_tick && part->to >= run->first_tick));
}

static bool holds_part(const recording_part *part) {
    const tw_recorded_run *run = chosen_run(part);
    for (size_t i = 0; i < tw_recording_run_count(part->chosen.recording); i++)
        if (is_chosen(part, tw_recording_run_at(part->chosen.recording, i)))
            return true;
    return print_error(NULL, "'%s' has none of those ticks; run %u has %" PRIu64 " to %" PRIu64,
                       part->chosen.path, run->number, run->first_tick, run->last_tick);
}

bool open_recording_part(recording_part *part, const command_line *line) {
    *part = (recording_part){.to = UINT64_MAX};
    if (!read_count(line, OPTION_FROM, 1, INT64_MAX, &part->from) ||
        !read_count(line, OPTION_TO, 1, INT64_MAX, &part->to))
        return false;
    if (part->from > part->to)
        return print_error(NULL, "--from must not be past --to");
    if (recorded_open(&part->chosen, line) && holds_part(part))
        return true;
    recorded_close(&part->chosen);
    return false;
}

static void begin_node(walker *walk, tw_node_id node, bool began_unseen) {
    if (!walk->is_running[node] && walk->listener->node_began)
        walk->listener->node_began(walk->listener->context, node, began_unseen);
    walk->is_running[node] = true;
}

static void end_node(walker *walk, tw_node_id node, node_ending ending) {
    if (walk->is_running[node] && walk->listener->node_ended)
        walk->listener->node_ended(walk->listener->context, node, ending);
    walk->is_running[node] = false;
}

/* Ends the runs that are open, and notes those that the instance now has. */
static void lose_sight(walker *walk) {
    const tw_program *program = tw_replay_program(walk->replay);
    for (tw_node_id node = tw_node_count(program); node-- > 0;)
        end_node(walk, node, (node_ending){.status = TW_RUNNING});
    /* A node's own record comes after that of its conditions. */
    for (uint32_t i = 1; i < program->record_count; i++)
        walk->was_running[program->records[i].id] =
            tw_cell_of(tw_replay_instance(walk->replay), &program->records[i])->phase ==
            TW_PHASE_RUNNING;
    walk->is_lost = true;
    if (walk->orders) {
        tw_order_log_flush(walk->orders);
        tw_order_log_look_again(walk->orders);
    }
}

/* The time is known only once the next moment is being played. */
static void regain_sight(walker *walk, tw_time time) {
    walk->is_lost = false;
    if (walk->listener->resume)
        walk->listener->resume(walk->listener->context, time);
    for (tw_node_id node = 0; node < tw_node_count(tw_replay_program(walk->replay)); node++)
        if (walk->was_running[node])
            begin_node(walk, node, true);
}

/* Whether the moment that is being played is for the listener. */
static bool attends(walker *walk) {
    const tw_moment *moment = tw_replay_moment(walk->replay);
    if (moment->tick > walk->last_tick || moment->kind == TW_MOMENT_GAP)
        return false;
    if (walk->is_lost)
        regain_sight(walk, moment->time);
    return true;
}

static void hear_event(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    walker *walk = context;
    if (!attends(walk))
        return;
    if (walk->orders)
        tw_order_log_hear(walk->orders, event);
    if (walk->listener->event)
        walk->listener->event(walk->listener->context, event);
    if (event->kind == TW_EVENT_WROTE)
        return;
    /* A pre-condition answers for a node that never starts, or for one that it has just halted. */
    bool finishes = event->kind == TW_EVENT_ANSWERED && event->status != TW_RUNNING;
    if (event->kind == TW_EVENT_STARTED || (finishes && event->node != walk->just_halted))
        begin_node(walk, event->node, false);
    if (finishes || event->kind == TW_EVENT_HALTED)
        end_node(walk, event->node, (node_ending){event->status, event->cause});
    walk->just_halted = event->kind == TW_EVENT_HALTED ? event->node : TW_NO_NODE;
}

static void hear_call(void *context, tw_node_id node, int64_t start, int64_t duration) {
    walker *walk = context;
    if (attends(walk))
        walk->listener->call(walk->listener->context, node, start, duration);
}

static void hear_order(void *context, const tw_logged_order *order) {
    const walker *walk = context;
    if (order->tick <= walk->last_tick)
        walk->listener->order(walk->listener->context, order);
}

static bool play(walker *walk) {
    const walk_listener *listener = walk->listener;
    tw_moment moment;
    lose_sight(walk);
    while (!stop_signal && tw_replay_step(walk->replay, &moment) &&
           moment.tick <= walk->last_tick) {
        walk->just_halted = TW_NO_NODE;
        if (moment.kind == TW_MOMENT_GAP)
            lose_sight(walk);
        else if (walk->is_lost)
            regain_sight(walk, moment.time);
        if (listener->moment && !listener->moment(listener->context, &moment))
            return false;
    }
    lose_sight(walk);
    return !stop_signal;
}

int walk_run(const recording_part *part, uint32_t run, const walk_listener *listener) {
    tw_recording_error error;
    tw_replay *replay = tw_replay_open(part->chosen.recording, run, &error);
    if (!replay) {
        print_error(NULL, "%s", error.text);
        return STATUS_BAD_INPUT;
    }
    uint32_t count = tw_node_count(tw_replay_program(replay));
    bool *flags = need_memory(calloc(count, 2 * sizeof *flags));
    walker walk = {listener, replay, part->to, flags, TW_NO_NODE, .was_running = flags + count};
    tw_observer observer = {.notify = hear_event, .context = &walk};
    if (part->from > tw_replay_run(replay)->first_tick)
        tw_replay_seek(replay, part->from);
    tw_observe(tw_replay_instance(replay), &observer);
    if (listener->call)
        tw_replay_hear_calls(replay, hear_call, &walk);
    if (listener->order)
        walk.orders = need_memory(tw_order_log_open(replay, hear_order, &walk));
    if (listener->begin)
        listener->begin(listener->context, replay);
    bool played =
        play(&walk) && recorded_is_sound(&(recorded_run){part->chosen.path, .replay = replay});
    if (listener->end)
        listener->end(listener->context);
    tw_unobserve(tw_replay_instance(replay), &observer);
    tw_order_log_close(walk.orders);
    tw_replay_close(replay);
    free(flags);
    return played ? STATUS_SUCCESS : STATUS_RUN_TIME_ERROR;
}

int walk_part(const recording_part *part, const walk_listener *listener) {
    int status = STATUS_SUCCESS;
    for (size_t i = 0;
         status == STATUS_SUCCESS && i < tw_recording_run_count(part->chosen.recording); i++) {
        const tw_recorded_run *run = tw_recording_run_at(part->chosen.recording, i);
        if (is_chosen(part, run))
            status = walk_run(part, run->number, listener);
    }
    return status;
}

bool is_public_entry(const tw_program *program, tw_entry entry) {
    const tw_entry_info *info = tw_entry_at(program, entry);
    return !info->is_field &&
           (info->subtree == TW_NO_NODE || tw_node_at(program, info->subtree)->kind == TW_SUBTREE);
}
