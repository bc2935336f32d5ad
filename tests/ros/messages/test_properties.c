/* Random types, each with a random message. The bytes that it must have are written down as it is
 * filled, a value at a time, so they owe nothing to the layout that the encoder uses. */
#include <stdlib.h>

#include "support/random.h"
#include "types.h"

enum { TYPES = 4, ROUNDS = 150, DAMAGES = 40, LARGEST = 1 << 18 };

typedef struct primitive {
    const char *name;
    size_t size;
} primitive;

static const primitive primitives[] = {
    {"bool", 1},  {"byte", 1},   {"int8", 1},    {"int16", 2},   {"uint32", 4}, {"int32", 4},
    {"int64", 8}, {"uint64", 8}, {"float32", 4}, {"float64", 8}, {"string", 0}, {"string<=6", 0},
};

typedef struct field {
    const primitive *primitive; /* or else `type` */
    uint32_t type;
    uint32_t shape; /* one of `shapes` */
} field;

static const char *const shapes[] = {"", "[2]", "[]", "[<=2]", "", ""};
enum { FIXED = 1, UNBOUNDED, BOUNDED };

typedef struct trial {
    dice dice;
    field fields[TYPES][6];
    uint32_t field_counts[TYPES];
    text definition;                /* of the last type */
    unsigned char wire[2][LARGEST]; /* big-endian and little-endian */
    size_t size;
} trial;

static void define_type(trial *t, uint32_t round, uint32_t type) {
    text_clear(&t->definition);
    t->field_counts[type] = roll(&t->dice, TW_COUNT(t->fields[type]) + 1);
    for (uint32_t i = 0; i < t->field_counts[type]; i++) {
        field *f = &t->fields[type][i];
        bool nests = type && one_in(&t->dice, 3);
        f->primitive = nests ? NULL : &PICK(&t->dice, primitives);
        f->type = nests ? roll(&t->dice, type) : 0;
        f->shape = roll(&t->dice, TW_COUNT(shapes));
        if (nests)
            text_add(&t->definition, "T%u%s f%u\n", f->type, shapes[f->shape], i);
        else
            text_add(&t->definition, "%s%s f%u\n", f->primitive->name, shapes[f->shape], i);
    }
    char name[32];
    snprintf(name, sizeof name, "round%u/msg/T%u", round, type);
    define(name, text_of(&t->definition));
}

static void note_number(trial *t, uint64_t bits, size_t size) {
    assert_true(t->size + 2 * size <= LARGEST);
    for (; (t->size - 4) % size; t->size++)
        t->wire[0][t->size] = t->wire[1][t->size] = 0;
    for (size_t i = 0; i < size; i++, bits >>= 8)
        t->wire[0][t->size + size - 1 - i] = t->wire[1][t->size + i] = (unsigned char)bits;
    t->size += size;
}

static void fill_string(trial *t, tw_message string) {
    static const char *const pieces[] = {"a", " ", "\"", "\\", "\n", ":", "#", "\xC3\xA9", "\xFF"};
    text *value = &rig.scratch;
    text_clear(value);
    for (uint32_t count = roll(&t->dice, 4); count; count--)
        text_add(value, "%s", PICK(&t->dice, pieces));
    assert_true(tw_message_set(string, "", tw_text(text_of(value))));
    note_number(t, value->size + 1, 4);
    for (size_t i = 0; i <= value->size; i++)
        note_number(t, (unsigned char)text_of(value)[i], 1);
}

/* Any bits will do, so that reals include the tiny, the infinite and every kind of NaN. */
static void fill_number(trial *t, tw_message number, size_t size) {
    uint64_t bits = (uint64_t)roll(&t->dice, UINT32_MAX) << 32 | roll(&t->dice, UINT32_MAX);
    bits = one_in(&t->dice, 8) ? 0 - (bits & 1) : bits;
    bits &= tw_message_value_type(number.type) == TW_BOOL ? 1 : UINT64_MAX;
    note_number(t, bits, size);
    memcpy(number.data, &t->wire[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__][t->size - size], size);
}

static void fill_struct(trial *t, tw_message message, uint32_t type);

static void fill_value(trial *t, tw_message value, const field *f) {
    if (!f->primitive)
        fill_struct(t, value, f->type);
    else if (f->primitive->size)
        fill_number(t, value, f->primitive->size);
    else
        fill_string(t, value);
}

static void fill_struct(trial *t, tw_message message, uint32_t type) {
    if (!t->field_counts[type])
        note_number(t, 0, 1);
    for (uint32_t i = 0; i < t->field_counts[type]; i++) {
        const field *f = &t->fields[type][i];
        tw_message part = tw_message_at(message, (char[]){'f', (char)('0' + i), 0});
        if (f->shape == UNBOUNDED || f->shape == BOUNDED)
            note_number(t, tw_message_count(tw_message_resize(part, "", roll(&t->dice, 3))), 4);
        if (!*shapes[f->shape])
            fill_value(t, part, f);
        for (size_t j = 0; j < tw_message_count(part); j++)
            fill_value(t, tw_message_item(part, j), f);
    }
}

