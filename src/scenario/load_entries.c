#include "scenario/load_entries.h"

tw_load_options *tw_add_typed_entries(tw_load_options *options, tw_arena *arena,
                                      const char *const *keys,
                                      const tw_object_type *const *key_types, size_t count) {
    size_t known = options->entry_count;
    const char **entries = TW_NEW_ARRAY(arena, const char *, known + count);
    const tw_object_type **types = TW_NEW_ARRAY(arena, const tw_object_type *, known + count);
    if (!entries || !types)
        return NULL;
    for (size_t i = 0; i < known + count; i++) {
        entries[i] = i < known ? options->entries[i] : keys[i - known];
        const tw_object_type *const *given = i < known ? options->entry_types : key_types;
        types[i] = given ? given[i < known ? i : i - known] : NULL;
    }
    options->entries = entries;
    options->entry_types = types;
    options->entry_count = known + count;
    return options;
}
