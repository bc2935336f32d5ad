/* The source model: elements and attributes, as XML or the builder gave them, with no meaning yet.
 */
#ifndef TW_COMPILE_SOURCE_H
#define TW_COMPILE_SOURCE_H

#include <sys/types.h>

#include "compile/diagnostics.h"

/* A place in its element's document; all zeros if that has no text. */
typedef struct tw_mark {
    uint32_t offset;
    uint32_t line;
    uint32_t column;
} tw_mark;

/* A tw_supplied_port, with a place for each of its parts. */
typedef struct tw_supply {
    const char *selector;
    const char *port;
    const char *text;
    tw_place selector_place;
    tw_place port_place;
    tw_place text_place;
} tw_supply;

typedef TW_VECTOR(tw_supply) tw_supplies;

typedef struct tw_attribute {
    const char *name;
    const char *value;
    struct tw_attribute *next;
    tw_mark name_mark;
    tw_mark value_mark;
    const tw_supply *supply; /* where it does not come from the tree; it then has no marks */
} tw_attribute;

typedef struct tw_element {
    const char *tag;
    tw_attribute *attributes;
    struct tw_element *parent;
    struct tw_element *children;
    struct tw_element *next;
    tw_place place;
    uint32_t child_count;
    uint32_t index;  /* among all of the source's elements */
    uint32_t closer; /* the offset of its end tag, if it has one */
} tw_element;

/* A document, and where its next element and attribute go. */
typedef struct tw_file {
    tw_document document;
    tw_element *root; /* NULL if the file could not be read */
    bool only_models;
    /* An action's file, with those that it includes, has trees' IDs of its own, since PlanSys2's
     * are all "MainTree". This is then its document's order plus 1, and otherwise 0. */
    uint32_t tree_space;
    bool had_mark; /* of byte order, so that it is UTF-8 by now whatever it declares */
    const struct tw_file *includer;
    struct tw_file *next;
    dev_t device;
    ino_t inode;

    tw_element *open;
    tw_element **next_element;
    tw_attribute **next_attribute;
    uint32_t depth;
} tw_file;

/* A replay's types, in place of those that the recorded program had from its registry. Each gives
 * NULL where it has none. Trees that the main one does not use are then left alone. */
typedef struct tw_stand_ins {
    void *context;
    const tw_node_type *(*node_type)(void *context, const tw_element *element,
                                     const char *type_name, uint64_t key);
    /* Of an entry that may have fields, and that no port has given a type. */
    const tw_object_type *(*whole_type)(void *context, tw_entry entry, const char *name);
} tw_stand_ins;

/* An editor's texts, in place of files. `find` gives the file's number, from 1, and fills in the
 * document's text, which must outlive the source; or it gives 0, for one that is to be read. */
typedef struct tw_held_files {
    const void *context;
    uint32_t (*find)(const void *context, tw_document *document);
} tw_held_files;

struct tw_source {
    const tw_registry *registry;
    const tw_stand_ins *stand_ins; /* or NULL */
    tw_held_files held;
    tw_arena arena;
    tw_findings findings;
    tw_file *files;
    tw_file *last_file;
    tw_file *built; /* the builder's */
    tw_map read_files;
    tw_map action_files;  /* a path to why it could not be read, or to "" */
    bool reads_no_files;  /* a recording has them all */
    const tw_map *mocked; /* for a check: NULL, or the names and types that a run would mock */
    tw_supplies supplies;
    bool supplies_may_miss; /* they are for other trees too, so that is only a warning */
    uint32_t element_count;
    bool regular_files_only; /* so that reading cannot wait on a pipe or a device */
};

/* These return NULL or false after adding to the source's findings. */
tw_file *tw_new_file(tw_source *source, const char *name);
bool tw_open_element(tw_source *source, tw_file *file, const char *tag, tw_place place);
bool tw_add_attribute(tw_source *source, tw_file *file, const char *name, const char *value);
void tw_close_element(tw_source *source, tw_file *file);

/* False after a finding, for a name that is not a port's. */
bool tw_check_supply(tw_findings *findings, const tw_supply *supply);

/* Fills the file's elements from its text. */
void tw_parse_xml(tw_source *source, tw_file *file);
void tw_follow_include(tw_source *source, const tw_file *file, const tw_element *include);

#define TW_PLAN_ACTION "ExecutePlanSys2Action"
#define TW_PLAN_ACTION_FILE "bt_xml_file"
/* These add the files that ExecutePlanSys2Action nodes name, or that supplies may give them. */
void tw_follow_plan_actions(tw_source *source, const tw_file *file, const tw_element *element);
void tw_follow_supplies(tw_source *source, uint32_t first);

static inline uint32_t tw_tree_space_of(const tw_element *element) {
    return ((const tw_file *)element->place.document)->tree_space;
}

/* A ROS package's share folder, in the first ament prefix that has one; "" if none has, and NULL
 * without memory. */
const char *tw_package_share(tw_arena *arena, const char *package);

const tw_attribute *tw_attribute_named(const tw_element *element, const char *name);
/* NULL if the element has no such attribute. */
const char *tw_attribute_value(const tw_element *element, const char *name);

/* Its `name`, or else a plan action's `action_name`; NULL or empty where it has none. */
const char *tw_own_name_of(const tw_element *element);

/* Returns the last place that it marked. */
tw_place tw_mark_attributes(const tw_element *element);

/* Where the last search in a value ended, so that a long script's faults take one pass over it. */
typedef struct tw_value_cursor {
    const tw_attribute *attribute;
    size_t offset;
    tw_place place;
} tw_value_cursor;

/* These fall back on the element's place, also for a NULL attribute. */
tw_place tw_place_of_name(const tw_element *element, const tw_attribute *attribute);
tw_place tw_place_of_value(const tw_element *element, const tw_attribute *attribute);
tw_place tw_place_in_value(tw_value_cursor *cursor, const tw_element *element,
                           const tw_attribute *attribute, size_t offset);

#endif
