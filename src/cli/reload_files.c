#include "cli/reload_files.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <tickwood/host.h>

#include "cli/message.h"

/* One save may be several steps, and "save all" several files. */
#define REST_AFTER_SAVE (100 * TW_MILLISECOND)
/* For a file that its writer keeps open. Half of one is never well-formed, so that is refused. */
#define REST_WHILE_OPEN (2 * TW_SECOND)
#define BLIND_PERIOD (500 * TW_MILLISECOND)

enum {
    FILE_EVENTS = IN_MODIFY | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE,
    FOLDER_EVENTS = IN_DELETE_SELF | IN_MOVE_SELF
};

typedef struct watched_file {
    bool is_being_written;
} watched_file;

bool file_watch_open(file_watch *watch) {
    *watch = (file_watch){.events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
                          .bell = eventfd(0, EFD_CLOEXEC),
                          .arena.allocator = &tw_libc_allocator};
    return (watch->events >= 0 && watch->bell >= 0) ||
           print_error(NULL, "cannot watch files: %s", strerror(errno));
}

void file_watch_close(file_watch *watch) {
    close(watch->events);
    close(watch->bell);
    tw_arena_free(&watch->arena);
}

static bool follow_path(file_watch *watch, const tw_map *before, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *name = need_memory(tw_arena_string(&watch->arena, slash ? slash + 1 : path));
    const char *folder =
        slash ? tw_arena_text(&watch->arena, path, (size_t)(slash - path) + 1) : ".";
    int space =
        inotify_add_watch(watch->events, need_memory((void *)folder), FILE_EVENTS | FOLDER_EVENTS);
    watch->is_blind |= space < 0;
    if (space < 0)
        return false;
    void **file = need_memory(tw_map_place(&watch->names, &watch->arena, (uint32_t)space, name));
    *file = need_memory(TW_NEW(&watch->arena, watched_file));
    return !tw_map_get(before, (uint32_t)space, name);
}

/* A link is saved through, or replaced. */
static bool follow_file(file_watch *watch, const tw_map *before, const char *path) {
    char target[PATH_MAX];
    bool is_new = follow_path(watch, before, path);
    return (realpath(path, target) && follow_path(watch, before, target)) || is_new;
}

bool file_watch_follow(file_watch *watch, const tw_source *source,
                       const tw_tree_parameters *parameters) {
    file_watch before = *watch;
    *watch = (file_watch){before.events, before.bell, .arena.allocator = &tw_libc_allocator};
    bool has_new = false;
    for (const tw_file *file = source->files; file; file = file->next)
        has_new |= follow_file(watch, &before.names, file->document.name);
    for (uint32_t i = 0; i < parameters->parts.count; i++)
        if (parameters->parts.items[i].path)
            has_new |= follow_file(watch, &before.names, parameters->parts.items[i].path);
    tw_arena_free(&before.arena);
    return has_new;
}

static bool concerns_files(file_watch *watch, const struct inotify_event *event) {
    watched_file *file =
        event->len ? tw_map_get(&watch->names, (uint32_t)event->wd, event->name) : NULL;
    if (file) {
        watch->writing -= file->is_being_written;
        file->is_being_written = event->mask & IN_MODIFY;
        watch->writing += file->is_being_written;
    }
    return file || event->mask & (FOLDER_EVENTS | IN_Q_OVERFLOW);
}

static bool read_events(file_watch *watch) {
    _Alignas(struct inotify_event) char events[4096];
    ssize_t size = read(watch->events, events, sizeof events);
    bool is_news = false;
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const void *)(events + at);
        is_news |= concerns_files(watch, event);
        at += (ssize_t)(sizeof *event + event->len);
    }
    return is_news;
}

file_news file_watch_wait(file_watch *watch) {
    struct pollfd sources[] = {{watch->bell, POLLIN, 0}, {watch->events, POLLIN, 0}};
    file_news news = FILES_UNSEEN;
    int64_t due = watch->is_blind ? tw_now().steady + BLIND_PERIOD : TW_NEVER;
    for (int64_t now; (now = tw_now().steady) < due;) {
        poll(sources, TW_COUNT(sources),
             due == TW_NEVER ? -1 : (int)((due - now) / TW_MILLISECOND) + 1);
        if (sources[0].revents)
            return WATCH_ENDED;
        if (sources[1].revents && read_events(watch)) {
            news = FILES_SAVED;
            due = tw_now().steady + (watch->writing ? REST_WHILE_OPEN : REST_AFTER_SAVE);
        }
    }
    return news;
}

void file_watch_end(file_watch *watch) {
    eventfd_write(watch->bell, 1);
}
