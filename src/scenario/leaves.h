/* Leaves as a scenario names them: by number, name or type. */
#ifndef TW_SCENARIO_LEAVES_H
#define TW_SCENARIO_LEAVES_H

#include <tickwood/program.h>

#include "scenario/yaml_file.h"

/* From the loosest to the closest. */
typedef enum tw_matched_by { TW_BY_TYPE = 1, TW_BY_NAME, TW_BY_NUMBER } tw_matched_by;

typedef struct tw_leaf_match {
    tw_node_id leaf;
    tw_matched_by by;
    struct tw_leaf_match *next;
} tw_leaf_match;

typedef struct tw_leaf_index {
    const tw_program *program;
    tw_map matches; /* from a name or a type to its first tw_leaf_match */
} tw_leaf_index;

/* The 12 of "#12", or TW_NO_NODE for any other form of key. */
tw_node_id tw_node_number(const char *key);

/* The arena must have an escape. */
tw_leaf_index tw_index_leaves(tw_arena *arena, const tw_program *program);

/* The leaves that have the key as their name or type, in order, or else the one of that number.
 * Where there is none, it finds that `subject` ("the mock") matches no leaf. */
const tw_leaf_match *tw_match_leaves(const tw_leaf_index *index, tw_findings *findings,
                                     const tw_yaml *key, const char *subject, bool is_error);

#endif
