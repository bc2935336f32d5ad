#include "cli/reports/marks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/reports/walk.h"

/* Nodes times ticks: how far back earlier results are looked for. */
enum { MOST_REPLAYED = 20000000, MOST_EARLIER_TICKS = 100000 };

static const char *const symbols[MARK_COUNT] = {
    [TW_RUNNING] = "►", [TW_SUCCESS] = "✓", [TW_FAILURE] = "✗",
    [TW_SKIPPED] = "»", [TW_ERROR] = "!",   [MARK_HALTED] = "■"};

typedef struct latest_run {
    uint64_t order; /* among the runs that began; 0 for none */
    uint64_t ended_in;
    node_ending ending;
    bool is_waiting; /* for the operator */
} latest_run;

typedef struct marker {
    tw_replay *replay;
    uint64_t tick;
    bool has_seen_tick;
    uint64_t run_count;
    latest_run *runs; /* by node */
} marker;

static void note_replay(void *context, tw_replay *replay) {
    ((marker *)context)->replay = replay;
}

static void note_beginning(void *context, tw_node_id node, bool began_unseen) {
    (void)began_unseen;
    marker *marks = context;
    if (!marks->has_seen_tick)
        marks->runs[node] = (latest_run){++marks->run_count, .ending.status = TW_RUNNING};
}

static void note_ending(void *context, tw_node_id node, node_ending ending) {
    marker *marks = context;
    if (marks->has_seen_tick)
        return;
    marks->runs[node].ending = ending;
    marks->runs[node].ended_in = tw_replay_moment(marks->replay)->tick;
    if (ending.status == TW_RUNNING) /* a gap hides how it ended */
        marks->runs[node].order = 0;
}

static bool note_moment(void *context, const tw_moment *moment) {
    marker *marks = context;
    if (moment->kind != TW_MOMENT_TICK || moment->tick != marks->tick)
        return true;
    marks->has_seen_tick = true;
    for (tw_part part = {0}; tw_next_part(tw_replay_instance(marks->replay), &part);)
        marks->runs[part.node].is_waiting = part.is_waiting;
    return true;
}

static void mark_node(tree_figure *figure, figure_node *node, const latest_run *run,
                      uint64_t tick) {
    node_ending ending = run->ending;
    node->mark = (uint8_t)(ending.status == TW_IDLE ? MARK_HALTED : ending.status);
    node->status = figure_text(figure, "%s %s", symbols[node->mark], ending_name(ending));
    if (run->is_waiting)
        node->status = "? WAITING";
    if (node->part == TW_PART_TRANSITION && ending.status == TW_SUCCESS)
        node->status = "✓ TAKEN";
    if (ending.cause)
        node->status =
            figure_text(figure, "%s (%s)", node->status, tw_halt_cause_name(ending.cause));
    if (ending.status != TW_RUNNING && run->ended_in != tick)
        node->status = figure_text(figure, "%s at tick %" PRIu64, node->status, run->ended_in);
}

/* A result from before its parent last began belongs to an earlier run, and is left out. */
static void mark_nodes(tree_figure *figure, const marker *marks) {
    figure->has_marks = true;
    figure->title = figure_text(figure, "%s, tick %" PRIu64, figure->title, marks->tick);
    for (uint32_t i = 0; i < figure->nodes.count; i++) {
        figure_node *node = &figure->nodes.items[i];
        const figure_node *parent = i ? &figure->nodes.items[node->parent] : NULL;
        const latest_run *run = &marks->runs[node->id];
        if (node->part == TW_PART_TRANSITION && run->ending.status == TW_FAILURE)
            continue;
        if (parent ? parent->status && run->order > marks->runs[parent->id].order : run->order > 0)
            mark_node(figure, node, run, marks->tick);
    }
}

/* The files as they were recorded. Their includes are among them, so none is followed. */
static void parse_recorded_files(tw_source *source, const tw_replay *replay) {
    const tw_program *program = tw_replay_program(replay);
    tw_map parsed = {0};
    for (tw_node_id node = 0; node < tw_node_count(program); node++) {
        const char *name = tw_node_at(program, node)->file;
        void **seen = need_memory(tw_map_place(&parsed, &source->arena, 0, name));
        const char *text = *seen ? NULL : tw_replay_source(replay, name);
        *seen = source;
        if (!text)
            continue;
        tw_file *file = need_memory(tw_new_file(source, name));
        file->document.text = text;
        file->document.size = strlen(text);
        tw_parse_xml(source, file);
    }
}

static void draw_recorded_tree(tree_figure *figure, const tw_replay *replay,
                               figure_options options) {
    tw_registry *registry = need_memory(tw_registry_create(NULL));
    tw_source *source = need_memory(tw_source_create(registry));
    parse_recorded_files(source, replay);
    figure_init(figure, tw_replay_program(replay), source, options);
    tw_source_destroy(source);
    tw_registry_destroy(registry);
}

static int mark_tick(tree_figure *figure, recording_part *part) {
    uint32_t node_count = tw_node_count(tw_replay_program(part->chosen.replay));
    const tw_recorded_run *run = chosen_run(part);
    uint64_t earlier = MOST_REPLAYED / node_count;
    earlier = earlier < MOST_EARLIER_TICKS ? earlier : MOST_EARLIER_TICKS;
    part->from = part->to > earlier ? part->to - earlier : 0;
    marker marks = {.tick = part->to, .runs = need_memory(calloc(node_count, sizeof *marks.runs))};
    walk_listener listener = {&marks, .begin = note_replay, .node_began = note_beginning,
                              .node_ended = note_ending, .moment = note_moment};
    int status = walk_run(part, run->number, &listener);
    if (status == STATUS_SUCCESS && !marks.has_seen_tick) {
        print_error(NULL, "tick %" PRIu64 " was lost in a gap", part->to);
        status = STATUS_BAD_INPUT;
    }
    mark_nodes(figure, &marks);
    free(marks.runs);
    return status;
}

int figure_of_recording(tree_figure *figure, const command_line *line, figure_options options) {
    recording_part part;
    if (!open_recording_part(&part, line))
        return STATUS_BAD_INPUT;
    const tw_recorded_run *run = chosen_run(&part);
    bool has_ticks = run->first_tick <= run->last_tick;
    draw_recorded_tree(figure, part.chosen.replay, options);
    int status = STATUS_BAD_INPUT;
    part.to = run->last_tick;
    if (!has_ticks && option_value(line, OPTION_TICK))
        print_error(NULL, "run %u has no ticks", run->number);
    else if (read_count(line, OPTION_TICK, run->first_tick, run->last_tick, &part.to))
        status = has_ticks ? mark_tick(figure, &part) : STATUS_SUCCESS;
    recorded_close(&part.chosen);
    return status;
}
