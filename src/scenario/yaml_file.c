/* libyaml's events become nodes here, since its own loader has no limits and takes quadratic time
 * over anchors. */
#include "scenario/yaml_file.h"

#include <string.h>
#include <yaml.h>

enum { LONGEST_QUOTE = 60 };

/* An alias shares its anchor's children, but counts towards the limits as a copy of them would. */
typedef struct anchored_node {
    const tw_yaml *node;
    size_t weight;
} anchored_node;

typedef struct yaml_reader {
    tw_findings *findings;
    tw_arena *arena;
    jmp_buf escape;
    bool loose;
    bool abandoned; /* the jump was for a fault, not for lack of memory */
    yaml_parser_t parser;
    yaml_event_t event;
    tw_place place;   /* of the event */
    size_t character; /* libyaml's index of that place */
    tw_map anchors;
    tw_map keys; /* in a space for each mapping */
    uint32_t mapping_count;
    size_t aliased; /* the bytes that aliases have stood for */
    const tw_yaml *root;
} yaml_reader;

static _Noreturn void abandon(yaml_reader *reader) {
    reader->abandoned = true;
    longjmp(reader->escape, 1);
}

/* libyaml counts characters, and a place needs bytes. */
static void move_to(yaml_reader *reader, yaml_mark_t mark) {
    const tw_document *document = reader->place.document;
    size_t offset = reader->place.offset;
    for (; reader->character < mark.index && offset < document->size; reader->character++)
        while (tw_continues_character(document->text[++offset])) {
        }
    reader->place = tw_advance(reader->place, offset);
}

static void suggest_syntax(yaml_reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    const char *text = reader->place.document->text + reader->place.offset;
    if (parser->error == YAML_READER_ERROR)
        tw_suggest(reader->findings, "save the file as UTF-8 text");
    else if (*text == '\t')
        tw_suggest(reader->findings, "YAML is indented with spaces, not tabs");
    else if (strstr(parser->problem, "invalid Unicode character escape"))
        tw_suggest(reader->findings, "write the character itself, not a pair of surrogates; in "
                                     "Python, pass ensure_ascii=False to json.dumps");
    else if (strstr(parser->problem, "mapping values are not allowed"))
        tw_suggest(reader->findings, "check the indentation, that a plain space follows each "
                                     "colon, and that comments start with #");
    else if (parser->context && parser->context_mark.index != parser->problem_mark.index)
        tw_suggest(reader->findings, "that starts at line %zu, column %zu",
                   parser->context_mark.line + 1, parser->context_mark.column + 1);
}

static _Noreturn void refuse_syntax(yaml_reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        longjmp(reader->escape, 1);
    if (parser->error == YAML_READER_ERROR)
        reader->place = tw_advance(reader->place, parser->problem_offset);
    else
        move_to(reader, parser->problem_mark);
    tw_find(reader->findings, true, reader->place, "%s%s%s", parser->problem,
            parser->context ? " " : "", parser->context ? parser->context : "");
    suggest_syntax(reader);
    abandon(reader);
}

static yaml_event_type_t next_event(yaml_reader *reader) {
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        refuse_syntax(reader);
    move_to(reader, reader->event.start_mark);
    return reader->event.type;
}

void tw_yaml_refuse(tw_findings *findings, const tw_yaml *node, const char *subject,
                    const char *wanted) {
    if (node->kind == TW_YAML_FAULTY) {
        findings->last_was_kept = false; /* so that a suggestion goes to no other finding */
        return;
    }
    if (!tw_yaml_is_scalar(node) || !node->size) {
        const char *what = node->kind == TW_YAML_LIST ? "a list" : "a mapping";
        tw_find(findings, true, node->place, "%s must be %s, not %s", subject, wanted,
                tw_yaml_is_scalar(node) ? "empty" : what);
        return;
    }
    size_t shown = node->size < LONGEST_QUOTE ? node->size : LONGEST_QUOTE;
    while (tw_continues_character(node->text[shown]))
        shown--;
    tw_find(findings, true, node->place, "%s must be %s, not '%.*s%s'", subject, wanted, (int)shown,
            node->text, shown < node->size ? "..." : "");
    if (node->kind == TW_YAML_PLAIN && strchr(node->text, ':'))
        tw_suggest(findings, "put a plain space after the colon");
}

