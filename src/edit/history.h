/* Undo and redo. A step keeps only the bytes that differ. */
#ifndef TW_EDIT_HISTORY_H
#define TW_EDIT_HISTORY_H

#include "edit/buffer.h"

enum { TW_MOST_STEPS = 1000, TW_LABEL_SIZE = 200 };

typedef struct tw_history_step tw_history_step;

/* It starts as all zeros. The oldest steps are forgotten first. */
typedef struct tw_history {
    tw_history_step *steps[TW_MOST_STEPS];
    size_t count;
    size_t done; /* the rest can be redone */
} tw_history;

/* Notes the step from `before`, one for each buffer, to what they hold now. False without memory.
 */
bool tw_note_step(tw_history *history, const char *label, const tw_buffer *buffers,
                  const tw_content *before, size_t count);

/* NULL if there is nothing to undo, or to redo. */
const char *tw_step_label(const tw_history *history, bool is_undo);
/* What that step makes of the buffer with this number; no `bytes` without memory. */
tw_content tw_step_result(const tw_history *history, size_t buffer, tw_content whole, bool is_undo);

void tw_forget_history(tw_history *history);

#endif
