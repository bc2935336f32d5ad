/* Writing files so that a reader sees the old content or the new, never a part. */
#ifndef TW_CLI_REPLACE_H
#define TW_CLI_REPLACE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct new_file {
    const char *path;
    char *content;
    size_t size;
} new_file;

/* No file is replaced until all have been written beside their places. False after a message. */
bool replace_files(const new_file *files, size_t count);

#endif
