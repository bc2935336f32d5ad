#include "console/lens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/engine.h"
#include "observe/order_log.h"

enum { IDLE = 'i', HALTED = 'h', STOPPING = 'p' };

static void note_event(void *context, const tw_instance *instance, const tw_event *event) {
    static const char letters[] = {[TW_IDLE] = IDLE,   [TW_RUNNING] = 'r', [TW_SUCCESS] = 's',
                                   [TW_FAILURE] = 'f', [TW_SKIPPED] = 'k', [TW_ERROR] = 'e'};
    tw_lens *lens = context;
    if (event->kind == TW_EVENT_STARTED && lens->breaks[event->node] &&
        lens->broke_at == TW_NO_NODE)
        lens->broke_at = event->node;
    if (event->kind != TW_EVENT_ANSWERED && event->kind != TW_EVENT_HALTED)
        return;
    uint64_t tick = tw_replay_moment(lens->replay)->tick;
    lens->visited_in[event->node] = tick;
    if (event->kind == TW_EVENT_HALTED) {
        lens->letters[event->node] = HALTED;
        lens->halted_in = tick;
        return;
    }
    lens->letters[event->node] = letters[event->status];
    /* A transition fails whenever it does not apply. */
    const tw_node_info *info = tw_node_at(instance->program, event->node);
    bool has_failed = event->status == TW_ERROR ||
                      (event->status == TW_FAILURE && !tw_node_is(info, TW_PART_TRANSITION));
    if (has_failed && (event->node == 0 || info->type->kind == TW_ACTION))
        lens->failed_in = tick;
}

static void start_over(tw_lens *lens, const char *letters) {
    if (letters)
        memcpy(lens->letters, letters, lens->node_count);
    else
        memset(lens->letters, IDLE, lens->node_count);
    memset(lens->visited_in, 0, lens->node_count * sizeof *lens->visited_in);
    lens->changes++;
}

bool tw_lens_open(tw_lens *lens, tw_recording *recording, uint32_t run, tw_recording_error *error) {
    *lens = (tw_lens){.replay = tw_replay_open(recording, run, error),
                      .observer = {.notify = note_event, .context = lens},
                      .broke_at = TW_NO_NODE};
    if (!lens->replay)
        return false;
    lens->node_count = tw_node_count(tw_replay_program(lens->replay));
    lens->letters = malloc(lens->node_count);
    lens->visited_in = malloc(lens->node_count * sizeof *lens->visited_in);
    lens->breaks = calloc(lens->node_count, sizeof *lens->breaks);
    if (!lens->letters || !lens->visited_in || !lens->breaks ||
        !tw_find_gauges(&lens->gauges, lens->replay)) {
        *error = (tw_recording_error){"out of memory"};
        return false;
    }
    start_over(lens, NULL);
    lens->tick = tw_replay_run(lens->replay)->first_tick - 1;
    lens->time = tw_replay_run(lens->replay)->start.tree;
    tw_observe(tw_replay_instance(lens->replay), &lens->observer);
    return true;
}

void tw_lens_close(tw_lens *lens) {
    if (lens->replay)
        tw_unobserve(tw_replay_instance(lens->replay), &lens->observer);
    tw_replay_close(lens->replay);
    free(lens->letters);
    free(lens->visited_in);
    free(lens->breaks);
    tw_arena_free(&lens->gauges.arena);
    *lens = (tw_lens){0};
}

bool tw_lens_step(tw_lens *lens) {
    tw_moment moment;
    if (!tw_replay_step(lens->replay, &moment))
        return false;
    if (moment.kind == TW_MOMENT_GAP)
        start_over(lens, NULL);
    if (moment.kind == TW_MOMENT_TICK)
        lens->time = moment.time.tree;
    lens->tick = moment.tick;
    lens->changes++;
    return true;
}

void tw_lens_jump(tw_lens *lens, uint64_t tick, const char *letters) {
    lens->tick = tw_replay_seek(lens->replay, tick + 1) - 1;
    lens->time = tw_replay_run(lens->replay)->start.tree;
    start_over(lens, lens->tick == tick ? letters : NULL);
}

void tw_lens_spell(const tw_lens *lens, char *statuses) {
    const tw_instance *instance = tw_replay_instance(lens->replay);
    const tw_program *program = instance->program;
    memcpy(statuses, lens->letters, lens->node_count);
    /* No event tells that a halted node stays stopping. */
    for (uint32_t i = 0; i < program->slow_stopper_count; i++) {
        const tw_record *record = program->records + program->slow_stoppers[i];
        if (tw_cell_of(instance, record)->phase == TW_PHASE_STOPPING)
            statuses[record->id] = STOPPING;
    }
    for (tw_node_id node = 0; lens->tick && node < lens->node_count; node++)
        if (lens->visited_in[node] == lens->tick)
            statuses[node] = (char)toupper(statuses[node]);
}
