/* The module that splits CSV into cells. */
#ifndef TW_LEARN_CSV_MODULE_H
#define TW_LEARN_CSV_MODULE_H

#include <stdbool.h>
#include <stddef.h>

enum { TW_LONGEST_CELL = 1 << 20 };

typedef struct tw_csv_listener {
    void *context;
    /* The text may be changed, and has a NUL after it. */
    void (*cell)(void *text, size_t size, void *context);
    /* For each CR and LF outside quotes, and with -1 for a last row that has neither. */
    void (*row_end)(int character, void *context);
    /* Gives the next bytes, or 0 at the end. */
    size_t (*read)(void *context, const char **bytes);
} tw_csv_listener;

typedef struct tw_csv_module {
    /* False for a quote that is out of place, or a cell that is far past the limit. */
    bool (*split)(char delimiter, bool is_strict, const tw_csv_listener *listener);
} tw_csv_module;

#endif
