/* A hash table from text to pointers. A key is a text within a numbered space, so one table can
 * hold every scope. Keys are not copied. All zeros is an empty map. */
#ifndef TW_COMPILE_MAP_H
#define TW_COMPILE_MAP_H

#include "compile/arena.h"

typedef struct tw_map_item {
    const char *key; /* NULL in an unused item */
    void *value;
    uint32_t space;
    uint32_t hash;
} tw_map_item;

typedef struct tw_map {
    tw_map_item *items;
    size_t capacity;
    size_t count;
} tw_map;

/* FNV-1a, going on from `hash`. Checkpoints store it, so it must never change. */
#define TW_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t tw_hash(uint64_t hash, const void *bytes, size_t size);

/* NULL if the key is absent. */
void *tw_map_get(const tw_map *map, uint32_t space, const char *key);
/* The same, for a key that need not end in a NUL. */
void *tw_map_get_text(const tw_map *map, uint32_t space, const char *key, size_t size);

/* Where the key's value is, until the next call; that holds NULL for a new key. */
void **tw_map_place(tw_map *map, tw_arena *arena, uint32_t space, const char *key);

#endif
