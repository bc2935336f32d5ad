#include "edit/history.h"

#include <stdio.h>
#include <stdlib.h>

enum { KEPT_BYTES = 256 << 20 };

typedef struct difference {
    size_t offset;
    tw_content sides[2]; /* after and before */
} difference;

struct tw_history_step {
    char label[TW_LABEL_SIZE];
    size_t bytes;
    size_t count;
    difference differences[];
};

static void free_step(tw_history_step *step) {
    for (size_t i = 0; i < step->count; i++) {
        free(step->differences[i].sides[0].bytes);
        free(step->differences[i].sides[1].bytes);
    }
    free(step);
}

static difference compare(tw_content after, tw_content before) {
    size_t most = after.size < before.size ? after.size : before.size;
    size_t head = 0;
    size_t tail = 0;
    while (head < most && after.bytes[head] == before.bytes[head])
        head++;
    while (head + tail < most &&
           after.bytes[after.size - 1 - tail] == before.bytes[before.size - 1 - tail])
        tail++;
    return (difference){.offset = head,
                        .sides = {tw_copy_content(after.bytes + head, after.size - head - tail),
                                  tw_copy_content(before.bytes + head, before.size - head - tail)}};
}

static void make_room(tw_history *history, size_t bytes) {
    while (history->count > history->done)
        free_step(history->steps[--history->count]);
    size_t kept = 0;
    while (kept < history->count && kept + 1 < TW_MOST_STEPS &&
           (bytes += history->steps[history->count - 1 - kept]->bytes) <= KEPT_BYTES)
        kept++;
    size_t dropped = history->count - kept;
    for (size_t i = 0; i < history->count; i++) {
        if (i < dropped)
            free_step(history->steps[i]);
        else
            history->steps[i - dropped] = history->steps[i];
    }
    history->count = kept;
}

bool tw_note_step(tw_history *history, const char *label, const tw_buffer *buffers,
                  const tw_content *before, size_t count) {
    tw_history_step *step = calloc(1, sizeof *step + count * sizeof(difference));
    if (!step)
        return false;
    snprintf(step->label, sizeof step->label, "%s", label);
    for (size_t i = 0; i < count; i++) {
        difference found = step->differences[step->count++] = compare(buffers[i].now, before[i]);
        step->bytes += found.sides[0].size + found.sides[1].size;
        if (!found.sides[0].bytes || !found.sides[1].bytes) {
            free_step(step);
            return false;
        }
    }
    make_room(history, step->bytes);
    history->steps[history->count++] = step;
    history->done = history->count;
    return true;
}

const char *tw_step_label(const tw_history *history, bool is_undo) {
    bool has_step = is_undo ? history->done > 0 : history->done < history->count;
    return has_step ? history->steps[history->done - is_undo]->label : NULL;
}

tw_content tw_step_result(const tw_history *history, size_t buffer, tw_content whole,
                          bool is_undo) {
    const difference *change = &history->steps[history->done - is_undo]->differences[buffer];
    tw_content wanted = change->sides[is_undo];
    size_t rest = change->offset + change->sides[!is_undo].size;
    size_t size = change->offset + wanted.size + whole.size - rest;
    char *bytes = malloc(size + 1);
    if (bytes)
        memcpy(mempcpy(mempcpy(bytes, whole.bytes, change->offset), wanted.bytes, wanted.size),
               whole.bytes + rest, whole.size - rest + 1);
    return (tw_content){bytes, size};
}

void tw_forget_history(tw_history *history) {
    while (history->count)
        free_step(history->steps[--history->count]);
}
