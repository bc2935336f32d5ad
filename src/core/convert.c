#include "core/convert.h"

static tw_value pooled(tw_type type, const void *content, size_t size) {
    tw_value value = tw_value_of(type, 0, size);
    value.as.object = content;
    value.storage = TW_POOLED;
    return value;
}

tw_error tw_join_texts(tw_instance *instance, const tw_value *a, const tw_value *b,
                       tw_value *owned) {
    uint64_t size = (uint64_t)a->size + b->size;
    char *text = size < INT32_MAX ? tw_pool_take(instance, (size_t)size + 1) : NULL;
    if (!text)
        return TW_ERROR_NO_MEMORY;
    if (a->size)
        memcpy(text, a->as.text, a->size);
    if (b->size)
        memcpy(text + a->size, b->as.text, b->size);
    text[size] = '\0';
    *owned = pooled(TW_TEXT, text, (size_t)size);
    return TW_OK;
}

void *tw_new_object(tw_instance *instance, const tw_object_type *type) {
    void *object = tw_pool_take(instance, type->size);
    if (object) {
        memset(object, 0, type->size);
        tw_blob_of(object)->of.type = type;
    }
    return object;
}

tw_error tw_adopt_object(tw_instance *instance, void *object, bool filled, tw_value *owned) {
    if (!object)
        return TW_ERROR_NO_MEMORY;
    if (!filled) {
        tw_pool_give(instance, object);
        return TW_ERROR_WRONG_TYPE;
    }
    *owned = pooled(TW_OBJECT, object, 0);
    return TW_OK;
}

tw_error tw_copy_object(tw_instance *instance, const tw_object_type *type, const void *object,
                        tw_value *owned) {
    void *copy = tw_new_object(instance, type);
    bool filled =
        copy && (type->copy ? type->copy(object, copy) : memcpy(copy, object, type->size) != NULL);
    return tw_adopt_object(instance, copy, filled, owned) ? TW_ERROR_NO_MEMORY : TW_OK;
}

/* tw_keep, for all but a list that has to be copied. */
static tw_error keep_whole(tw_instance *instance, const tw_value *value, tw_value *owned) {
    if (value->type < TW_TEXT || value->storage != TW_BORROWED) {
        tw_retain(value);
        *owned = *value;
        return TW_OK;
    }
    if (value->type == TW_OBJECT)
        return tw_copy_object(instance, tw_object_type_of(*value), value->as.object, owned);
    tw_value nothing = tw_text_of_size("", 0);
    return value->type == TW_TEXT ? tw_join_texts(instance, value, &nothing, owned)
                                  : TW_ERROR_WRONG_TYPE;
}

/* To what a list can hold. */
static tw_error convert_item(tw_instance *instance, const tw_value *value, tw_type type,
                             tw_value *owned) {
    char digits[TW_NUMBER_TEXT_SIZE];
    tw_value item = *value;
    if (type == TW_TEXT)
        item = tw_as_text(instance, value, digits);
    else if (type != TW_ANY)
        item = tw_as_scalar(instance, value, type);
    if (item.type == TW_NONE || item.type > TW_TEXT)
        return TW_ERROR_WRONG_TYPE;
    return keep_whole(instance, &item, owned);
}

tw_value tw_next_item(const tw_value *text, uint32_t *offset) {
    uint32_t start = *offset;
    while (*offset < text->size && text->as.text[*offset] != ';')
        ++*offset;
    return tw_text_of_size(text->as.text + start, (*offset)++ - start);
}

static tw_error make_list(tw_instance *instance, const tw_value *from, tw_type item_type,
                          tw_value *owned) {
    const tw_structure *array = tw_array_structure(tw_object_type_of(*from));
    size_t count = array ? array->count(from->as.object) : from->type == TW_LIST ? from->size : 0;
    for (uint32_t offset = 0; from->type == TW_TEXT && offset < from->size; count++)
        tw_next_item(from, &offset);
    tw_value *items = count < INT32_MAX / sizeof(tw_value)
                          ? tw_pool_take(instance, count * sizeof(tw_value))
                          : NULL;
    if (!items)
        return TW_ERROR_NO_MEMORY;
    tw_value list = pooled(TW_LIST, items, 0);
    for (uint32_t offset = 0; list.size < count; list.size++) {
        tw_value item = array                   ? array->item(from->as.object, list.size)
                        : from->type == TW_LIST ? from->as.items[list.size]
                                                : tw_next_item(from, &offset);
        if (from->storage == TW_BORROWED || array)
            item = tw_borrowed(item);
        tw_error error = convert_item(instance, &item, item_type, &items[list.size]);
        if (error) {
            tw_release_pooled(instance, list);
            return error;
        }
    }
    *owned = list;
    return TW_OK;
}

