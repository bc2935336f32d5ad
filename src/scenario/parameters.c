#include "scenario/parameters.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "scenario/forms.h"
#include "scenario/values.h"

enum { NODES, TOPICS, FILE_KEY_COUNT };
static const tw_yaml_form file_form = {"a parameter file",
                                       (const char *const[]){"nodes", "topics", NULL}};

enum { TOPIC, TYPE, VALUE, OTHERWISE, QOS, DEPTH, TOPIC_KEY_COUNT };
static const tw_yaml_form topic_form = {
    "a topic's entry",
    (const char *const[]){"topic", "type", "value", "otherwise", "qos", "depth", NULL}};

/* The node, if it is a scalar that a C string can hold; otherwise NULL, after a finding. */
static const tw_yaml *word_of(tw_findings *findings, const tw_yaml *node, const char *subject) {
    if (!node ||
        (tw_yaml_is_scalar(node) && !tw_yaml_is_null(node) && strlen(node->text) == node->size))
        return node;
    tw_yaml_refuse(findings, node, subject, "a boolean, a number or a text");
    return NULL;
}

/* As a tree spells it, which differs from YAML only for these. */
static const char *scalar_text(tw_findings *findings, const tw_yaml *node, const char *subject) {
    tw_value value = tw_yaml_spelled(node);
    if (value.type == TW_REAL && !isfinite(value.as.real))
        return isnan(value.as.real) ? "nan" : value.as.real < 0 ? "-inf" : "inf";
    return word_of(findings, node, subject) ? node->text : "";
}

/* The recursion in these two is as deep as the file, whose nesting has been checked. */
static bool holds_mapping(const tw_yaml *node) {
    bool holds = node->kind == TW_YAML_MAPPING;
    for (const tw_yaml *item = node->first; item && !holds; item = item->next)
        holds = holds_mapping(item);
    return holds;
}

typedef TW_VECTOR(char) characters;

/* Puts a semicolon before each item. */
static void flatten(tw_findings *findings, const tw_yaml *list, characters *out) {
    for (const tw_yaml *item = list->first; item; item = item->next) {
        bool is_row = item->kind == TW_YAML_LIST;
        if (is_row != (list->first->kind == TW_YAML_LIST) ||
            (is_row && item->size != list->first->size))
            tw_find(findings, true, item->place, "the rows of a list must all be of one length");
        if (is_row) {
            flatten(findings, item, out);
            continue;
        }
        const char *text = scalar_text(findings, item, "a list's item");
        if (strchr(text, ';'))
            tw_find(findings, true, item->place, "a list's item cannot hold a semicolon");
        (void)TW_PUSH(findings->arena, *out, ';');
        while (*text)
            (void)TW_PUSH(findings->arena, *out, *text++);
    }
}

static const char *port_text(tw_findings *findings, const tw_yaml *value) {
    if (holds_mapping(value))
        return tw_yaml_as_text(findings->arena, value).as.text;
    if (value->kind != TW_YAML_LIST)
        return scalar_text(findings, value, "a port's value");
    characters items = {0};
    flatten(findings, value, &items);
    return items.count ? tw_arena_text(findings->arena, items.items + 1, items.count - 1) : "";
}

static void read_ports(tw_tree_parameters *parameters, tw_findings *findings,
                       const tw_yaml *selector) {
    for (const tw_yaml *port =
             tw_yaml_first_in(findings, selector->next, TW_YAML_MAPPING, "a node's ports");
         port; port = tw_yaml_next_key(port)) {
        tw_supply supply = {selector->text,  port->text,  port_text(findings, port->next),
                            selector->place, port->place, port->next->place};
        if (tw_check_supply(findings, &supply))
            (void)TW_PUSH(findings->arena, parameters->supplies, supply);
    }
}

static void read_topic(tw_tree_parameters *parameters, tw_findings *findings, const tw_yaml *key) {
    const tw_yaml *values[TOPIC_KEY_COUNT] = {0};
    if (tw_yaml_read_form(findings, key->next, &topic_form, values) &&
        !(values[TOPIC] && values[TYPE]))
        tw_find(findings, true, key->place, "'%s' needs a 'topic' and a 'type'", key->text);
    if (values[OTHERWISE] && !values[VALUE])
        tw_find(findings, true, values[OTHERWISE]->place, "'otherwise' goes only with 'value'");
    if (strpbrk(key->text, ".[]{}@ "))
        tw_find(findings, true, key->place, "a topic writes a whole root entry, which '%s' is not",
                key->text);
    const tw_yaml *otherwise = word_of(findings, values[OTHERWISE], "'otherwise'");
    tw_topic_entry entry = {
        .key = key,
        .topic = word_of(findings, values[TOPIC], "'topic'"),
        .type = word_of(findings, values[TYPE], "'type'"),
        .qos = word_of(findings, values[QOS], "'qos'"),
        .script = word_of(findings, values[VALUE], "'value'"),
        .otherwise = otherwise ? tw_yaml_value(findings, otherwise) : tw_none(),
        .depth = values[DEPTH] ? tw_yaml_count(findings, values[DEPTH], "'depth'") : 0};
    if (entry.topic && entry.type)
        (void)TW_PUSH(findings->arena, parameters->topics, entry);
}

