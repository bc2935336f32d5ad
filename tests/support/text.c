#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tickwood/program.h>

/* Returns room for this many more bytes and a NUL. */
static char *extend(text *to, size_t size) {
    if (to->size + size >= to->capacity) {
        to->capacity = 2 * to->size + size + 1;
        to->bytes = realloc(to->bytes, to->capacity);
    }
    if (!to->bytes)
        abort();
    to->size += size;
    to->bytes[to->size] = '\0';
    return to->bytes + to->size - size;
}

void text_vadd(text *to, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    vsnprintf(extend(to, size), size + 1, format, arguments);
}

void text_add(text *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vadd(to, format, arguments);
    va_end(arguments);
}

void text_repeat(text *to, const char *piece, size_t count) {
    size_t size = strlen(piece);
    size_t total = size * count;
    char *room = extend(to, total);
    size_t done = count ? size : 0;
    memcpy(room, piece, done);
    /* By doubling, since the tests of limits ask for millions. */
    for (; done < total; done *= 2)
        memcpy(room + done, room, done < total - done ? done : total - done);
}

void text_add_value(text *to, tw_value value) {
    static const char *const marks[][2] = {
        [TW_NONE] = {"none", ""}, [TW_BOOL] = {"", ""},   [TW_INT] = {"", ""},
        [TW_REAL] = {"", ""},     [TW_TEXT] = {"'", "'"}, [TW_LIST] = {"[", "]"},
        [TW_OBJECT] = {"(", ")"},
    };
    size_t size = tw_format_value(value, NULL, 0);
    text_add(to, "%s", marks[value.type][0]);
    tw_format_value(value, extend(to, size), size + 1);
    text_add(to, "%s", marks[value.type][1]);
}

const char *text_of(const text *from) {
    return from->size ? from->bytes : "";
}

void text_clear(text *to) {
    to->size = 0;
}

void text_free(text *to) {
    free(to->bytes);
    *to = (text){0};
}
