/* How trees spell node types, ports and keys. */
#include <string.h>

#include "compile/compiler.h"
#include "compile/text.h"
#include "nodes/builtin.h"

bool tw_is_subtree_tag(const char *tag) {
    return tag[0] == 'S' && tag[1] == 'u' &&
           (!strcmp(tag, "SubTree") || !strcmp(tag, "SubTreePlus"));
}

bool tw_kind_of_tag(const char *tag, tw_kind *kind) {
    static const char *const tags[] = {[TW_ACTION] = "Action",
                                       [TW_CONDITION] = "Condition",
                                       [TW_CONTROL] = "Control",
                                       [TW_DECORATOR] = "Decorator"};
    for (size_t i = 0; i < TW_COUNT(tags); i++) {
        if (*tag == *tags[i] && !strcmp(tag, tags[i])) {
            *kind = (tw_kind)i;
            return true;
        }
    }
    return false;
}

const char *tw_type_name_of(const tw_element *element) {
    tw_kind kind = TW_ACTION;
    if (!tw_kind_of_tag(element->tag, &kind) && !tw_is_subtree_tag(element->tag))
        return element->tag;
    const char *id = tw_attribute_value(element, "ID");
    return id && *id ? id : NULL;
}

bool tw_is_port_name(const char *name) {
    return *name != '_' && strcmp(name, "name") != 0 && strcmp(name, "ID") != 0 &&
           !strchr(name, ':');
}

bool tw_is_condition(const tw_attribute *attribute, size_t *port) {
    if (*attribute->name != '_')
        return false;
    const char *script = attribute->value;
    *port = tw_port_named(&tw_conditions_type, attribute->name);
    return *port < tw_conditions_type.port_count && tw_trim(&script, strlen(script));
}

const char *tw_skip_index(const char *text) {
    if (*text != '[')
        return text;
    const char *digits = text + 1 + (text[1] == '-');
    const char *end = digits + strspn(digits, "0123456789");
    return end > digits && *end == ']' ? end + 1 : text;
}

size_t tw_root_size(const char *key) {
    size_t size = strcspn(key, ".[");
    return size ? size : strlen(key);
}

/* JSON and YAML mappings are in braces too. */
static bool can_be_key(const char *text, size_t size) {
    for (const char *at = text; at < text + size; at++) {
        const char *end = *at == '[' && at > text ? tw_skip_index(at) : at;
        if (end > at)
            at = end - 1;
        else if (strchr("\"'{}[],;\n", *at) || (*at == ':' && tw_is_space(at[1])))
            return false;
    }
    return size > (*text == '@');
}

const char *tw_key_in(tw_compiler *compiler, const char *port_name, const char *text) {
    size_t size = tw_trim(&text, strlen(text));
    if (size == 1 && *text == '=')
        return port_name;
    if (*text == '$' && compiler->dialect == TW_DIALECT_3) {
        text++;
        size--;
    }
    if (size < 3 || text[0] != '{' || text[size - 1] != '}')
        return NULL;
    text++;
    size = tw_trim(&text, size - 2);
    if (size == 1 && *text == '=')
        return port_name;
    return can_be_key(text, size) ? tw_arena_text(&compiler->arena, text, size) : NULL;
}
