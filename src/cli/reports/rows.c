/* From a replay to the tables' rows. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "cli/message.h"
#include "cli/reports/export.h"
#include "cli/reports/spelling.h"
#include "cli/text.h"

/* clang-format off */
#define INTEGER(name) {name, "INTEGER"}
#define TEXT(name) {name, "TEXT"}
/* clang-format on */

const export_table export_tables[TABLE_COUNT] = {
    [TABLE_RUNS] = {"runs",
                    {INTEGER("run"), TEXT("tree"), TEXT("started_at"), INTEGER("first_tick"),
                     INTEGER("last_tick"), TEXT("status"), INTEGER("has_ended"),
                     TEXT("fingerprint")}},
    [TABLE_NODES] = {"nodes",
                     {INTEGER("run"), INTEGER("node"), TEXT("name"), TEXT("type"), TEXT("kind"),
                      INTEGER("parent"), INTEGER("depth"), TEXT("file"), INTEGER("line")}},
    [TABLE_TICKS] = {"ticks",
                     {INTEGER("run"), INTEGER("tick"), INTEGER("time_ns"), INTEGER("steady_ns"),
                      TEXT("status"), INTEGER("duration_ns"), TEXT("error")}},
    [TABLE_CHANGES] = {"changes",
                       {INTEGER("run"), INTEGER("tick"), INTEGER("time_ns"), INTEGER("step"),
                        INTEGER("node"), TEXT("name"), TEXT("status"), TEXT("cause")}},
    [TABLE_WRITES] = {"writes",
                      {INTEGER("run"),
                       INTEGER("tick"),
                       INTEGER("time_ns"),
                       INTEGER("step"),
                       INTEGER("node"),
                       TEXT("name"),
                       TEXT("writer"),
                       TEXT("entry"),
                       INTEGER("scope"),
                       TEXT("type"),
                       {"value", ""}}},
    [TABLE_GAPS] = {"gaps", {INTEGER("run"), INTEGER("first_tick"), INTEGER("last_tick")}},
    [TABLE_OPERATOR] = {"operator",
                        {INTEGER("run"), INTEGER("tick"), INTEGER("time_ns"), INTEGER("node"),
                         TEXT("name"), TEXT("verb"), TEXT("sender"), TEXT("status"), TEXT("cause"),
                         TEXT("level")}},
};

typedef struct row_maker {
    const recording_part *part;
    table_id only;
    row_writer *write_row;
    void *context;
    bool has_failed;
    int64_t step; /* orders changes and writes among each other */

    tw_replay *replay;
    const tw_program *program;
    const tw_recorded_run *run;
    bool *said_running; /* by node */
} row_maker;

static bool wants(const row_maker *rows, table_id table) {
    return !rows->has_failed && (rows->only == TABLE_COUNT || rows->only == table);
}

static void add_row(row_maker *rows, table_id table, const tw_value *cells) {
    if (wants(rows, table))
        rows->has_failed = !rows->write_row(rows->context, table, cells);
}

#define ADD_ROW(rows, table, ...) \
    add_row(rows, table, (tw_value[]){tw_int((rows)->run->number), __VA_ARGS__})

static tw_value tick_cell(uint64_t tick) {
    return tw_int((int64_t)tick);
}

/* A damaged file may hold any time, so this wraps. */
static tw_value time_cell(const row_maker *rows, int64_t time) {
    return tw_int((int64_t)((uint64_t)time - (uint64_t)rows->run->start.tree));
}

static tw_value node_cell(tw_node_id node) {
    return node == TW_NO_NODE ? tw_none() : tw_int(node);
}

static tw_value name_cell(const row_maker *rows, tw_node_id node) {
    return node == TW_NO_NODE ? tw_none() : tw_text(tw_node_at(rows->program, node)->name);
}

static void add_run(row_maker *rows) {
    const tw_recorded_run *run = rows->run;
    time_t seconds = run->started_at / TW_SECOND;
    char date[32];
    strftime(date, sizeof date, "%FT%T", gmtime_r(&seconds, &(struct tm){0}));
    char *started = format_text("%s.%06" PRId64 "Z", date, run->started_at % TW_SECOND / 1000);
    char *fingerprint = format_text("%016" PRIx64, run->fingerprint);
    ADD_ROW(rows, TABLE_RUNS, tw_text(run->tree_name), tw_text(started), tick_cell(run->first_tick),
            tick_cell(run->last_tick), tw_text(tw_status_name(run->status)),
            tw_bool(run->has_ended), tw_text(fingerprint));
    free(started);
    free(fingerprint);
    for (const tw_gap *gap = run->gaps; gap != run->gaps + run->gap_count; gap++)
        if (gap->last_tick >= rows->part->from && gap->first_tick <= rows->part->to)
            ADD_ROW(rows, TABLE_GAPS, tick_cell(gap->first_tick), tick_cell(gap->last_tick));
}

static const char *type_name_of(tw_value value) {
    static const char *const names[] = {[TW_NONE] = "none", [TW_BOOL] = "bool", [TW_INT] = "int",
                                        [TW_REAL] = "real", [TW_TEXT] = "text", [TW_LIST] = "list"};
    return value.type == TW_OBJECT ? tw_object_type_of(value)->name : names[value.type];
}

