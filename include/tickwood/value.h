/* The values that ports, entries and scripts exchange. */
#ifndef TICKWOOD_VALUE_H
#define TICKWOOD_VALUE_H

#include <tickwood/base.h>

typedef enum tw_type {
    TW_NONE = 0, /* of a value: there is none */
    TW_ANY = 0,  /* of a port or an entry: it takes every value */
    TW_BOOL,
    TW_INT,
    TW_REAL,
    TW_TEXT,
    TW_LIST,   /* of booleans, numbers and texts */
    TW_OBJECT, /* a user's type */
    TW_SCRIPT  /* of a port only: its text is compiled at load */
} tw_type;

/* A value does not own what it points to. Writing one copies its content; one that was read stays
 * valid until its entry is next written. Text that was read ends in a NUL. */
typedef struct tw_value {
    union {
        int64_t integer; /* TW_INT, and TW_BOOL as 0 or 1 */
        double real;
        const char *text;
        const struct tw_value *items;
        const void *object;
    } as;
    uint32_t size;   /* bytes of a text, items of a list */
    uint8_t type;    /* a tw_type */
    uint8_t storage; /* the engine's own; 0 in a value that you make */
} tw_value;

/* A user's value type. It is known by its address, so it must outlive whatever uses it. Only `name`
 * and `size` are needed for plain data; a type that owns memory needs `copy` and `destroy`, and
 * `encode` and `decode` to be checkpointed. Callbacks that fill an object get it zeroed, and leave
 * nothing to destroy when they return false. */
typedef struct tw_object_type {
    const char *name;
    size_t size;
    bool (*parse)(const char *text, void *object);
    /* As snprintf: writes at most `capacity` bytes and returns the whole text's length. */
    size_t (*format)(const void *object, char *text, size_t capacity);
    bool (*copy)(const void *from, void *to);
    void (*destroy)(void *object);
    bool (*equal)(const void *a, const void *b); /* by default, the same bytes */
    /* Writes at most `capacity` bytes and returns how many the whole encoding needs. */
    size_t (*encode)(const void *object, void *bytes, size_t capacity);
    bool (*decode)(const void *bytes, size_t size, void *object);
    const struct tw_structure *structure; /* its fields and items, if any; see structure.h */
} tw_object_type;

static inline tw_value tw_value_of(tw_type type, int64_t bits, size_t size) {
    /* A size that does not fit is kept too large to store, rather than wrapped. */
    tw_value value = {{bits}, size < UINT32_MAX ? (uint32_t)size : UINT32_MAX, (uint8_t)type, 0};
    return value;
}

static inline tw_value tw_none(void) {
    return tw_value_of(TW_NONE, 0, 0);
}

static inline tw_value tw_bool(bool truth) {
    return tw_value_of(TW_BOOL, truth, 0);
}

static inline tw_value tw_int(int64_t integer) {
    return tw_value_of(TW_INT, integer, 0);
}

static inline tw_value tw_real(double real) {
    tw_value value = tw_value_of(TW_REAL, 0, 0);
    value.as.real = real;
    return value;
}

static inline tw_value tw_text_of_size(const char *text, size_t size) {
    tw_value value = tw_value_of(TW_TEXT, 0, size);
    value.as.text = text;
    return value;
}

static inline tw_value tw_list(const tw_value *items, size_t count) {
    tw_value value = tw_value_of(TW_LIST, 0, count);
    value.as.items = items;
    return value;
}

TW_API tw_value tw_text(const char *text);

/* The type of an object that was read from a port or an entry, or NULL for any other value. */
TW_API const tw_object_type *tw_object_type_of(tw_value value);

#endif
