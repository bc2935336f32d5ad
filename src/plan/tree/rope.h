/* A text that grows in an arena. */
#ifndef TW_PLAN_TREE_ROPE_H
#define TW_PLAN_TREE_ROPE_H

#include "compile/arena.h"

/* Start one as {.arena = ...}; that must have an escape. */
typedef struct tw_rope {
    tw_arena *arena;
    TW_VECTOR(char) bytes;
} tw_rope;

static inline void tw_add_byte(tw_rope *rope, char byte) {
    (void)TW_PUSH(rope->arena, rope->bytes, byte);
}

static inline void tw_add_text(tw_rope *rope, const char *text) {
    while (*text)
        tw_add_byte(rope, *text++);
}

/* The joint goes first, unless the rope is empty. */
static inline void tw_add_item(tw_rope *rope, const char *joint, const char *text) {
    tw_add_text(rope, rope->bytes.count ? joint : "");
    tw_add_text(rope, text);
}

static inline const char *tw_end_rope(tw_rope *rope) {
    tw_add_byte(rope, 0);
    return rope->bytes.items;
}

#endif
