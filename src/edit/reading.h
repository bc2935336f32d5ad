/* What the real parser and the real check make of the files at one revision.
 *
 *     reading.c    the elements as they are written, and the findings
 *     layout.c     where each begins and ends, with its comments; each file's habits
 *     meanings.c   what the compiler takes each for, and the keys that it names */
#ifndef TW_EDIT_READING_H
#define TW_EDIT_READING_H

#include <jansson.h>

#include "edit/buffer.h"
#include "lint/lint.h"
#include "scenario/parameters.h"

/* What the command line says. All of it must outlive the editor. */
typedef struct tw_edit_setup {
    const tw_registry *registry;
    tw_load_options load;
    tw_lint_options lint;
    const char *const *paths; /* of the files to edit */
    size_t path_count;
    const char *const *includes;
    size_t include_count;
    const char *const *models;
    size_t model_count;
    const tw_tree_parameters *parameters;
    const tw_tree_parameters *given_parameters; /* those of them that are not the scenario's */
    const tw_map *mocked;
    const tw_document *scenario; /* or NULL */
} tw_edit_setup;

typedef struct tw_written tw_written;

/* A file. Offsets are in `text`, which has no byte-order mark, and is UTF-8 unless `is_narrow`. */
typedef struct tw_sheet {
    const tw_file *file;
    const char *text;
    tw_buffer *buffer; /* NULL if it is read-only */
    tw_written *root;  /* NULL if it does not parse */
    bool is_narrow;    /* it declares ISO-8859-1 or ASCII */
    /* Its habits. */
    const char *line_end;
    const char *step; /* of indentation */
    const char *empty_end;
    char quote;
} tw_sheet;

typedef enum tw_role {
    TW_ROLE_NONE,
    TW_ROLE_MACHINE,
    TW_ROLE_CONCURRENCE,
    TW_ROLE_STATE,
    TW_ROLE_TRANSITION,
    TW_ROLE_END_WITH,
    TW_ROLE_FOREIGN_LEAF /* one that is not built in */
} tw_role;

/* An element. Those below it follow it in memory, up to `after`. */
struct tw_written {
    const tw_element *element; /* below any gate that `_autonomy` made */
    const tw_sheet *sheet;
    tw_attribute *attributes; /* in the order of the text, with `_autonomy` */
    tw_written *parent;
    tw_written *previous;
    tw_written *next;
    tw_written *last_child;
    tw_written *after;
    tw_written *tree; /* the <BehaviorTree> that it is, or is in; or NULL */

    /* lead<!-- --> start<A a="1"attributes_end >body closer</A>end <!-- -->trail */
    uint32_t lead, start, attributes_end, body, closer, end, trail;

    /* For a node of a tree. */
    const char *type_name;
    const char *outcomes; /* that its type declares, between bars */
    tw_role role;
    tw_written *callee; /* of a SubTree */
    tw_written *next_caller;
    bool shares_keys;
    bool autoremaps;

    /* For a <BehaviorTree>. */
    const char *id;
    tw_written *first_caller;
    TW_VECTOR(const tw_attribute *) parents_ports; /* the attributes that only its parent reads */
};

/* A key, as a port or a script names it. */
typedef struct tw_mention {
    const tw_written *node;
    const char *key; /* without its `@` and its fields */
    const char *port;
    const char *text;              /* that the port has, or gets by default */
    const tw_attribute *attribute; /* NULL for a default */
    uint32_t offset;               /* of the key, in the text */
    bool is_implied;               /* by "{=}", so it is not in the text */
    bool is_global;
    bool writes;
    const char *type;
} tw_mention;

typedef struct tw_edit_reading {
    tw_arena arena;
    tw_source *source;
    TW_VECTOR(tw_sheet) sheets;
    tw_written *elements;
    uint32_t count;
    json_t *findings;

    bool has_meanings; /* the check came as far as the nodes' types */
    tw_dialect dialect;
    tw_nav2 nav2;
    const tw_written *main;
    TW_VECTOR(tw_mention) mentions;
    const tw_written *faulty_script; /* whose keys are not known */
    /* A hash of which nodes call which trees and share which entries, whatever their names. */
    uint64_t wiring;
} tw_edit_reading;

/* It points into the buffers' bytes. NULL without memory. */
tw_edit_reading *tw_read_buffers(const tw_edit_setup *setup, tw_buffer *buffers);
/* Takes NULL. */
void tw_free_reading(tw_edit_reading *reading);

/* The last element that starts at or before this place, or NULL. */
tw_written *tw_written_at(const tw_edit_reading *reading, const char *file, uint32_t line,
                          uint32_t column);
/* As the page gets it. */
json_t *tw_finding_of(const tw_edit_reading *reading, const tw_diagnostic *found);

static inline json_t *tw_number_of(const tw_edit_reading *reading, const tw_written *element) {
    return element ? json_integer(element - reading->elements) : json_null();
}

static inline json_t *tw_values_of(json_t *object) {
    json_t *list = json_array();
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append(list, json_object_iter_value(at));
    return list;
}

static inline bool tw_has_tag(const tw_written *element, const char *tag) {
    return !strcmp(element->element->tag, tag);
}

static inline tw_written *tw_first_child(const tw_written *element) {
    return element->last_child ? (tw_written *)element + 1 : NULL;
}

static inline const tw_attribute *tw_written_attribute(const tw_written *element,
                                                       const char *name) {
    return tw_attribute_named(&(tw_element){.attributes = element->attributes}, name);
}

/* Empty where it has none. */
static inline const char *tw_written_value(const tw_written *element, const char *name) {
    const tw_attribute *attribute = tw_written_attribute(element, name);
    return attribute ? attribute->value : "";
}

/* The offset of its closing quote. */
static inline uint32_t tw_value_end(const tw_sheet *sheet, const tw_attribute *attribute) {
    const char *value = sheet->text + attribute->value_mark.offset;
    return (uint32_t)(strchr(value, value[-1]) - sheet->text);
}

/* Once the sheet's elements are linked. */
void tw_find_layout(tw_arena *arena, tw_sheet *sheet);
/* Where the comments end that fill the rest of this line; `offset` if there are none. */
uint32_t tw_past_line_comments(const tw_sheet *sheet, uint32_t offset);
/* Where the blanks before this offset begin. */
uint32_t tw_before_blanks(const tw_sheet *sheet, uint32_t offset);
/* What is before the offset in its line, if that is only blanks; or else NULL. */
const char *tw_indent_at(tw_arena *arena, const tw_sheet *sheet, uint32_t offset);
bool tw_declares_narrow_text(const char *text);

/* For each draft of the check. */
void tw_take_meanings(tw_edit_reading *reading, struct tw_draft *draft);

#endif
