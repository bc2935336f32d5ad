/* Checks and applies a page's edits of the running tree, one at a time. Each has a thread, since it
 * compiles and then waits for a tick. */
#ifndef TW_CONSOLE_REVISER_H
#define TW_CONSOLE_REVISER_H

#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>

#include "console/console.h"

/* It starts as all zeros. */
typedef struct tw_reviser {
    tw_editable tree;
    atomic_bool takes_edits; /* is set after `tree` */
    atomic_bool is_working;
    /* The rest is the edit's thread's while that works, and otherwise the console's. */
    pthread_t thread;
    bool has_thread;
    tw_revision revision;
    char *text; /* its copy of the revision's */
    json_t *answer;
    const void *asker; /* always the console's; NULL once nobody waits for the answer */
} tw_reviser;

/* A revision with no text asks for the one that runs. Returns NULL, or why not. */
const char *tw_reviser_begin(tw_reviser *reviser, const void *asker, tw_revision revision);
/* The message once it is ready, or NULL. */
json_t *tw_reviser_answer(tw_reviser *reviser, const void *asker);
/* The edit goes on, but its answer is dropped. */
void tw_reviser_forget(tw_reviser *reviser, const void *asker);
json_t *tw_edit_refusal(const char *reason);
/* Waits for the thread. */
void tw_reviser_finish(tw_reviser *reviser);

#endif
