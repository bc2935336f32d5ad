/* Reads a mapping's file. */
#include "plan/tree/mapping.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "compile/text.h"
#include "plan/tree/keys.h"
#include "plan/tree/placeholders.h"
#include "scenario/forms.h"
#include "scenario/values.h"

typedef struct reader {
    tw_findings *findings;
    tw_arena *arena;
    const tw_pddl_problem *problem;
    tw_plan_mapping *mapping;
} reader;

/* NULL after an error. */
static const char *read_text(reader *self, const tw_yaml *node, const char *subject) {
    if (tw_yaml_is_scalar(node) && !tw_yaml_is_null(node) && strlen(node->text) == node->size &&
        tw_is_xml_text(node->text))
        return node->text;
    tw_yaml_refuse(self->findings, node, subject, "a printable text");
    if (node->kind == TW_YAML_MAPPING)
        tw_suggest(self->findings, "put quotes round a text that starts with a brace");
    return NULL;
}

/* As an absolute path. */
static const char *read_path(reader *self, const tw_yaml *node) {
    const char *text = read_text(self, node, "a file");
    char path[PATH_MAX];
    if (!text)
        return NULL;
    if (realpath(tw_path_beside(self->arena, node->place.document, text), path))
        return tw_arena_string(self->arena, path);
    tw_find(self->findings, true, node->place, "cannot find '%s': %s", text,
            tw_document_error(errno));
    return NULL;
}

/* Takes the keys of a section that are the names of a domain's actions or a problem's objects. */
typedef struct roll {
    const char *noun;
    tw_map numbers;
    const tw_yaml **values; /* by number */
} roll;

static void enroll(reader *self, roll *names, const char *name, uint32_t number) {
    *tw_map_place(&names->numbers, self->arena, 0, name) = (void *)&names->values[number];
}

static void call_roll(reader *self, roll *names, const tw_yaml *section, const char *subject) {
    for (const tw_yaml *key = tw_yaml_first_in(self->findings, section, TW_YAML_MAPPING, subject);
         key; key = tw_yaml_next_key(key)) {
        char *name = tw_arena_string(self->arena, key->text);
        for (char *at = name; *at; at++)
            if (*at >= 'A' && *at <= 'Z')
                *at += 'a' - 'A';
        const tw_yaml **value = tw_map_get(&names->numbers, 0, name);
        if (value && !*value) {
            *value = key->next;
            continue;
        }
        tw_find(self->findings, true, key->place,
                value ? "the %s '%s' is given twice" : "there is no %s '%s'", names->noun, name);
        if (!value && tw_wants_suggestion(self->findings)) {
            tw_nearest nearest = tw_nearest_to(name);
            tw_consider_keys(&nearest, &names->numbers, 0);
            tw_suggest_nearest(self->findings, &nearest);
        }
    }
}

static void check_placeholders(reader *self, const tw_pddl_action *action, const tw_yaml *node) {
    for (tw_placeholder next = {.end = node->text};
         (next = tw_find_placeholder(action, next.end)).start;) {
        if (next.parameter != TW_UNKNOWN_PLACEHOLDER)
            continue;
        const char *given = tw_arena_text(self->arena, next.start, (size_t)(next.end - next.start));
        tw_find(self->findings, true, node->place, "'%s' is no parameter of '%s'", given,
                action->name);
        tw_nearest nearest = tw_nearest_to(given);
        for (uint32_t i = 0; i < action->parameters.count; i++)
            tw_consider(&nearest,
                        tw_arena_format(self->arena, "{?%s}", tw_parameter_name(action, i)));
        tw_suggest_nearest(self->findings, &nearest);
    }
}

/* Whether it can be an attribute, and is none of those that the action's element has anyway. */
static bool is_port_name(const char *name, tw_mapped_kind kind) {
    static const char *const taken[] = {"ID", "name", "action_name", "args", "bt_xml_file"};
    for (size_t i = 0; i < (kind == TW_MAPPED_PLANSYS2 ? TW_COUNT(taken) : 2); i++)
        if (!strcmp(name, taken[i]))
            return false;
    const char *at = name;
    while (tw_is_name_byte(at) || *at == '.' || *at == '-')
        at++;
    return !*at && tw_is_letter(*name) && tw_is_xml_text(name);
}

