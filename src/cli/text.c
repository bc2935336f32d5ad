#include "cli/text.h"

#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include <tickwood/host.h>
#include <tickwood/program.h>

#include "cli/message.h"

enum { LAST_CHARACTER = 0x10FFFF };

wchar_t take_character(const char **text, const char *end) {
    wchar_t character = 0;
    size_t available = (size_t)(end - *text);
    size_t size = mbrtowc(&character, *text, available, &(mbstate_t){0});
    bool valid = size <= available && character <= LAST_CHARACTER;
    *text += valid && size ? size : 1;
    return valid ? character : REPLACEMENT_CHARACTER;
}

char *repair_text(const char *text) {
    char *repaired = need_memory(calloc(strlen(text) + 1, sizeof u8"\uFFFD"));
    char *next = repaired;
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        next = take_character(&text, end) == REPLACEMENT_CHARACTER
                   ? stpcpy(next, u8"\uFFFD")
                   : mempcpy(next, start, (size_t)(text - start));
    }
    return repaired;
}

char *format_value(tw_value value) {
    char first[1];
    size_t capacity = tw_format_value(value, first, sizeof first) + 1;
    char *text = need_memory(malloc(capacity));
    tw_format_value(value, text, capacity);
    return text;
}

char *describe_fault(const tw_instance *instance) {
    char first[1];
    size_t capacity = tw_describe_fault(instance, first, sizeof first) + 1;
    char *text = need_memory(malloc(capacity));
    tw_describe_fault(instance, text, capacity);
    return text;
}

tw_value root_value(const tw_program *program, const tw_instance *instance, tw_entry entry) {
    return tw_entry_at(program, entry)->subtree == TW_NO_NODE ? tw_read(instance, entry)
                                                              : tw_none();
}

void put_printable(FILE *out, const char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        wint_t character = (wint_t)take_character(&text, end);
        fprintf(out, "%lc", iswprint(character) ? character : REPLACEMENT_CHARACTER);
    }
}

static bool is_printable(const char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t character = take_character(&text, end);
        if (character == REPLACEMENT_CHARACTER || !iswprint((wint_t)character))
            return false;
    }
    return true;
}

void put_shell_word(FILE *out, const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    if (*text && !text[strspn(text, plain)]) {
        fputs(text, out);
        return;
    }
    bool in_escapes = !is_printable(text);
    fputs(in_escapes ? "$'" : "'", out);
    for (; *text; text++) {
        if (in_escapes && !strchr(plain, *text))
            fprintf(out, "\\x%02x", (unsigned char)*text);
        else if (*text == '\'')
            fputs("'\\''", out);
        else
            fputc(*text, out);
    }
    fputc('\'', out);
}

void put_xml_text(FILE *out, const char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t character = take_character(&text, end);
        if (character < ' ' || character == 0xFFFE || character == 0xFFFF || character > 0x10FFFF)
            character = REPLACEMENT_CHARACTER;
        if (character > '~' || strchr("<>&\"'", (int)character))
            fprintf(out, "&#%d;", (int)character);
        else
            fputc((int)character, out);
    }
}