static void read_part(tw_tree_parameters *parameters, tw_findings *findings,
                      tw_parameter_part part) {
    const tw_yaml *values[FILE_KEY_COUNT] = {0};
    (void)TW_PUSH(findings->arena, parameters->parts, part);
    if (part.root && !tw_yaml_is_null(part.root))
        tw_yaml_read_form(findings, part.root, &file_form, values);
    for (const tw_yaml *key = tw_yaml_first_in(findings, values[NODES], TW_YAML_MAPPING, "'nodes'");
         key; key = tw_yaml_next_key(key))
        read_ports(parameters, findings, key);
    for (const tw_yaml *key =
             tw_yaml_first_in(findings, values[TOPICS], TW_YAML_MAPPING, "'topics'");
         key; key = tw_yaml_next_key(key))
        read_topic(parameters, findings, key);
}

void tw_read_parameters_in(tw_tree_parameters *parameters, tw_findings *findings,
                           const char *path) {
    tw_document *document = TW_NEW(findings->arena, tw_document);
    /* Its findings come after those of the trees. */
    *document = (tw_document){.name = tw_arena_string(findings->arena, path),
                              .order = INT32_MAX + parameters->parts.count};
    read_part(parameters, findings,
              (tw_parameter_part){document->name, tw_read_yaml(findings, document)});
}

/* False for a file that is missing, which reading it will say. */
static bool is_pipe_or_device(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

/* An editor's page may be the one that names it, and must not be kept waiting. */
static void read_named_file(tw_tree_parameters *parameters, tw_findings *findings,
                            const tw_yaml *name) {
    const char *path = tw_path_beside(findings->arena, name->place.document, name->text);
    if (is_pipe_or_device(path))
        tw_find(findings, true, name->place, "'%s' is not a regular file", path);
    else
        tw_read_parameters_in(parameters, findings, path);
}

void tw_read_parameters(tw_tree_parameters *parameters, tw_findings *findings,
                        const tw_yaml *given) {
    if (!given || tw_yaml_is_null(given))
        return;
    bool is_list = given->kind == TW_YAML_LIST;
    for (const tw_yaml *part = is_list ? given->first : given; part;
         part = is_list ? part->next : NULL) {
        if (part->kind == TW_YAML_MAPPING)
            read_part(parameters, findings, (tw_parameter_part){NULL, part});
        else if (tw_yaml_is_scalar(part) && part->size && strlen(part->text) == part->size)
            read_named_file(parameters, findings, part);
        else
            tw_yaml_refuse(findings, part, "'parameters'", "a file's name or a mapping");
    }
}

bool tw_join_parameters(tw_tree_parameters *parameters, tw_arena *arena,
                        const tw_tree_parameters *later) {
    bool fits = true;
    for (uint32_t i = 0; i < later->parts.count; i++)
        fits &= TW_PUSH(arena, parameters->parts, later->parts.items[i]);
    for (uint32_t i = 0; i < later->supplies.count; i++)
        fits &= TW_PUSH(arena, parameters->supplies, later->supplies.items[i]);
    for (uint32_t i = 0; i < later->topics.count; i++)
        fits &= TW_PUSH(arena, parameters->topics, later->topics.items[i]);
    return fits;
}

/* What came through a pipe cannot be read twice. */
static void read_parts_again(tw_source *source, const tw_tree_parameters *old) {
    tw_tree_parameters now = {0};
    for (uint32_t i = 0; i < old->parts.count; i++) {
        tw_parameter_part part = old->parts.items[i];
        if (part.path && !is_pipe_or_device(part.path))
            tw_read_parameters_in(&now, &source->findings, part.path);
        else
            read_part(&now, &source->findings, part);
    }
    tw_supply_parameters(source, &now);
}

void tw_supply_parameters_again(tw_source *source, const tw_tree_parameters *parameters) {
    jmp_buf escape;
    source->arena.escape = &escape;
    if (setjmp(escape))
        source->findings.out_of_memory = true;
    else
        read_parts_again(source, parameters);
    source->arena.escape = NULL;
}
