/* What a program was made from, which is enough for a recording to have it compiled again. */
#ifndef TW_COMPILE_ORIGIN_H
#define TW_COMPILE_ORIGIN_H

#include <tickwood/load.h>
#include <tickwood/structure.h>

#include "compile/arena.h"

/* The builder's elements are kept as words, each with a NUL: a line number and then a tag to open
 * an element, "=" and then a name and a value for an attribute, and "/" to close one. */
#define TW_BUILT_ATTRIBUTE "="
#define TW_BUILT_CLOSE "/"

typedef struct tw_origin_file {
    const char *name;
    const char *text; /* with a NUL after it */
    size_t size;
    bool is_built;
    bool only_models;
    uint32_t tree_space;
    bool had_mark;
} tw_origin_file;

typedef struct tw_found_field {
    const tw_object_type *whole;
    const char *path;
    tw_field field;
} tw_found_field;

typedef struct tw_parsed_literal {
    tw_value given;
    tw_value object;
} tw_parsed_literal;

typedef struct tw_origin {
    TW_VECTOR(tw_origin_file) files;
    TW_VECTOR(tw_supplied_port) supplies;
    tw_load_options options; /* with the dialect and the release that were chosen */
    uint64_t *node_keys;     /* by node, tw_key_of its element */
    /* Only in a replay's program. By node, each attribute's name and value, and then NULL. */
    const char *const **attributes;
    /* For each of the program's functions; NULL for those that are built in. */
    TW_VECTOR(const char *) function_names;
    TW_VECTOR(tw_found_field) fields;
    TW_VECTOR(tw_parsed_literal) literals;
} tw_origin;

#endif
