/* What YAML's scalars and lists are worth on a blackboard. */
#ifndef TW_SCENARIO_VALUES_H
#define TW_SCENARIO_VALUES_H

#include "scenario/yaml_file.h"

/* The boolean or number that a plain scalar spells; TW_NONE for any other node. */
tw_value tw_yaml_spelled(const tw_yaml *node);

/* `null`, `~` or nothing at all. */
bool tw_yaml_is_null(const tw_yaml *node);

/* The value of a scalar or a flat list, or TW_NONE for a null. Anything else is a finding. */
tw_value tw_yaml_value(tw_findings *findings, const tw_yaml *node);

/* The node as one line of YAML, which is how an object's type reads a literal. */
tw_value tw_yaml_as_text(tw_arena *arena, const tw_yaml *node);

#endif
