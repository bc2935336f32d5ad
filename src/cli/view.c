/* Between frames the cursor is visible, on an empty line above the frame. So the terminal needs no
 * repair however the process ends, and a line that a plugin prints pushes the frame down. */
#include "cli/view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wctype.h>

#include <tickwood/host.h>
#include <tickwood/message.h>
#include <tickwood/program.h>

#include "cli/message.h"
#include "cli/output.h"
#include "cli/text.h"
#include "compile/outline.h"
#include "observe/order_log.h"

#define HIDE_CURSOR "\033[?25l"
#define SHOW_CURSOR "\033[?25h"
#define ERASE_LINE "\033[2K"
#define ERASE_BELOW "\033[J"
#define DOWN_OR_SCROLL "\033D"
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define CURSOR_UP "\033[%uA"
#define PLAIN "\033[0m"
#define BOLD "\033[1m"
#define DIM "\033[2m"

enum {
    FRAMES_PER_SECOND = 25,
    DEFAULT_ROWS = 24,
    DEFAULT_COLUMNS = 80,
    FIXED_ROWS = 3, /* the cursor's, the title's, and one for the run's last line */
    GUIDE_WIDTH = 3,
    MOST_GUIDES = 32,
    MOST_COMMAND_ROWS = 3,
    /* A node's mark is one of these or a tw_status. */
    HALTED = TW_ERROR + 1,
    WAITING,
    TAKEN
};

static const struct {
    const char *label;
    const char *color;
} marks[] = {
    [TW_IDLE] = {"·         ", DIM},           [TW_RUNNING] = {"► RUNNING ", "\033[1;33m"},
    [TW_SUCCESS] = {"✓ SUCCESS ", "\033[32m"}, [TW_FAILURE] = {"✗ FAILURE ", "\033[31m"},
    [TW_SKIPPED] = {"» SKIPPED ", "\033[36m"}, [TW_ERROR] = {"! ERROR   ", "\033[1;31m"},
    [HALTED] = {"■ HALTED  ", "\033[35m"},     [WAITING] = {"? WAITING ", "\033[1;36m"},
    [TAKEN] = {"✓ TAKEN   ", "\033[32m"},
};

/* The times are counts of events. */
typedef struct node_look {
    uint64_t started_at;
    uint64_t marked_at;
    uint8_t mark;
    bool has_next_sibling;
    bool is_waiting;
    bool is_locked;
} node_look;

struct tree_view {
    const tw_program *program;
    tw_instance *instance;
    tw_observer observer;
    node_look *looks;
    uint64_t event_count;
    tw_node_id focus;      /* the node that a tree too tall for the terminal is shown around */
    bool focus_is_settled; /* for this tick */
    tw_node_id window;     /* the first of the nodes that are shown around it */
    uint64_t tick;
    int64_t next_frame_time;
    bool colored;
    bool has_prompt;
    view_panel *panel; /* or NULL */
    void *panel_context;
    tw_supervisor *supervisor; /* or NULL */
    bool has_level;
    /* Of the frame that is being drawn. */
    uint32_t columns;
    uint32_t columns_left;
    uint32_t rows_drawn;
};

static uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* The focus is the tick's first node that stays running or fails with an error, which is a deepest
 * one; and where there is none, the last node that started. */
static void note_event(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    tree_view *view = context;
    bool settles = event->status == TW_RUNNING || event->status == TW_ERROR;
    if (event->kind == TW_EVENT_STARTED) {
        view->looks[event->node].started_at = ++view->event_count;
    } else if (event->kind == TW_EVENT_ANSWERED || event->kind == TW_EVENT_HALTED) {
        node_look *look = &view->looks[event->node];
        look->mark = (uint8_t)(event->kind == TW_EVENT_HALTED ? HALTED : event->status);
        look->marked_at = ++view->event_count;
    }
    if (!view->focus_is_settled && (settles || event->kind == TW_EVENT_STARTED)) {
        view->focus = event->node;
        view->focus_is_settled = settles;
    }
}

/* A result from before an ancestor started again would pass for one of the present run. They are
 * cleared once a frame, since clearing at each start would cost a subtree. */
