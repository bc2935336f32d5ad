/* Rows in YAML. docs/ros.md describes the file. */
#include <string.h>

#include "ros/nodes/binding.h"
#include "scenario/forms.h"
#include "scenario/values.h"

typedef struct reader {
    tw_ros *ros;
    tw_arena arena;
    jmp_buf escape;
    tw_findings findings;
    tw_document document;
    TW_VECTOR(tw_row) rows;
    /* Of the row that is being read. */
    tw_row row;
    TW_VECTOR(tw_row_port) ports;
    const tw_message_type *parts[TW_PART_COUNT]; /* NULL where the type is not here */
} reader;

#define COMPLAIN(in, node, ...) tw_find(&(in)->findings, true, (node)->place, __VA_ARGS__)

static const char *text_of(reader *in, const tw_yaml *node, const char *subject) {
    if (node && tw_yaml_is_scalar(node) && *node->text)
        return node->text;
    if (node)
        tw_yaml_refuse(&in->findings, node, subject, "a text");
    return NULL;
}

/* As a tree would give it. */
static const char *port_text_of(reader *in, const tw_yaml *node) {
    if (!node || tw_yaml_is_null(node))
        return NULL;
    return tw_yaml_is_scalar(node) ? node->text : tw_yaml_as_text(&in->arena, node).as.text;
}

static void suggest_field(reader *in, const char *given) {
    tw_nearest nearest = tw_nearest_to(given);
    for (const tw_setting_rule *rule = tw_setting_rules; rule->kinds; rule++)
        if (rule->kinds & 1U << in->row.kind && rule->port.direction != TW_PRIVATE)
            tw_consider(&nearest, rule->port.name);
    for (int part = TW_SENT_PART; part < TW_PART_COUNT; part++)
        tw_consider(&nearest, tw_kind_rules[in->row.kind].roots[part]);
    tw_consider(&nearest, "ports");
    tw_consider(&nearest, "description");
    const char *const *roots = tw_kind_rules[in->row.kind].roots;
    const char *root = roots[TW_SENT_PART] ? roots[TW_SENT_PART] : roots[TW_RECEIVED_PART];
    if (!tw_suggest_nearest(&in->findings, &nearest) && root)
        tw_suggest(&in->findings, "a field is written from its message, as in %s.%s", root, given);
}

static void check_field(reader *in, const tw_yaml *field) {
    const char *path = NULL;
    tw_message_part part = tw_part_of(in->row.kind, field->text, &path);
    tw_ros_error error;
    if (part && in->parts[part] && !tw_find_route(in->parts[part], path, &error)) {
        COMPLAIN(in, field, "%s", error.text);
    } else if (!part &&
               (!tw_setting_named(in->row.kind, field->text) || !strcmp(field->text, "type"))) {
        COMPLAIN(in, field, "'%s' is neither a field nor a setting of '%s'", field->text,
                 in->row.name);
        suggest_field(in, field->text);
    }
}

/* One field or setting, or a list of fields. */
static const char *read_fields(reader *in, const tw_yaml *node) {
    bool is_list = node && node->kind == TW_YAML_LIST && node->size && node->size <= TW_MAX_PORTS;
    const char *all = NULL;
    for (const tw_yaml *field = is_list ? node->first : node; field;
         field = is_list ? field->next : NULL) {
        if (!text_of(in, field, "a field"))
            continue;
        check_field(in, field);
        all = all ? tw_arena_format(&in->arena, "%s %s", all, field->text) : field->text;
    }
    return all;
}

static void add_port(reader *in, const tw_yaml *name, tw_row_port port) {
    if (*name->text == '_' || !strcmp(name->text, "name") || !strcmp(name->text, "ID"))
        COMPLAIN(in, name, "a port cannot be called '%s', which trees keep for themselves",
                 name->text);
    for (uint32_t i = 0; i < in->ports.count && i <= TW_MAX_PORTS; i++) {
        const tw_row_port *other = &in->ports.items[i];
        const tw_setting_rule *setting =
            port.field ? tw_setting_named(in->row.kind, port.field) : NULL;
        if (!strcmp(other->name, name->text))
            COMPLAIN(in, name, "'%s' has the port '%s' already", in->row.name, name->text);
        else if (setting && other->field && tw_setting_named(in->row.kind, other->field) == setting)
            COMPLAIN(in, name, "'%s' and '%s' are both for '%s'", other->name, name->text,
                     port.field);
    }
    port.name = name->text;
    port.flags |= TW_NEEDS_VALUE;
    (void)TW_PUSH(&in->arena, in->ports, port);
}

static void read_port(reader *in, const tw_yaml *name) {
    enum { FIELD, TYPE, DEFAULT, REQUIRED, DESCRIPTION, KEY_COUNT };
    static const char *const keys[] = {"field", "type", "default", "required", "description", NULL};
    const tw_yaml *values[KEY_COUNT] = {0};
    if (name->next->kind != TW_YAML_MAPPING && !tw_yaml_is_null(name->next))
        values[FIELD] = name->next;
    else
        tw_yaml_read_form(&in->findings, name->next, &(tw_yaml_form){"a port", keys}, values);
    tw_value required = values[REQUIRED] ? tw_yaml_spelled(values[REQUIRED]) : tw_bool(false);
    if (required.type != TW_BOOL)
        tw_yaml_refuse_scalar(&in->findings, values[REQUIRED], "'required'", "true or false");
    if (values[FIELD] && values[TYPE])
        COMPLAIN(in, values[TYPE], "a port that is for a field has that field's type");
    tw_row_port port = {.field = read_fields(in, values[FIELD]),
                        .type = text_of(in, values[TYPE], "'type'"),
                        .default_text = port_text_of(in, values[DEFAULT]),
                        .description = text_of(in, values[DESCRIPTION], "'description'"),
                        .flags = required.as.integer ? TW_REQUIRED : 0};
    add_port(in, name, port);
}

