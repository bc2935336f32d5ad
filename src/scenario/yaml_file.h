/* A YAML or JSON file as a tree of nodes that know their places. */
#ifndef TW_SCENARIO_YAML_FILE_H
#define TW_SCENARIO_YAML_FILE_H

#include "compile/diagnostics.h"

typedef enum tw_yaml_kind {
    TW_YAML_PLAIN,  /* a scalar that means whatever it spells */
    TW_YAML_QUOTED, /* a scalar that is text, whatever it spells */
    TW_YAML_LIST,
    TW_YAML_MAPPING,
    TW_YAML_FAULTY /* it has been reported */
} tw_yaml_kind;

typedef struct tw_yaml {
    tw_place place;
    const char *text; /* of a scalar, with a NUL after it */
    /* A list's items, or a mapping's keys, each followed by its value. The keys are scalars that
     * differ, are not empty and hold no NUL. */
    const struct tw_yaml *first;
    const struct tw_yaml *next;
    uint32_t size; /* a scalar's bytes, or a list's items */
    tw_yaml_kind kind;
} tw_yaml;

/* Reads the file that `document->name` names, unless it has a text, into the findings' arena.
 * Returns NULL if it is empty, or has a fault that ends the reading. */
const tw_yaml *tw_read_yaml(tw_findings *findings, tw_document *document);
/* The same, as ROS reads YAML: a key may be given again, and unknown tags are ignored. Launch files
 * write their lists as !!python/tuple. */
const tw_yaml *tw_read_loose_yaml(tw_findings *findings, tw_document *document);

/* A plain scalar that is in no file. The text is not copied. */
tw_yaml *tw_new_yaml_scalar(tw_arena *arena, const char *text, tw_place place);

static inline bool tw_yaml_is_scalar(const tw_yaml *node) {
    return node->kind <= TW_YAML_QUOTED;
}

static inline const tw_yaml *tw_yaml_next_key(const tw_yaml *key) {
    return key->next->next;
}

/* Reports "`subject` must be `wanted`, not" what the node is. */
void tw_yaml_refuse(tw_findings *findings, const tw_yaml *node, const char *subject,
                    const char *wanted);

#endif
