#include "ros/session/parameters.h"

#include <stdlib.h>
#include <string.h>

void tw_clear_parameters(tw_parameters *parameters) {
    for (uint32_t i = 0; i < parameters->all.count; i++)
        free(parameters->all.items[i]->content);
    tw_arena_free(&parameters->arena);
    *parameters = (tw_parameters){.arena = parameters->arena};
}

tw_value tw_get_parameter(const tw_parameters *parameters, const char *name) {
    const tw_parameter *parameter = tw_map_get(&parameters->by_name, 0, name);
    return parameter ? parameter->value : tw_none();
}

static bool fits_a_parameter(tw_value value) {
    for (uint32_t i = 0; value.type == TW_LIST && i < value.size; i++) {
        tw_type type = value.as.items[i].type;
        if (type == TW_NONE || type > TW_TEXT || type != value.as.items[0].type)
            return false;
    }
    return value.type <= TW_LIST;
}

static size_t content_size(tw_value value) {
    size_t size = value.type == TW_TEXT ? (size_t)value.size + 1 : 0;
    for (uint32_t i = 0; value.type == TW_LIST && i < value.size; i++)
        size += sizeof(tw_value) + content_size(value.as.items[i]);
    return size;
}

/* Moves `*room`, which is zeroed, past what the copy takes. */
static tw_value copy_into(char **room, tw_value value) {
    void *start = *room;
    if (value.type == TW_TEXT) {
        *room += (size_t)value.size + 1;
        return tw_text_of_size(value.size ? memcpy(start, value.as.text, value.size) : start,
                               value.size);
    }
    if (value.type != TW_LIST)
        return tw_value_of(value.type, value.as.integer, 0);
    tw_value *items = start;
    *room += value.size * sizeof(tw_value);
    for (uint32_t i = 0; i < value.size; i++)
        items[i] = copy_into(room, value.as.items[i]);
    return tw_list(items, value.size);
}

static tw_parameter *find_or_add(tw_parameters *parameters, const char *name) {
    tw_arena *arena = &parameters->arena;
    tw_parameter *parameter = tw_map_get(&parameters->by_name, 0, name);
    if (parameter)
        return parameter;
    parameter = TW_NEW(arena, tw_parameter);
    name = parameter ? tw_arena_string(arena, name) : NULL;
    void **place = name ? tw_map_place(&parameters->by_name, arena, 0, name) : NULL;
    if (!place || !TW_PUSH(arena, parameters->all, parameter))
        return NULL;
    parameter->name = name;
    *place = parameter;
    return parameter;
}

bool tw_put_parameter(tw_parameters *parameters, const char *name, tw_value value) {
    tw_parameter *parameter = fits_a_parameter(value) ? find_or_add(parameters, name) : NULL;
    char *content = parameter ? calloc(1, content_size(value) + 1) : NULL;
    if (!content)
        return false;
    /* The value may be the old one, so that is freed last. */
    char *room = content;
    parameter->value = copy_into(&room, value);
    free(parameter->content);
    parameter->content = content;
    return true;
}
