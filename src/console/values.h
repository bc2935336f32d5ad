/* Names and values as a page gets them. */
#ifndef TW_CONSOLE_VALUES_H
#define TW_CONSOLE_VALUES_H

#include <jansson.h>

#include <tickwood/value.h>

/* Bytes that are not UTF-8 are replaced, and a long text is cut short. */
json_t *tw_shown_text(const char *text);
/* The same, of a value's text; null for none. */
json_t *tw_shown_value(tw_value value);

/* NaN for what is neither a number nor a boolean. */
double tw_number_in(tw_value value);

static inline json_t *tw_node_or_null(tw_node_id node) {
    return node == TW_NO_NODE ? json_null() : json_integer(node);
}

#endif
