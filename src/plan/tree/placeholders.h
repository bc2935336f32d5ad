/* `{?to}` and `{?duration}` in the texts of a mapping's ports. */
#ifndef TW_PLAN_TREE_PLACEHOLDERS_H
#define TW_PLAN_TREE_PLACEHOLDERS_H

#include "plan/pddl/pddl.h"

#define TW_DURATION_PLACEHOLDER (UINT32_MAX - 1)
#define TW_UNKNOWN_PLACEHOLDER UINT32_MAX

typedef struct tw_placeholder {
    const char *start; /* at its brace; NULL if there is none */
    const char *end;
    uint32_t parameter; /* or one of the above */
} tw_placeholder;

/* Without its question mark. */
static inline const char *tw_parameter_name(const tw_pddl_action *action, uint32_t parameter) {
    const char *name = action->parameters.items[parameter].name;
    return name + (*name == '?');
}

/* The first in the text. */
tw_placeholder tw_find_placeholder(const tw_pddl_action *action, const char *text);

#endif
