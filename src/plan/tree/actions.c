/* A mapping's actions, includes and models as XML. */
#include <string.h>
#include <strings.h>

#include "plan/tree/mapping.h"
#include "plan/tree/placeholders.h"
#include "plan/tree/rope.h"

static bool is_closed_name(const char *text, const char *name) {
    return !strncasecmp(text, name, strlen(name)) && text[strlen(name)] == '}';
}

tw_placeholder tw_find_placeholder(const tw_pddl_action *action, const char *text) {
    tw_placeholder found = {.start = strstr(text, "{?"), .parameter = TW_UNKNOWN_PLACEHOLDER};
    if (!found.start)
        return found;
    const char *name = found.start + 2;
    found.end = name + strcspn(name, "}");
    found.end += *found.end == '}';
    if (action->is_durative && is_closed_name(name, "duration"))
        found.parameter = TW_DURATION_PLACEHOLDER;
    for (uint32_t i = 0; i < action->parameters.count; i++)
        if (is_closed_name(name, tw_parameter_name(action, i)))
            found.parameter = i;
    return found;
}

static const char *fill_port(tw_arena *arena, const tw_pddl_action *action, const char *text,
                             tw_action_texts texts) {
    tw_rope rope = {.arena = arena};
    for (tw_placeholder next; (next = tw_find_placeholder(action, text)).start; text = next.end) {
        while (text < next.start)
            tw_add_byte(&rope, *text++);
        tw_add_text(&rope, next.parameter == TW_DURATION_PLACEHOLDER
                               ? texts.duration
                               : texts.values[next.parameter]);
    }
    tw_add_text(&rope, text);
    return tw_end_rope(&rope);
}

tw_action_texts tw_texts_of_call(tw_arena *arena, const tw_plan_mapping *mapping, tw_pddl_call call,
                                 const char *duration) {
    uint32_t count = mapping->problem->domain->actions.items[call.action].parameters.count;
    const char **names = TW_NEW_ARRAY(arena, const char *, count);
    const char **values = TW_NEW_ARRAY(arena, const char *, count);
    for (uint32_t i = 0; i < count; i++) {
        names[i] = mapping->problem->objects.items[call.arguments[i]].name;
        values[i] = mapping->values[call.arguments[i]];
    }
    return (tw_action_texts){names, values, duration};
}

/* Both are absolute, with no links or dots. */
static const char *path_from(tw_arena *arena, const char *folder, const char *path) {
    const char *from = tw_arena_format(arena, "%s/", strcmp(folder, "/") ? folder : "");
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == path[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    tw_rope rope = {.arena = arena};
    for (const char *at = from + shared; (at = strchr(at, '/')); at++)
        tw_add_text(&rope, "../");
    tw_add_text(&rope, path + shared);
    return tw_end_rope(&rope);
}

const char *tw_open_mapped_action(tw_xml_writer *xml, tw_arena *arena,
                                  const tw_plan_mapping *mapping, uint32_t action, const char *name,
                                  tw_action_texts texts, const char *folder) {
    const tw_pddl_action *declared = &mapping->problem->domain->actions.items[action];
    const tw_mapped_action *mapped = &mapping->actions[action];
    bool is_plansys2 = mapped->kind == TW_MAPPED_PLANSYS2;
    const char *tag = mapped->kind == TW_MAPPED_SUBTREE ? "SubTree" : "Action";
    tw_xml_open(xml, tag);
    tw_xml_attribute(xml, "ID", is_plansys2 ? "ExecutePlanSys2Action" : mapped->id);
    if (name)
        tw_xml_attribute(xml, "name", name);
    if (is_plansys2) {
        tw_rope arguments = {.arena = arena};
        for (uint32_t i = 0; i < declared->parameters.count; i++)
            tw_add_item(&arguments, " ", texts.names[i]);
        tw_xml_attribute(xml, "action_name", declared->name);
        tw_xml_attribute(xml, "args", tw_end_rope(&arguments));
        tw_xml_attribute(xml, "bt_xml_file", path_from(arena, folder, mapped->id));
    }
    for (uint32_t i = 0; i < mapped->ports.count; i++)
        tw_xml_attribute(xml, mapped->ports.items[i].name,
                         fill_port(arena, declared, mapped->ports.items[i].text, texts));
    return tag;
}

void tw_write_mapped_includes(tw_xml_writer *xml, tw_arena *arena, const tw_plan_mapping *mapping,
                              const char *folder) {
    for (uint32_t i = 0; i < mapping->includes.count; i++)
        tw_xml_leaf(xml, "include", "path", path_from(arena, folder, mapping->includes.items[i]),
                    NULL);
}

void tw_write_mapped_models(tw_xml_writer *xml, const tw_plan_mapping *mapping) {
    if (!mapping->needs_models)
        return;
    tw_xml_open(xml, "TreeNodesModel");
    for (uint32_t i = 0; i < mapping->problem->domain->actions.count; i++) {
        const tw_mapped_action *action = &mapping->actions[i];
        tw_xml_open(xml, "Action");
        tw_xml_attribute(xml, "ID", action->id);
        for (uint32_t port = 0; port < action->ports.count; port++)
            tw_xml_leaf(xml, "input_port", "name", action->ports.items[port].name, NULL);
        tw_xml_close(xml, "Action");
    }
    tw_xml_close(xml, "TreeNodesModel");
}
