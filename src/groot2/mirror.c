#include "groot2/mirror.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "groot2/groot2.h"

/* A node that has become idle shows this plus the status that it had. */
enum { IDLE_FROM = 10 };
/* Only a run on virtual time gets this far ahead. */
enum { MOST_TICKS_BEHIND = 20000 };
#define LONGEST_UPDATE (10 * TW_MILLISECOND)

static void hear_answer(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    const tw_mirror *mirror = context;
    if (event->kind == TW_EVENT_ANSWERED && event->status != TW_RUNNING &&
        mirror->layout.nodes[event->node].end == event->node + 1 &&
        tw_replay_was_forced(mirror->replay))
        mirror->on_forced(mirror->context, event->node);
}

void tw_clear_mirror(tw_mirror *mirror) {
    if (mirror->replay)
        tw_tree_log_leave(&mirror->log, tw_replay_instance(mirror->replay));
    tw_free_layout(&mirror->layout);
    tw_replay_close(mirror->replay);
    free(mirror->codes);
    mirror->replay = NULL;
    mirror->codes = NULL;
}

/* Where ticks are missing. The next one shows what is running. */
static void forget_statuses(tw_mirror *mirror) {
    tw_instance *instance = tw_replay_instance(mirror->replay);
    tw_tree_log_leave(&mirror->log, instance);
    mirror->log.logs_idle = true;
    tw_tree_log_watch(&mirror->log, instance);
    memset(mirror->codes, TW_IDLE, tw_node_count(instance->program));
}

/* Returns NULL, or why not. */
static const char *open_run(tw_mirror *mirror, const tw_recorded_run *run) {
    tw_clear_mirror(mirror);
    mirror->run = run->number;
    mirror->fingerprint = run->fingerprint;
    mirror->tick = 0;
    mirror->time = run->start.steady;
    mirror->heard_at = tw_now().steady;
    mirror->replay = tw_replay_open(mirror->recording, run->number, &mirror->error);
    if (!mirror->replay)
        return mirror->error.text;
    const tw_program *program = tw_replay_program(mirror->replay);
    if (tw_node_count(program) > TW_GROOT2_MOST_NODES)
        return TW_GROOT2_TOO_LARGE;
    mirror->codes = malloc(tw_node_count(program));
    if (!mirror->codes || !tw_lay_out(&mirror->layout, program))
        return "out of memory";
    forget_statuses(mirror);
    mirror->observer = (tw_observer){.notify = hear_answer, .context = mirror};
    tw_observe(tw_replay_instance(mirror->replay), &mirror->observer);
    return NULL;
}

/* In BehaviorTree.CPP a node that is skipped keeps the status that it had. */
static void note_change(tw_mirror *mirror, tw_status_change change) {
    uint8_t *code = &mirror->codes[change.node];
    tw_status from = *code < IDLE_FROM ? (tw_status)*code : TW_IDLE;
    tw_status to = change.to == TW_SKIPPED ? TW_IDLE : change.to;
    if (from == to)
        return;
    *code = (uint8_t)(to == TW_IDLE ? IDLE_FROM + from : to);
    if (mirror->keeps_transitions)
        mirror->transitions[mirror->transition_count++ % TW_KEPT_TRANSITIONS] =
            (tw_transition){mirror->time, change.node, to};
}

static bool play_moment(tw_mirror *mirror) {
    tw_moment moment;
    if (!tw_replay_step(mirror->replay, &moment)) {
        mirror->trouble = tw_replay_fault(mirror->replay);
        return false;
    }
    mirror->tick = moment.tick;
    mirror->time = moment.time.steady;
    mirror->heard_at = tw_now().steady;
    if (moment.kind == TW_MOMENT_GAP)
        forget_statuses(mirror);
    for (size_t i = 0; i < mirror->log.count; i++)
        note_change(mirror, mirror->log.changes[i]);
    mirror->log.count = 0;
    return true;
}

bool tw_update_mirror(tw_mirror *mirror) {
    size_t count = tw_recording_run_count(mirror->recording);
    if (!count) {
        mirror->trouble = "no tree has run yet";
        return true;
    }
    const tw_recorded_run *newest = tw_recording_run_at(mirror->recording, count - 1);
    int64_t end = tw_now().steady + LONGEST_UPDATE;
    if (!mirror->trouble && mirror->run == newest->number &&
        newest->last_tick > mirror->tick + MOST_TICKS_BEHIND) {
        mirror->tick = tw_replay_seek(mirror->replay, newest->last_tick) - 1;
        forget_statuses(mirror);
    }
    while (mirror->replay && !mirror->trouble && play_moment(mirror))
        if (mirror->heard_at > end)
            return false;
    if (mirror->run == newest->number)
        return true;
    mirror->trouble = open_run(mirror, newest);
    return false;
}

static void put_number(FILE *out, uint64_t number, size_t size) {
    fwrite(&(uint64_t){htole64(number)}, 1, size, out);
}

void tw_put_statuses(FILE *out, const tw_mirror *mirror) {
    for (tw_node_id node = 0; node < tw_node_count(mirror->layout.program); node++) {
        put_number(out, node + 1, 2);
        put_number(out, mirror->codes[node], 1);
    }
}

void tw_start_transitions(tw_mirror *mirror, bool is_live) {
    mirror->keeps_transitions = true;
    mirror->transition_count = 0;
    mirror->start_time = mirror->time + (is_live ? tw_now().steady - mirror->heard_at : 0);
}

void tw_put_transitions(FILE *out, tw_mirror *mirror) {
    size_t count = mirror->transition_count;
    for (size_t i = count > TW_KEPT_TRANSITIONS ? count - TW_KEPT_TRANSITIONS : 0; i < count; i++) {
        const tw_transition *transition = &mirror->transitions[i % TW_KEPT_TRANSITIONS];
        int64_t microseconds = (transition->time - mirror->start_time) / 1000;
        put_number(out, microseconds > 0 ? (uint64_t)microseconds : 0, 6);
        put_number(out, transition->node + 1, 2);
        put_number(out, transition->status, 1);
    }
    mirror->transition_count = 0;
}
