/* Memory that is freed all at once. */
#ifndef TW_COMPILE_ARENA_H
#define TW_COMPILE_ARENA_H

#include <setjmp.h>
#include <stdarg.h>

#include <tickwood/base.h>

/* Start one as {.allocator = ...}. Without memory, its functions jump to `escape`, or return NULL
 * where that is not set. Nothing that can jump is ever called from a user's callback. */
typedef struct tw_arena {
    const tw_allocator *allocator;
    jmp_buf *escape;
    struct tw_chunk *chunks;
    char *next;
    size_t room;
    size_t total;
} tw_arena;

extern const tw_allocator tw_libc_allocator;

static inline void *tw_resize(const tw_allocator *allocator, void *memory, size_t size) {
    return allocator->resize(allocator->context, memory, size);
}

/* The arena may itself be in the memory that this frees. */
void tw_arena_free(tw_arena *arena);
/* Frees what was taken since `mark` was copied from the arena. */
void tw_arena_rewind(tw_arena *arena, const tw_arena *mark);
bool tw_arena_holds(const tw_arena *arena, const void *address);

/* Zeroed, and aligned for any type. */
void *tw_arena_take(tw_arena *arena, size_t count, size_t size);
#define TW_NEW(arena, type) ((type *)tw_arena_take(arena, 1, sizeof(type)))
#define TW_NEW_ARRAY(arena, type, count) ((type *)tw_arena_take(arena, count, sizeof(type)))

void *tw_arena_copy(tw_arena *arena, const void *from, size_t count, size_t size);
/* Adds a NUL. */
char *tw_arena_text(tw_arena *arena, const char *text, size_t size);
char *tw_arena_string(tw_arena *arena, const char *string);
char *tw_arena_format(tw_arena *arena, const char *format, ...) TW_PRINTF(2, 3);
char *tw_arena_vformat(tw_arena *arena, const char *format, va_list arguments) TW_PRINTF(2, 0);

/* A growing array. Growing moves its items. */
#define TW_VECTOR(type)    \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

/* The items may well be pointers. */
#define TW_ITEM_SIZE(vector) sizeof(*(vector).items) /* NOLINT(bugprone-sizeof-expression) */

/* Appends the item, and is false without memory. */
#define TW_PUSH(arena, vector, ...)                                                       \
    (((vector).count < (vector).capacity ||                                               \
      tw_arena_grow(arena, &(vector).items, &(vector).capacity, TW_ITEM_SIZE(vector))) && \
     ((vector).items[(vector).count] = (__VA_ARGS__), ++(vector).count))

bool tw_arena_grow(tw_arena *arena, void *items, uint32_t *capacity, size_t size);

#endif
