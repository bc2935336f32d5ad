/* Finding an attribute in the text of a tag, which the parser has already found well formed. */
#include <string.h>

#include "compile/source.h"
#include "compile/text.h"
#include "compile/xml_repair.h"

static const char *next_quote(const char *text) {
    return text + strcspn(text, "\"'");
}

/* Where the attribute's name starts, or NULL. */
static const char *find_name(const tw_element *element, const tw_attribute *wanted) {
    const char *text = element->place.document->text;
    if (!text || !wanted)
        return NULL;
    text += element->place.offset;
    text += strcspn(text, " \t\r\n");
    const tw_attribute *attribute = element->attributes;
    for (; attribute && attribute != wanted && text; attribute = attribute->next) {
        const char *quote = next_quote(text);
        text = *quote ? strchr(quote + 1, *quote) : NULL;
        text = text ? text + 1 : NULL;
    }
    return attribute && text ? text + strspn(text, " \t\r\n") : NULL;
}

static tw_place place_at(const tw_element *element, const char *text) {
    return text ? tw_advance(element->place, (size_t)(text - element->place.document->text))
                : element->place;
}

tw_place tw_place_of_name(const tw_element *element, const tw_attribute *attribute) {
    return place_at(element, find_name(element, attribute));
}

tw_place tw_place_in_value(const tw_element *element, const tw_attribute *attribute,
                           size_t offset) {
    const char *text = find_name(element, attribute);
    if (!text || !*(text = next_quote(text)))
        return element->place;
    char quote = *text++;
    /* A reference or a CRLF in the text is one character in the value. */
    for (size_t i = 0; i < offset && *text && *text != quote; i++) {
        size_t reference = tw_reference_size(text);
        text += reference ? reference : text[0] == '\r' && text[1] == '\n' ? 2 : 1;
        while (reference && tw_continues_character(attribute->value[i + 1]))
            i++;
    }
    return place_at(element, text);
}
