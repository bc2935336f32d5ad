/* The text around the parser's positions. It has already been found well formed. */
#include <strings.h>

#include "compile/text.h"
#include "edit/reading.h"

#define BLANKS " \t"
#define SPACES " \t\r\n"

static bool ends_line(char byte) {
    return byte == '\n' || byte == '\r' || !byte;
}

static bool starts_with(const char *text, const char *word) {
    return !strncmp(text, word, strlen(word));
}

static const char *past(const char *text, const char *word) {
    while (*text && !(*text == *word && starts_with(text, word)))
        text++;
    return *text ? text + strlen(word) : text;
}

static const char *past_comment(const char *text) {
    return past(text + strlen("<!--"), "-->");
}

uint32_t tw_past_line_comments(const tw_sheet *sheet, uint32_t offset) {
    const char *end = sheet->text + offset;
    const char *next = NULL;
    while (starts_with(next = end + strspn(end, BLANKS), "<!--"))
        end = past_comment(next);
    return ends_line(*next) ? (uint32_t)(end - sheet->text) : offset;
}

uint32_t tw_before_blanks(const tw_sheet *sheet, uint32_t offset) {
    while (offset && (sheet->text[offset - 1] == ' ' || sheet->text[offset - 1] == '\t'))
        offset--;
    return offset;
}

const char *tw_indent_at(tw_arena *arena, const tw_sheet *sheet, uint32_t offset) {
    uint32_t first = tw_before_blanks(sheet, offset);
    return !first || ends_line(sheet->text[first - 1])
               ? tw_arena_text(arena, sheet->text + first, offset - first)
               : NULL;
}

/* The first of the comments before `start` that no empty line and no text parts from it. */
static uint32_t find_lead(const tw_sheet *sheet, uint32_t from, uint32_t start) {
    uint32_t lead = start;
    unsigned line_ends = 0;
    for (const char *at = sheet->text + from; at < sheet->text + start;) {
        if (starts_with(at, "<!--")) {
            lead = lead == start ? (uint32_t)(at - sheet->text) : lead;
            line_ends = 0;
            at = past_comment(at);
            continue;
        }
        line_ends += *at == '\n' || (*at == '\r' && at[1] != '\n');
        if (line_ends > 1 || !tw_is_space(*at))
            lead = start;
        at = *at != '<' ? at + 1 : past(at, at[1] == '?' ? "?>" : "]]>");
    }
    return lead;
}

static void measure(tw_written *element) {
    const tw_sheet *sheet = element->sheet;
    const char *text = sheet->text;
    uint32_t start = element->start = element->element->place.offset;
    element->attributes_end = start + (uint32_t)strcspn(text + start, SPACES "/>");
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        element->attributes_end = tw_value_end(sheet, given) + 1;
    element->body = (uint32_t)(past(text + element->attributes_end, ">") - text);
    bool is_empty = text[element->body - 2] == '/';
    element->closer = is_empty ? element->body : element->element->closer;
    element->end = is_empty ? element->body : (uint32_t)(past(text + element->closer, ">") - text);
    element->trail = tw_past_line_comments(sheet, element->end);
    element->lead =
        element->previous ? find_lead(sheet, element->previous->trail, start)
        : element->parent
            ? find_lead(sheet, tw_past_line_comments(sheet, element->parent->body), start)
            : start;
}

/* How much further in than its parent the element is, or NULL. */
static const char *step_to(tw_arena *arena, const tw_written *element) {
    const char *inner = element->parent ? tw_indent_at(arena, element->sheet, element->lead) : NULL;
    const char *outer = inner ? tw_indent_at(arena, element->sheet, element->parent->start) : NULL;
    return outer && starts_with(inner, outer) && inner[strlen(outer)] ? inner + strlen(outer)
                                                                      : NULL;
}

bool tw_declares_narrow_text(const char *text) {
    const char *at = text + strspn(text, SPACES);
    while (starts_with(at, "<!--")) {
        at = past_comment(at);
        at += strspn(at, SPACES);
    }
    const char *name = past(at, "encoding");
    if (!starts_with(at, "<?xml") || name >= past(at, "?>"))
        return false;
    name += strspn(name, SPACES "=\"'");
    return !strncasecmp(name, "ISO-8859-1", strlen("ISO-8859-1")) ||
           !strncasecmp(name, "US-ASCII", strlen("US-ASCII"));
}

void tw_find_layout(tw_arena *arena, tw_sheet *sheet) {
    const char *first_end = sheet->text + strcspn(sheet->text, "\r\n");
    sheet->line_end = *first_end != '\r' ? "\n" : first_end[1] == '\n' ? "\r\n" : "\r";
    sheet->is_narrow = !sheet->file->had_mark && tw_declares_narrow_text(sheet->text);
    for (tw_written *element = sheet->root; element && element < sheet->root->after; element++) {
        measure(element);
        if (!sheet->step)
            sheet->step = step_to(arena, element);
        if (!sheet->quote && element->attributes)
            sheet->quote = sheet->text[element->attributes_end - 1];
        if (!sheet->empty_end && element->body == element->end)
            sheet->empty_end = sheet->text[element->attributes_end] == ' ' ? " />" : "/>";
    }
    sheet->step = sheet->step ? sheet->step : "  ";
    sheet->empty_end = sheet->empty_end ? sheet->empty_end : "/>";
    if (!sheet->quote)
        sheet->quote = '"';
}
