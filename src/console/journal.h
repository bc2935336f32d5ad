/* The log: commands, requests and transitions, from one pass over the recording's runs. All pages
 * share it, so one that comes back can be told what it missed. */
#ifndef TW_CONSOLE_JOURNAL_H
#define TW_CONSOLE_JOURNAL_H

#include <jansson.h>

#include "console/lens.h"

/* Of commands, and of the rest: a busy machine must not push the commands out. */
enum { TW_KEPT_LOG_LINES = 500 };

/* It starts as all zeros, and must not move. */
typedef struct tw_journal {
    tw_replay *replay; /* NULL between runs */
    struct tw_order_log *orders;
    tw_observer observer;
    uint32_t run;
    bool is_supervised;
    uint64_t fingerprint;      /* of the last run that was opened */
    json_t *commands, *events; /* arrays of lines */
    uint64_t line_count;
} tw_journal;

void tw_journal_close(tw_journal *journal);

/* True once it has come to the end of what is there. */
bool tw_journal_advance(tw_journal *journal, tw_recording *recording, tw_slice slice);

/* The lines after the first `told`, which it brings up to date. NULL if there are none. */
json_t *tw_log_message(const tw_journal *journal, uint64_t *told);

#endif
