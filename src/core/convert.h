/* Making values that an instance owns. Each function leaves in `owned` a value that the caller must
 * store or release, or else fails and leaves nothing. */
#ifndef TW_CORE_CONVERT_H
#define TW_CORE_CONVERT_H

#include <tickwood/structure.h>

#include "core/pool.h"
#include "core/scalar.h"

/* A value from outside may belong to another instance or program, so it is never shared. */
static inline tw_value tw_borrowed(tw_value value) {
    value.storage = TW_BORROWED;
    return value;
}

/* NULL unless the type, which may be NULL, is an array. */
static inline const tw_structure *tw_array_structure(const tw_object_type *type) {
    return type && type->structure && type->structure->count ? type->structure : NULL;
}

/* The item of "a;b;c" that starts at `*offset`, which moves past it. */
tw_value tw_next_item(const tw_value *text, uint32_t *offset);

/* Shares the value if the instance or its program has it, and otherwise copies it. */
tw_error tw_keep(tw_instance *instance, const tw_value *value, tw_value *owned);

tw_error tw_convert(tw_instance *instance, const tw_value *value, const tw_entry_rule *to,
                    tw_value *owned);

tw_error tw_join_texts(tw_instance *instance, const tw_value *a, const tw_value *b,
                       tw_value *owned);

tw_error tw_copy_object(tw_instance *instance, const tw_object_type *type, const void *object,
                        tw_value *owned);

/* A zeroed object, to be filled and then passed to tw_adopt_object. NULL if there is no room. */
void *tw_new_object(tw_instance *instance, const tw_object_type *type);
/* Gives the object's room back unless it was `filled`. */
tw_error tw_adopt_object(tw_instance *instance, void *object, bool filled, tw_value *owned);

/* Leaves an owned value, or TW_NONE where the whole or the item is missing. */
tw_error tw_read_field(tw_instance *instance, const tw_value *whole, const tw_field *field,
                       tw_value *owned);

#endif
