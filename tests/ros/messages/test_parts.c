/* Reading and changing a message's parts. */
#include <math.h>

#include "ros/messages/store.h"
#include "types.h"

static tw_message short_path(void) {
    return message_of(type_named("nav_msgs/Path"),
                      "header: {stamp: 1.5, frame_id: map}, poses: [{pose: {position: {x: 1}}}, "
                      "{pose: {position: {x: 2}}}]");
}

static const char *at(tw_message message, const char *path) {
    return formatted(tw_message_at(message, path));
}

static const char *route_fault(const tw_message_type *type, const char *path) {
    assert_null(tw_find_route(type, path, &last_error));
    return last_error.text;
}

DEFINE_TEST(paths_reach_fields_and_items) {
    tw_message path = short_path();
    assert_true(tw_message_real(path, "poses[0].pose.position.x") == 1);
    assert_true(tw_message_real(tw_message_at(path, "poses"), "[-1].pose.position.x") == 2);
    assert_string_equal(tw_message_text(path, "header.frame_id"), "map");
    assert_int_equal(tw_message_int(path, "header.stamp.sec"), 1);
    assert_int_equal(tw_message_time(path, "header.stamp"), 1500000000);
    const char *nowhere[] = {"poses[2]",     "poses[-3]",     "poses.pose",
                             "header[0]",    "header.",       ".header",
                             "poses[",       "poses[]",       "poses[-0]",
                             "poses[0]pose", "header..stamp", "poses[99999999999999999999]"};
    for (size_t i = 0; i < TW_COUNT(nowhere); i++)
        assert_null(tw_message_at(path, nowhere[i]).type);
}

DEFINE_TEST(a_route_is_found_once_and_checked_against_the_type) {
    tw_message path = short_path();
    const tw_route *route = tw_find_route(path.type, "poses[-2].pose.position.x", NULL);
    assert_ptr_equal(route, tw_find_route(path.type, "poses[-2].pose.position.x", NULL));
    assert_ptr_equal(tw_route_type(route), type_named("float64"));
    assert_true(tw_message_value(tw_message_follow(path, route)).as.real == 1);
    assert_null(tw_message_follow(message_of(path.type, ""), route).type);
    assert_null(tw_message_follow(tw_message_at(path, "header"), route).type);
    assert_contains(route_fault(path.type, "header.frame"), "has no field 'frame'");
    assert_contains(route_fault(path.type, "header[0]"), "std_msgs/msg/Header is not an array");
    assert_contains(route_fault(path.type, "poses[x]"), "'poses[x]' is not a path");
    assert_contains(route_fault(type_named("int8[3]"), "[3]"), "int8[3] has no item 3");
    assert_contains(route_fault(type_named("int8[3]"), "[-4]"), "int8[3] has no item -4");
    assert_non_null(tw_find_route(type_named("int8[3]"), "[-3]", NULL));
}

DEFINE_TEST(every_function_takes_no_message) {
    tw_message none = tw_message_create(NULL);
    assert_null(tw_message_clone(tw_message_retain(tw_message_item(none, 0))).type);
    assert_null(tw_message_resize(none, "a", 1).type);
    assert_null(tw_message_items(none));
    assert_string_equal(tw_message_text(none, "a"), "");
    assert_string_equal(formatted(none), "");
    assert_true(!tw_message_int(none, "") && !tw_message_time(none, "") && !tw_message_count(none));
    assert_false(tw_message_set(none, "", tw_int(1)) || tw_message_set_time(none, "", 1) ||
                 tw_message_copy(none, "", none) || tw_message_parse(none, "", NULL) ||
                 tw_message_equal(none, none) || tw_message_encode(none, NULL, 0));
    tw_message_release(none);
}

