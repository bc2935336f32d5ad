#include "console/values.h"

#include <math.h>
#include <string.h>
#include <wchar.h>

#include <tickwood/message.h>
#include <tickwood/program.h>

#define REPLACEMENT u8"\uFFFD"
#define ELLIPSIS u8"\u2026"

enum { LONGEST_TEXT = 1000, LONGEST_CHARACTER = 4, LAST_CHARACTER = 0x10FFFF };

json_t *tw_shown_text(const char *text) {
    char shown[LONGEST_TEXT + LONGEST_CHARACTER + sizeof ELLIPSIS];
    char *next = shown;
    while (*text && next < shown + LONGEST_TEXT) {
        wchar_t character = 0;
        size_t size = mbrtowc(&character, text, strnlen(text, LONGEST_CHARACTER), &(mbstate_t){0});
        bool is_valid = size <= LONGEST_CHARACTER && character <= LAST_CHARACTER;
        next = is_valid ? mempcpy(next, text, size) : stpcpy(next, REPLACEMENT);
        text += is_valid ? size : 1;
    }
    stpcpy(next, *text ? ELLIPSIS : "");
    return json_string(shown);
}

json_t *tw_shown_value(tw_value value) {
    char text[LONGEST_TEXT + 2 * LONGEST_CHARACTER];
    if (value.type == TW_NONE)
        return json_null();
    if (tw_message_in(value).data)
        tw_message_abridge(tw_message_in(value), text, sizeof text);
    else
        tw_format_value(value, text, sizeof text);
    return tw_shown_text(text);
}

double tw_number_in(tw_value value) {
    if (value.type == TW_BOOL || value.type == TW_INT)
        return (double)value.as.integer;
    return value.type == TW_REAL ? value.as.real : NAN;
}
