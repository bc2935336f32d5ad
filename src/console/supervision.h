/* One page's dealings with the supervisor: what waits for the operator, and the commands. */
#ifndef TW_CONSOLE_SUPERVISION_H
#define TW_CONSOLE_SUPERVISION_H

#include "console/visit.h"

enum { TW_MOST_PENDING_COMMANDS = 16 };

/* It starts as all zeros. */
typedef struct tw_supervision {
    uint64_t told_version;
    int64_t told_at;
    bool is_supervised;                         /* it has seen a tree with a transition or a gate */
    uint64_t pending[TW_MOST_PENDING_COMMANDS]; /* the commands' numbers; 0 for a free place */
} tw_supervision;

/* Each of these gives a message, or NULL. */
json_t *tw_tell_supervision(tw_visit *visit);
json_t *tw_tell_receipt(tw_visit *visit);

/* These return NULL, or why not. */
const char *tw_obey_operator(tw_visit *visit, json_t *json);
/* For a command that may set a robot moving: whether it has come soon after it was sent. */
const char *tw_check_delay(const json_t *command);

#endif
