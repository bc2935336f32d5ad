/* The parts from which the keys of a world model are made. */
#ifndef TW_PLAN_TREE_KEYS_H
#define TW_PLAN_TREE_KEYS_H

#include "plan/tree/mapping.h"

/* Parts a key's symbol and objects. No part has it, so no two atoms share a key. */
#define TW_KEY_JOINT "__"

typedef struct tw_world_keys {
    tw_map mapped;        /* from an atom as PDDL spells it, to the mapping's entry */
    const char **symbols; /* by symbol */
    const char **objects; /* by object */
} tw_world_keys;

/* Once `mapped` is complete. */
void tw_name_key_parts(tw_arena *arena, const tw_pddl_problem *problem, tw_world_keys *keys);

#endif
