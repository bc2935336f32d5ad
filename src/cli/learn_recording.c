/* Rows from a recording. What a node writes reaches the table only once that node has answered, so
 * a row never holds the effects of the decision that it is labelled with. */
#include <string.h>

#include "cli/learn.h"
#include "cli/reports/walk.h"
#include "compile/registry.h"
#include "lint/lint.h"

typedef struct entry_columns {
    const char *name;  /* NULL for an entry that is not the root's */
    tw_column *column; /* for a value that is no message */
    field_columns fields;
    bool is_named;
    bool is_pending;
} entry_columns;

typedef struct sampler {
    tw_data *data;
    const tw_registry *registry;
    tw_replay *replay;
    entry_columns *entries;
    TW_VECTOR(tw_entry) pending;
    bool *is_running;
    bool wants_actions;
    bool tick_has_row;
    bool failed;
} sampler;

static void take_entry(sampler *s, tw_entry entry) {
    entry_columns *own = &s->entries[entry];
    if (!own->name || s->failed)
        return;
    tw_value value = tw_read(tw_replay_instance(s->replay), entry);
    tw_message message = tw_message_in(value);
    if (message.type && message.type != own->fields.type) {
        set_field_cells(s->data, &own->fields, (tw_message){0});
        own->fields = find_field_columns(s->data, own->name, message.type);
    }
    if (!own->is_named && value.type != TW_NONE && value.type <= TW_TEXT) {
        own->column = tw_column_named(s->data, own->name);
        own->is_named = true;
    }
    s->failed = !set_field_cells(s->data, &own->fields, message) ||
                (own->column && !tw_set_cell(s->data, own->column, value));
}

static void add_row(sampler *s) {
    s->failed = s->failed || !tw_add_row(s->data);
    s->tick_has_row = true;
}

static void take_all_entries(sampler *s) {
    for (tw_entry entry = 0; entry < tw_entry_count(tw_replay_program(s->replay)); entry++)
        take_entry(s, entry);
}

static void begin(void *context, tw_replay *replay) {
    sampler *s = context;
    tw_arena *arena = s->data->findings->arena;
    const tw_program *program = tw_replay_program(replay);
    tw_begin_data_file(s->data, s->data->place.document->name);
    s->replay = replay;
    s->pending.count = 0;
    s->is_running = TW_NEW_ARRAY(arena, bool, tw_node_count(program));
    s->entries = TW_NEW_ARRAY(arena, entry_columns, tw_entry_count(program));
    for (tw_entry entry = 0; entry < tw_entry_count(program); entry++)
        if (is_public_entry(program, entry) && tw_entry_at(program, entry)->subtree == TW_NO_NODE)
            s->entries[entry].name = tw_entry_at(program, entry)->name;
    take_all_entries(s);
}

static void node_began(void *context, tw_node_id node, bool began_unseen) {
    ((sampler *)context)->is_running[node] |= began_unseen;
}

/* Not the built-in leaves that keep the books, such as Script, nor a mock of a question. */
static bool is_action(const sampler *s, tw_node_id node) {
    const tw_node_info *info = tw_node_at(tw_replay_program(s->replay), node);
    if (info->kind != TW_ACTION)
        return false;
    if (tw_replay_is_mock(s->replay, node))
        return !tw_is_named_as_question(info->type_name);
    return !tw_map_get(&s->registry->builtins, 0, info->type_name) ||
           !strcmp(info->type_name, "Sleep");
}

static void take_pending(sampler *s) {
    for (uint32_t i = 0; !s->wants_actions && i < s->pending.count; i++) {
        const char *name = s->entries[s->pending.items[i]].name;
        if (tw_is_within(s->data->options.target, name)) {
            take_entry(s, s->pending.items[i]);
            add_row(s);
        }
    }
    for (uint32_t i = 0; i < s->pending.count; i++) {
        take_entry(s, s->pending.items[i]);
        s->entries[s->pending.items[i]].is_pending = false;
    }
    s->pending.count = 0;
}

static void hear_write(sampler *s, const tw_event *event) {
    entry_columns *own = &s->entries[event->entry];
    if (event->node == TW_NO_NODE) {
        take_entry(s, event->entry);
    } else if (own->name && !own->is_pending) {
        own->is_pending = true;
        (void)TW_PUSH(s->data->findings->arena, s->pending, event->entry);
    }
}

static void hear(void *context, const tw_event *event) {
    sampler *s = context;
    if (event->kind == TW_EVENT_WROTE) {
        hear_write(s, event);
        return;
    }
    bool answers = event->kind == TW_EVENT_ANSWERED;
    /* Without a start, it was a pre-condition that answered. */
    if (answers && s->wants_actions && s->is_running[event->node] && is_action(s, event->node)) {
        const char *name = tw_node_at(tw_replay_program(s->replay), event->node)->name;
        s->failed = s->failed || !tw_set_cell(s->data, s->data->target, tw_text(name));
        add_row(s);
    }
    s->is_running[event->node] =
        event->kind == TW_EVENT_STARTED || (answers && event->status == TW_RUNNING);
    take_pending(s);
}

static bool end_moment(void *context, const tw_moment *moment) {
    sampler *s = context;
    take_pending(s);
    if (moment->kind == TW_MOMENT_GAP)
        take_all_entries(s);
    if (moment->kind == TW_MOMENT_TICK && !s->wants_actions && !s->tick_has_row)
        add_row(s);
    s->tick_has_row = false;
    return !s->failed;
}

bool read_recording_rows(tw_data *data, const char *path, const command_line *line,
                         const tw_registry *registry) {
    command_line one_file = *line;
    one_file.operands = (word_list){&path, 1};
    recording_part part;
    if (!open_recording_part(&part, &one_file))
        return false;
    sampler s = {data, registry, .wants_actions = option_value(line, OPTION_ACTIONS) != NULL};
    if (s.wants_actions)
        tw_column_named(data, ACTION_COLUMN);
    walk_listener listener = {.context = &s,
                              .begin = begin,
                              .node_began = node_began,
                              .event = hear,
                              .moment = end_moment};
    int status = walk_part(&part, &listener);
    recorded_close(&part.chosen);
    return status == STATUS_SUCCESS;
}