DEFINE_TEST(a_value_is_converted_if_nothing_is_lost) {
    tw_message message = message_of(
        type_of_fields("int8 a\nfloat32 b\nbool c\nstring d\nbuiltin_interfaces/Duration e\n"
                       "int8[] f\nint8[] g\nuint64 h\ngeometry_msgs/Point32 i"),
        "");
    tw_value items[] = {tw_int(1), tw_real(2), tw_text("3")};
    assert_true(tw_message_set(message, "a", tw_real(-128)));
    assert_true(tw_message_set(message, "b", tw_text_of_size("0.52", 3)));
    assert_true(tw_message_set(message, "c", tw_int(1)));
    assert_true(tw_message_set(message, "d", tw_int(7)));
    assert_true(tw_message_set(message, "e", tw_real(2.5)));
    assert_true(tw_message_set(message, "f", tw_list(items, 3)));
    assert_true(tw_message_set(message, "g", tw_real(4)));
    assert_true(tw_message_set(message, "h", tw_real(0x1p63)));
    assert_true(tw_message_set(message, "i", tw_text_of_size("1;2;34", 5)));
    assert_string_equal(formatted(message),
                        "{a: -128, b: 0.5, c: true, d: \"7\", e: {sec: 2, nanosec: 500000000}, f: "
                        "[1, 2, 3], g: [4], h: 9223372036854775808, i: {x: 1.0, y: 2.0, z: 3.0}}");
    assert_true(tw_message_value(tw_message_at(message, "h")).as.real == 0x1p63);
    assert_memory_equal(tw_message_items(tw_message_at(message, "f")), "\1\2\3", 3);
}

DEFINE_TEST(a_value_that_does_not_fit_changes_nothing) {
    tw_message message = message_of(
        type_of_fields("int8 a\nstring<=2 b\nint8[<=2] c\nstd_msgs/Header d\nbool e\nfloat32 f"),
        "a: 1, b: x, c: [5], d: {stamp: 3}");
    tw_message before = released_later(tw_message_clone(message));
    tw_value items[] = {tw_int(1), tw_int(2), tw_int(300)};
    const struct {
        const char *path;
        tw_value value;
    } changes[] = {
        {"a", tw_int(128)},
        {"a", tw_real(0.5)},
        {"a", tw_real(NAN)},
        {"a", tw_none()},
        {"a", tw_list(items, 1)},
        {"b", tw_text("abc")},
        {"b", tw_list(items, 1)},
        {"c", tw_list(items, 3)},
        {"c", tw_list(items + 1, 2)},
        {"c[1]", tw_int(0)},
        {"d", tw_text("frame_id: a, x: 1")},
        {"d", tw_int(1)},
        {"d.stamp", tw_real(3e9)},
        {"d.stamp", tw_int(-1)},
        {"e", tw_int(2)},
        {"f", tw_real(1e39)},
        {"g", tw_int(0)},
    };
    for (size_t i = 0; i < TW_COUNT(changes); i++)
        assert_false(tw_message_set(message, changes[i].path, changes[i].value));
    assert_null(tw_message_resize(message, "c", 3).type);
    assert_null(tw_message_resize(message, "a", 0).type);
    assert_true(tw_message_equal(message, before));
}

DEFINE_TEST(arrays_are_copied_whatever_their_bounds_if_they_fit) {
    tw_message message = message_of(
        type_of_fields("uint8[2] two\nbyte[] any\nuint8[<=1] one\nint8[] other\nstring[] words\n"
                       "string<=1[] letters"),
        "two: [1, 2], words: [a, bc]");
    tw_message two = tw_message_at(message, "two");
    assert_false(tw_message_copy(message, "two", tw_message_at(message, "any")));
    assert_false(tw_message_copy(message, "one", two) || tw_message_copy(message, "other", two));
    assert_true(tw_message_copy(message, "any", two));
    assert_true(tw_message_equal(tw_message_at(message, "any"), two));
    assert_false(tw_message_copy(message, "letters", tw_message_at(message, "words")));
    assert_true(tw_message_copy(message, "letters", tw_message_resize(message, "words", 1)));
    assert_string_equal(at(message, "letters"), "[\"a\"]");
}