static void read_ports(reader *self, const tw_pddl_action *action, const tw_yaml *node,
                       tw_mapped_action *mapped) {
    for (const tw_yaml *key = tw_yaml_first_in(self->findings, node, TW_YAML_MAPPING, "ports"); key;
         key = tw_yaml_next_key(key)) {
        if (!is_port_name(key->text, mapped->kind))
            tw_find(self->findings, true, key->place, "a port cannot be named '%s'", key->text);
        if (!read_text(self, key->next, "a port's value"))
            continue;
        check_placeholders(self, action, key->next);
        (void)TW_PUSH(self->arena, mapped->ports, (tw_mapped_port){key->text, key->next->text});
    }
}

static const char *read_autonomy(reader *self, const tw_yaml *node) {
    static const char *const levels[] = {"low", "high", "full"};
    for (size_t i = 0; i < TW_COUNT(levels); i++)
        if (tw_yaml_is_scalar(node) && tw_is_word(node->text, node->size, levels[i]))
            return levels[i];
    tw_yaml_refuse(self->findings, node, "autonomy", "low, high or full");
    return NULL;
}

static void read_action(reader *self, const tw_pddl_action *action, const tw_yaml *node,
                        tw_mapped_action *mapped) {
    enum { PORTS = TW_MAPPED_PLANSYS2 + 1, AUTONOMY, KEYS };
    static const char *const keys[] = {"node", "subtree", "plansys2", "ports", "autonomy", NULL};
    const tw_yaml *values[KEYS] = {0};
    if (!tw_yaml_read_form(self->findings, node, &(tw_yaml_form){"an action", keys}, values))
        return;
    uint32_t kinds = 0;
    for (int kind = 0; kind < PORTS; kind++) {
        if (!values[kind])
            continue;
        kinds++;
        mapped->kind = (tw_mapped_kind)kind;
        mapped->id = kind == TW_MAPPED_PLANSYS2 ? read_path(self, values[kind])
                                                : read_text(self, values[kind], keys[kind]);
    }
    if (kinds != 1 || (mapped->id && !*mapped->id))
        tw_find(self->findings, true, node->place,
                "'%s' needs exactly one of node, subtree and plansys2", action->name);
    read_ports(self, action, values[PORTS], mapped);
    if (values[AUTONOMY])
        mapped->autonomy = read_autonomy(self, values[AUTONOMY]);
}

static void read_actions(reader *self, const tw_yaml *section, tw_place place) {
    const tw_pddl_domain *domain = self->problem->domain;
    roll names = {"action", {0}, TW_NEW_ARRAY(self->arena, const tw_yaml *, domain->actions.count)};
    for (uint32_t i = 0; i < domain->actions.count; i++)
        enroll(self, &names, domain->actions.items[i].name, i);
    uint32_t errors = self->findings->error_count;
    call_roll(self, &names, section, "actions");
    bool names_are_sound = errors == self->findings->error_count;
    for (uint32_t i = 0; i < domain->actions.count; i++) {
        const tw_pddl_action *action = &domain->actions.items[i];
        if (names.values[i])
            read_action(self, action, names.values[i], &self->mapping->actions[i]);
        else if (names_are_sound)
            tw_find(self->findings, true, section ? section->place : place,
                    "the mapping lacks the action '%s'", action->name);
    }
}

static void read_objects(reader *self, const tw_yaml *section) {
    tw_pddl_names objects = self->problem->objects;
    roll names = {"object", {0}, TW_NEW_ARRAY(self->arena, const tw_yaml *, objects.count)};
    for (uint32_t i = 0; i < objects.count; i++)
        enroll(self, &names, objects.items[i].name, i);
    call_roll(self, &names, section, "objects");
    for (uint32_t i = 0; i < objects.count; i++)
        if (names.values[i])
            self->mapping->values[i] = read_text(self, names.values[i], "an object's value");
}