static void forget_earlier_runs(tree_view *view) {
    for (tw_node_id node = 1; node < tw_node_count(view->program); node++) {
        node_look *look = &view->looks[node];
        uint64_t since = view->looks[tw_node_at(view->program, node)->parent].started_at;
        if (look->marked_at < since)
            look->mark = TW_IDLE;
        if (look->started_at < since)
            look->started_at = since;
    }
}

void view_begin_row(tree_view *view) {
    fputs("\n" ERASE_LINE, output_stream());
    view->rows_drawn++;
    view->columns_left = view->columns - 1; /* some terminals wrap on filling the last column */
}

void view_put(tree_view *view, const char *color, const char *text) {
    FILE *out = output_stream();
    fputs(view->colored ? color : "", out);
    for (const char *end = text + strlen(text); text < end && view->columns_left;) {
        wchar_t character = take_character(&text, end);
        if (!iswprint((wint_t)character) || character == REPLACEMENT_CHARACTER)
            character = L'?';
        uint32_t width = (uint32_t)wcwidth(character);
        if (width + (text < end) > view->columns_left) {
            character = L'…';
            width = view->columns_left;
        }
        fprintf(out, "%lc", (wint_t)character);
        view->columns_left -= width;
    }
    fputs(view->colored && *color ? PLAIN : "", out);
}

/* A deep node shows only its nearest levels, to leave room for its name. */
static void put_guides(tree_view *view, tw_node_id node) {
    uint32_t room = smaller(MOST_GUIDES, view->columns_left / 2 / GUIDE_WIDTH);
    uint32_t levels = smaller(tw_node_at(view->program, node)->depth, room);
    bool continues[MOST_GUIDES];
    for (uint32_t up = 0; up < levels; up++, node = tw_node_at(view->program, node)->parent)
        continues[up] = view->looks[node].has_next_sibling;
    for (uint32_t up = levels; up-- > 1;)
        view_put(view, DIM, continues[up] ? "│  " : "   ");
    if (levels)
        view_put(view, DIM, continues[0] ? "├─ " : "└─ ");
}

/* A transition that does not apply has not failed in any sense that a reader cares about. */
static uint8_t mark_of(const tree_view *view, tw_node_id node) {
    const node_look *look = &view->looks[node];
    if (look->is_waiting)
        return WAITING;
    if (!tw_node_is(tw_node_at(view->program, node), TW_PART_TRANSITION))
        return look->mark;
    return look->mark == TW_SUCCESS ? TAKEN : look->mark == TW_FAILURE ? TW_IDLE : look->mark;
}

static void draw_node(tree_view *view, tw_node_id node, bool follows_gap) {
    const tw_node_info *info = tw_node_at(view->program, node);
    uint8_t mark = mark_of(view, node);
    view_begin_row(view);
    view_put(view, marks[mark].color, marks[mark].label);
    view_put(view, DIM, follows_gap ? "⋮ " : "  ");
    put_guides(view, node);
    view_put(view, mark == TW_RUNNING ? BOLD : "", info->name);
    if (strcmp(info->name, info->type_name) != 0) {
        view_put(view, "", "  ");
        view_put(view, DIM, info->type_name);
    }
    view_put(view, "", view->looks[node].is_locked ? "  locked" : "");
}

/* The window stays where it is for as long as the focus is in it, so that it does not jitter. */
static void move_window(tree_view *view, uint32_t height) {
    if (view->focus < view->window || view->focus >= view->window + height)
        view->window = view->focus - smaller(view->focus, height / 2);
    view->window = smaller(view->window, tw_node_count(view->program) - height);
}

static uint32_t count_running(const tree_view *view, tw_node_id first, tw_node_id end) {
    uint32_t count = 0;
    for (tw_node_id node = first; node < end; node++)
        count += view->looks[node].mark == TW_RUNNING;
    return count;
}