static void for_random_messages(void (*check)(trial *t, tw_message message)) {
    static trial t;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        t.dice = (dice){round};
        for (uint32_t type = 0; type < TYPES; type++)
            define_type(&t, round, type);
        char name[32];
        snprintf(name, sizeof name, "round%u/T%d", round, TYPES - 1);
        tw_message message = message_of(type_named(name), "");
        t.wire[1][1] = 1;
        t.size = 4;
        fill_struct(&t, message, TYPES - 1);
        check(&t, message);
    }
    text_free(&t.definition);
}

/* From a block of just that size, so that a sanitizer sees any byte too many. */
static tw_message decode_copy(const tw_message_type *type, const void *bytes, size_t size) {
    void *copy = memcpy(malloc(size ? size : 1), bytes, size);
    tw_message message = tw_message_decode(type, copy, size, NULL);
    free(copy);
    return message;
}

static void expect_round_trips(tw_message message) {
    size_t size = 0;
    unsigned char *bytes = encoded(message, &size);
    tw_message copies[] = {decode_copy(message.type, bytes, size), tw_message_clone(message),
                           tw_message_create(message.type)};
    assert_true(tw_message_parse(copies[2], formatted(message), NULL));
    for (size_t i = 0; i < TW_COUNT(copies); i++) {
        assert_true(tw_message_equal(copies[i], message));
        tw_message_release(copies[i]);
    }
    free(bytes);
}

static void check_bytes(trial *t, tw_message message) {
    size_t size = 0;
    unsigned char *bytes = encoded(message, &size);
    assert_int_equal(size, t->size);
    assert_memory_equal(bytes, t->wire[bytes[1]], size);
    free(bytes);
    for (size_t order = 0; order < 2; order++)
        assert_true(tw_message_equal(
            released_later(decode_copy(message.type, t->wire[order], size)), message));
    expect_round_trips(message);
}

static void check_truncations(trial *t, tw_message message) {
    for (size_t size = 0; size < t->size; size++)
        assert_null(decode_copy(message.type, t->wire[size % 2], size).type);
}

static void check_damaged_bytes(trial *t, tw_message message) {
    for (int i = 0; i < DAMAGES; i++) {
        unsigned char *byte = &t->wire[i % 2][roll(&t->dice, (uint32_t)t->size)];
        unsigned char before = *byte;
        *byte = (unsigned char)roll(&t->dice, one_in(&t->dice, 2) ? 4 : 256);
        tw_message damaged = decode_copy(message.type, t->wire[i % 2], t->size);
        if (damaged.type)
            expect_round_trips(damaged);
        tw_message_release(damaged);
        *byte = before;
    }
}

static char *damaged_copy(trial *t, const char *original) {
    static const char marks[] = "[]{}<=,:;#'\"\\ \n-.019aT/&*\xFF";
    char *copy = strdup(original);
    for (int i = 0; *original && i < 2; i++)
        copy[roll(&t->dice, (uint32_t)strlen(original))] = PICK(&t->dice, marks);
    return copy;
}

static void check_damaged_literals(trial *t, tw_message message) {
    for (int i = 0; i < DAMAGES / 4; i++) {
        char *literal = damaged_copy(t, formatted(message));
        tw_message parsed = tw_message_create(message.type);
        tw_ros_error error = {""};
        if (tw_message_parse(parsed, literal, &error))
            expect_round_trips(parsed);
        else
            assert_string_not_equal(error.text, "");
        tw_message_release(parsed);
        free(literal);
    }
}

static void check_damaged_definitions(trial *t, tw_message message) {
    text_add(&t->definition, "string[<=2] s ['a', \"b\"]\nfloat32[2] r [1, 2.5]\nint8 C=0x10");
    for (int i = 0; i < DAMAGES; i++) {
        char name[48];
        snprintf(name, sizeof name, "%sN%d", tw_message_type_name(message.type), i);
        char *definition = damaged_copy(t, text_of(&t->definition));
        define(name, definition);
        free(definition);
        const tw_message_type *type = tw_find_message_type(test_interfaces(), name, &last_error);
        if (type)
            expect_round_trips(message_of(type, ""));
        else
            assert_memory_equal(last_error.text, name, strlen(name));
    }
}

DEFINE_TEST(a_message_has_the_right_bytes_and_comes_back_from_cdr_and_yaml) {
    for_random_messages(check_bytes);
}

DEFINE_TEST(every_truncation_is_refused) {
    for_random_messages(check_truncations);
}

DEFINE_TEST(damaged_bytes_are_refused_or_give_a_sound_message) {
    for_random_messages(check_damaged_bytes);
}

DEFINE_TEST(a_damaged_literal_is_refused_with_a_reason_or_gives_a_sound_message) {
    for_random_messages(check_damaged_literals);
}

DEFINE_TEST(a_damaged_definition_is_refused_with_its_place_or_gives_a_sound_type) {
    for_random_messages(check_damaged_definitions);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_message_has_the_right_bytes_and_comes_back_from_cdr_and_yaml),
        TEST(every_truncation_is_refused),
        TEST(damaged_bytes_are_refused_or_give_a_sound_message),
        TEST(a_damaged_literal_is_refused_with_a_reason_or_gives_a_sound_message),
        TEST(a_damaged_definition_is_refused_with_its_place_or_gives_a_sound_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
