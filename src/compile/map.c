#include "compile/map.h"

#include <string.h>

uint64_t tw_hash(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* Folded, because the table uses only the low bits. */
static uint32_t hash_of(uint32_t space, const char *key, size_t size) {
    uint64_t hash = tw_hash((TW_HASH_START ^ space) * UINT64_C(0x9e3779b97f4a7c15), key, size);
    return (uint32_t)(hash ^ hash >> 32);
}

static tw_map_item *find(const tw_map *map, uint32_t space, const char *key, size_t size,
                         uint32_t hash) {
    for (size_t i = hash;; i++) {
        tw_map_item *item = &map->items[i & (map->capacity - 1)];
        if (!item->key || (item->hash == hash && item->space == space &&
                           strnlen(item->key, size + 1) == size && !memcmp(item->key, key, size)))
            return item;
    }
}

void *tw_map_get_text(const tw_map *map, uint32_t space, const char *key, size_t size) {
    return map->count ? find(map, space, key, size, hash_of(space, key, size))->value : NULL;
}

void *tw_map_get(const tw_map *map, uint32_t space, const char *key) {
    return map->count ? tw_map_get_text(map, space, key, strlen(key)) : NULL;
}

static bool grow(tw_map *map, tw_arena *arena) {
    size_t capacity = map->capacity ? map->capacity * 2 : 16;
    tw_map_item *items = TW_NEW_ARRAY(arena, tw_map_item, capacity);
    if (!items)
        return false;
    for (size_t old = 0; old < map->capacity; old++) {
        if (!map->items[old].key)
            continue;
        size_t i = map->items[old].hash;
        while (items[i & (capacity - 1)].key)
            i++;
        items[i & (capacity - 1)] = map->items[old];
    }
    map->items = items;
    map->capacity = capacity;
    return true;
}

void **tw_map_place(tw_map *map, tw_arena *arena, uint32_t space, const char *key) {
    if (map->count * 4 >= map->capacity * 3 && !grow(map, arena))
        return NULL;
    size_t size = strlen(key);
    uint32_t hash = hash_of(space, key, size);
    tw_map_item *item = find(map, space, key, size, hash);
    if (!item->key) {
        *item = (tw_map_item){.key = key, .space = space, .hash = hash};
        map->count++;
    }
    return &item->value;
}