/* In `{x:1}` and `{x: 1,5}`, YAML finds a key with no colon after it, which nobody means. */
static bool colon_follows(yaml_reader *reader) {
    move_to(reader, reader->event.end_mark);
    const char *text = reader->place.document->text + reader->place.offset;
    return text[strspn(text, " \t\r\n")] == ':';
}

static bool accept_pair(yaml_reader *reader, uint32_t mapping, tw_yaml *key, bool has_value) {
    tw_findings *findings = reader->findings;
    if (!tw_yaml_is_scalar(key) || !key->size) {
        tw_yaml_refuse(findings, key, "a key", "a word");
    } else if (strlen(key->text) != key->size) {
        tw_find(findings, true, key->place, "a key cannot hold a NUL character");
    } else if (key->kind == TW_YAML_PLAIN && strcmp(key->text, "<<") == 0) {
        tw_find(findings, true, key->place, "merge keys are not supported");
    } else if (!has_value) {
        tw_find(findings, true, key->place, "the key '%s' has no value", key->text);
        tw_suggest(findings, "write 'key: value', with a space after the colon, and put quotes "
                             "around a value that has a comma or braces");
    } else {
        void **known = tw_map_place(&reader->keys, reader->arena, mapping, key->text);
        const tw_yaml *first = *known;
        if (!first || reader->loose) {
            *known = key;
            return true;
        }
        tw_find(findings, true, key->place, "the key '%s' is given twice", key->text);
        tw_suggest(findings, "the first is at line %u", first->place.line);
    }
    return false;
}

static tw_yaml *read_node(yaml_reader *reader, uint32_t depth);

static void read_items(yaml_reader *reader, tw_yaml *list, uint32_t depth) {
    for (const tw_yaml **link = &list->first; next_event(reader) != YAML_SEQUENCE_END_EVENT;) {
        tw_yaml *item = read_node(reader, depth);
        *link = item;
        link = &item->next;
        list->size++;
    }
}

static void read_pairs(yaml_reader *reader, tw_yaml *mapping, uint32_t depth) {
    uint32_t space = reader->mapping_count++;
    for (const tw_yaml **link = &mapping->first; next_event(reader) != YAML_MAPPING_END_EVENT;) {
        tw_yaml *key = read_node(reader, depth);
        bool has_value = colon_follows(reader);
        next_event(reader);
        tw_yaml *value = read_node(reader, depth);
        if (accept_pair(reader, space, key, has_value)) {
            *link = key;
            key->next = value;
            link = &value->next;
        }
    }
}

static void read_collection(yaml_reader *reader, tw_yaml *node, uint32_t depth) {
    if (depth == TW_MAX_NESTING) {
        tw_find(reader->findings, true, node->place, "the nesting is deeper than the limit of %d",
                TW_MAX_NESTING);
        abandon(reader);
    }
    bool is_list = reader->event.type == YAML_SEQUENCE_START_EVENT;
    node->kind = is_list ? TW_YAML_LIST : TW_YAML_MAPPING;
    (is_list ? read_items : read_pairs)(reader, node, depth + 1);
}

static bool is_text_tag(const char *tag) {
    return tag && strcmp(tag, YAML_STR_TAG) == 0;
}

static void read_scalar(yaml_reader *reader, tw_yaml *node) {
    const yaml_event_t *event = &reader->event;
    bool plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                 !is_text_tag((const char *)event->data.scalar.tag);
    node->kind = plain ? TW_YAML_PLAIN : TW_YAML_QUOTED;
    node->size = (uint32_t)event->data.scalar.length;
    node->text = tw_arena_text(reader->arena, (const char *)event->data.scalar.value, node->size);
}

