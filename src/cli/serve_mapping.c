#include "cli/serve_mapping.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "plan/tree/placeholders.h"

#define STEP_TREE "PlanSys2Step"

/* A live problem may have objects that the file lacks. */
static const char *value_of(const tw_plan_mapping *mapping, const char *name) {
    const tw_pddl_names *objects = &mapping->problem->objects;
    for (uint32_t i = 0; i < objects->count; i++)
        if (!strcasecmp(objects->items[i].name, name))
            return mapping->values[i];
    return name;
}

static char *write_tree(void *context, size_t action, const char *const *arguments) {
    const served_mapping *served = context;
    const tw_plan_mapping *mapping = served->mapping;
    const tw_pddl_action *declared = &mapping->problem->domain->actions.items[action];
    tw_arena arena = {.allocator = &sure_allocator};
    const char **values = TW_NEW_ARRAY(&arena, const char *, declared->parameters.count);
    for (uint32_t i = 0; i < declared->parameters.count; i++)
        values[i] = value_of(mapping, arguments[i]);

    char *text = NULL;
    size_t size = 0;
    tw_xml_writer xml = {.out = need_memory(open_memstream(&text, &size))};
    tw_xml_open_root(&xml, STEP_TREE);
    tw_write_mapped_includes(&xml, &arena, mapping, served->folder);
    tw_xml_open(&xml, "BehaviorTree");
    tw_xml_attribute(&xml, "ID", STEP_TREE);
    const char *tag = tw_open_mapped_action(
        &xml, &arena, mapping, (uint32_t)action, declared->name,
        (tw_action_texts){arguments, values, served->durations[action]}, served->folder);
    if (mapping->actions[action].autonomy)
        tw_xml_attribute(&xml, "_autonomy", mapping->actions[action].autonomy);
    tw_xml_close(&xml, tag);
    tw_xml_close(&xml, "BehaviorTree");
    tw_xml_close(&xml, "root");
    tw_arena_free(&arena);
    return need_memory(fclose(xml.out) ? NULL : text);
}

/* The hub does not say how long a step was planned to take. */
static const char *fixed_duration(served_mapping *served, const tw_pddl_action *action) {
    const tw_pddl_formula *rule = action->is_durative ? action->duration : NULL;
    while (rule && rule->kind == TW_PDDL_AND && rule->parts.count == 1)
        rule = rule->parts.items[0];
    if (!rule || rule->kind != TW_PDDL_EQUAL || rule->parts.items[1]->kind != TW_PDDL_NUMBER)
        return NULL;
    return tw_script_literal(&served->arena, tw_real(rule->parts.items[1]->number));
}

static bool uses_duration(const tw_pddl_action *action, const tw_mapped_action *mapped) {
    for (uint32_t i = 0; i < mapped->ports.count; i++)
        for (tw_placeholder next = {.end = mapped->ports.items[i].text};
             (next = tw_find_placeholder(action, next.end)).start;)
            if (next.parameter == TW_DURATION_PLACEHOLDER)
                return true;
    return false;
}

/* Objects that the mapping gives a value come first, since a port may take no other. */
static const char *const *example_for(served_mapping *served, const tw_pddl_action *action) {
    const tw_pddl_problem *problem = served->mapping->problem;
    const char **names = TW_NEW_ARRAY(&served->arena, const char *, action->parameters.count + 1);
    for (uint32_t i = 0; i < action->parameters.count; i++) {
        const tw_pddl_numbers *members = &problem->members[action->parameters.items[i].type];
        for (uint32_t j = 0; j < members->count; j++) {
            const char *name = problem->objects.items[members->items[j]].name;
            if (!j || strcmp(name, served->mapping->values[members->items[j]]) != 0)
                names[i] = name;
        }
        if (!names[i])
            return NULL;
    }
    return names;
}

static void list_skills(served_mapping *served) {
    const tw_pddl_domain *domain = served->mapping->problem->domain;
    tw_mapped_skill *skills = TW_NEW_ARRAY(&served->arena, tw_mapped_skill, domain->actions.count);
    served->durations = TW_NEW_ARRAY(&served->arena, const char *, domain->actions.count);
    for (uint32_t i = 0; i < domain->actions.count; i++) {
        const tw_pddl_action *action = &domain->actions.items[i];
        served->durations[i] = fixed_duration(served, action);
        if (!served->durations[i] && uses_duration(action, &served->mapping->actions[i]))
            tw_find(&served->findings, true, action->place,
                    "the mapping gives '%s' its {?duration}, which PlanSys2 does not send, so the "
                    "duration must be one number",
                    action->name);
        skills[i] = (tw_mapped_skill){
            .name = action->name,
            .file = tw_arena_format(&served->arena, "%s/<mapped %s>", served->folder, action->name),
            .parameter_count = action->parameters.count,
            .example = example_for(served, action)};
    }
    served->repertoire = (tw_repertoire){skills, domain->actions.count, write_tree, served};
}

static void read_files(served_mapping *served, const command_line *line) {
    tw_findings *findings = &served->findings;
    const char *path = option_value(line, OPTION_MAPPING);
    const tw_pddl_domain *domain = tw_read_pddl_domain(findings, option_value(line, OPTION_DOMAIN));
    const tw_pddl_problem *problem =
        domain ? tw_read_pddl_problem(findings, domain, option_value(line, OPTION_PROBLEM)) : NULL;
    served->mapping = problem ? tw_read_plan_mapping(findings, problem, path) : NULL;
    if (!served->mapping)
        return;
    char *folder = need_memory(realpath(dirname(tw_arena_string(&served->arena, path)), NULL));
    served->folder = tw_arena_string(&served->arena, folder);
    free(folder);
    list_skills(served);
}

bool served_mapping_open(served_mapping *served, const command_line *line) {
    size_t given = line->options[OPTION_MAPPING].count + line->options[OPTION_DOMAIN].count +
                   line->options[OPTION_PROBLEM].count;
    if (!given)
        return true;
    if (given < 3 || !option_value(line, OPTION_PLANSYS2))
        return print_error(NULL, "a mapping needs --plansys2, --mapping, --domain and --problem");
    served->arena.allocator = &sure_allocator;
    served->findings.arena = &served->arena;
    read_files(served, line);
    tw_report_findings(&served->findings, NULL);
    return !tw_has_errors(&served->findings);
}

void served_mapping_close(served_mapping *served) {
    tw_arena_free(&served->arena);
}
