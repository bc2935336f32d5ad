/* A file that is open for editing: its bytes as they are now, and as they are on the disk. */
#ifndef TW_EDIT_BUFFER_H
#define TW_EDIT_BUFFER_H

#include <limits.h>
#include <string.h>

#include "compile/document.h"

typedef struct tw_content {
    char *bytes; /* with a NUL after them; to be freed */
    size_t size;
} tw_content;

static inline bool tw_same_content(tw_content a, tw_content b) {
    return a.bytes && b.bytes && a.size == b.size && !memcmp(a.bytes, b.bytes, a.size);
}

/* Of a file, which has no `bytes` while it does not exist. */
static inline bool tw_same_version(tw_content a, tw_content b) {
    return tw_same_content(a, b) || (!a.bytes && !b.bytes);
}

/* Its `bytes` are NULL without memory. */
tw_content tw_copy_content(const char *bytes, size_t size);

typedef struct tw_buffer {
    const char *name;    /* as it was given */
    char path[PATH_MAX]; /* with no links in it */
    tw_content now;
    tw_content saved; /* no `bytes` while there is no file */
    bool is_contested;
    tw_content contested; /* what was on the disk when a save was refused for it */
} tw_buffer;

/* A file that does not exist starts as an empty tree. Returns 0 or an errno value, as
 * tw_read_document does. After a failure it is still to be closed. */
int tw_open_buffer(tw_buffer *buffer, const char *name);
void tw_close_buffer(tw_buffer *buffer);

/* Whether the name leads to this buffer's file, which need not exist. */
bool tw_is_buffer_of(const tw_buffer *buffer, const char *name);

/* An untouched new file has nothing to lose. */
bool tw_has_edits(const tw_buffer *buffer);

static inline bool tw_is_unsaved(const tw_buffer *buffer) {
    return !tw_same_content(buffer->now, buffer->saved);
}

/* What is on the disk now: no `bytes` if there is no file. Returns 0 or an errno value. */
int tw_read_disk(const tw_buffer *buffer, tw_content *content);

/* Writes those that are unsaved. Returns 0, or an errno value with the buffer in `failed`. That is
 * ESTALE for a file that has changed on the disk, and then nothing is written. `overwrites` is
 * only for the versions that have been refused in that way. */
int tw_save_buffers(tw_buffer *buffers, size_t count, bool overwrites, const tw_buffer **failed);

#endif