tw_error tw_keep(tw_instance *instance, const tw_value *value, tw_value *owned) {
    if (value->type == TW_LIST && value->storage == TW_BORROWED)
        return make_list(instance, value, TW_ANY, owned);
    return keep_whole(instance, value, owned);
}

static tw_error to_list(tw_instance *instance, const tw_value *value, tw_type item_type,
                        tw_value *owned) {
    /* The text of a list with one item may have been taken for a number on its way here. */
    tw_value single = tw_list(value, 1);
    if (tw_is_number(value))
        return make_list(instance, &single, item_type, owned);
    if (value->type != TW_LIST && value->type != TW_TEXT &&
        !tw_array_structure(tw_object_type_of(*value)))
        return TW_ERROR_WRONG_TYPE;
    bool fits = value->type == TW_LIST;
    for (uint32_t i = 0; fits && item_type != TW_ANY && i < value->size; i++)
        fits = value->as.items[i].type == item_type;
    return fits ? tw_keep(instance, value, owned) : make_list(instance, value, item_type, owned);
}

static tw_error to_object(tw_instance *instance, const tw_value *value, const tw_object_type *type,
                          tw_value *owned) {
    if (value->type == TW_OBJECT && tw_object_type_of(*value) == type)
        return keep_whole(instance, value, owned);
    /* A literal such as "1.5" may have been taken for a number on its way here. Keeping the text
     * also gives it the NUL that `parse` needs. */
    tw_value text;
    tw_error error =
        type && type->parse ? convert_item(instance, value, TW_TEXT, &text) : TW_ERROR_WRONG_TYPE;
    if (error)
        return error;
    void *object = tw_new_object(instance, type);
    error = tw_adopt_object(instance, object, object && type->parse(text.as.text, object), owned);
    tw_release(instance, &text);
    return error;
}

static tw_error object_to_text(tw_instance *instance, const tw_value *value, tw_value *owned) {
    const tw_object_type *type = tw_object_type_of(*value);
    if (!type->format)
        return TW_ERROR_WRONG_TYPE;
    char none[1];
    size_t size = type->format(value->as.object, none, sizeof none);
    char *text = size < INT32_MAX ? tw_pool_take(instance, size + 1) : NULL;
    if (!text)
        return TW_ERROR_NO_MEMORY;
    type->format(value->as.object, text, size + 1);
    *owned = pooled(TW_TEXT, text, size);
    return TW_OK;
}

tw_error tw_convert(tw_instance *instance, const tw_value *value, const tw_entry_rule *to,
                    tw_value *owned) {
    if (to->type == TW_ANY)
        return tw_keep(instance, value, owned);
    if (to->type == TW_LIST)
        return to_list(instance, value, (tw_type)to->item_type, owned);
    if (to->type == TW_OBJECT)
        return to_object(instance, value, to->object, owned);
    if (to->type == TW_TEXT && value->type == TW_OBJECT)
        return object_to_text(instance, value, owned);
    return convert_item(instance, value, (tw_type)to->type, owned);
}

tw_error tw_read_field(tw_instance *instance, const tw_value *whole, const tw_field *field,
                       tw_value *owned) {
    *owned = tw_none();
    if (whole->type != TW_OBJECT)
        return TW_OK;
    const tw_structure *structure = tw_blob_of(whole->as.object)->of.type->structure;
    if (field->type != TW_OBJECT) {
        tw_value value = tw_borrowed(structure->get(whole->as.object, field, NULL));
        return tw_keep(instance, &value, owned);
    }
    void *part = tw_new_object(instance, field->object);
    if (!part)
        return TW_ERROR_NO_MEMORY;
    bool exists = structure->get(whole->as.object, field, part).type != TW_NONE;
    (void)tw_adopt_object(instance, part, exists, owned);
    return TW_OK;
}
