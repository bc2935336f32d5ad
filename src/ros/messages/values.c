/* The parts of a message as values: reading, comparing and setting them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ros/messages/primitives.h"
#include "ros/messages/store.h"

size_t tw_message_count(tw_message array) {
    return array.type && array.type->item ? tw_contents_of(array).count : 0;
}

tw_message tw_message_item(tw_message array, size_t index) {
    bool exists = array.type && array.type->item && index < tw_contents_of(array).count;
    return exists ? tw_item_of(array, index) : tw_no_message();
}

void *tw_message_items(tw_message array) {
    if (!array.type || !array.type->item || !tw_is_numeric_type(array.type->item))
        return NULL;
    /* Even an empty one has an address, which memcpy needs. */
    char *items = tw_contents_of(array).items;
    return items ? items : array.data;
}

tw_value tw_message_value(tw_message message) {
    return message.type ? tw_primitive_at(message.type, message.data) : tw_none();
}

int64_t tw_message_int(tw_message message, const char *path) {
    tw_message part = tw_message_at(message, path);
    if (!part.type || part.type->form > TW_FORM_UNSIGNED)
        return 0;
    tw_value value = tw_message_value(part);
    return value.type == TW_REAL ? INT64_MAX : value.as.integer;
}

double tw_message_real(tw_message message, const char *path) {
    tw_value value = tw_message_value(tw_message_at(message, path));
    if (value.type == TW_INT || value.type == TW_BOOL)
        return (double)value.as.integer;
    return value.type == TW_REAL ? value.as.real : 0;
}

const char *tw_message_text(tw_message message, const char *path) {
    tw_value value = tw_message_value(tw_message_at(message, path));
    return value.type == TW_TEXT ? value.as.text : "";
}

static bool same_numbers(const tw_message_type *type, size_t count, const char *a, const char *b) {
    if (memcmp(a, b, count * type->size) == 0)
        return true;
    bool same = type->form == TW_FORM_FLOAT;
    for (size_t at = 0; same && at < count * type->size; at += type->size) {
        double x = tw_primitive_at(type, a + at).as.real;
        double y = tw_primitive_at(type, b + at).as.real;
        same = x == y || (isnan(x) && isnan(y));
    }
    return same;
}

static bool same_values(const tw_message_type *type, size_t count, const char *a, const char *b);

static bool same_contents(const tw_message_type *type, tw_sequence a, tw_sequence b) {
    if (a.count != b.count || !a.count)
        return a.count == b.count;
    return type->item ? same_values(type->item, a.count, a.items, b.items)
                      : memcmp(a.items, b.items, a.count) == 0;
}

static bool same_values(const tw_message_type *type, size_t count, const char *a, const char *b) {
    if (tw_is_numeric_type(type))
        return same_numbers(type, count, a, b);
    bool same = true;
    for (size_t at = 0; same && at < count * type->size; at += type->size) {
        if (tw_is_counted_type(type))
            same =
                same_contents(type, *(const tw_sequence *)(a + at), *(const tw_sequence *)(b + at));
        for (size_t i = 0; same && i < type->stretch_count; i++) {
            const tw_stretch *part = &type->stretches[i];
            same =
                same_values(part->type, part->count, a + at + part->offset, b + at + part->offset);
        }
    }
    return same;
}

bool tw_message_equal(tw_message a, tw_message b) {
    if (!a.type || !b.type || !tw_are_like_types(a.type, b.type))
        return false;
    if (a.type == b.type && a.data == b.data)
        return true;
    return a.type->item ? same_contents(a.type, tw_contents_of(a), tw_contents_of(b))
                        : same_values(a.type, 1, a.data, b.data);
}

static bool fill_from_text(tw_message message, tw_value text) {
    /* The value's own text need not end in a NUL. */
    char *copy = strndup(text.size ? text.as.text : "", text.size);
    message.store->spoilt = !copy;
    bool filled = copy && strlen(copy) == text.size && tw_message_parse(message, copy, NULL);
    free(copy);
    return filled;
}

static bool fill_from_list(tw_message array, const tw_value *items, size_t count) {
    bool filled = tw_message_resize(array, "", count).type != NULL;
    for (size_t i = 0; filled && i < count; i++)
        filled = tw_message_set(tw_message_item(array, i), "", items[i]);
    return filled;
}

/* A text or a list may fail half way, so it fills another message first. */
static bool set_through_draft(tw_message part, tw_value value) {
    tw_message draft = tw_message_create(part.type);
    bool filled = false;
    if (draft.type && value.type == TW_TEXT)
        filled = fill_from_text(draft, value);
    else if (value.type == TW_LIST)
        filled = fill_from_list(draft, value.as.items, value.size);
    else /* The text of a list with one item may have been taken for a number on its way here. */
        filled = fill_from_list(draft, &value, 1);
    part.store->spoilt |= !draft.type || draft.store->spoilt;
    filled = filled && tw_assign_message(part, draft);
    tw_message_release(draft);
    return filled;
}

bool tw_message_set(tw_message message, const char *path, tw_value value) {
    tw_message part = tw_message_at(message, path);
    if (!part.type || value.type == TW_NONE)
        return false;
    if (value.type == TW_OBJECT)
        return tw_message_copy(part, "", tw_message_in(value));
    if (tw_is_primitive_type(part.type))
        return tw_put_primitive(part, value);
    if (part.type->item || value.type == TW_TEXT)
        return set_through_draft(part, value);
    return tw_put_seconds(part, value);
}
