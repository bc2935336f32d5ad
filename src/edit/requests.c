#include "edit/requests.h"

const char *tw_text_member(const tw_edit_request *request, const char *name) {
    const char *text = json_string_value(json_object_get(request->json, name));
    if (!text)
        tw_refuse_edit(request->patch, "the command's '%s' must be a text", name);
    return text;
}

static size_t index_member(const tw_edit_request *request, const char *name, uint32_t count) {
    const json_t *member = json_object_get(request->json, name);
    json_int_t index = json_integer_value(member);
    if (!json_is_integer(member) || index < 0 || index >= count)
        tw_refuse_edit(request->patch, "the command's '%s' names nothing that is here", name);
    return (size_t)index;
}

const tw_written *tw_element_member(const tw_edit_request *request, const char *name) {
    const tw_edit_reading *reading = request->patch->reading;
    if (request->given && json_integer_value(json_object_get(request->json, name)) == -1)
        return request->given;
    return &reading->elements[index_member(request, name, reading->count)];
}

const tw_sheet *tw_file_member(const tw_edit_request *request) {
    const tw_edit_reading *reading = request->patch->reading;
    const tw_sheet *sheet =
        &reading->sheets.items[index_member(request, "file", reading->sheets.count)];
    if (!sheet->buffer && !sheet->root)
        tw_refuse_edit(request->patch, "'%s' is read-only; name it on the command line to edit it",
                       sheet->file->document.name);
    return sheet;
}

static bool is_null(const tw_edit_request *request, const char *name) {
    return json_is_null(json_object_get(request->json, name));
}

static const tw_written *before_member(const tw_edit_request *request) {
    return is_null(request, "before") ? NULL : tw_element_member(request, "before");
}

static json_t *new_tree(const char *id) {
    return json_pack("{ss s[[ss]]}", "tag", "BehaviorTree", "attributes", "ID", id);
}

/* A lone tree is the main one without being named, and would cease to be. */
static void add_tree(const tw_edit_request *request, json_t *fresh) {
    tw_patch *patch = request->patch;
    const tw_written *main = patch->reading->main;
    const tw_written *first_root = patch->reading->sheets.items[0].root;
    const tw_written *root = tw_file_member(request)->root;
    if (!root)
        tw_refuse_edit(patch, "the file must parse first");
    const tw_written *last = root->last_child;
    while (last && last->tree != last)
        last = last->previous;
    tw_insert_element(patch, root, last ? last->next : NULL, fresh);
    if (main && !request->setup->load.tree && (root == first_root || main->parent != first_root) &&
        !*tw_written_value(first_root, "main_tree_to_execute"))
        tw_set_attribute(patch, first_root, "main_tree_to_execute", main->id);
}

static const char *plan_for_element(const tw_edit_request *request, const char *type) {
    tw_patch *patch = request->patch;
    const tw_written *element = tw_element_member(request, "element");
    const char *subject = element->type_name ? element->type_name : element->element->tag;
    if (!strcmp(type, "move")) {
        tw_move_element(patch, element, tw_element_member(request, "parent"),
                        before_member(request));
    } else if (!strcmp(type, "wrap")) {
        tw_wrap_element(patch, element, json_object_get(request->json, "node"));
    } else if (!strcmp(type, "unwrap")) {
        tw_unwrap_element(patch, element);
    } else if (!strcmp(type, "duplicate")) {
        tw_duplicate_element(patch, element);
    } else if (!strcmp(type, "delete")) {
        tw_delete_element(patch, element);
    } else if (!strcmp(type, "set")) {
        subject = tw_text_member(request, "name");
        tw_focus_on(patch, element);
        tw_set_attribute(patch, element, subject,
                         is_null(request, "value") ? NULL : tw_text_member(request, "value"));
    } else if (!strcmp(type, "rename")) {
        if (element == patch->reading->main && request->setup->load.tree)
            tw_refuse_edit(patch, "--tree names this tree, so its ID must stay");
        tw_rename_element(patch, element, tw_text_member(request, "to"));
    } else if (!strcmp(type, "renameKey") || !strcmp(type, "renameOutcome")) {
        subject = tw_text_member(request, "from");
        (strcmp(type, "renameKey") ? tw_rename_outcome : tw_rename_key)(
            patch, element, subject, tw_text_member(request, "to"));
        type = "rename";
    } else {
        tw_refuse_edit(patch, "there is no command '%s'", type);
    }
    return tw_arena_format(&patch->arena, "%s %s", type, subject);
}

const char *tw_plan_edit(const tw_edit_request *request) {
    tw_patch *patch = request->patch;
    const char *type = tw_text_member(request, "type");
    if (!strcmp(type, "insert")) {
        const json_t *fresh = json_object_get(request->json, "node");
        tw_insert_element(patch, tw_element_member(request, "parent"), before_member(request),
                          fresh);
        return tw_arena_format(&patch->arena, "insert %s",
                               json_string_value(json_object_get(fresh, "tag")));
    }
    if (!strcmp(type, "addTree")) {
        const char *id = tw_text_member(request, "name");
        tw_need_free_tree_id(patch, id);
        /* The command owns it, since a refusal does not come back here. */
        json_object_set_new((json_t *)request->json, "node", new_tree(id));
        add_tree(request, json_object_get(request->json, "node"));
        return tw_arena_format(&patch->arena, "add the tree %s", id);
    }
    if (!strcmp(type, "setText")) {
        tw_replace_text(patch, tw_file_member(request), tw_text_member(request, "text"));
        patch->may_not_parse = true;
        return "edit the text";
    }
    return plan_for_element(request, type);
}
