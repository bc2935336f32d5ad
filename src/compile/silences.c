/* `tickwood-ignore: RULE, RULE`, in a comment before an element or in its `_description`. Comments
 * are looked for in the text, so that a load which is no check pays nothing for them. */
#include <string.h>

#include "compile/compiler.h"
#include "compile/text.h"

#define DIRECTIVE "tickwood-ignore"
#define BLANKS " \t\r\n"
enum { LONGEST_NAME = 63 };

_Static_assert(TW_RULE_COUNT <= 32, "an element's silenced rules are the bits of one word");

static bool is_among(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

static const char *skip(const char *text, const char *end, const char *bytes) {
    while (text < end && is_among(*text, bytes))
        text++;
    return text;
}

static void silence(tw_compiler *compiler, const tw_element *element, const char *name) {
    tw_check_rule rule = tw_rule_named(name);
    if (rule != TW_RULE_COUNT) {
        compiler->silenced[element->index] |= 1U << rule;
        return;
    }
    TW_WARN_OF(compiler, TW_RULE_UNKNOWN_RULE, tw_at(element), "there is no rule '%s' to ignore",
               name);
    tw_nearest nearest = tw_nearest_to(name);
    for (size_t i = 0; i < TW_RULE_COUNT && tw_wants_suggestion(&compiler->findings); i++)
        tw_consider(&nearest, tw_rules[i].name);
    tw_suggest_nearest(&compiler->findings, &nearest);
}

/* The list ends at the first name with no comma after it, so a reason may follow. */
static const char *read_names(tw_compiler *compiler, const tw_element *element, const char *text,
                              const char *end) {
    do {
        text = skip(text, end, ":," BLANKS);
        char name[LONGEST_NAME + 1] = "";
        for (size_t size = 0;
             size < LONGEST_NAME && text < end && (tw_is_letter(*text) || *text == '-'); size++)
            name[size] = *text++;
        silence(compiler, element, name);
        text = skip(text, end, BLANKS);
    } while (text < end && *text == ',');
    return text;
}

static void read_directives(tw_compiler *compiler, const tw_element *element, const char *text,
                            const char *end) {
    while ((text = memmem(text, (size_t)(end - text), DIRECTIVE, strlen(DIRECTIVE))))
        text = read_names(compiler, element, text + strlen(DIRECTIVE), end);
}

static bool ends_with(const char *first, const char *end, const char *word) {
    size_t size = strlen(word);
    return (size_t)(end - first) >= size && !memcmp(end - size, word, size);
}

/* Those that only blanks part from the element. `first` is where the element before it starts. */
static void read_comments(tw_compiler *compiler, const tw_element *element, const char *first) {
    const char *at = element->place.document->text + element->place.offset;
    for (;;) {
        while (at > first && is_among(at[-1], BLANKS))
            at--;
        if (!ends_with(first, at, "-->"))
            return;
        const char *end = at -= strlen("-->");
        while (at > first && !ends_with(first, at, "<!--"))
            at--;
        if (at == first)
            return;
        read_directives(compiler, element, at, end);
        at -= strlen("<!--");
    }
}

static const tw_element *next_in_file(const tw_element *element) {
    if (element->children)
        return element->children;
    while (element && !element->next)
        element = element->parent;
    return element ? element->next : NULL;
}

static void read_file(tw_compiler *compiler, const tw_file *file) {
    const char *text = file->document.text;
    const char *previous = text;
    for (const tw_element *element = file->root; element; element = next_in_file(element)) {
        const char *description = tw_attribute_value(element, "_description");
        if (description)
            read_directives(compiler, element, description, description + strlen(description));
        read_comments(compiler, element, previous);
        previous = text + element->place.offset;
    }
}

void tw_read_silences(tw_compiler *compiler) {
    compiler->silenced = TW_NEW_ARRAY(&compiler->arena, uint32_t, compiler->source->element_count);
    for (const tw_file *file = compiler->source->files; file; file = file->next)
        if (file->document.text && strstr(file->document.text, DIRECTIVE))
            read_file(compiler, file);
}
