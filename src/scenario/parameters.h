/* Parameter files, read and checked. docs/parameters.md describes them. */
#ifndef TW_SCENARIO_PARAMETERS_H
#define TW_SCENARIO_PARAMETERS_H

#include "compile/source.h"
#include "scenario/yaml_file.h"

/* A file, or a mapping in a scenario. */
typedef struct tw_parameter_part {
    const char *path;    /* NULL for a mapping */
    const tw_yaml *root; /* NULL for an empty file */
} tw_parameter_part;

/* A root entry that a topic's messages write. Only the first three cannot be NULL. */
typedef struct tw_topic_entry {
    const tw_yaml *key;
    const tw_yaml *topic;
    const tw_yaml *type;
    const tw_yaml *qos;
    const tw_yaml *script;
    tw_value otherwise; /* TW_NONE where it is not given */
    uint64_t depth;     /* 0 where it is not given */
} tw_topic_entry;

/* All zeros is none. In each list, what wins comes later. */
typedef struct tw_tree_parameters {
    TW_VECTOR(tw_parameter_part) parts;
    tw_supplies supplies;
    TW_VECTOR(tw_topic_entry) topics;
} tw_tree_parameters;

/* These add to the parameters, in the findings' arena, which must have an escape. */
void tw_read_parameters_in(tw_tree_parameters *parameters, tw_findings *findings, const char *path);
/* A scenario's value, which may be NULL: a file's name, a mapping, or a list of those. */
void tw_read_parameters(tw_tree_parameters *parameters, tw_findings *findings,
                        const tw_yaml *given);
/* What `later` points to is not copied. False without memory. */
bool tw_join_parameters(tw_tree_parameters *parameters, tw_arena *arena,
                        const tw_tree_parameters *later);

/* The source takes these ports in place of any others. They must last while it is compiled. */
static inline void tw_supply_parameters(tw_source *source, const tw_tree_parameters *parameters) {
    const tw_supplies *supplies = &parameters->supplies;
    source->supplies = (tw_supplies){supplies->items, supplies->count, supplies->count};
    tw_follow_supplies(source, 0);
}

/* The same, with what the files hold now. Their faults are the source's. */
void tw_supply_parameters_again(tw_source *source, const tw_tree_parameters *parameters);

#endif
