#include "ros/session/parameter_values.h"

#include <stdlib.h>

const tw_parameter_form tw_parameter_forms[TW_PARAMETER_TYPE_COUNT] = {
    {"not_set", NULL},
    {"bool", "bool_value"},
    {"integer", "integer_value"},
    {"double", "double_value"},
    {"string", "string_value"},
    {"byte_array", "byte_array_value"},
    {"bool_array", "bool_array_value"},
    {"integer_array", "integer_array_value"},
    {"double_array", "double_array_value"},
    {"string_array", "string_array_value"},
};

tw_parameter_type tw_parameter_type_of(tw_value value) {
    switch (value.type) {
    case TW_BOOL:
        return TW_PARAMETER_BOOL;
    case TW_INT:
        return TW_PARAMETER_INTEGER;
    case TW_REAL:
        return TW_PARAMETER_DOUBLE;
    case TW_TEXT:
        return TW_PARAMETER_STRING;
    case TW_LIST:
        return value.size ? TW_PARAMETER_BYTES + tw_parameter_type_of(value.as.items[0])
                          : TW_PARAMETER_STRINGS;
    default:
        return TW_PARAMETER_NOT_SET;
    }
}

bool tw_pack_parameter(tw_message to, tw_parameter_type type, tw_value value) {
    return tw_message_set(to, "type", tw_int(type)) &&
           (!type || tw_message_set(to, tw_parameter_forms[type].field, value));
}

tw_value tw_unpack_parameter(tw_message from, void **memory) {
    int64_t type = tw_message_int(from, "type");
    *memory = NULL;
    if (type <= TW_PARAMETER_NOT_SET || type >= TW_PARAMETER_TYPE_COUNT)
        return tw_none();
    tw_message field = tw_message_at(from, tw_parameter_forms[type].field);
    if (type < TW_PARAMETER_BYTES)
        return tw_message_value(field);
    size_t count = tw_message_count(field);
    tw_value *items = *memory = calloc(count + 1, sizeof(tw_value));
    if (!items)
        return tw_none();
    for (size_t i = 0; i < count; i++)
        items[i] = tw_message_value(tw_message_item(field, i));
    return tw_list(items, count);
}
