/* Finding the name that a misspelt one was meant to be. */
#ifndef TW_COMPILE_NEAREST_H
#define TW_COMPILE_NEAREST_H

#include "compile/map.h"

typedef struct tw_nearest {
    const char *given;
    const char *best; /* NULL until a candidate is near enough */
    size_t distance;  /* of `best`: letters added, dropped, changed or swapped, whatever the case */
    size_t work;      /* a search gives up after some milliseconds, with the best so far */
} tw_nearest;

/* Takes candidates within about a third of the name's length. */
tw_nearest tw_nearest_to(const char *given);
/* Takes only what is surely a slip of the hand: one edit, or two in a long name. */
tw_nearest tw_near_miss_of(const char *given);

/* Ignores NULL. */
void tw_consider(tw_nearest *nearest, const char *candidate);
void tw_consider_keys(tw_nearest *nearest, const tw_map *map, uint32_t space);

#endif