DEFINE_TEST(resizing_keeps_the_first_items_and_gives_new_ones_their_defaults) {
    define("test/msg/Item", "string a\nint8[] b [7]\nint8 c");
    tw_message array = message_of(type_named("test/Item[]"), "[{a: x}, {a: y, b: [1, 2], c: 3}]");
    tw_message_resize(array, "", 1);
    tw_message_resize(array, "", 2);
    assert_string_equal(formatted(array), "[{a: \"x\", b: [7], c: 0}, {a: \"\", b: [7], c: 0}]");
    tw_message old = tw_message_item(array, 0);
    assert_int_equal(tw_message_count(tw_message_resize(array, "", 100)), 100);
    assert_true(tw_message_set(old, "a", tw_text("z")));
    assert_true(tw_message_set(array, "[1].b[0]", tw_int(8)));
    assert_string_equal(at(array, "[0]"), "{a: \"x\", b: [7], c: 0}");
    assert_string_equal(formatted(message_of(old.type, "")), "{a: \"\", b: [7], c: 0}");
    assert_null(tw_message_resize(array, "", SIZE_MAX).type);
}

DEFINE_TEST(a_message_that_is_filled_again_and_again_does_not_grow) {
    tw_message path = short_path();
    tw_message reused = message_of(path.type, "");
    size_t settled = 0;
    for (int i = 0; i < 1000; i++) {
        assert_true(tw_message_copy(reused, "", path));
        tw_message_resize(reused, "poses", 20);
        assert_true(tw_message_set(reused, "poses[9].header.frame_id", tw_text("base_footprint")));
        settled = i ? settled : reused.store->arena.total;
    }
    assert_int_equal(reused.store->arena.total, settled);
}

DEFINE_TEST(a_part_keeps_the_whole_alive_and_a_clone_is_apart) {
    tw_message path = tw_message_clone(short_path());
    tw_message header = released_later(tw_message_retain(tw_message_at(path, "header")));
    tw_message_release(path);
    tw_message clone = released_later(tw_message_clone(header));
    assert_true(tw_message_set(clone, "frame_id", tw_text("a")));
    assert_string_equal(tw_message_text(header, "frame_id"), "map");
}

DEFINE_TEST(equality_is_by_content) {
    const tw_message_type *type = type_of_fields("float32 a\nfloat64 b\nstring[] c");
    tw_message original = message_of(type, "a: .nan, b: 0.0, c: [x]");
    tw_message other = message_of(type, "b: -0.0, c: [x]");
    assert_true(tw_message_set(other, "a", tw_real(-NAN)));
    assert_true(tw_message_equal(original, other));
    const char *differences[] = {"a: 0", "b: 1e-300", "c: [y]", "c: [xx]", "c: [x, x]", "c: []"};
    for (size_t i = 0; i < TW_COUNT(differences); i++) {
        assert_true(tw_message_copy(other, "", original));
        assert_true(tw_message_parse(other, differences[i], NULL));
        assert_false(tw_message_equal(original, other));
    }
    assert_false(tw_message_equal(message_of(type_named("geometry_msgs/Point"), ""),
                                  message_of(type_named("geometry_msgs/Vector3"), "")));
}

DEFINE_TEST(a_spoilt_message_cannot_be_sent_even_inside_another) {
    tw_message path = short_path();
    tw_message other = short_path();
    path.store->spoilt = true;
    assert_int_equal(tw_message_encode(path, NULL, 0), 0);
    assert_null(tw_message_clone(path).type);
    assert_false(tw_message_copy(other, "poses", tw_message_at(path, "poses")));
    assert_int_equal(tw_message_encode(other, NULL, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(paths_reach_fields_and_items),
        TEST(a_route_is_found_once_and_checked_against_the_type),
        TEST(every_function_takes_no_message),
        TEST(a_value_is_converted_if_nothing_is_lost),
        TEST(a_value_that_does_not_fit_changes_nothing),
        TEST(arrays_are_copied_whatever_their_bounds_if_they_fit),
        TEST(resizing_keeps_the_first_items_and_gives_new_ones_their_defaults),
        TEST(a_message_that_is_filled_again_and_again_does_not_grow),
        TEST(a_part_keeps_the_whole_alive_and_a_clone_is_apart),
        TEST(equality_is_by_content),
        TEST(a_spoilt_message_cannot_be_sent_even_inside_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