static void read_alias(yaml_reader *reader, tw_yaml *node) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    const anchored_node *anchor = tw_map_get(&reader->anchors, 0, name);
    if (!anchor) {
        tw_find(reader->findings, true, node->place, "no anchor '%s' is complete before this alias",
                name);
        node->kind = TW_YAML_FAULTY;
        return;
    }
    reader->aliased += anchor->weight;
    if (reader->place.document->size + reader->aliased > TW_MAX_FILE_SIZE) {
        tw_find(reader->findings, true, node->place,
                "aliases expand the file past the limit of 64 MiB");
        abandon(reader);
    }
    *node = *anchor->node;
    node->next = NULL;
}

/* Reads the node that the current event starts, up to its last event. */
static tw_yaml *read_node(yaml_reader *reader, uint32_t depth) {
    const yaml_event_t *event = &reader->event;
    tw_yaml *node = TW_NEW(reader->arena, tw_yaml);
    node->place = reader->place;
    if (event->type == YAML_ALIAS_EVENT) {
        read_alias(reader, node);
        return node;
    }
    /* Every kind of node's event starts with these two. */
    const char *anchor = (const char *)event->data.scalar.anchor;
    const char *tag = (const char *)event->data.scalar.tag;
    bool scalar = event->type == YAML_SCALAR_EVENT;
    bool faulty = tag && !reader->loose && !(scalar && is_text_tag(tag));
    if (faulty)
        tw_find(reader->findings, true, node->place, "the tag '%s' is not supported", tag);
    anchor = anchor ? tw_arena_string(reader->arena, anchor) : NULL;

    size_t start = node->place.offset + reader->aliased;
    if (scalar)
        read_scalar(reader, node);
    else
        read_collection(reader, node, depth);
    node->kind = faulty ? TW_YAML_FAULTY : node->kind;
    if (anchor) {
        move_to(reader, event->end_mark);
        anchored_node *anchored = TW_NEW(reader->arena, anchored_node);
        *anchored = (anchored_node){node, reader->place.offset + reader->aliased - start};
        *tw_map_place(&reader->anchors, reader->arena, 0, anchor) = anchored;
    }
    return node;
}

static void read_stream(yaml_reader *reader) {
    const tw_document *document = reader->place.document;
    if (!yaml_parser_initialize(&reader->parser))
        longjmp(reader->escape, 1);
    yaml_parser_set_encoding(&reader->parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)document->text,
                                 document->size);
    next_event(reader);
    if (next_event(reader) == YAML_STREAM_END_EVENT)
        return;
    next_event(reader);
    reader->root = read_node(reader, 0);
    next_event(reader);
    if (next_event(reader) != YAML_STREAM_END_EVENT)
        tw_find(reader->findings, true, reader->place, "the file has more than one YAML document");
}

static void read_or_abandon(yaml_reader *reader) {
    if (setjmp(reader->escape))
        reader->findings->out_of_memory |= !reader->abandoned;
    else
        read_stream(reader);
}

static const tw_yaml *read_yaml(tw_findings *findings, tw_document *document, bool loose) {
    tw_arena *arena = findings->arena;
    bool had_mark = false;
    int error = document->text ? 0 : tw_read_document(arena, document);
    error = error ? error : tw_decode_document(arena, document, &had_mark);
    if (error) {
        tw_find_unreadable(findings, document, error);
        return NULL;
    }
    /* libyaml's memory is not the arena's, so a jump has to stop here and free it. */
    yaml_reader reader = {
        .findings = findings, .arena = arena, .loose = loose, .place = tw_start_of(document)};
    jmp_buf *outer = arena->escape;
    arena->escape = &reader.escape;
    read_or_abandon(&reader);
    arena->escape = outer;
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return reader.root;
}

const tw_yaml *tw_read_yaml(tw_findings *findings, tw_document *document) {
    return read_yaml(findings, document, false);
}

const tw_yaml *tw_read_loose_yaml(tw_findings *findings, tw_document *document) {
    return read_yaml(findings, document, true);
}

tw_yaml *tw_new_yaml_scalar(tw_arena *arena, const char *text, tw_place place) {
    tw_yaml scalar = {.place = place, .text = text, .size = (uint32_t)strlen(text)};
    return tw_arena_copy(arena, &scalar, 1, sizeof scalar);
}
