/* A scenario writes an object whole, while the explorer chooses its fields one by one. */
#ifndef TW_VERIFY_LITERALS_H
#define TW_VERIFY_LITERALS_H

#include "scenario/yaml_file.h"
#include "verify/surroundings.h"

typedef struct tw_literals {
    tw_arena *arena;
    const tw_program *program;
    tw_value *fields; /* by entry, the last value that was chosen */
} tw_literals;

tw_literals tw_start_literals(tw_arena *arena, const tw_program *program);

/* For a write to an unknown object or its field, gives the object with every field chosen so far,
 * and points `write` at the object's entry. NULL for any other write. */
const tw_yaml *tw_literal_after(tw_literals *literals, tw_write_of *write);

#endif