/* Up to half of the rows go to running nodes outside the window, such as the focus's ancestors. */
static void draw_nodes(tree_view *view, uint32_t rows) {
    uint32_t count = tw_node_count(view->program);
    uint32_t height = smaller(rows, count);
    uint32_t running = count_running(view, 0, count);
    for (;; height--) {
        move_window(view, height);
        uint32_t outside = running - count_running(view, view->window, view->window + height);
        if (height + smaller(outside, rows / 2) <= rows)
            break;
    }
    uint32_t spare_rows = rows - height;
    for (tw_node_id node = 0, expected = 0; node < count; node++) {
        bool in_window = node >= view->window && node < view->window + height;
        if (!in_window && (view->looks[node].mark != TW_RUNNING || !spare_rows))
            continue;
        spare_rows -= !in_window;
        draw_node(view, node, node != expected);
        expected = node + 1;
    }
}

static uint32_t count_entries(const tree_view *view) {
    uint32_t count = 0;
    for (tw_entry entry = 0; entry < tw_entry_count(view->program); entry++)
        count += root_value(view->program, view->instance, entry).type != TW_NONE;
    return count;
}

static void draw_entries(tree_view *view, uint32_t rows) {
    enum { LONGEST_SHOWN_VALUE = 4096 }; /* bytes; more than a row holds */
    for (tw_entry entry = 0; rows; entry++) {
        tw_value value = root_value(view->program, view->instance, entry);
        if (value.type == TW_NONE)
            continue;
        char text[LONGEST_SHOWN_VALUE];
        if (tw_message_in(value).data)
            tw_message_abridge(tw_message_in(value), text, sizeof text);
        else
            tw_format_value(value, text, sizeof text);
        view_begin_row(view);
        view_put(view, DIM, tw_entry_at(view->program, entry)->name);
        view_put(view, DIM, " = ");
        view_put(view, "", text);
        rows--;
    }
}

static void draw_title(tree_view *view, uint32_t hidden_entries) {
    char facts[ADVICE_SIZE];
    uint32_t count = tw_node_count(view->program);
    view_begin_row(view);
    view_put(view, BOLD, tw_tree_name(view->program));
    snprintf(facts, sizeof facts, "  tick %" PRIu64 ", %u node%s", view->tick, count,
             plural(count));
    view_put(view, "", facts);
    if (view->has_level) {
        view_put(view, "", ", autonomy ");
        view_put(view, "", tw_autonomy_name(tw_autonomy_of(view->instance)));
    }
    snprintf(facts, sizeof facts, ", no room for %u of the entries", hidden_entries);
    view_put(view, "", hidden_entries ? facts : "");
}

static void look_at_parts(tree_view *view) {
    view->has_level = false;
    for (tw_part part = {0}; tw_next_part(view->instance, &part);) {
        view->looks[part.node].is_waiting = part.is_waiting;
        view->looks[part.node].is_locked = part.is_locked;
        view->has_level = true;
    }
}

static void draw_order(tree_view *view, const char *color, tw_logged_order order) {
    char words[TW_ORDER_WORDS_SIZE];
    tw_describe_order(&order, words, sizeof words);
    view_begin_row(view);
    view_put(view, color, words);
}

static void draw_request(tree_view *view, const tw_operator_request *request, tw_autonomy level) {
    char text[TW_NEED_SIZE];
    view_begin_row(view);
    snprintf(text, sizeof text, "request %" PRIu64 ", ", request->number);
    view_put(view, marks[WAITING].color, text);
    view_put(view, marks[WAITING].color, request->way.path);
    view_put(view, "", ", is waiting: ");
    view_put(view, "", tw_describe_need(&request->way, level, text));
}

/* The waiting requests, and in the rows that those leave the latest commands. */
static void draw_operator(tree_view *view, uint32_t rows) {
    tw_snapshot *snapshot = need_memory(tw_supervisor_snapshot(view->supervisor));
    for (size_t i = 0; i < snapshot->request_count && rows; i++, rows--)
        draw_request(view, &snapshot->requests[i], snapshot->level);
    uint32_t shown = smaller(smaller(rows, MOST_COMMAND_ROWS), (uint32_t)snapshot->command_count);
    for (size_t i = snapshot->command_count - shown; i < snapshot->command_count; i++) {
        const tw_receipt *receipt = &snapshot->commands[i];
        draw_order(view, DIM,
                   (tw_logged_order){tw_verb_name(receipt->verb), receipt->verb, TW_NO_NODE,
                                     receipt->subject, receipt->sender,
                                     receipt->state == TW_COMMAND_DONE, .reason = receipt->reason});
    }
    tw_snapshot_destroy(snapshot);
}

