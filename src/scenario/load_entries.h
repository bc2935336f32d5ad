/* The root entries that a run writes, for the loader. */
#ifndef TW_SCENARIO_LOAD_ENTRIES_H
#define TW_SCENARIO_LOAD_ENTRIES_H

#include <tickwood/load.h>

#include "compile/arena.h"

/* Appends these keys to a copy of the options' entries. `key_types` may be NULL, as may each of
 * them. Returns the options, or NULL without memory. */
tw_load_options *tw_add_typed_entries(tw_load_options *options, tw_arena *arena,
                                      const char *const *keys,
                                      const tw_object_type *const *key_types, size_t count);

static inline tw_load_options *tw_add_entries(tw_load_options *options, tw_arena *arena,
                                              const char *const *keys, size_t count) {
    return tw_add_typed_entries(options, arena, keys, NULL, count);
}

#endif
