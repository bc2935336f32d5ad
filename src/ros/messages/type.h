/* How a message type lies in memory and on the wire. Both are worked out once. */
#ifndef TW_ROS_MESSAGES_TYPE_H
#define TW_ROS_MESSAGES_TYPE_H

#include <tickwood/message.h>

#include "compile/map.h"

typedef enum tw_form {
    TW_FORM_BOOL,
    TW_FORM_SIGNED,
    TW_FORM_UNSIGNED,
    TW_FORM_FLOAT,
    TW_FORM_STRING,
    TW_FORM_WSTRING, /* UTF-8 in memory */
    TW_FORM_STRUCT,
    TW_FORM_FIXED_ARRAY,
    TW_FORM_SEQUENCE
} tw_form;

/* A string or a sequence in memory; all zeros is empty. A NUL follows a string. The items between
 * the count and the capacity are zeros or old values, whose memory is used again. */
typedef struct tw_sequence {
    char *items;
    uint32_t count;
    uint32_t capacity;
} tw_sequence;

typedef struct tw_message_member {
    const char *name;
    const tw_message_type *type;
    void *initial; /* the file's default or the constant's value, if any */
    size_t offset;
} tw_message_member;

/* Values that follow each other both in memory and on the wire. Nested types are flattened into
 * these and neighbouring numbers are joined, so that a Pose is one copy of 56 bytes. */
typedef struct tw_stretch {
    const tw_message_type *type;
    size_t offset;
    size_t count;
} tw_stretch;

struct tw_message_type {
    tw_object_type object; /* first, so that either leads to the other */
    tw_interfaces *interfaces;
    /* The type without its bounds: float64[] for float64[36] and float64[<=5]. */
    const tw_message_type *general;
    const tw_message_type *item;
    const tw_message_member *members;
    const tw_stretch *stretches; /* of a struct or a fixed array; an empty struct has none */
    /* By name. They are the type's own, so that loading another type cannot disturb a reader. */
    tw_map named_members;
    tw_map constants;
    size_t member_count;
    size_t stretch_count;
    size_t size;
    size_t alignment;
    size_t least_bytes; /* on the wire; never 0 */
    size_t bound;       /* a fixed array's length, or the longest string or sequence; 0 for none */
    uint32_t id;        /* its space in the map of routes */
    uint32_t depth;
    tw_form form;
    bool has_sequences; /* or strings, at any depth; without them a copy is a memcpy */
    bool has_defaults;
    bool is_time;
    bool is_duration;
};

static inline bool tw_is_numeric_type(const tw_message_type *type) {
    return type->form <= TW_FORM_FLOAT;
}

static inline bool tw_is_integer_type(const tw_message_type *type) {
    return type->form == TW_FORM_SIGNED || type->form == TW_FORM_UNSIGNED;
}

static inline bool tw_is_string_type(const tw_message_type *type) {
    return type->form == TW_FORM_STRING || type->form == TW_FORM_WSTRING;
}

static inline bool tw_is_primitive_type(const tw_message_type *type) {
    return type->form <= TW_FORM_WSTRING;
}

/* Whether it is a tw_sequence in memory. */
static inline bool tw_is_counted_type(const tw_message_type *type) {
    return tw_is_string_type(type) || type->form == TW_FORM_SEQUENCE;
}

static inline bool tw_counts_seconds(const tw_message_type *type) {
    return type->is_time || type->is_duration;
}

static inline size_t tw_round_up(size_t size, size_t power_of_two) {
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

static inline tw_message tw_no_message(void) {
    return (tw_message){0};
}

static inline tw_message tw_member_of(tw_message message, const tw_message_member *member) {
    return (tw_message){member->type, (char *)message.data + member->offset, message.store};
}

/* The items of either kind of array, or the bytes of a string. */
static inline tw_sequence tw_contents_of(tw_message message) {
    if (message.type->form == TW_FORM_FIXED_ARRAY)
        return (tw_sequence){.items = message.data, .count = (uint32_t)message.type->bound};
    return *(const tw_sequence *)message.data;
}

/* The index is not checked. */
static inline tw_message tw_item_of(tw_message array, size_t index) {
    const tw_message_type *item = array.type->item;
    return (tw_message){item, tw_contents_of(array).items + index * item->size, array.store};
}

/* The name need not end in a NUL. The error suggests the nearest field. */
const tw_message_member *tw_find_member(const tw_message_type *type, const char *name, size_t size,
                                        tw_ros_error *error);

/* Gives a new type its callbacks for a blackboard. */
void tw_fill_object_type(tw_message_type *type, const char *name);

#endif
