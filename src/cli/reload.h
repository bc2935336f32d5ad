/* New versions of the tree that `run` is ticking: from its files with --watch, or from the console.
 */
#ifndef TW_CLI_RELOAD_H
#define TW_CLI_RELOAD_H

#include <tickwood/swap.h>

#include "cli/command.h"
#include "scenario/parameters.h"

typedef struct tree_reloader tree_reloader;

/* These two are for any thread but the ticking one, until the reloader is destroyed. */

typedef struct tree_text {
    const char *path;
    char *text; /* with a NUL after it; the caller frees it */
    size_t size;
    uint32_t version; /* from 1 */
} tree_text;

/* The main file of the version that runs. */
tree_text reload_text(tree_reloader *reloader);

typedef struct reload_offer {
    const char *text; /* in place of the main file, which is not written; includes are read anew */
    size_t size;
    uint32_t based_on; /* it is refused unless this version still runs; 0 for any */
    bool only_checks;  /* it is compiled, and not swapped in */
    /* Gets the warnings, and the reasons for a refusal, during the call. */
    void (*report)(void *context, const tw_diagnostic *diagnostic);
    void *context;
} reload_offer;

/* Blocks until the version runs, which takes as long as removed actions need to stop. False if it
 * is refused, as it is once the run is over. */
bool reload_with(tree_reloader *reloader, const reload_offer *offer, tw_swap_outcome *outcome);

/* These are for the ticking thread. */

/* Offers wait until reload_open. */
tree_reloader *reload_create(const command_line *line, const tw_tree_parameters *parameters,
                             tw_swapper *swapper);
/* Begins to follow the files. False after a message. */
bool reload_prepare_watch(tree_reloader *reloader);
/* Once the swapper has its followers. */
void reload_open(tree_reloader *reloader);
/* After the last tick. It waits for an offer that is under way. These two take NULL. */
void reload_close(tree_reloader *reloader);
void reload_destroy(tree_reloader *reloader);

#endif
