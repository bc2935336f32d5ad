/* The types that are known, and the steps that load another: finding its file (sources.c), reading
 * its lines (definition.c), and laying it out (types.c). */
#ifndef TW_ROS_MESSAGES_INTERFACES_H
#define TW_ROS_MESSAGES_INTERFACES_H

#include <pthread.h>

#include "compile/document.h"
#include "compile/map.h"
#include "ros/messages/store.h"

enum { TW_LONGEST_TYPE_NAME = 250 };

typedef struct tw_interface_folder {
    const char *path;
    const char *package; /* its name, should the folder be one package */
} tw_interface_folder;

/* A live edit looks for types and routes beside the ticking thread. Routes have their own lock,
 * since a tick may look for one, and must not wait while a type's files are read. */
struct tw_interfaces {
    pthread_mutex_t type_lock;
    tw_message_store store; /* its arena holds the types, and their defaults and constants */
    TW_VECTOR(tw_interface_folder) folders;
    tw_map definitions;
    tw_map types;
    uint32_t type_count;
    tw_map used_definitions; /* by file, the texts that types were made from */
    bool reads_no_files;

    pthread_mutex_t route_lock;
    tw_arena route_arena;
    tw_map routes;
};

typedef enum tw_interface_kind { TW_MSG_FILE, TW_SRV_FILE, TW_ACTION_FILE } tw_interface_kind;

typedef struct tw_interface_name {
    const char *package;
    const char *file;       /* "nav2_msgs/action/Spin", for any of its parts */
    tw_interface_kind kind; /* also the number of "---" lines that the file has */
} tw_interface_name;

/* A type that is being loaded, and those that wait for it. */
typedef struct tw_pending_type {
    const struct tw_pending_type *needed_by;
    const char *name;
    const char *package;
    tw_place place; /* that is being read */
    uint32_t depth;
} tw_pending_type;

/* One search for a type. Lack of memory in either arena jumps to its start. */
typedef struct tw_type_loader {
    tw_message_store scratch;
    tw_interfaces *interfaces;
    tw_ros_error *error;
    tw_pending_type *pending;
    jmp_buf escape;
} tw_type_loader;

/* What a file declares for one of its parts, in scratch memory. */
typedef struct tw_definition {
    TW_VECTOR(tw_message_member) fields;
    TW_VECTOR(tw_message_member) constants;
} tw_definition;

/* interfaces.c */

/* Fills in the error, after the place that is being read, and returns false. */
bool tw_refuse_type(tw_type_loader *loader, const char *format, ...) TW_PRINTF(2, 3);
/* Any type as a field would name it. NULL after an error. */
const tw_message_type *tw_resolve_type(tw_type_loader *loader, const char *name);

/* sources.c */

/* How much of the text is "pkg/kind/Name"; 0 if it does not start so. Nothing that passes can lead
 * out of a folder. */
size_t tw_measure_interface_name(const char *text, tw_interface_kind *kind);
/* Gives the document its name and text, or leaves them NULL. False if a file cannot be read. */
bool tw_find_definition(tw_type_loader *loader, const tw_interface_name *name,
                        tw_document *document);
/* A tw_structure's `define`. */
size_t tw_list_used_definitions(const tw_object_type *type, void *bytes, size_t capacity);

/* standard.c. NULL if Tickwood has none for this file. */
const char *tw_standard_definition(const char *file);

/* definition.c. Reads the pending type's document, whose "---" lines divide it into sections. */
bool tw_read_definition(tw_type_loader *loader, uint32_t section, uint32_t section_count,
                        tw_definition *definition);

/* types.c. Each gives the one type of that name, or NULL after an error. */

/* NULL, and no error, if the name is no primitive's. Only a string takes a bound. */
const tw_message_type *tw_make_primitive_type(tw_type_loader *loader, const char *name,
                                              size_t bound);
const tw_message_type *tw_make_array_type(tw_type_loader *loader, const tw_message_type *item,
                                          tw_form form, size_t bound);
tw_message_type *tw_make_struct_type(tw_type_loader *loader, const char *name,
                                     const tw_definition *definition);

#endif
