#include "scenario/load_entries.h"

tw_load_options *tw_add_entries(tw_load_options *options, tw_arena *arena, const char *const *keys,
                                size_t count) {
    size_t known = options->entry_count;
    const char **entries = TW_NEW_ARRAY(arena, const char *, known + count);
    const tw_object_type **types = TW_NEW_ARRAY(arena, const tw_object_type *, known + count);
    if (!entries || !types)
        return NULL;
    for (size_t i = 0; i < known + count; i++) {
        entries[i] = i < known ? options->entries[i] : keys[i - known];
        types[i] = i < known && options->entry_types ? options->entry_types[i] : NULL;
    }
    options->entries = entries;
    options->entry_types = types;
    options->entry_count = known + count;
    return options;
}
