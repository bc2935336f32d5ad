/* A growing string, outside the allocator that the tests count. All zeros is empty. */
#ifndef TESTS_SUPPORT_TEXT_H
#define TESTS_SUPPORT_TEXT_H

#include <stdarg.h>

#include <tickwood/value.h>

typedef struct text {
    char *bytes;
    size_t size;
    size_t capacity;
} text;

void text_add(text *to, const char *format, ...) TW_PRINTF(2, 3);
void text_vadd(text *to, const char *format, va_list arguments) TW_PRINTF(2, 0);
void text_repeat(text *to, const char *piece, size_t count);
/* Shows the type too: none, true, 5, 'five', [1;2], (an object). */
void text_add_value(text *to, tw_value value);

const char *text_of(const text *from);
void text_clear(text *to);
void text_free(text *to);

#endif
