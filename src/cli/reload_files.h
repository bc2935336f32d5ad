/* Waiting for files to be saved. Editors replace a file as often as they write it, so it is their
 * folders that are watched. */
#ifndef TW_CLI_RELOAD_FILES_H
#define TW_CLI_RELOAD_FILES_H

#include "scenario/parameters.h"

typedef struct file_watch {
    int events;
    int bell;
    tw_arena arena;
    tw_map names;   /* in the space of their folder's watch */
    bool is_blind;  /* to some folder, which may yet be made */
    size_t writing; /* how many of the files have been changed, and not yet closed */
} file_watch;

/* False after a message. */
bool file_watch_open(file_watch *watch);
void file_watch_close(file_watch *watch);

/* From now on it is the source's files, also those that could not be read. Returns whether any of
 * them was not watched before. */
bool file_watch_follow(file_watch *watch, const tw_source *source,
                       const tw_tree_parameters *parameters);

typedef enum file_news { FILES_SAVED, FILES_UNSEEN, WATCH_ENDED } file_news;

/* Blocks until files have been saved and are at rest. While some cannot be watched, it also returns
 * now and then. */
file_news file_watch_wait(file_watch *watch);
/* From another thread. */
void file_watch_end(file_watch *watch);

#endif
