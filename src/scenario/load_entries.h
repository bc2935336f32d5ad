/* The root entries that a run writes, for the loader. */
#ifndef TW_SCENARIO_LOAD_ENTRIES_H
#define TW_SCENARIO_LOAD_ENTRIES_H

#include <tickwood/load.h>

#include "compile/arena.h"

/* Appends these keys, which have no type, to a copy of the options' entries. Returns the options,
 * or NULL without memory. */
tw_load_options *tw_add_entries(tw_load_options *options, tw_arena *arena, const char *const *keys,
                                size_t count);

#endif
