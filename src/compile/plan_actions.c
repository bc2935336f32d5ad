/* PlanSys2's ExecutePlanSys2Action, which is a SubTree of the main tree in another file. */
#include <string.h>

#include "compile/compiler.h"

bool tw_is_plan_action(const tw_element *element) {
    const char *type_name = element->children ? NULL : tw_type_name_of(element);
    return type_name && *type_name == 'E' && !strcmp(type_name, TW_PLAN_ACTION) &&
           !tw_is_subtree_tag(element->tag);
}

bool tw_is_plan_action_port(const tw_element *element, const char *name) {
    return tw_is_plan_action(element) && (!strcmp(name, "action_name") || !strcmp(name, "args") ||
                                          !strcmp(name, TW_PLAN_ACTION_FILE));
}

const char *tw_own_name_of(const tw_element *element) {
    const char *name = tw_attribute_value(element, "name");
    if ((name && *name) || !tw_is_plan_action(element))
        return name;
    /* A selector must mean the same node before and after ports are supplied. */
    const tw_attribute *action = tw_attribute_named(element, "action_name");
    return action && !action->supply ? action->value : NULL;
}

/* NULL if it names no file. */
static const char *path_of(tw_compiler *compiler, const tw_element *element) {
    const tw_attribute *given = tw_attribute_named(element, TW_PLAN_ACTION_FILE);
    if (!given || !*given->value)
        return NULL;
    return tw_path_beside(&compiler->arena, tw_place_of_value(element, given).document,
                          given->value);
}

tw_tree *tw_tree_of_plan_action(tw_compiler *compiler, const tw_element *element) {
    const char *path = path_of(compiler, element);
    return path ? tw_map_get(&compiler->action_trees, 0, path) : NULL;
}

void tw_report_plan_action(tw_compiler *compiler, const tw_element *element, bool used) {
    const char *path = path_of(compiler, element);
    const char *trouble = path ? tw_map_get(&compiler->source->action_files, 0, path) : NULL;
    bool is_error = compiler->checking ? compiler->options.strict : used;
    tw_spot file = tw_at_value(element, tw_attribute_named(element, TW_PLAN_ACTION_FILE));
    if (!path)
        tw_complain_of(compiler, TW_RULE_NO_SOURCE, is_error, tw_at(element),
                       "'%s' needs the port '%s', from the tree or from a parameter file",
                       TW_PLAN_ACTION, TW_PLAN_ACTION_FILE);
    else if (trouble && *trouble)
        tw_complain_of(compiler, TW_RULE_UNKNOWN_TREE, is_error, file,
                       "cannot read the action's tree '%s': %s", path, trouble);
    else if (!compiler->lacks_files)
        TW_ERROR_AT(compiler, file, "'%s' must have one tree, or a main_tree_to_execute of its own",
                    path);
    if (!path || (trouble && *trouble))
        tw_suggest(&compiler->findings,
                   "a parameter file can give the node a '%s', and a scenario can mock it",
                   TW_PLAN_ACTION_FILE);
}