static void add_write(row_maker *rows, tw_entry entry, tw_last_write write, const char *writer) {
    const tw_entry_info *info = tw_entry_at(rows->program, entry);
    if (!is_public_entry(rows->program, entry))
        return;
    rows->step++;
    if (!wants(rows, TABLE_WRITES))
        return;
    tw_value value = tw_read(tw_replay_instance(rows->replay), entry);
    char *text = value.type == TW_LIST || value.type == TW_OBJECT ? format_value(value) : NULL;
    ADD_ROW(rows, TABLE_WRITES, tick_cell(write.tick), time_cell(rows, write.time),
            tw_int(rows->step), node_cell(write.node), name_cell(rows, write.node), tw_text(writer),
            tw_text(info->name), node_cell(info->subtree), tw_text(type_name_of(value)),
            text ? tw_text(text) : value);
    free(text);
}

/* The values whose writes the export does not have. */
static void add_earlier_writes(row_maker *rows) {
    for (tw_entry entry = 0; entry < tw_entry_count(rows->program); entry++) {
        tw_last_write write = tw_replay_last_write(rows->replay, entry);
        write.time = write.tick ? write.time : rows->run->start.tree;
        if (tw_read(tw_replay_instance(rows->replay), entry).type != TW_NONE)
            add_write(rows, entry, write, "earlier");
    }
}

static void begin(void *context, tw_replay *replay) {
    row_maker *rows = context;
    rows->replay = replay;
    rows->program = tw_replay_program(replay);
    rows->run = tw_replay_run(replay);
    rows->said_running = need_memory(calloc(tw_node_count(rows->program), sizeof(bool)));
    add_run(rows);
    for (tw_node_id node = 0; node < tw_node_count(rows->program); node++) {
        const tw_node_info *info = tw_node_at(rows->program, node);
        ADD_ROW(rows, TABLE_NODES, tw_int(node), tw_text(info->name), tw_text(info->type_name),
                tw_text(kind_name(info->kind)), node_cell(info->parent), tw_int(info->depth),
                tw_text(info->file), tw_int(info->line));
    }
    add_earlier_writes(rows);
}

static void end(void *context) {
    free(((row_maker *)context)->said_running);
}

static void add_change(row_maker *rows, const tw_event *event, const char *status) {
    const tw_moment *moment = tw_replay_moment(rows->replay);
    rows->said_running[event->node] = event->status == TW_RUNNING;
    rows->step++;
    ADD_ROW(rows, TABLE_CHANGES, tick_cell(moment->tick), time_cell(rows, moment->time.tree),
            tw_int(rows->step), tw_int(event->node), name_cell(rows, event->node), tw_text(status),
            event->cause ? tw_text(tw_halt_cause_name(event->cause)) : tw_none());
}

static void note_event(void *context, const tw_event *event) {
    row_maker *rows = context;
    if (event->kind == TW_EVENT_WROTE) {
        const tw_moment *moment = tw_replay_moment(rows->replay);
        const char *outsider = moment->posted ? "inbox" : "host";
        add_write(rows, event->entry,
                  (tw_last_write){event->node, moment->tick, moment->time.tree, moment->posted},
                  event->node == TW_NO_NODE ? outsider : "node");
    } else if (event->kind == TW_EVENT_STARTED) {
        rows->said_running[event->node] = false;
    } else if (event->kind != TW_EVENT_ANSWERED) {
        add_change(rows, event, event->kind == TW_EVENT_HALTED ? "HALTED" : "STOPPED");
    } else if (event->status != TW_RUNNING || !rows->said_running[event->node]) {
        add_change(rows, event, tw_status_name(event->status));
    }
}

static void add_tick(row_maker *rows, const tw_moment *tick) {
    char *error =
        tick->status == TW_ERROR ? describe_fault(tw_replay_instance(rows->replay)) : NULL;
    ADD_ROW(rows, TABLE_TICKS, tick_cell(tick->tick), time_cell(rows, tick->time.tree),
            tw_int(tick->time.steady), tw_text(tw_status_name(tick->status)),
            rows->run->has_node_times ? tw_int(tick->duration) : tw_none(),
            error ? tw_text(error) : tw_none());
    free(error);
}

static bool note_moment(void *context, const tw_moment *moment) {
    row_maker *rows = context;
    if (moment->kind == TW_MOMENT_TICK)
        add_tick(rows, moment);
    if (moment->kind == TW_MOMENT_GAP) {
        for (tw_node_id node = 0; node < tw_node_count(rows->program); node++)
            rows->said_running[node] = false;
        add_earlier_writes(rows);
    }
    return !rows->has_failed;
}

static tw_value text_cell(const char *text) {
    return *text ? tw_text(text) : tw_none();
}

static void add_order(void *context, const tw_logged_order *order) {
    row_maker *rows = context;
    const char *status = order->is_request ? "waiting" : order->is_done ? "done" : "refused";
    ADD_ROW(rows, TABLE_OPERATOR, tick_cell(order->tick), time_cell(rows, order->time),
            node_cell(order->node), text_cell(order->subject), tw_text(order->word),
            text_cell(order->sender), tw_text(status), text_cell(order->reason),
            tw_text(tw_autonomy_name(order->level)));
}

int export_rows(const recording_part *part, table_id only, row_writer *write_row, void *context) {
    row_maker rows = {.part = part, .only = only, .write_row = write_row, .context = context};
    return walk_part(part, &(walk_listener){&rows, begin, end, .event = note_event,
                                            .moment = note_moment, .order = add_order});
}
