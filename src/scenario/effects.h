/* What a mock's results write, for one leaf. */
#ifndef TW_SCENARIO_EFFECTS_H
#define TW_SCENARIO_EFFECTS_H

#include <tickwood/program.h>

#include "scenario/scenario.h"

typedef struct tw_effect {
    tw_entry entry;
    tw_value value;
} tw_effect;

typedef TW_VECTOR(tw_effect) tw_effects;

/* Start one with the first three. The findings' arena must have an escape. */
typedef struct tw_effect_binder {
    tw_findings *findings;
    const tw_program *program;
    tw_instance *trial; /* is never ticked; it shows whether a value fits */
    tw_map port_keys;   /* in a space for each mock, the keys that are a port of some leaf */
    TW_VECTOR(struct tw_stray_effect) strays;
} tw_effect_binder;

/* One for each of the mock's results, or NULL if it has no details. */
const tw_effects *tw_bind_effects(tw_effect_binder *binder, const tw_mock *mock, tw_node_id leaf);

/* After the last leaf: finds the keys that are neither a port nor an entry of the tree. */
void tw_warn_of_stray_effects(tw_effect_binder *binder);

/* From the leaf's callback. False after an error. */
bool tw_apply_effects(tw_node *leaf, const tw_effects *effects);

#endif