static bool names_kind(const tw_yaml *key, tw_row_kind *kind) {
    for (size_t i = 0; i < TW_COUNT(tw_kind_rules); i++) {
        if (tw_kind_rules[i].word && !strcmp(tw_kind_rules[i].word, key->text)) {
            *kind = (tw_row_kind)i;
            return true;
        }
    }
    return false;
}

/* A type that is not here is named only when a tree needs it. */
static bool read_type(reader *in, const tw_yaml *key) {
    const tw_kind_rule *kind = &tw_kind_rules[in->row.kind];
    tw_ros_name full;
    tw_ros_error error;
    if (!(in->row.type = text_of(in, key->next, "the ROS type")))
        return false;
    if (!tw_spell_type(kind->name_kind, in->row.type, &full, &error)) {
        COMPLAIN(in, key->next, "%s", error.text);
        return false;
    }
    for (int part = TW_SENT_PART; part < TW_PART_COUNT; part++)
        in->parts[part] = kind->suffixes[part]
                              ? tw_part_type(in->ros, full.text, kind->suffixes[part], NULL)
                              : NULL;
    in->row.works_offline = in->row.kind == TW_ROW_MAKE;
    return true;
}

static const tw_yaml *find_kind(reader *in, const tw_yaml *name, const tw_yaml *first) {
    for (const tw_yaml *key = first; key; key = tw_yaml_next_key(key))
        if (names_kind(key, &in->row.kind))
            return read_type(in, key) ? key : NULL;
    COMPLAIN(in, name, "'%s' does not say what it does", name->text);
    tw_suggest(&in->findings, "give its ROS type after one of action, service, poll, publish, "
                              "subscribe, cancel and make");
    return NULL;
}

/* A key that is a setting or a field gives that its default, also where a port has renamed it. */
static void read_default(reader *in, const tw_yaml *key) {
    const tw_setting_rule *setting = tw_setting_named(in->row.kind, key->text);
    const char *text = port_text_of(in, key->next);
    for (uint32_t i = 0; setting && i < in->ports.count && i <= TW_MAX_PORTS; i++) {
        tw_row_port *port = &in->ports.items[i];
        if (port->field && !port->default_text &&
            tw_setting_named(in->row.kind, port->field) == setting) {
            port->default_text = text;
            return;
        }
    }
    check_field(in, key);
    add_port(in, key, (tw_row_port){.field = key->text, .default_text = text});
}

static void read_row(reader *in, const tw_yaml *name) {
    const tw_yaml *first = tw_yaml_first_in(&in->findings, name->next, TW_YAML_MAPPING, "a node");
    in->row = (tw_row){.name = name->text};
    memset(&in->ports, 0, sizeof in->ports);
    const tw_yaml *kind = first || tw_yaml_is_null(name->next) ? find_kind(in, name, first) : NULL;
    if (!kind)
        return;
    for (const tw_yaml *key = first; key; key = tw_yaml_next_key(key))
        if (!strcmp(key->text, "ports"))
            for (const tw_yaml *port =
                     tw_yaml_first_in(&in->findings, key->next, TW_YAML_MAPPING, "'ports'");
                 port; port = tw_yaml_next_key(port))
                read_port(in, port);
    for (const tw_yaml *key = first; key; key = tw_yaml_next_key(key)) {
        tw_row_kind other = TW_ROW_ACTION;
        if (!strcmp(key->text, "description"))
            in->row.description = text_of(in, key->next, "'description'");
        else if (key != kind && names_kind(key, &other))
            COMPLAIN(in, key, "'%s' cannot have both '%s' and '%s'", name->text, kind->text,
                     key->text);
        else if (key != kind && strcmp(key->text, "ports") != 0)
            read_default(in, key);
    }
    in->row.ports = in->ports.items;
    in->row.port_count = in->ports.count;
    (void)TW_PUSH(&in->arena, in->rows, in->row);
}

static void read_file(reader *in, const char *path) {
    if (setjmp(in->escape)) {
        in->findings.out_of_memory = true;
        return;
    }
    in->document.name = tw_arena_string(&in->arena, path);
    const tw_yaml *root = tw_read_yaml(&in->findings, &in->document);
    for (const tw_yaml *name =
             tw_yaml_first_in(&in->findings, root, TW_YAML_MAPPING, "a node file");
         name; name = tw_yaml_next_key(name))
        read_row(in, name);
}

static void free_file(void *arena) {
    tw_arena_free(arena);
}

bool tw_ros_add_node_file(tw_ros *ros, const char *path) {
    reader in = {.ros = ros};
    in.arena = (tw_arena){.allocator = &tw_libc_allocator, .escape = &in.escape};
    in.findings.arena = &in.arena;
    read_file(&in, path);
    in.arena.escape = NULL;
    tw_arena *kept = tw_has_errors(&in.findings) ? NULL : tw_ros_take(ros, sizeof *kept, NULL);
    bool added = kept && tw_at_last(ros, free_file, kept, NULL) &&
                 tw_ros_add_rows(ros, in.rows.items, in.rows.count);
    in.findings.out_of_memory |= !added && !tw_has_errors(&in.findings);
    tw_report_findings(&in.findings, NULL);
    if (kept)
        *kept = in.arena;
    else
        tw_arena_free(&in.arena);
    return added;
}