enum { PROMPT_ROWS = 6 };

static void draw_frame(tree_view *view) {
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    uint32_t rows = size.ws_row ? size.ws_row : DEFAULT_ROWS;
    uint32_t fixed_rows = FIXED_ROWS + (view->has_prompt ? PROMPT_ROWS : 0);
    rows = rows > fixed_rows ? rows - fixed_rows : 1;
    view->columns = size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
    view->rows_drawn = 0;
    forget_earlier_runs(view);
    look_at_parts(view);
    fputs(view->has_prompt ? HIDE_CURSOR : HIDE_CURSOR "\r" ERASE_LINE, output_stream());
    if (view->panel)
        view->panel(view->panel_context, view, rows / 2, view->columns - 1);
    if (view->supervisor)
        draw_operator(view, (rows - view->rows_drawn) / 3);
    rows -= view->rows_drawn;

    /* Entries get a quarter of the rows, and any more that the tree leaves. */
    uint32_t entries = count_entries(view);
    uint32_t node_rows = smaller(tw_node_count(view->program), rows - smaller(entries, rows / 4));
    uint32_t entry_rows = smaller(entries, rows - node_rows);
    draw_title(view, entries - entry_rows);
    draw_nodes(view, node_rows);
    draw_entries(view, entry_rows);
    fputs(ERASE_BELOW, output_stream());
}

bool view_is_possible(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void view_show(tree_view *view, tw_instance *instance) {
    const tw_program *program = instance->program->outline->program;
    uint32_t count = tw_node_count(program);
    if (view->instance)
        tw_unobserve(view->instance, &view->observer);
    free(view->looks);
    view->program = program;
    view->instance = instance;
    view->focus = view->window = 0;
    view->looks = need_memory(calloc(count, sizeof *view->looks));
    bool *has_later_child = need_memory(calloc(count, sizeof *has_later_child));
    for (tw_node_id node = count - 1; node > 0; node--) {
        tw_node_id parent = tw_node_at(program, node)->parent;
        view->looks[node].has_next_sibling = has_later_child[parent];
        has_later_child[parent] = true;
    }
    free(has_later_child);
    tw_observe(instance, &view->observer);
}

tree_view *view_open(tw_instance *instance) {
    const char *no_color = getenv("NO_COLOR");
    tree_view *view = need_memory(malloc(sizeof *view));
    *view = (tree_view){.observer = {.notify = note_event, .context = view},
                        .colored = !no_color || !*no_color};
    view_show(view, instance);
    return view;
}

void view_set_panel(tree_view *view, view_panel *panel, void *context) {
    view->panel = panel;
    view->panel_context = context;
}

void view_set_supervisor(tree_view *view, tw_supervisor *supervisor) {
    view->supervisor = supervisor;
}

void view_leave_prompt(tree_view *view) {
    view->has_prompt = true;
}

/* The cursor's place is saved by its row on the screen, so any scrolling must come first. */
static void save_cursor(uint32_t rows_below) {
    for (uint32_t row = 0; row < rows_below; row++)
        fputs(DOWN_OR_SCROLL, output_stream());
    fprintf(output_stream(), CURSOR_UP SAVE_CURSOR, rows_below);
}

void view_update(tree_view *view, uint64_t tick) {
    int64_t now = tw_now().steady;
    view->tick = tick;
    view->focus_is_settled = false;
    if (!output_offer() || now < view->next_frame_time)
        return;
    view->next_frame_time = now + TW_SECOND / FRAMES_PER_SECOND;
    uint32_t room = view->has_prompt ? view->rows_drawn : 0;
    if (room)
        save_cursor(room);
    draw_frame(view);
    if (view->rows_drawn <= room)
        fputs(RESTORE_CURSOR SHOW_CURSOR, output_stream());
    else
        fprintf(output_stream(), "\r" CURSOR_UP SHOW_CURSOR, view->rows_drawn);
    output_offer();
}

void view_close(tree_view *view) {
    if (!view)
        return;
    tw_unobserve(view->instance, &view->observer);
    draw_frame(view);
    fputs("\n" SHOW_CURSOR, output_stream());
    free(view->looks);
    free(view);
}
