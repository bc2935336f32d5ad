/* Messages on the wire. The bytes here were worked out from CDR's rules. */
#include <stdlib.h>

#include "types.h"

#define LITTLE "00010000 "
#define BIG "00000000 "

typedef struct vector {
    const char *name;
    const char *fields;
    const char *meaning; /* a literal, or an error */
    const char *hex;
} vector;

static const vector both_ways[] = {
    {"no fields", "", "{}", LITTLE "00"},
    {"numbers align to their size", "uint8 a\nint16 b\nuint8 c\nint32 d\nuint8 e\nint64 f",
     "{a: 1, b: -2, c: 3, d: 4, e: 5, f: -6}",
     LITTLE "01 00 feff 03 000000 04000000 05 000000 faffffffffffffff"},
    {"reals and the largest integer", "float32 a\nfloat64 b\nuint64 c",
     "{a: 1.5, b: -2, c: 18446744073709551615}",
     LITTLE "0000c03f 00000000 00000000000000c0 ffffffffffffffff"},
    {"strings count their NUL", "string a\nstring<=2 b\nbool c", "{a: '', b: hi, c: true}",
     LITTLE "01000000 00 000000 03000000 686900 01"},
    {"a wide string has four bytes for each unit of UTF-16", "wstring a\nwstring b",
     "{a: \"\\u00e9\\U0001F600\"}", LITTLE "03000000 e9000000 3dd80000 00de0000 00000000"},
    {"an empty sequence has no padding", "float64[] a\nuint8 b", "{b: 7}", LITTLE "00000000 07"},
    {"a sequence's first item is aligned", "float64[] a", "{a: [2]}",
     LITTLE "01000000 00000000 0000000000000040"},
    {"a fixed array has no count", "uint8 a\nint16[2] b\nstring[1] c", "{b: [1, 2], c: [x]}",
     LITTLE "00 00 0100 0200 0000 02000000 7800"},
    {"a struct has no alignment, so items have no fixed stride", "Odd[] a",
     "{a: [{x: 1, y: 2, z: 3}, {x: 4, y: 5, z: 6}]}",
     LITTLE "02000000 01 000000 02000000 03 04 0000 05000000 06"},
    {"each empty message takes a byte", "std_msgs/Empty a\nstd_msgs/Empty[] b\nuint8 c",
     "{b: [{}, {}], c: 9}", LITTLE "00 000000 02000000 00 00 09"},
    {"a sequence of plain structs", "builtin_interfaces/Duration[] a", "{a: [1, -0.5]}",
     LITTLE "02000000 01000000 00000000 ffffffff 0065cd1d"},
};

static const vector only_read[] = {
    {"big-endian", "int16 a\nfloat64[] b\nstring c\nwstring d\nuint8[2] e",
     "{a: 258, b: [2, 1], c: x, d: y, e: [1, 2]}",
     BIG "0102 0000 00000002 4000000000000000 3ff0000000000000 00000002 7800 0000 "
         "00000001 00000079 0102"},
    {"options, padding and trailing bytes are ignored", "uint8 a\nint32 b", "{a: 1, b: 2}",
     "00010003 01 aabbcc 02000000 ddeeff"},
    {"any byte but zero is true", "bool[3] a", "{a: [true, false, true]}", LITTLE "02 00 ff"},
    {"an empty string without its NUL", "string a\nuint8 b", "{b: 1}", LITTLE "00000000 01"},
    {"what is no character", "wstring a", "{a: \"\\uFFFDa\\uFFFD\"}",
     LITTLE "03000000 00d80000 61000000 ffffffff"},
};

static const vector refused[] = {
    {"nothing", "", "a test/msg/T of 0 bytes is cut short", ""},
    {"only the opening", "", "is cut short", LITTLE},
    {"another encoding", "uint8 a", "is not plain CDR", "00070000 01"},
    {"a count with nothing behind it", "string[] a", "is cut short", LITTLE "ffffffff"},
    {"a count that wraps when it is scaled", "float64[] a", "is cut short",
     LITTLE "01000020 00000000 0000000000000000"},
    {"countless empty messages", "std_msgs/Empty[] a", "is cut short", LITTLE "ffffffff 00"},
    {"a string's length", "string a", "is cut short", LITTLE "ffffffff 6100"},
    {"a wide string's length", "wstring a", "is cut short", LITTLE "01000040 61000000"},
    {"no NUL", "string a", "has a string that does not end in a NUL", LITTLE "02000000 6162"},
    {"a string's bound", "string<=1 a", "longer than its bound", LITTLE "03000000 616200"},
    {"a sequence's bound", "uint8[<=1] a", "longer than its bound", LITTLE "02000000 0102"},
};

static const tw_message_type *type_of(const vector *row) {
    define("test/msg/Odd", "uint8 x\nint32 y\nuint8 z");
    return type_of_fields(row->fields);
}

typedef struct sample {
    unsigned char bytes[128];
    size_t size;
} sample;

static sample from_hex(const char *hex) {
    sample read = {0};
    for (; *(hex += strspn(hex, " ")); hex += 2)
        read.bytes[read.size++] = (unsigned char)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    return read;
}

static void test_reading(void **state) {
    const vector *row = *state;
    const tw_message_type *type = type_of(row);
    sample wire = from_hex(row->hex);
    tw_message decoded = released_later(tw_message_decode(type, wire.bytes, wire.size, NULL));
    if (!tw_message_equal(decoded, message_of(type, row->meaning)))
        fail_msg("it is %s", formatted(decoded));
}

static void test_both_ways(void **state) {
    const vector *row = *state;
    test_reading(state);
    sample wire = from_hex(row->hex);
    size_t size = 0;
    unsigned char *bytes = encoded(message_of(type_of(row), row->meaning), &size);
    assert_int_equal(size, wire.size);
    assert_memory_equal(bytes, wire.bytes, size);
    free(bytes);
}

static void test_refusal(void **state) {
    const vector *row = *state;
    sample wire = from_hex(row->hex);
    assert_null(tw_message_decode(type_of(row), wire.bytes, wire.size, &last_error).type);
    assert_contains(last_error.text, row->meaning);
}

DEFINE_TEST(encoding_stays_within_its_capacity) {
    tw_message message = message_of(type_named("std_msgs/Header"), "{stamp: 1, frame_id: map}");
    for (size_t capacity = 0; capacity <= 20; capacity++) {
        char bytes[32];
        memset(bytes, 'x', sizeof bytes);
        assert_int_equal(tw_message_encode(message, bytes, capacity), 20);
        assert_memory_equal(bytes + capacity, "xxxxxxxx", 8);
    }
}

DEFINE_TEST(a_message_past_the_limit_is_refused) {
    char *zeros = calloc(TW_MAX_MESSAGE_SIZE + 1, 1);
    const tw_message_type *type = type_named("std_msgs/Bool");
    released_later(tw_message_decode(type, zeros, TW_MAX_MESSAGE_SIZE, NULL));
    assert_null(tw_message_decode(type, zeros, TW_MAX_MESSAGE_SIZE + 1, &last_error).type);
    assert_contains(last_error.text, "is larger than the limit of 64 MiB");
    free(zeros);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(encoding_stays_within_its_capacity),
        TEST(a_message_past_the_limit_is_refused),
    };
    return RUN_TABLE(both_ways, test_both_ways) + RUN_TABLE(only_read, test_reading) +
           RUN_TABLE(refused, test_refusal) + cmocka_run_group_tests(tests, NULL, NULL);
}
