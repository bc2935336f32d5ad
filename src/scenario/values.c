/* Plain scalars follow YAML 1.2, in which `no` is text and `010` is ten. */
#include "scenario/values.h"

#include <math.h>
#include <string.h>

#include "compile/text.h"

#define DIGITS "0123456789"

static bool is_one_of(const char *text, const char *const *words) {
    while (*words && strcmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

static const char *without_sign(const char *text) {
    return text + (*text == '-' || *text == '+');
}

static bool is_run_of(const char *text, const char *characters) {
    return *text && !text[strspn(text, characters)];
}

static bool looks_whole(const char *text) {
    text = without_sign(text);
    return strncmp(text, "0x", 2) == 0 ? is_run_of(text + 2, DIGITS "abcdefABCDEF")
                                       : is_run_of(text, DIGITS);
}

static bool looks_real(const char *text) {
    text = without_sign(text);
    size_t whole = strspn(text, DIGITS);
    const char *fraction = text + whole + (text[whole] == '.');
    const char *rest = fraction + strspn(fraction, DIGITS);
    bool has_exponent = (*rest == 'e' || *rest == 'E') && is_run_of(without_sign(rest + 1), DIGITS);
    return (whole || rest > fraction) && (!*rest || has_exponent);
}

tw_value tw_yaml_spelled(const tw_yaml *node) {
    static const char *const infinities[] = {".inf", ".Inf", ".INF", "Infinity", NULL};
    static const char *const nans[] = {".nan", ".NaN", ".NAN", "NaN", NULL};
    if (node->kind != TW_YAML_PLAIN)
        return tw_none();
    tw_value value = tw_spell_with(NULL, node->text, node->size);
    /* A whole number that needs more than 64 bits would be rounded. */
    if (value.type == TW_REAL && fabs(value.as.real) >= 0x1p63 && looks_whole(node->text))
        return tw_none();
    if (value.type != TW_NONE)
        return value;
    if (is_one_of(without_sign(node->text), infinities))
        return tw_real(*node->text == '-' ? -INFINITY : INFINITY);
    return is_one_of(node->text, nans) ? tw_real(NAN) : tw_none();
}

bool tw_yaml_is_null(const tw_yaml *node) {
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    return node->kind == TW_YAML_PLAIN && is_one_of(node->text, nulls);
}

static tw_value scalar_value(tw_findings *findings, const tw_yaml *node) {
    tw_value value = tw_yaml_spelled(node);
    if (value.type != TW_NONE)
        return value;
    if (node->kind == TW_YAML_PLAIN && (looks_whole(node->text) || looks_real(node->text))) {
        tw_find(findings, true, node->place, "the number '%s' is out of range", node->text);
        tw_suggest(findings, "if it is text, put it in quotes");
    }
    return tw_text_of_size(node->text, node->size);
}

tw_value tw_yaml_value(tw_findings *findings, const tw_yaml *node) {
    if (tw_yaml_is_scalar(node))
        return tw_yaml_is_null(node) ? tw_none() : scalar_value(findings, node);
    if (node->kind != TW_YAML_LIST) {
        tw_yaml_refuse(findings, node, "a value", "a boolean, a number, a text or a list");
        return tw_none();
    }
    tw_value *items = TW_NEW_ARRAY(findings->arena, tw_value, node->size);
    size_t count = 0;
    for (const tw_yaml *item = node->first; item; item = item->next) {
        if (tw_yaml_is_scalar(item) && !tw_yaml_is_null(item))
            items[count++] = scalar_value(findings, item);
        else
            tw_yaml_refuse(findings, item, "a list's item", "a boolean, a number or a text");
    }
    return tw_list(items, count);
}

/* Only counts, while `text` is NULL. */
typedef struct line {
    char *text;
    size_t size;
} line;

static void put(line *out, const char *text, size_t size) {
    if (out->text)
        memcpy(out->text + out->size, text, size);
    out->size += size;
}

static void put_quoted(line *out, const tw_yaml *node) {
    put(out, "\"", 1);
    for (const char *at = node->text; at < node->text + node->size; at++) {
        char escape[sizeof "\\xff"];
        if ((unsigned char)*at < ' ' || *at == '\x7F' || *at == '"' || *at == '\\')
            put(out, escape,
                (size_t)snprintf(escape, sizeof escape, "\\x%02x", (unsigned char)*at));
        else
            put(out, at, 1);
    }
    put(out, "\"", 1);
}

/* The recursion is as deep as the file, whose nesting has been checked. */
static void put_node(line *out, const tw_yaml *node) {
    bool is_mapping = node->kind == TW_YAML_MAPPING;
    if (tw_yaml_is_null(node)) {
        put(out, "null", strlen("null"));
    } else if (node->kind == TW_YAML_PLAIN && !strpbrk(node->text, ",[]{}:?\n")) {
        put(out, node->text, node->size);
    } else if (tw_yaml_is_scalar(node)) {
        put_quoted(out, node);
    } else {
        put(out, is_mapping ? "{" : "[", 1);
        bool is_key = is_mapping;
        for (const tw_yaml *item = node->first; item; item = item->next) {
            put_node(out, item);
            if (item->next)
                put(out, is_key ? ": " : ", ", 2);
            is_key = is_mapping && !is_key;
        }
        put(out, is_mapping ? "}" : "]", 1);
    }
}

tw_value tw_yaml_as_text(tw_arena *arena, const tw_yaml *node) {
    line measured = {0};
    put_node(&measured, node);
    line out = {.text = tw_arena_take(arena, measured.size + 1, 1)};
    put_node(&out, node);
    return tw_text_of_size(out.text, out.size);
}
