/* Blackboards as Groot2 asks for them: the main tree's by its ID, and a subtree's by its path. */
#include <stdlib.h>
#include <string.h>

#include "console/values.h"
#include "groot2/layout.h"

static json_t *json_of_list(tw_value list);

/* Whatever JSON has no form for is given as its text. */
static json_t *json_of(tw_value value) {
    json_t *json = value.type == TW_BOOL   ? json_boolean(value.as.integer)
                   : value.type == TW_INT  ? json_integer(value.as.integer)
                   : value.type == TW_REAL ? json_real(value.as.real)
                   : value.type == TW_TEXT ? json_stringn(value.as.text, value.size)
                   : value.type == TW_LIST ? json_of_list(value)
                                           : NULL;
    return json ? json : tw_shown_value(value);
}

static json_t *json_of_list(tw_value list) {
    json_t *items = json_array();
    for (uint32_t i = 0; i < list.size; i++)
        json_array_append_new(items, json_of(list.as.items[i]));
    return items;
}

static json_t *board_of(const tw_instance *instance, tw_node_id owner) {
    json_t *board = NULL;
    for (tw_entry entry = 0; entry < tw_entry_count(instance->program); entry++) {
        const tw_entry_info *info = tw_entry_at(instance->program, entry);
        if (info->subtree != owner || info->is_field)
            continue;
        board = board ? board : json_object();
        json_object_set_new(board, info->name, json_of(tw_read(instance, entry)));
    }
    return board ? board : json_null();
}

static void add_board(json_t *boards, const char *name, const tw_instance *instance,
                      tw_node_id owner) {
    if (!json_object_get(boards, name))
        json_object_set_new(boards, name, board_of(instance, owner));
}

json_t *tw_read_boards(const tw_layout *layout, const tw_instance *instance, tw_part names) {
    json_t *boards = json_object();
    char *list = strndup(names.bytes, names.size);
    for (char *rest = list, *name = NULL; (name = strsep(&rest, ";"));) {
        const tw_placed_node *subtree = tw_map_get(&layout->subtrees, 0, name);
        if (subtree) {
            add_board(boards, name, instance, (tw_node_id)(subtree - layout->nodes));
            add_board(boards, "ROOT", instance, TW_NO_NODE); /* which `@` reaches from it */
        } else if (!strcmp(name, tw_tree_name(layout->program))) {
            add_board(boards, name, instance, TW_NO_NODE);
        }
    }
    free(list);
    if (json_object_size(boards))
        return boards;
    json_decref(boards);
    return NULL;
}
