/* Chrome's trace format, which Perfetto opens. A recorded run is a process, and a track a thread.
 *
 * Slices on one track must nest. So a node's run goes on its parent's track only while that has no
 * other open, and otherwise on a free one. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/message.h"
#include "cli/reports/export.h"
#include "cli/reports/spelling.h"

enum { TICK_TRACK = 1, FIRST_NODE_TRACK = 2 };
/* As in Linux, no two threads share a number, and none has a process's. */
enum { FIRST_THREAD_BASE = 100000000 };
/* The events of a tick have one time. They are set this many nanoseconds apart, since viewers sort
 * by time, and could not tell what is inside what. */
enum { EVENT_SPACING = 10 };

typedef struct open_slice {
    int64_t start;
    uint64_t first_tick;
    uint32_t track;   /* 0 while the node has none */
    tw_node_id outer; /* whose slice it is in, or TW_NO_NODE */
    tw_node_id inner;
    bool began_unseen;
} open_slice;

typedef struct chrome_trace {
    FILE *out;
    bool has_events;
    int64_t thread_base; /* of this run's tracks */
    tw_replay *replay;
    const tw_program *program;
    int64_t now;
    int64_t tick_start;
    uint64_t started_tick; /* that `tick_start` is of */
    int64_t tick_end;
    open_slice *slices; /* by node */
    uint32_t *free_tracks;
    uint32_t free_count;
    uint32_t track_count;
} chrome_trace;

static void put_member(FILE *out, const char *opening, tw_value value) {
    fputs_unlocked(opening, out);
    put_json(out, value);
}

static void put_microseconds(FILE *out, const char *opening, int64_t nanoseconds) {
    int fraction = (int)(nanoseconds % 1000);
    char digits[] = {'.', (char)('0' + fraction / 100), (char)('0' + fraction / 10 % 10),
                     (char)('0' + fraction % 10)};
    put_member(out, opening, tw_int(nanoseconds / 1000));
    fwrite_unlocked(digits, 1, sizeof digits, out);
}

static void open_event(chrome_trace *trace, const char *phase, const char *name, uint32_t track) {
    put_member(trace->out, trace->has_events ? "},\n{\"ph\":" : "{\"ph\":", tw_text(phase));
    put_member(trace->out, ",\"name\":", tw_text(name));
    put_member(trace->out, ",\"pid\":", tw_int(tw_replay_run(trace->replay)->number));
    if (track)
        put_member(trace->out, ",\"tid\":", tw_int(trace->thread_base + track));
    trace->has_events = true;
}

static void open_slice_event(chrome_trace *trace, const char *name, uint32_t track, int64_t start,
                             int64_t duration) {
    open_event(trace, "X", name, track);
    put_microseconds(trace->out, ",\"ts\":", start);
    put_microseconds(trace->out, ",\"dur\":", duration);
}

/* Frees the name. */
static void put_name(chrome_trace *trace, uint32_t track, char *name) {
    open_event(trace, "M", track ? "thread_name" : "process_name", track);
    put_member(trace->out, ",\"args\":{\"name\":", tw_text(name));
    putc_unlocked('}', trace->out);
    free(name);
}

/* By the steady clock, which never goes back. It is kept far from overflowing. */
static int64_t time_of_moment(const chrome_trace *trace) {
    int64_t time = tw_replay_moment(trace->replay)->time.steady;
    return time < 0 || time > INT64_MAX / 2 ? 0 : time;
}

static int64_t next_time(chrome_trace *trace) {
    int64_t time = time_of_moment(trace);
    return trace->now = time > trace->now + EVENT_SPACING ? time : trace->now + EVENT_SPACING;
}

static void begin(void *context, tw_replay *replay) {
    chrome_trace *trace = context;
    uint32_t count = tw_node_count(tw_replay_program(replay));
    *trace = (chrome_trace){.out = trace->out,
                            .has_events = trace->has_events,
                            .thread_base = trace->thread_base,
                            .replay = replay,
                            .program = tw_replay_program(replay),
                            .now = -EVENT_SPACING,
                            .slices = need_memory(calloc(count, sizeof *trace->slices)),
                            .free_tracks = need_memory(calloc(count, sizeof *trace->free_tracks))};
    const tw_recorded_run *run = tw_replay_run(replay);
    put_name(trace, 0, format_text("%s, run %u", run->tree_name, run->number));
    put_name(trace, TICK_TRACK, format_text("ticks"));
}

static void end(void *context) {
    chrome_trace *trace = context;
    trace->thread_base += FIRST_NODE_TRACK + trace->track_count;
    free(trace->slices);
    free(trace->free_tracks);
}

static uint32_t take_track(chrome_trace *trace) {
    if (trace->free_count)
        return trace->free_tracks[--trace->free_count];
    uint32_t number = trace->track_count++;
    put_name(trace, FIRST_NODE_TRACK + number,
             number ? format_text("branch %u", number) : format_text("tree"));
    return FIRST_NODE_TRACK + number;
}

static void begin_slice(void *context, tw_node_id node, bool began_unseen) {
    chrome_trace *trace = context;
    tw_node_id parent = tw_node_at(trace->program, node)->parent;
    open_slice *outer = &trace->slices[node ? parent : node]; /* the root's has no track yet */
    bool nests = outer->track && outer->inner == TW_NO_NODE;
    if (nests)
        outer->inner = node;
    trace->slices[node] = (open_slice){.start = next_time(trace),
                                       .first_tick = tw_replay_moment(trace->replay)->tick,
                                       .track = nests ? outer->track : take_track(trace),
                                       .outer = nests ? parent : TW_NO_NODE,
                                       .inner = TW_NO_NODE,
                                       .began_unseen = began_unseen};
}

