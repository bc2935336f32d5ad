/* Reading and writing a message's booleans, numbers and strings. */
#ifndef TW_ROS_MESSAGES_PRIMITIVES_H
#define TW_ROS_MESSAGES_PRIMITIVES_H

#include "ros/messages/type.h"

static inline uint64_t tw_unsigned_at(const void *data, size_t size) {
    switch (size) {
    case 1:
        return *(const uint8_t *)data;
    case 2:
        return *(const uint16_t *)data;
    case 4:
        return *(const uint32_t *)data;
    default:
        return *(const uint64_t *)data;
    }
}

/* TW_NONE if the type is no primitive. */
static inline tw_value tw_primitive_at(const tw_message_type *type, const void *data) {
    if (type->form == TW_FORM_FLOAT)
        return tw_real(type->size == sizeof(float) ? *(const float *)data : *(const double *)data);
    if (tw_is_string_type(type)) {
        const tw_sequence *string = data;
        return tw_text_of_size(string->items ? string->items : "", string->count);
    }
    if (!tw_is_numeric_type(type))
        return tw_none();
    uint64_t bits = tw_unsigned_at(data, type->size);
    if (type->form == TW_FORM_BOOL)
        return tw_bool(bits != 0);
    if (type->form == TW_FORM_UNSIGNED)
        return bits <= INT64_MAX ? tw_int((int64_t)bits) : tw_real((double)bits);
    uint64_t sign = UINT64_C(1) << (8 * type->size - 1);
    return tw_int((int64_t)((bits ^ sign) - sign));
}

/* These change nothing if the value does not fit. */
bool tw_put_primitive(tw_message primitive, tw_value value);
/* A string takes the text as it is, and a number what the text spells. */
bool tw_put_spelled(tw_message primitive, const char *text, size_t size);
/* Into a Time or a Duration. */
bool tw_put_seconds(tw_message time, tw_value number);

/* Fills in "must be an integer from 0 to 255, not '256'" or the like, and returns false. */
bool tw_refuse_spelled(const tw_message_type *type, const char *text, size_t size,
                       tw_ros_error *error);
/* How much of a text that was refused an error shows. */
int tw_quoted_size(const char *text, size_t size);

#endif
