#include "cli/reports/profile.h"

#include <stdlib.h>

#include "cli/message.h"

/* A damaged file may hold any times, so this wraps. */
static int64_t difference(int64_t later, int64_t earlier) {
    return (int64_t)((uint64_t)later - (uint64_t)earlier);
}

static void begin(void *context, tw_replay *replay) {
    tree_profile *profile = context;
    profile->playing = replay;
    profile->run_count++;
}

static void resume(void *context, tw_time time) {
    (void)time;
    ((tree_profile *)context)->ticks_in_sight = 0;
}

static void note_beginning(void *context, tw_node_id node, bool began_unseen) {
    tree_profile *profile = context;
    profile->nodes[node].run_start = tw_replay_moment(profile->playing)->time.tree;
    profile->nodes[node].began_unseen = began_unseen;
}

static void note_ending(void *context, tw_node_id node, node_ending ending) {
    tree_profile *profile = context;
    node_profile *times = &profile->nodes[node];
    if (ending.status != TW_RUNNING && !times->began_unseen)
        histogram_add(&times->runs,
                      difference(tw_replay_moment(profile->playing)->time.tree, times->run_start));
}

static void note_call(void *context, tw_node_id node, int64_t start, int64_t duration) {
    (void)start;
    tree_profile *profile = context;
    node_profile *times = &profile->nodes[node];
    tw_node_id parent = tw_node_at(profile->program, node)->parent;
    histogram_add(&times->total, duration);
    histogram_add(&times->own, duration - times->children_time);
    times->children_time = 0;
    if (parent != TW_NO_NODE)
        profile->nodes[parent].children_time += duration;
}

static bool note_moment(void *context, const tw_moment *moment) {
    tree_profile *profile = context;
    if (moment->kind != TW_MOMENT_TICK)
        return true;
    int64_t period = difference(moment->time.steady, profile->last_tick_time);
    if (tw_replay_run(profile->playing)->has_node_times)
        histogram_add(&profile->duration, moment->duration);
    if (profile->ticks_in_sight >= 1)
        histogram_add(&profile->period, period);
    if (profile->ticks_in_sight >= 2)
        histogram_add(&profile->jitter, period > profile->last_period
                                            ? difference(period, profile->last_period)
                                            : difference(profile->last_period, period));
    profile->tick_count++;
    profile->ticks_in_sight++;
    profile->last_tick_time = moment->time.steady;
    profile->last_period = period;
    return true;
}

int profile_init(tree_profile *profile, const recording_part *part) {
    const tw_recorded_run *chosen = chosen_run(part);
    *profile = (tree_profile){.program = tw_replay_program(part->chosen.replay)};
    profile->nodes = need_memory(calloc(tw_node_count(profile->program), sizeof *profile->nodes));
    recording_part same_tree = *part;
    same_tree.like = chosen;
    for (size_t i = 0; !part->chosen.number && i < tw_recording_run_count(part->chosen.recording);
         i++)
        profile->other_run_count +=
            tw_recording_run_at(part->chosen.recording, i)->fingerprint != chosen->fingerprint;
    return walk_part(&same_tree, &(walk_listener){profile, begin, NULL, resume, note_beginning,
                                                  note_ending, NULL, note_call, note_moment, NULL});
}

void profile_fini(tree_profile *profile) {
    for (tw_node_id node = 0; node < tw_node_count(profile->program); node++) {
        histogram_fini(&profile->nodes[node].total);
        histogram_fini(&profile->nodes[node].own);
        histogram_fini(&profile->nodes[node].runs);
    }
    histogram_fini(&profile->duration);
    histogram_fini(&profile->period);
    histogram_fini(&profile->jitter);
    free(profile->nodes);
}
