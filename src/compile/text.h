/* Numbers to and from text, whatever the locale. */
#ifndef TW_COMPILE_TEXT_H
#define TW_COMPILE_TEXT_H

#include <string.h>

#include <tickwood/registry.h>

extern const tw_text_hooks tw_host_text_hooks;

/* The words that spell a value in every registry, the booleans first; and then NULL. */
extern const char *const tw_spelling_words[];

static inline bool tw_is_space(char c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static inline bool tw_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Any byte of a character outside ASCII counts, so that names can be in any script. */
static inline bool tw_is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80);
}

/* Word processors put in curly quotes and hard spaces, which must not pass for letters. */
static inline bool tw_is_name_byte(const char *at) {
    bool typographic = (at[0] == '\xE2' && at[1] == '\x80') || (at[0] == '\xC2' && at[1] == '\xA0');
    return !typographic && (tw_is_letter(*at) || tw_is_digit(*at));
}

/* The text need not end in a NUL. */
static inline bool tw_is_word(const char *text, size_t size, const char *word) {
    return strlen(word) == size && !memcmp(text, word, size);
}

/* Moves `*text` past leading white space, and returns the size without that at either end. */
size_t tw_trim(const char **text, size_t size);

/* A real wherever that is exact, since scripts calculate fastest in reals. */
tw_value tw_whole_number(int64_t integer);

/* As strtod, of the whole text; otherwise TW_NONE. */
tw_value tw_read_real(const char *digits);

/* The number that the whole text spells, in decimal or after 0x; otherwise TW_NONE. */
tw_value tw_spell_number(const char *text, size_t size);

/* The same, and booleans and the registry's enums, with white space around them. */
tw_value tw_spell_with(const tw_registry *registry, const char *text, size_t size);

/* Whether the number, written out, is this text again. "007" and "1.10" are not. */
bool tw_keeps_spelling(tw_value number, const char *text);

/* Room for ": " and why an object type refused a text. */
typedef struct tw_explanation {
    char text[300];
} tw_explanation;
/* Empty where the type is NULL, or cannot say. */
tw_explanation tw_explain_refusal(const tw_object_type *type, const char *text);

/* "integer" and so on, for lists of ports. */
static inline const char *tw_type_word(tw_type type) {
    static const char *const names[] = {
        [TW_ANY] = "any",   [TW_BOOL] = "boolean", [TW_INT] = "integer",   [TW_REAL] = "number",
        [TW_TEXT] = "text", [TW_LIST] = "list",    [TW_OBJECT] = "object", [TW_SCRIPT] = "script"};
    return names[type];
}

/* "an integer" and so on, for messages. */
const char *tw_describe_type(tw_type type, const tw_object_type *object);

#endif
