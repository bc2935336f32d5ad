#include "verify/explorer/byte_set.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

void *tw_enlarge(tw_arena *arena, void *items, size_t *capacity, size_t count, size_t item_size) {
    if (items && count <= *capacity)
        return items;
    size_t larger = count + count / 2 + FIRST_CAPACITY;
    void *moved = realloc(items, larger * item_size);
    if (!moved)
        longjmp(*arena->escape, 1);
    *capacity = larger;
    return moved;
}

void tw_free_byte_set(tw_byte_set *set) {
    free(set->bytes);
    free(set->ends);
    free(set->table);
}

/* A word at a time, which tw_hash cannot be since checkpoints fix it. */
static uint32_t hash_of(const unsigned char *bytes, size_t size) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = size;
    uint64_t word = 0;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash ^ word) * odd;
        hash ^= hash >> 32;
    }
    for (word = 0; size--;)
        word = word << 8 | bytes[size];
    hash = (hash ^ word) * odd;
    return (uint32_t)((hash ^ hash >> 32) * odd >> 32);
}

static void grow_table(tw_byte_set *set) {
    size_t mask = set->table ? 2 * set->mask + 1 : FIRST_CAPACITY - 1;
    uint64_t *table = calloc(mask + 1, sizeof *table);
    if (!table)
        longjmp(*set->arena->escape, 1);
    for (size_t i = 0; set->table && i <= set->mask; i++) {
        size_t place = set->table[i] >> 32 & mask;
        while (set->table[i] && table[place])
            place = (place + 1) & mask;
        table[place] |= set->table[i];
    }
    free(set->table);
    set->table = table;
    set->mask = mask;
}

static void append(tw_byte_set *set, const void *bytes, size_t size) {
    set->bytes = tw_enlarge(set->arena, set->bytes, &set->capacity, set->size + size, 1);
    set->ends =
        tw_enlarge(set->arena, set->ends, &set->ends_capacity, set->count + 1, sizeof *set->ends);
    if (size)
        memcpy(set->bytes + set->size, bytes, size);
    set->size += size;
    set->ends[set->count++] = set->size;
}

uint32_t tw_number_of(tw_byte_set *set, const void *bytes, size_t size) {
    if (set->count >= set->mask / 2)
        grow_table(set);
    uint32_t hash = hash_of(bytes, size);
    size_t place = hash & set->mask;
    for (; set->table[place]; place = (place + 1) & set->mask) {
        if (set->table[place] >> 32 != hash)
            continue;
        uint32_t number = (uint32_t)set->table[place] - 1;
        tw_bytes known = tw_bytes_at(set, number);
        if (known.size == size && (!size || !memcmp(known.data, bytes, size)))
            return number;
    }
    append(set, bytes, size);
    set->table[place] = (uint64_t)hash << 32 | set->count;
    return set->count - 1;
}
