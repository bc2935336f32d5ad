/* Fields as a program runs. Each is an entry of its own, which is refreshed when its whole is
 * written, so that reading one costs what reading any entry does. */
#ifndef TW_COMPILE_FIELD_VALUES_H
#define TW_COMPILE_FIELD_VALUES_H

#include <tickwood/node.h>
#include <tickwood/structure.h>

/* What ties a field and its whole together. The outline has one for each entry. */
typedef struct tw_field_link {
    tw_field field;
    tw_entry whole;
    tw_entry next; /* of a whole, its first field; of a field, the next; or TW_NO_ENTRY */
} tw_field_link;

/* After an error, a field is empty rather than out of date. */
bool tw_refresh_fields(tw_instance *instance, tw_entry whole);

/* A script function of one argument, whose context is the field's link. */
bool tw_assign_field(tw_node *node, void *context, const tw_value *arguments, tw_value *result);

#endif
