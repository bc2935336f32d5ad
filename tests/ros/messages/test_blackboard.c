/* Messages in a tree: as literals, through ports and scripts, and in checkpoints. */
#include <tickwood/checkpoint.h>

#include "support/checkpoints.h"
#include "support/expect.h"
#include "types.h"

enum { IN, OUT };

static tw_status pass_on(tw_node *node) {
    tw_value value = tw_get(node, IN);
    return tw_message_in(value).type && tw_set(node, OUT, value) ? TW_SUCCESS : TW_FAILURE;
}

/* <Name in='..' out='..'/> */
static void add_node(const char *name, const tw_message_type *type) {
    static const tw_behavior behavior = {.tick = pass_on};
    const tw_port ports[] = {
        {"in", TW_IN, TW_OBJECT, .object = tw_message_object_type(type)},
        {"out", TW_OUT, TW_OBJECT, .object = tw_message_object_type(type)},
    };
    add_type((tw_node_type){name, TW_ACTION, &behavior, PORTS(ports)});
}

static void add_nodes(void) {
    add_node("Path", type_named("nav_msgs/Path"));
    add_node("Point", type_named("geometry_msgs/Point"));
    add_node("Reals", type_named("float32[]"));
    add_node("Mixed", type_of_fields("float32[<=2] few\nfloat32[3] three\nuint64 big\nstring s"));
}

static const char *entry(const char *name) {
    return formatted(tw_message_in(tw_read(rig.instance, entry_named(name))));
}

DEFINE_TEST(ports_and_scripts_reach_fields) {
    add_nodes();
    load("<Sequence><Path in='0;map;0;odom;1;2;3;0;0;0;1' out='{p}'/>"
         "<Point in='{p.poses[-1].pose.position}' out='{q}'/><Text in='{p.header.frame_id}'/>"
         "<Script code='n := length(p.poses) + q.y; far := exists(p.poses[1])'/></Sequence>");
    expect("Text:'map' -> SUCCESS n=3 far=false");
    assert_string_equal(entry("q"), "{x: 1.0, y: 2.0, z: 3.0}");
    /* The part is a view of the path, not a copy. */
    assert_ptr_equal(tw_message_in(tw_read(rig.instance, entry_named("q"))).store,
                     tw_message_in(tw_read(rig.instance, entry_named("p"))).store);
}

DEFINE_TEST(setting_a_field_leaves_other_copies_alone) {
    add_nodes();
    load("<Sequence><Point in='x: 1' out='{a}'/><Point in='{a}' out='{b}'/>"
         "<Script code='same := a == b; b.y := 2; still := a == b'/></Sequence>");
    expect("-> SUCCESS same=true still=false");
    assert_string_equal(entry("a"), "{x: 1.0, y: 0.0, z: 0.0}");
    assert_string_equal(entry("b"), "{x: 1.0, y: 2.0, z: 0.0}");
}

DEFINE_TEST(a_field_takes_a_message_and_an_empty_entry_starts_from_the_defaults) {
    add_nodes();
    load("<Sequence><Reals in='1;2' out='{r}'/><Script code='m.few := r; m.s := \"x\"'/>"
         "<Mixed in='{m}' out='{m}'/></Sequence>");
    expect("-> SUCCESS");
    assert_string_equal(entry("m"), "{few: [1.0, 2.0], three: [0.0, 0.0, 0.0], big: 0, s: \"x\"}");
}

#define ARRAYS                                                 \
    "<Mixed in='few: [4, 2], three: [7, .nan, 9]' out='{m}'/>" \
    "<Reals in='{m.few}' out='{few}'/><Reals in='{m.three}' out='{three}'/>"

DEFINE_TEST(fixed_and_bounded_arrays_go_where_a_sequence_does) {
    add_nodes();
    load("<Sequence>" ARRAYS "<Script code='x := min(few) + max(three) + three[0]'/></Sequence>");
    expect("-> SUCCESS x=18");
    load("<Sequence>" ARRAYS "<Script code='m.few := three'/></Sequence>");
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_ERROR);
    assert_contains(entry("m"), "few: [4.0, 2.0]");
}

DEFINE_TEST(messages_and_arrays_come_back_from_a_checkpoint) {
    static const char tree[] = "<Sequence>" ARRAYS "</Sequence>";
    add_nodes();
    load(tree);
    expect("-> SUCCESS");
    put_file(CHECKPOINT, "");
    assert_true(tw_save_checkpoint(rig.instance, TW_SUCCESS, CHECKPOINT, NULL));
    resume_in(tree, "");
    assert_string_equal(entry("m"), "{few: [4.0, 2.0], three: [7.0, .nan, 9.0], big: 0, s: \"\"}");
    assert_string_equal(entry("few"), "[4.0, 2.0]");
    assert_string_equal(entry("three"), "[7.0, .nan, 9.0]");
}

DEFINE_TEST(bad_literals_and_fields_are_explained_at_load) {
    add_nodes();
    assert_false(try_load("<Sequence><Point in='x: far' out='{a}'/><Path in='' out='{p}'/>"
                          "<Text in='{p.haeder.frame_id}'/></Sequence>"));
    assert_contains(text_of(&rig.diagnostics), "'x' must be a number");
    assert_contains(text_of(&rig.diagnostics), "did you mean 'header'?");
}

DEFINE_TEST(other_values_hold_no_message) {
    load("<Label in='#a' out='{x}'/>");
    expect("Label:(#a) -> SUCCESS");
    assert_null(tw_message_in(tw_read(rig.instance, entry_named("x"))).type);
    assert_null(tw_message_in(tw_text("x")).type);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(ports_and_scripts_reach_fields),
        TEST(setting_a_field_leaves_other_copies_alone),
        TEST(a_field_takes_a_message_and_an_empty_entry_starts_from_the_defaults),
        TEST(fixed_and_bounded_arrays_go_where_a_sequence_does),
        TEST(messages_and_arrays_come_back_from_a_checkpoint),
        TEST(bad_literals_and_fields_are_explained_at_load),
        TEST(other_values_hold_no_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
