/* Node types as the elements of a TreeNodesModel. */
#ifndef TW_GROOT2_MODEL_H
#define TW_GROOT2_MODEL_H

#include <stdio.h>

#include <tickwood/registry.h>

/* "Action" and so on. */
const char *tw_kind_tag(tw_kind kind);
/* With a space before it; nothing for a NULL value. */
void tw_put_xml_attribute(FILE *out, const char *name, const char *value);
void tw_put_type_model(FILE *out, const char *name, const tw_node_type *type);

#endif
