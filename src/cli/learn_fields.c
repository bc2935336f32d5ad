#include <string.h>

#include "cli/learn.h"
#include "ros/messages/type.h"

typedef struct field_search {
    tw_data *data;
    size_t name_size;
    field_columns found;
} field_search;

static void add_field(field_search *search, const char *name) {
    const char *path = name + search->name_size;
    const tw_route *route = tw_find_route(search->found.type, path + (*path == '.'), NULL);
    if (!route || !tw_is_primitive_type(tw_route_type(route)))
        return;
    field_column field = {tw_column_named(search->data, name), route};
    if (field.column)
        (void)TW_PUSH(search->data->findings->arena, search->found.list, field);
    search->found.has_target |= field.column && field.column == search->data->target;
}

static void add_fields(field_search *search, const char *name, const tw_message_type *type) {
    if (tw_is_primitive_type(type))
        add_field(search, name);
    if (type->form != TW_FORM_STRUCT || type->is_time)
        return;
    for (size_t i = 0; i < type->member_count; i++)
        if (search->data->all_names.count <= 2 * TW_MOST_COLUMNS)
            add_fields(search,
                       tw_arena_format(search->data->findings->arena, "%s.%s", name,
                                       type->members[i].name),
                       type->members[i].type);
}

field_columns find_field_columns(tw_data *data, const char *name, const tw_message_type *type) {
    field_search search = {data, strlen(name), {.type = type}};
    add_fields(&search, name, type);
    for (size_t i = 0; i <= data->options.only.count; i++) {
        const char *named = i ? data->options.only.names[i - 1] : data->options.target;
        if (tw_is_within(named, name))
            add_field(&search, named);
    }
    return search.found;
}

bool set_field_cells(tw_data *data, const field_columns *fields, tw_message message) {
    for (uint32_t i = 0; i < fields->list.count; i++) {
        const field_column *field = &fields->list.items[i];
        if (!tw_set_cell(data, field->column,
                         tw_message_value(tw_message_follow(message, field->route))))
            return false;
    }
    return true;
}