static void end_slice(void *context, tw_node_id node, node_ending ending) {
    chrome_trace *trace = context;
    open_slice *slice = &trace->slices[node];
    if (!slice->track)
        return;
    if (slice->inner != TW_NO_NODE)
        end_slice(trace, slice->inner, (node_ending){.status = TW_RUNNING});
    /* Where sight of it is lost, the moment in hand is not one of the export's. */
    int64_t time = ending.status == TW_RUNNING ? trace->now += EVENT_SPACING : next_time(trace);
    const tw_node_info *info = tw_node_at(trace->program, node);
    FILE *out = trace->out;
    open_slice_event(trace, info->name, slice->track, slice->start, time - slice->start);
    put_member(out, ",\"cat\":", tw_text(kind_name(info->kind)));
    put_member(out, ",\"args\":{\"node\":", tw_int(node));
    put_member(out, ",\"status\":", tw_text(ending_name(ending)));
    if (!slice->began_unseen)
        put_member(out, ",\"first_tick\":", tw_int((int64_t)slice->first_tick));
    if (ending.cause)
        put_member(out, ",\"cause\":", tw_text(tw_halt_cause_name(ending.cause)));
    putc_unlocked('}', out);
    if (slice->outer == TW_NO_NODE)
        trace->free_tracks[trace->free_count++] = slice->track;
    else
        trace->slices[slice->outer].inner = TW_NO_NODE;
    slice->track = 0;
}

static void put_counter(chrome_trace *trace, tw_entry entry) {
    const tw_entry_info *info = tw_entry_at(trace->program, entry);
    tw_value value = tw_read(tw_replay_instance(trace->replay), entry);
    if (value.type == TW_BOOL)
        value = tw_int(value.as.integer);
    bool is_number = value.type == TW_INT || (value.type == TW_REAL && isfinite(value.as.real));
    if (!is_number || !is_public_entry(trace->program, entry))
        return;
    char *scoped = info->subtree == TW_NO_NODE
                       ? NULL
                       : format_text("%s#%u/%s", tw_node_at(trace->program, info->subtree)->name,
                                     info->subtree, info->name);
    open_event(trace, "C", scoped ? scoped : info->name, 0);
    put_microseconds(trace->out, ",\"ts\":", next_time(trace));
    put_member(trace->out, ",\"args\":{\"value\":", value);
    putc_unlocked('}', trace->out);
    free(scoped);
}

static void put_counters(void *context, tw_time time) {
    (void)time;
    chrome_trace *trace = context;
    for (tw_entry entry = 0; entry < tw_entry_count(trace->program); entry++)
        put_counter(trace, entry);
}

static void note_event(void *context, const tw_event *event) {
    if (event->kind == TW_EVENT_WROTE)
        put_counter(context, event->entry);
}

/* On virtual time a tick may take longer than its period, yet must not overlap the next. */
static int64_t tick_start(chrome_trace *trace) {
    uint64_t tick = tw_replay_moment(trace->replay)->tick;
    int64_t time = time_of_moment(trace);
    if (tick != trace->started_tick)
        trace->tick_start = time > trace->tick_end ? time : trace->tick_end;
    trace->started_tick = tick;
    return trace->tick_start;
}

static void put_call(void *context, tw_node_id node, int64_t start, int64_t duration) {
    chrome_trace *trace = context;
    open_slice_event(trace, tw_node_at(trace->program, node)->name, TICK_TRACK,
                     tick_start(trace) + start, duration);
    put_member(trace->out, ",\"cat\":\"call\",\"args\":{\"node\":", tw_int(node));
    putc_unlocked('}', trace->out);
}

static bool note_moment(void *context, const tw_moment *moment) {
    chrome_trace *trace = context;
    if (moment->kind == TW_MOMENT_GAP) {
        open_event(trace, "i", "gap", TICK_TRACK);
        put_microseconds(trace->out, ",\"s\":\"p\",\"ts\":", trace->tick_end);
    } else if (moment->kind == TW_MOMENT_TICK) {
        open_slice_event(trace, "tick", TICK_TRACK, tick_start(trace), moment->duration);
        put_member(trace->out,
                   ",\"cat\":\"tick\",\"args\":{\"tick\":", tw_int((int64_t)moment->tick));
        put_member(trace->out, ",\"status\":", tw_text(tw_status_name(moment->status)));
        putc_unlocked('}', trace->out);
        trace->tick_end = trace->tick_start + moment->duration + EVENT_SPACING;
        next_time(trace);
    }
    return !ferror_unlocked(trace->out);
}

static void put_order(void *context, const tw_logged_order *order) {
    chrome_trace *trace = context;
    char words[TW_ORDER_WORDS_SIZE];
    tw_describe_order(order, words, sizeof words);
    open_event(trace, "i", words, TICK_TRACK);
    put_microseconds(trace->out, ",\"cat\":\"operator\",\"s\":\"p\",\"ts\":", next_time(trace));
}

int export_chrome_trace(const recording_part *part, FILE *out) {
    chrome_trace trace = {.out = out, .thread_base = FIRST_THREAD_BASE};
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n", out);
    int status =
        walk_part(part, &(walk_listener){&trace, begin, end, put_counters, begin_slice, end_slice,
                                         note_event, put_call, note_moment, put_order});
    fputs(trace.has_events ? "}\n]}\n" : "]}\n", out);
    return status;
}
