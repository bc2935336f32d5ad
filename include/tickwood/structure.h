/* Object types with fields and items, which ports and scripts can then reach:
 * `{odom.pose.pose.position.x}`, `min(scan.ranges)`. Not in firmware. */
#ifndef TICKWOOD_STRUCTURE_H
#define TICKWOOD_STRUCTURE_H

#include <tickwood/value.h>

/* A path into an object type, as it was found at load. */
typedef struct tw_field {
    tw_type type;                 /* TW_BOOL to TW_TEXT, or TW_OBJECT; TW_ANY for a number */
    const tw_object_type *object; /* of a TW_OBJECT */
    const void *route;            /* the structure's own; it must last as long as the type */
} tw_field;

/* Each callback may be NULL, but `find` needs `get`, and `count` needs `item`. Those that take
 * `fault` put the reason for a false there, as snprintf would. */
typedef struct tw_structure {
    /* At load. `path` is what follows the entry's name and its dot: "pose.position.x", "poses[0]"
     * or, on an array, "[-1].x". */
    bool (*find)(const tw_object_type *type, const char *path, tw_field *field, char *fault,
                 size_t capacity);
    /* The field's value, or TW_NONE where an index is out of range. A text may point into the
     * object. For a TW_OBJECT it fills `part`, a zeroed object of the field's type, and gives any
     * value of that tw_type. */
    tw_value (*get)(const void *object, const tw_field *field, void *part);
    /* Fills `changed`, a zeroed object of the same type, with `object` and this one difference.
     * `object` is NULL for an entry with no value yet. False if the value does not fit. */
    bool (*set)(const void *object, const tw_field *field, tw_value value, void *changed);

    /* For an array. `item` gives TW_NONE for an item that is not a boolean, a number or a text. */
    size_t (*count)(const void *object);
    tw_value (*item)(const void *object, size_t index);

    /* Why the type's `parse` refused this text. */
    void (*explain)(const tw_object_type *type, const char *text, char *fault, size_t capacity);

    /* For Tickwood's ROS messages; leave it NULL. Writes the name and the text of each interface
     * file that the type may need, each with a NUL, and returns how many bytes that takes. */
    size_t (*define)(const tw_object_type *type, void *bytes, size_t capacity);

    /* For a velocity: its three linear and three angular numbers, which last as the object does. */
    const double *(*twist)(const void *object);
} tw_structure;

#endif