static void read_entry(reader *self, const tw_yaml *key, tw_map *taken) {
    tw_pddl_atom atom;
    tw_place place = tw_place_after(key->place, key->kind == TW_YAML_QUOTED);
    const char *entry = read_text(self, key->next, "an entry");
    if (!tw_read_pddl_atom(self->findings, self->problem, key->text, key->size, place, &atom) ||
        !entry)
        return;
    const char *text = tw_spell_pddl_atom(self->arena, self->problem, atom);
    void **mapped = tw_map_place(&self->mapping->keys->mapped, self->arena, 0, text);
    void **owner = tw_map_place(taken, self->arena, 0, entry);
    if (*mapped)
        tw_find(self->findings, true, key->place, "%s is given twice", text);
    else if (self->problem->domain->symbols.items[atom.symbol].is_derived)
        tw_find(self->findings, true, key->place, "%s is derived, so nothing can feed it", text);
    else if (*owner)
        tw_find(self->findings, true, key->next->place, "'%s' is already the entry of %s", entry,
                (const char *)*owner);
    else if (!tw_is_plain_key(entry) || strstr(entry, TW_KEY_JOINT))
        tw_find(self->findings, true, key->next->place,
                "an entry's name starts with a letter, and has only letters, digits and single "
                "underscores");
    *mapped = (void *)entry;
    *owner = (void *)text;
}

static void read_file(reader *self, const char *path) {
    enum { INCLUDE, ACTIONS, ENTRIES, OBJECTS, KEYS };
    static const char *const keys[] = {"include", "actions", "entries", "objects", NULL};
    tw_findings *findings = self->findings;
    tw_document *document = TW_NEW(self->arena, tw_document);
    document->name = tw_arena_string(self->arena, path);
    uint32_t errors = findings->error_count;
    const tw_yaml *root = tw_read_yaml(findings, document);
    const tw_yaml *values[KEYS] = {0};
    if (root)
        tw_yaml_read_form(findings, root, &(tw_yaml_form){"a mapping", keys}, values);
    if (errors != findings->error_count)
        return;
    for (const tw_yaml *file = tw_yaml_first_in(findings, values[INCLUDE], TW_YAML_LIST, "include");
         file; file = file->next)
        (void)TW_PUSH(self->arena, self->mapping->includes, read_path(self, file));
    read_actions(self, values[ACTIONS], tw_start_of(document));
    read_objects(self, values[OBJECTS]);
    tw_map taken = {0};
    for (const tw_yaml *key =
             tw_yaml_first_in(findings, values[ENTRIES], TW_YAML_MAPPING, "entries");
         key; key = tw_yaml_next_key(key))
        read_entry(self, key, &taken);
}

static tw_mapped_action plain_leaf(tw_arena *arena, const tw_pddl_action *action) {
    tw_mapped_action leaf = {.kind = TW_MAPPED_NODE, .id = action->name};
    tw_namer ports = {.arena = arena};
    tw_reserve_name(&ports, "name");
    for (uint32_t i = 0; i < action->parameters.count; i++) {
        const char *name = tw_parameter_name(action, i);
        (void)TW_PUSH(
            arena, leaf.ports,
            (tw_mapped_port){tw_key_for(&ports, name), tw_arena_format(arena, "{?%s}", name)});
    }
    return leaf;
}

const tw_plan_mapping *tw_read_plan_mapping(tw_findings *findings, const tw_pddl_problem *problem,
                                            const char *path) {
    tw_arena *arena = findings->arena;
    const tw_pddl_domain *domain = problem->domain;
    tw_plan_mapping *mapping = TW_NEW(arena, tw_plan_mapping);
    *mapping =
        (tw_plan_mapping){.problem = problem,
                          .actions = TW_NEW_ARRAY(arena, tw_mapped_action, domain->actions.count),
                          .needs_models = !path,
                          .values = TW_NEW_ARRAY(arena, const char *, problem->objects.count),
                          .keys = TW_NEW(arena, tw_world_keys)};
    for (uint32_t i = 0; i < problem->objects.count; i++)
        mapping->values[i] = problem->objects.items[i].name;
    for (uint32_t i = 0; !path && i < domain->actions.count; i++)
        mapping->actions[i] = plain_leaf(arena, &domain->actions.items[i]);
    if (path)
        read_file(&(reader){findings, arena, problem, mapping}, path);
    if (tw_has_errors(findings))
        return NULL;
    tw_name_key_parts(arena, problem, mapping->keys);
    return mapping;
}
