#include "console/journal.h"

#include "console/outline.h"
#include "console/values.h"
#include "observe/order_log.h"

/* Each run has to be compiled, and a server may have had a million. */
enum { MOST_RUNS_BEHIND = 200 };
enum { LONGEST_LINE = 1024 };

typedef struct log_line {
    const char *kind;
    const char *text;
    tw_node_id node;
    uint64_t tick;
    int64_t time;
} log_line;

static void add_line(tw_journal *journal, json_t **lines, log_line line) {
    int64_t since_start = line.time - tw_replay_run(journal->replay)->start.tree;
    if (!*lines)
        *lines = json_array();
    if (json_array_size(*lines) == TW_KEPT_LOG_LINES)
        json_array_remove(*lines, 0);
    json_array_append_new(
        *lines,
        json_pack("{sI ss so so sI sI sf}", "number", (json_int_t)++journal->line_count, "kind",
                  line.kind, "text", tw_shown_text(line.text), "node", tw_node_or_null(line.node),
                  "run", (json_int_t)journal->run, "tick", (json_int_t)line.tick, "time",
                  since_start > 0 ? (double)since_start / TW_SECOND : 0.0));
}

static void hear_order(void *context, const tw_logged_order *order) {
    tw_journal *journal = context;
    char text[LONGEST_LINE];
    tw_describe_order(order, text, sizeof text);
    const char *kind = order->is_request ? "asked" : order->is_done ? "done" : "refused";
    add_line(journal, order->is_request ? &journal->events : &journal->commands,
             (log_line){kind, text, order->node, order->tick, order->time});
}

static void hear_event(void *context, const tw_instance *instance, const tw_event *event) {
    tw_journal *journal = context;
    tw_order_log_hear(journal->orders, event);
    if (event->kind != TW_EVENT_ANSWERED || event->status != TW_SUCCESS)
        return;
    const tw_node_info *info = tw_node_at(instance->program, event->node);
    const tw_moment *now = tw_replay_moment(journal->replay);
    if (tw_node_is(info, TW_PART_TRANSITION))
        add_line(journal, &journal->events,
                 (log_line){"taken", info->name, event->node, now->tick, now->time.tree});
}

static void leave_run(tw_journal *journal) {
    if (journal->orders)
        tw_unobserve(tw_replay_instance(journal->replay), &journal->observer);
    tw_order_log_close(journal->orders);
    tw_replay_close(journal->replay);
    journal->replay = NULL;
    journal->orders = NULL;
}

/* A run with no machine and no gate is passed over, and so is one that cannot be opened: a page
 * that looks at it is told why. */
static void enter_run(tw_journal *journal, tw_recording *recording, const tw_recorded_run *run) {
    tw_recording_error error;
    journal->run = run->number;
    if (run->fingerprint == journal->fingerprint && !journal->is_supervised)
        return;
    journal->fingerprint = run->fingerprint;
    journal->replay = tw_replay_open(recording, run->number, &error);
    tw_instance *instance = journal->replay ? tw_replay_instance(journal->replay) : NULL;
    journal->is_supervised = instance && tw_next_part(instance, &(tw_part){0});
    if (journal->is_supervised)
        journal->orders = tw_order_log_open(journal->replay, hear_order, journal);
    if (!journal->orders) {
        leave_run(journal);
        return;
    }
    journal->observer = (tw_observer){.notify = hear_event, .context = journal};
    tw_observe(instance, &journal->observer);
    add_line(journal, &journal->events,
             (log_line){"began", run->tree_name, TW_NO_NODE, run->first_tick - 1, run->start.tree});
}

static const tw_recorded_run *run_after(const tw_recording *recording, uint32_t number) {
    const tw_recorded_run *next = NULL;
    size_t count = tw_recording_run_count(recording);
    for (size_t back = 1; back <= count && back <= MOST_RUNS_BEHIND; back++) {
        if (tw_recording_run_at(recording, count - back)->number <= number)
            break;
        next = tw_recording_run_at(recording, count - back);
    }
    return next;
}

static bool play(tw_journal *journal, tw_slice slice) {
    for (tw_moment moment; tw_replay_step(journal->replay, &moment);) {
        if (moment.kind == TW_MOMENT_GAP)
            tw_order_log_look_again(journal->orders);
        if (tw_slice_is_over(slice))
            return false;
    }
    if (tw_replay_run(journal->replay)->has_ended)
        tw_order_log_flush(journal->orders);
    return true;
}

bool tw_journal_advance(tw_journal *journal, tw_recording *recording, tw_slice slice) {
    if (journal->replay && tw_run_numbered(recording, journal->run) && !play(journal, slice))
        return false;
    const tw_recorded_run *next = run_after(recording, journal->run);
    if (!next)
        return true;
    leave_run(journal);
    enter_run(journal, recording, next);
    return false;
}

void tw_journal_close(tw_journal *journal) {
    leave_run(journal);
    json_decref(journal->commands);
    json_decref(journal->events);
}

static void add_untold(json_t *untold, const json_t *lines, uint64_t told) {
    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *line = json_array_get(lines, i);
        if ((uint64_t)json_integer_value(json_object_get(line, "number")) > told)
            json_array_append(untold, line);
    }
}

json_t *tw_log_message(const tw_journal *journal, uint64_t *told) {
    if (*told == journal->line_count)
        return NULL;
    json_t *lines = json_array();
    add_untold(lines, journal->commands, *told);
    add_untold(lines, journal->events, *told);
    *told = journal->line_count;
    return json_pack("{ss so}", "type", "log", "lines", lines);
}
